"""Calls an operation over HTTP with the standard library, which loads in a fraction of the time that httpx takes."""

import json
import os
from collections.abc import Mapping
from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import quote, urlsplit

from pgrecall.coding_agents import local_socket
from pgrecall.errors import PgrecallError

_SECONDS = 60
_MOST_BYTES = 1 << 24


class CallFailed(PgrecallError):
    def __init__(self, message: str, remedy: str | None = None, error: str = "unreachable") -> None:
        super().__init__(message)
        self.remedy = remedy
        self.error = error
        """The service's code, such as `forbidden`."""


def call(operation: str, arguments: Mapping[str, object]) -> dict[str, Any]:
    """Asks PGRECALL_URL with PGRECALL_KEY or, with no URL, the private service as PGRECALL_AGENT.

    It follows no redirect, which would take the key elsewhere."""
    url, scope = os.environ.get("PGRECALL_URL", "").strip(), str(arguments.get("scope", "global"))
    try:
        connection, root, bearer = _to_team(url) if url else _to_local(scope)
        with closing(connection):
            headers = {"Authorization": f"Bearer {bearer}", "Content-Type": "application/json"}
            connection.request("POST", f"{root}/v1/{operation}", json.dumps(arguments).encode(), headers)
            response = connection.getresponse()
            body = response.read(_MOST_BYTES)
    except (OSError, HTTPException, ValueError) as error:
        cause = getattr(error, "strerror", None) or type(error).__name__  # Another's message may quote the key.
        if url:
            raise CallFailed(f"The service at PGRECALL_URL cannot be reached: {cause}.", "pgrecall serve") from None
        message = f"The private service failed: {cause}. Its log is {local_socket.log_path()}."
        raise CallFailed(message, "pgrecall status") from None
    reply = _reply_in(body, response.status)
    if not reply["ok"]:
        code = str(reply.get("error"))
        raise CallFailed(str(reply.get("message"))[:500], _remedy(code, scope), code)
    return reply


def _to_team(url: str) -> tuple[HTTPConnection, str, str]:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise CallFailed("PGRECALL_URL must begin with http:// or https:// and a host.")
    kind = HTTPSConnection if parts.scheme == "https" else HTTPConnection
    connection = kind(parts.hostname, parts.port or kind.default_port, timeout=_SECONDS)
    return connection, parts.path.rstrip("/"), os.environ.get("PGRECALL_KEY", "").strip()


def _to_local(scope: str) -> tuple[HTTPConnection, str, str]:
    connection = HTTPConnection("localhost")
    connection.sock = local_socket.connect(_SECONDS)
    return connection, "", f"{quote(os.environ.get('PGRECALL_AGENT', ''), safe='')}/{quote(scope)}"


def _reply_in(body: bytes, status: int) -> dict[str, Any]:
    try:
        reply = json.loads(body)
    except (ValueError, RecursionError):
        reply = None
    if not (isinstance(reply, dict) and "ok" in reply):
        raise CallFailed(f"PGRECALL_URL is not a pgrecall service's own address: it answered HTTP {status}.")
    return reply


def _remedy(code: str, scope: str) -> str | None:
    agent = os.environ.get("PGRECALL_AGENT") if not os.environ.get("PGRECALL_URL") else None
    return {
        "forbidden": f"pgrecall agent grant {agent or 'NAME'} --write {scope}",
        "database-unavailable": "pgrecall status",
    }.get(code)
