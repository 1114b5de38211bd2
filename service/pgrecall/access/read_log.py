"""Notes who was shown which ids, and writes that to the primary in batches, so that no read waits for it."""

import asyncio
import logging
import random
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from pgrecall.database.calls import as_jsonb, private_call
from pgrecall.database.engine import Database
from pgrecall.errors import PgrecallError, presentable

logger = logging.getLogger(__name__)

_LOG = private_call("SELECT memory_private.log_reads(:batch)")
_SECONDS_BEFORE_WRITING = 0.5
_MOST_SECONDS_BETWEEN_TRIES = 30
_SECONDS_AT_EXIT = 3
_READS_A_BATCH = 200
_MOST_IDS_WAITING = 200_000


@dataclass(frozen=True, slots=True)
class _Read:
    at: datetime
    nonce: int
    agent: str
    operation: str
    ids: list[str]


class ReadLog:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._waiting: list[_Read] = []
        self._ids_waiting = 0
        self._dropped = 0
        self._writing = asyncio.Lock()
        self._writer: asyncio.Task[None] | None = None

    def note(self, agent: str, operation: str, shown: Iterable[str | None]) -> None:
        if not (ids := list(dict.fromkeys(filter(None, shown)))):
            return
        if self._ids_waiting >= _MOST_IDS_WAITING:
            self._dropped += 1
            return
        self._waiting.append(_Read(datetime.now(UTC), random.getrandbits(31), agent, operation, ids))
        self._ids_waiting += len(ids)
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._write_until_empty())

    async def flush(self) -> None:
        """Writes what was noted before now. What fails, or meets an erasure in its scope, goes on waiting."""
        async with self._writing:
            start, end = 0, len(self._waiting)
            while batch := self._waiting[start : min(start + _READS_A_BATCH, end)]:
                ((nonces,),) = await self._database.rows_after_restart(_LOG, batch=as_jsonb(batch))
                again = [read for read in batch if read.nonce in nonces]
                self._waiting[start : start + len(batch)] = again
                self._ids_waiting -= sum(len(read.ids) for read in batch if read.nonce not in nonces)
                start, end = start + len(again), end - len(batch) + len(again)

    async def aclose(self) -> None:
        with suppress(PgrecallError, TimeoutError):
            async with asyncio.timeout(_SECONDS_AT_EXIT):
                await self.flush()
        if self._writer:
            self._writer.cancel()
            await asyncio.wait([self._writer])
        self._dropped += len(self._waiting)
        self._report_dropped()

    async def _write_until_empty(self) -> None:
        pause = _SECONDS_BEFORE_WRITING
        while self._waiting:
            await asyncio.sleep(pause)
            try:
                await self.flush()
                pause = _SECONDS_BEFORE_WRITING
            except Exception as error:
                logger.warning(
                    "The read log could not be written, and is kept for later. %s", presentable(error).message
                )
                pause = min(pause * 2, _MOST_SECONDS_BETWEEN_TRIES)
            self._report_dropped()

    def _report_dropped(self) -> None:
        if self._dropped:
            logger.warning("%d reads are missing from the read log, because it could not be written.", self._dropped)
            self._dropped = 0
