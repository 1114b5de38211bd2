"""A project's files, as memories and hooks name them."""

import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field
from pydantic_core import from_json

from pgrecall.operations.contract.arguments import OR_ONE_ITEM, require_storable
from pgrecall.operations.contract.replies import Part


def _within_project(written: str) -> str:
    path = re.sub(r"^(\./)+|(?<=/)(\./|/)+", "", written.strip())
    if re.match(r"/|\\|~/|[A-Za-z]:[/\\]|\w+://", written.strip()) or ".." in re.split(r"[/\\]", path):
        raise ValueError("must be within the project and start from its top, such as src/app.py or docs/**")
    if path in ("", ".") or not path.isprintable():
        raise ValueError("must name a file or folder, with no control characters. For every file, give **")
    return path


def _glob(path: str) -> str:
    if "\\" in path or path.startswith("!"):
        raise ValueError("must have / between folders, and cannot be negated with !")
    return path


def _as_list(value: object) -> object:
    """A comma between braces belongs to its glob."""
    if isinstance(value, str):
        value = from_json(value) if re.match(r'\[\s*["\]]', value) else re.split(r",(?![^{]*\})", value.strip(", "))
        require_storable(value)
    return value


File = Annotated[str, Field(max_length=1000), AfterValidator(_within_project)]
Glob = Annotated[str, Field(max_length=200), AfterValidator(_within_project), AfterValidator(_glob)]
Globs = Annotated[
    Annotated[list[Glob], Field(max_length=50), AfterValidator(lambda globs: list(dict.fromkeys(globs)))] | None,
    BeforeValidator(_as_list),
    OR_ONE_ITEM,
]


class NamedFile(Part):
    """A file or folder that a memory takes to exist. Only a hook can tell whether it does."""

    id: str
    scope: str
    path: str
