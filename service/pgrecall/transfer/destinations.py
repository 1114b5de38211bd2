"""Where a command's calls go: to the database, or to a remote service."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any, Protocol

import httpx

from pgrecall import errors
from pgrecall.operations.contract.operation import Operation
from pgrecall.remote.service_url import (
    BAD_URL,
    SECONDS_TO_ANSWER,
    SECONDS_TO_CONNECT,
    checked_url,
    headers_for,
    wrong_server,
)
from pgrecall.service import Caller

_REFUSALS = {kind.code: kind for kind in (
    errors.InvalidArgument, errors.Unauthenticated, errors.Forbidden, errors.Conflict, errors.TooLarge
)}  # fmt: skip
_RESUME = "What was imported is kept. Run the same command again to resume."
_LONGEST_WAIT = 60


class Destination(Protocol):
    async def call(self, operation: Operation[Any, Any], arguments: dict[str, Any]) -> dict[str, Any]: ...


@dataclass(frozen=True)
class Direct:
    caller: Caller

    async def call(self, operation: Operation[Any, Any], arguments: dict[str, Any]) -> dict[str, Any]:
        reply: dict[str, Any] = (await operation(self.caller, arguments)).as_dict()
        return reply


@dataclass(frozen=True)
class Remote:
    http: httpx.AsyncClient
    advice: str
    """What to do when it cannot be reached."""

    async def call(self, operation: Operation[Any, Any], arguments: dict[str, Any]) -> dict[str, Any]:
        return await self.post(f"v1/{operation.name}", arguments)

    async def post(self, path: str, arguments: dict[str, Any]) -> dict[str, Any]:
        body = json.dumps(arguments, default=float)  # A fraction is read as a Decimal.
        try:
            while (response := await self.http.post(path, content=body)).status_code == 429:
                wait = response.headers.get("Retry-After", "")
                await asyncio.sleep(min(int(wait), _LONGEST_WAIT) if wait.isdecimal() else _LONGEST_WAIT)
        except httpx.HTTPError as error:
            cause = str(error).rstrip(".") or type(error).__name__
            reason = f"{self.http.base_url} cannot be reached: {cause}."
            raise errors.DatabaseUnavailable(f"{reason} {self.advice}", reason=reason) from error
        reply = None
        with suppress(ValueError):
            reply = response.json()
        if not isinstance(reply, dict) or "ok" not in reply or response.status_code == 404:
            raise errors.DatabaseUnavailable(wrong_server(str(self.http.base_url), response.status_code))
        if not reply["ok"]:
            refusal = _REFUSALS.get(str(reply.get("error")), errors.DatabaseUnavailable)
            raise refusal(str(reply.get("message")), **{key: reply.get(key) for key in ("field", "item", "hint")})
        return reply


def http_client(url: str, seconds: float, headers: dict[str, str] | None = None) -> httpx.AsyncClient:
    """It follows no redirect, so a key goes only where it was told to."""
    try:
        address = httpx.URL(checked_url(url))
    except httpx.InvalidURL:
        raise errors.InvalidArgument(BAD_URL) from None
    timeout = httpx.Timeout(seconds, connect=min(seconds, SECONDS_TO_CONNECT))
    return httpx.AsyncClient(base_url=address, headers=headers, timeout=timeout)


@asynccontextmanager
async def remote(
    url: str, key: str, *, advice: str = _RESUME, seconds: float = SECONDS_TO_ANSWER
) -> AsyncIterator[Remote]:
    async with http_client(url, seconds, headers_for(key)) as http:
        yield Remote(http, advice)
