"""The SDK's server for one agent, on standard input and output. `front` stands between it and the client."""

import asyncio
import logging
from collections.abc import Awaitable
from contextlib import AsyncExitStack
from typing import Any

from mcp.server.stdio import stdio_server

from pgrecall.access.identity import Key
from pgrecall.errors import presentable
from pgrecall.http.limits import RateLimit
from pgrecall.http.mcp import tools
from pgrecall.http.mcp.connection import PLAIN, Connection
from pgrecall.http.mcp.server import Context, Work, create_server
from pgrecall.operations.contract.operation import Right
from pgrecall.service import Caller, Service, open_service
from pgrecall.settings import Settings

logger = logging.getLogger(__name__)

# A call waits this long for the model to load, and then does what it can without.
_SECONDS_FOR_THE_MODEL = 20


async def serve(settings: Settings, agent: str | Key, connection: Connection = PLAIN) -> None:
    """Returns when standard input closes."""
    async with stdio_server() as (incoming, outgoing), AsyncExitStack() as resources:
        session = _Session(settings, agent, connection.scope, resources)
        server = create_server(session.perform, session.rights, lambda _: connection)
        await server.run(incoming, outgoing, server.create_initialization_options())


class _Session:
    def __init__(self, settings: Settings, agent: str | Key, scope: str | None, resources: AsyncExitStack) -> None:
        self._settings, self._agent, self._resources = settings, agent, resources
        self._scope = scope
        self._rate_limit = RateLimit(settings.rate_limit)
        self._opening = self._start_opening()

    async def perform(self, _: Context, work: Work) -> dict[str, Any]:
        service = await self._service()
        await asyncio.wait([self._warming], timeout=_SECONDS_FOR_THE_MODEL)

        def counted(caller: Caller) -> Awaitable[dict[str, Any]]:
            self._rate_limit.count(caller.name)
            return work(caller)

        return await service.acting_for(self._agent, lambda: self._authenticate(service), counted)

    async def rights(self, _: Context) -> set[Right]:
        return tools.rights_of(await self._authenticate(await self._service()))

    async def _service(self) -> Service:
        """Requests share one attempt to open it. After a failure, the next request makes another."""
        if self._opening.done() and self._opening.exception():
            self._opening = self._start_opening()
        return await asyncio.shield(self._opening)

    def _start_opening(self) -> asyncio.Task[Service]:
        def report(opening: asyncio.Task[Service]) -> None:
            if not opening.cancelled() and isinstance(error := opening.exception(), Exception):
                logger.error("%s", presentable(error).message)

        opening = asyncio.create_task(self._open())
        opening.add_done_callback(report)
        return opening

    async def _open(self) -> Service:
        async with AsyncExitStack() as attempt:
            service = await attempt.enter_async_context(open_service(self._settings))
            await service.require_ready()
            await self._authenticate(service)
            self._warming = asyncio.create_task(service.warm_up())
            attempt.callback(self._warming.cancel)
            await attempt.enter_async_context(service.serving())
            self._resources.push_async_exit(attempt.pop_all())
        return service

    async def _authenticate(self, service: Service) -> Caller:
        if isinstance(self._agent, Key):
            return await service.caller_with_key(self._agent.secret)
        return await service.caller_enrolled(self._agent, self._scope)
