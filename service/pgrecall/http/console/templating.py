"""The templates' environment, and the helpers that they call."""

import secrets
from datetime import UTC, date, datetime
from functools import cache
from hashlib import sha256
from pathlib import Path
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from pgrecall.http.console.problems import problems_in
from pgrecall.operations.contract.metadata import written
from pgrecall.text.front_matter import split_front_matter
from pgrecall.text.hidden import revealed, with_characters_revealed

STATIC = Path(__file__).with_name("static")
POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


def url(path: str, /, **parameters: object) -> str:
    """A list repeats its name. None, False and an empty string are left out."""
    given = {name: value for name, value in parameters.items() if value is not False and value not in (None, "")}
    query = urlencode(given, doseq=True, safe=":*,/")
    return f"{path}?{query}" if query else path


def counted(number: int, one: str, several: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else several or one + 's'}"


@cache
def _static(name: str) -> str:
    """The URL changes with the file, so browsers may keep it for good."""
    return url(f"/console/static/{name}", v=sha256((STATIC / name).read_bytes()).hexdigest()[:12])


def _when(moment: date) -> str:
    if isinstance(moment, datetime):
        moment = moment.astimezone(UTC)
        return f"{moment.day} {moment:%b %Y, %H:%M} UTC"
    return f"{moment.day} {moment:%b %Y}"


def _with_code(message: str) -> Markup:
    """Messages put commands in backticks."""
    parts = message.split("`")
    if len(parts) % 2 == 0:
        parts = [message]
    return Markup().join(Markup("<code>%s</code>") % part if at % 2 else part for at, part in enumerate(parts))


def environment() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {"url": url, "static": _static, "new_request_id": lambda: secrets.token_hex(12)}
    templates.globals["problems_in"] = problems_in
    templates.filters |= {
        "counted": counted,
        "number": "{:,}".format,
        "revealed": revealed,
        "when": _when,
        "with_characters_revealed": with_characters_revealed,
        "with_code": _with_code,
        "without_front_matter": lambda markdown: split_front_matter(markdown)[1],
        "written": written,
    }
    return templates
