"""Where a command's calls go: to the database, or to a remote service."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

from pgrecall.errors import RateLimited
from pgrecall.operations.contract.operation import Operation
from pgrecall.process.threads import abandonable
from pgrecall.remote.endpoint import SECONDS_TO_ANSWER, Endpoint, Unreachable
from pgrecall.service import Caller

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
    endpoint: Endpoint
    advice: str
    seconds: float

    async def call(self, operation: Operation[Any, Any], arguments: dict[str, Any]) -> dict[str, Any]:
        """It waits out a rate limit."""
        while True:
            try:
                return await abandonable(partial(self.endpoint.call, operation.name, arguments, self.seconds))
            except RateLimited as limit:
                await asyncio.sleep(min(limit.retry_after, _LONGEST_WAIT))
            except Unreachable as failure:
                raise Unreachable(f"{failure.message} {self.advice}", reason=failure.message) from None


@asynccontextmanager
async def remote(
    url: str, key: str, *, advice: str = _RESUME, seconds: float = SECONDS_TO_ANSWER
) -> AsyncIterator[Remote]:
    yield Remote(Endpoint.at(url, key), advice, seconds)
