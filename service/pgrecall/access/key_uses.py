"""Notes when each key was last used. A key costs one write in five minutes, and no request waits for it."""

import asyncio
import time
from contextlib import suppress

from pgrecall.database.calls import private_call
from pgrecall.database.engine import Database
from pgrecall.errors import PgrecallError

_NOTE = private_call("SELECT memory_private.note_key_uses(:hashes)")
_SECONDS_BETWEEN_NOTES = 300
_SECONDS_BEFORE_WRITING = 0.5
_SECONDS_AT_EXIT = 1


class KeyUses:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._noted: set[bytes] = set()
        self._noted_since = time.monotonic()
        self._waiting: set[bytes] = set()
        self._writing = asyncio.Lock()
        self._writer: asyncio.Task[None] | None = None

    def note(self, key_hash: bytes | None) -> None:
        if (now := time.monotonic()) - self._noted_since > _SECONDS_BETWEEN_NOTES:
            self._noted, self._noted_since = set(), now
        if key_hash is None or key_hash in self._noted:
            return
        self._noted.add(key_hash)
        self._waiting.add(key_hash)
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._write_until_empty())

    async def flush(self) -> None:
        async with self._writing:
            hashes, self._waiting = self._waiting, set()
            try:
                if hashes:
                    await self._database.rows_after_restart(_NOTE, hashes=list(hashes))
            except PgrecallError:
                self._noted -= hashes  # Their next use tries again.

    async def aclose(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_SECONDS_AT_EXIT):
                await self.flush()
        if self._writer:
            self._writer.cancel()
            await asyncio.wait([self._writer])

    async def _write_until_empty(self) -> None:
        while self._waiting:
            await asyncio.sleep(_SECONDS_BEFORE_WRITING)
            await self.flush()
