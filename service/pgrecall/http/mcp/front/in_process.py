"""The backend that reaches the database itself: the SDK's server in this process, behind a pair of pipes."""

import os
from collections.abc import Callable
from pathlib import Path
from queue import SimpleQueue
from threading import Event, Thread

from pgrecall.access.identity import Key, hash_key
from pgrecall.database import libpq
from pgrecall.errors import DatabaseUnavailable
from pgrecall.http.mcp.front import listing
from pgrecall.http.mcp.front.listing import Json
from pgrecall.http.mcp.front.messages import HANDSHAKE_ID, is_request

# Loading the server holds the GIL, so it waits until the tools are listed, or this long.
_SECONDS_FOR_THE_HANDSHAKE = 1
# A name that was never used will be added. Nothing is returned for a revoked one, or for a bad key.
_RIGHTS = """
WITH no_migration AS (SELECT FROM memory_private.agents)
SELECT concat_ws(' ', 'read', CASE WHEN may_write THEN 'write' END, CASE WHEN may_erase THEN 'erase' END)
FROM memory_private.authenticate(decode($1, 'hex'), $2)
UNION ALL
SELECT 'read write' WHERE $2 IS NOT NULL AND NOT EXISTS (SELECT FROM memory_private.agents WHERE name = $2)
UNION ALL
SELECT ''
"""
_UNDEFINED = ("3F000", "42P01", "42883")  # A schema, a table or a function.


class InProcess:
    def __init__(self, agent: str | Key, scope: str | None, lean: bool, serve: Callable[[], None]) -> None:
        """`serve` loads the server, and runs it on standard input and output."""
        self._agent, self._scope, self._lean, self._serve = agent, scope, lean, serve
        self._requests: SimpleQueue[bytes] = SimpleQueue()
        self._needed = Event()

    def expected_tools(self) -> list[Json] | None:
        configured = os.environ.get("PGRECALL_DATABASE_URL")
        who = (hash_key(self._agent.secret).hex(), None) if isinstance(self._agent, Key) else (None, self._agent)
        try:
            rights = libpq.value(configured or _local_url(), _RIGHTS, *who).split()
        except libpq.QueryFailed as error:
            if configured and error.sqlstate in _UNDEFINED:  # Only the local database is migrated unasked.
                return None
            raise
        return listing.tools(rights, self._scope, self._lean) if rights else None

    def send(self, line: bytes, message: Json) -> None:
        self._requests.put(line if line.endswith(b"\n") else line + b"\n")
        if not message or (is_request(message) and message["id"] != HANDSHAKE_ID):
            self._needed.set()

    def run(self, deliver: Callable[[bytes], None]) -> None:
        (server_input, requests), (replies, server_output) = os.pipe(), os.pipe()
        os.dup2(server_input, 0)
        os.dup2(server_output, 1)

        def write() -> None:
            with os.fdopen(requests, "wb") as pipe:
                for line in iter(self._requests.get, b""):
                    pipe.write(line)
                    pipe.flush()

        def read() -> None:
            with os.fdopen(replies, "rb") as pipe:
                for line in pipe:
                    deliver(line)

        for work in (write, read):
            Thread(target=work, daemon=True).start()
        self._needed.wait(_SECONDS_FOR_THE_HANDSHAKE)
        self._serve()

    def close(self) -> None:
        self._requests.put(b"")
        self._needed.set()


def _local_url() -> str:
    from pgrecall.database.local import LocalServer
    from pgrecall.process.folders import default_data_dir

    server = LocalServer(Path(os.environ.get("PGRECALL_DATA_DIR") or default_data_dir()))
    if not server.running():
        raise DatabaseUnavailable("The local database is not running yet.")
    return server.start()
