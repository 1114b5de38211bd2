"""The service that hooks and `mcp` start. Only its owner can reach its socket, so an agent needs no key."""

import asyncio
import os
import signal
import socket
import sys
from pathlib import Path
from urllib.parse import parse_qsl

import uvloop

from pgrecall.access.scopes import scope_name
from pgrecall.database.local import LocalServer
from pgrecall.errors import PgrecallError
from pgrecall.http import server
from pgrecall.logs import configure_logging
from pgrecall.process.allocator import return_freed_memory
from pgrecall.remote.local_socket import made_at
from pgrecall.service import Caller, Service, open_service
from pgrecall.settings import load_settings

_IDLE_SECONDS = 30 * 60
_SECONDS_BETWEEN_CHECKS = 0.5


class _LocalService(Service):
    async def caller_with_key(self, key: str) -> Caller:
        """In a key's place, `Endpoint.local` sends `key=KEY` or `agent=NAME&scope=SCOPE`."""
        who = dict(parse_qsl(key))
        if "key" in who:
            return await super().caller_with_key(who["key"])
        return await self.caller_enrolled(who.get("agent", ""), scope_name(who["scope"]) if "scope" in who else None)


async def _serve(listener: socket.socket, ours: str) -> None:
    path = Path(listener.getsockname())
    if made_at(path) != ours:  # Stopped while it loaded, so it must not start the database again.
        return
    async with open_service(load_settings(), _LocalService) as service, asyncio.TaskGroup() as tasks:
        # A briefing needs no model, so it does not wait for one.
        beside = [tasks.create_task(service.warm_up()), tasks.create_task(_end_when_unwanted(service, path, ours))]
        await server.serve(service, listener)
        for task in beside:
            task.cancel()


async def _end_when_unwanted(service: Service, path: Path, ours: str) -> None:
    local = None if service.settings.database_url else LocalServer(service.settings.data_dir)
    while made_at(path) == ours:
        if service.activity.idle_seconds() > _IDLE_SECONDS or (local and local.was_stopped()):
            path.unlink(missing_ok=True)
        await asyncio.sleep(_SECONDS_BETWEEN_CHECKS)
    signal.raise_signal(signal.SIGTERM)


if __name__ == "__main__":
    os.chdir("/")
    configure_logging()
    return_freed_memory()
    # Off standard input, so that Postgres does not inherit it.
    inherited = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    try:
        uvloop.run(_serve(inherited, sys.argv[1]))
    except PgrecallError as error:
        sys.exit(error.message)
