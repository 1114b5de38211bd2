"""Calls an operation for a hook."""

import os
from collections.abc import Mapping
from typing import Any

from pgrecall.errors import PgrecallError
from pgrecall.remote.endpoint import Endpoint, Unreachable


class CallFailed(PgrecallError):
    def __init__(self, message: str, hint: str | None = None, error: str = "unreachable") -> None:
        super().__init__(message, hint=hint)
        self.error = error
        """The service's code, such as `forbidden`."""


def call(operation: str, arguments: Mapping[str, object]) -> dict[str, Any]:
    scope = str(arguments.get("scope", "global"))
    endpoint = Endpoint.from_settings(scope=scope)
    try:
        return endpoint.call(operation, arguments)
    except Unreachable as failure:
        raise CallFailed(failure.message, failure.hint or "pgrecall serve") from None
    except PgrecallError as refusal:
        raise CallFailed(refusal.message[:500], _remedy(refusal.code, scope), refusal.code) from None


def _remedy(code: str, scope: str) -> str | None:
    agent = os.environ.get("PGRECALL_AGENT") if not os.environ.get("PGRECALL_URL") else None
    return {
        "forbidden": f"pgrecall agent grant {agent or 'NAME'} --write {scope}",
        "database-unavailable": "pgrecall status",
    }.get(code)
