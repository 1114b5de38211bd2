"""Calls an operation for a hook."""

import json
import os
from collections.abc import Mapping
from http.client import HTTPConnection
from typing import Any
from urllib.parse import quote

from pgrecall.coding_agents import local_socket
from pgrecall.errors import PgrecallError
from pgrecall.remote.service_url import SECONDS_TO_ANSWER, Unreachable, checked_url, headers_for, post, wrong_server


class CallFailed(PgrecallError):
    def __init__(self, message: str, hint: str | None = None, error: str = "unreachable") -> None:
        super().__init__(message, hint=hint)
        self.error = error
        """The service's code, such as `forbidden`."""


class _PrivateConnection(HTTPConnection):
    def connect(self) -> None:
        self.sock = local_socket.connect(SECONDS_TO_ANSWER)


def call(operation: str, arguments: Mapping[str, object]) -> dict[str, Any]:
    """Asks PGRECALL_URL with PGRECALL_KEY or, with no URL, the private service as PGRECALL_AGENT."""
    url, scope = os.environ.get("PGRECALL_URL", "").strip(), str(arguments.get("scope", "global"))
    path, body = f"/v1/{operation}", json.dumps(arguments).encode()
    try:
        if url:
            status, reply = post(checked_url(url), path, body, headers_for(os.environ.get("PGRECALL_KEY", "").strip()))
        else:
            bearer = f"{quote(os.environ.get('PGRECALL_AGENT', ''), safe='')}/{quote(scope)}"
            status, reply = post("http://localhost", path, body, headers_for(bearer), _PrivateConnection)
    except Unreachable as cause:
        if url:
            raise CallFailed(f"The service at PGRECALL_URL cannot be reached: {cause}.", "pgrecall serve") from None
        message = f"The private service failed: {cause}. Its log is {local_socket.log_path()}."
        raise CallFailed(message, "pgrecall status") from None
    if "ok" not in reply:
        raise CallFailed(wrong_server(url or "The private service", status))
    if not reply["ok"]:
        code = str(reply.get("error"))
        raise CallFailed(str(reply.get("message"))[:500], _remedy(code, scope), code)
    return reply


def _remedy(code: str, scope: str) -> str | None:
    agent = os.environ.get("PGRECALL_AGENT") if not os.environ.get("PGRECALL_URL") else None
    return {
        "forbidden": f"pgrecall agent grant {agent or 'NAME'} --write {scope}",
        "database-unavailable": "pgrecall status",
    }.get(code)
