"""Checks a service's URL and key, and posts to it with the standard library, which loads far sooner than httpx."""

import json
from collections.abc import Mapping
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import urlsplit

from pgrecall.errors import InvalidArgument

BAD_URL = "--url or PGRECALL_URL should look like https://memory.example.com, with no password or query in it."
SECONDS_TO_CONNECT, SECONDS_TO_ANSWER = 10, 300
_MOST_BYTES = 1 << 24


class Unreachable(Exception):
    """Its message is the cause."""


def checked_url(written: str) -> str:
    """With no slash at its end."""
    with suppress(ValueError):
        parts = urlsplit(written.strip())
        has_host = parts.hostname and parts.port != 0 and "@" not in parts.netloc
        if parts.scheme in ("http", "https") and has_host and not parts.query:
            return f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/')}"
    raise InvalidArgument(BAD_URL)


def headers_for(key: str) -> dict[str, str]:
    if not (key.isascii() and key.isprintable()):
        raise InvalidArgument(
            "--key or PGRECALL_KEY is not a key. `pgrecall agent add NAME` makes one.", hint="pgrecall agent add NAME"
        )
    return {"Authorization": f"Bearer {key}", "Content-Type": "application/json", "User-Agent": "pgrecall"}


def post(
    url: str, path: str, body: bytes, headers: Mapping[str, str], kind: type[HTTPConnection] | None = None
) -> tuple[int, dict[str, Any]]:
    """The status, and the reply if it is a JSON object. A redirect, which would take the key along, is not followed."""
    parts = urlsplit(url)
    kind = kind or (HTTPSConnection if parts.scheme == "https" else HTTPConnection)
    try:
        with closing(kind(parts.netloc, timeout=SECONDS_TO_CONNECT)) as connection:
            connection.connect()
            connection.sock.settimeout(SECONDS_TO_ANSWER)
            connection.request("POST", parts.path + path, body, headers)
            response = connection.getresponse()
            written = response.read(_MOST_BYTES)
    except (OSError, HTTPException, ValueError) as error:
        # Not the error's whole message, which may quote the key.
        raise Unreachable(getattr(error, "strerror", None) or type(error).__name__) from None
    with suppress(ValueError, RecursionError):
        if isinstance(reply := json.loads(written), dict):
            return response.status, reply
    return response.status, {}


def wrong_server(url: str, status: int) -> str:
    problem = "a redirect, which is not followed" if 300 <= status < 400 else "and not as pgrecall would"
    return f"{url} answered HTTP {status}, {problem}. Check --url or PGRECALL_URL."
