"""Where an import's calls go: to the database, or to a remote service."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any, Protocol

import httpx

from pgrecall import errors
from pgrecall.contract.operation import Operation
from pgrecall.service import Caller

_REFUSALS = {kind.code: kind for kind in (
    errors.InvalidArgument, errors.Unauthenticated, errors.Forbidden, errors.Conflict, errors.TooLarge
)}  # fmt: skip
RESUME = "What was imported is kept. Run the same command again to resume."
_LONGEST_WAIT = 60
_JSON = {"Content-Type": "application/json"}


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
            while (response := await self.http.post(path, content=body, headers=_JSON)).status_code == 429:
                wait = response.headers.get("Retry-After", "")
                await asyncio.sleep(min(int(wait), _LONGEST_WAIT) if wait.isdecimal() else _LONGEST_WAIT)
        except httpx.HTTPError as error:
            cause = str(error).rstrip(".") or type(error).__name__
            message = f"{self.http.base_url} cannot be reached: {cause}. {self.advice}"
            raise errors.DatabaseUnavailable(message) from error
        reply = None
        with suppress(ValueError):
            reply = response.json()
        if not isinstance(reply, dict) or "ok" not in reply or response.status_code == 404:
            raise errors.DatabaseUnavailable(
                f"{self.http.base_url} answered HTTP {response.status_code}, and not as pgrecall would. Check --url."
            )
        if not reply["ok"]:
            raise _REFUSALS.get(str(reply.get("error")), errors.DatabaseUnavailable)(str(reply.get("message")))
        return reply


def service_url(url: str) -> httpx.URL:
    try:
        address = httpx.URL(url)
    except httpx.InvalidURL:
        address = httpx.URL()
    if address.scheme not in ("http", "https") or not address.host or address.userinfo or (address.port or 0) > 65535:
        raise errors.InvalidArgument("--url should look like https://memory.example.com, with no password in it.")
    return address


@asynccontextmanager
async def remote(url: str, key: str, *, advice: str = RESUME, seconds: float = 300) -> AsyncIterator[Remote]:
    """Redirects are not followed, so the key goes only where it was told to."""
    address = service_url(url)
    if not (key.isascii() and key.isprintable()):
        raise errors.InvalidArgument("--key is not a key. `pgrecall agent add NAME` makes one.")
    headers, timeout = {"Authorization": f"Bearer {key}"}, httpx.Timeout(seconds, connect=10)
    async with httpx.AsyncClient(base_url=address, headers=headers, timeout=timeout) as http:
        yield Remote(http, advice)
