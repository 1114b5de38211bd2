"""The service that hooks and `mcp` start. Only its owner can reach its socket, so an agent needs no key."""

import asyncio
import json
import os
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import parse_qsl

import uvloop

from pgrecall.access.scopes import scope_name
from pgrecall.database.local import LocalServer
from pgrecall.errors import PgrecallError, presentable
from pgrecall.http import server
from pgrecall.http.mcp import tools
from pgrecall.logs import configure_logging
from pgrecall.process.allocator import return_freed_memory
from pgrecall.remote.local_socket import made_at, mark_ready
from pgrecall.service import Caller, Service, open_service
from pgrecall.settings import load_settings

_IDLE_SECONDS = 30 * 60
_SECONDS_BETWEEN_CHECKS = 0.5


class _LocalService(Service):
    is_local = True

    async def caller_with_key(self, key: str) -> Caller:
        """In a key's place, `Endpoint.local` sends `key=KEY` or `agent=NAME&scope=SCOPE`."""
        await self.require_ready()
        who = dict(parse_qsl(key))
        if "key" in who:
            return await super().caller_with_key(who["key"])
        return await self.caller_enrolled(who.get("agent", ""), scope_name(who["scope"]) if "scope" in who else None)


async def _serve(listener: socket.socket, path: Path, ours: str) -> None:
    if made_at(path) != ours:  # Stopped while it loaded, so it must not start the database again.
        return
    watching = [asyncio.create_task(_end_without_socket(path, ours))]
    async with open_service(load_settings(), _LocalService) as service:
        # A briefing needs no model, so it does not wait for one.
        service.warming_up = asyncio.create_task(service.warm_up())
        watching.append(asyncio.create_task(_hold_socket_while_wanted(service, path, ours)))
        await server.serve(service, listener)
        for task in (service.warming_up, *watching):
            task.cancel()


async def _hold_socket_while_wanted(service: Service, path: Path, ours: str) -> None:
    for are_lean in (True, False):  # Describing the tools takes longer than a session waits for its list.
        await asyncio.to_thread(tools.entries, are_lean)
    mark_ready(path)
    local = None if service.settings.database_url else LocalServer(service.settings.data_dir)
    while service.activity.idle_seconds() < _IDLE_SECONDS and not (local and local.was_stopped()):
        await asyncio.sleep(_SECONDS_BETWEEN_CHECKS)
    _remove_socket(path, ours)


async def _end_without_socket(path: Path, ours: str) -> None:
    while made_at(path) == ours:
        await asyncio.sleep(_SECONDS_BETWEEN_CHECKS)
    await asyncio.sleep(_SECONDS_BETWEEN_CHECKS)  # For a caller that has connected, and not yet sent its request.
    signal.raise_signal(signal.SIGTERM)


def _remove_socket(path: Path, ours: str) -> None:
    if made_at(path) == ours:
        path.unlink(missing_ok=True)


def _refuse_waiting_callers(listener: socket.socket, error: PgrecallError) -> None:
    """Tells them why the service could not start. The next caller starts another."""
    body = json.dumps(error.reply())
    response = f"HTTP/1.1 {error.status} Failed\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
    with suppress(OSError):
        listener.setblocking(False)
        while True:
            with listener.accept()[0] as caller, suppress(OSError):
                caller.sendall(response)


def main(ours: str) -> None:
    os.chdir("/")
    configure_logging()
    return_freed_memory()
    # Off standard input, so that Postgres does not inherit it.
    listener = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    path = Path(listener.getsockname())
    try:
        uvloop.run(_serve(listener, path, ours))
    except Exception as error:
        _remove_socket(path, ours)
        _refuse_waiting_callers(listener, failure := presentable(error))
        sys.exit(failure.message)


if __name__ == "__main__":
    main(sys.argv[1])
