"""Sends reads to a streaming replica while it keeps up, and otherwise to the primary."""

import asyncio
import logging
import math
import time
from collections import deque
from collections.abc import Sequence
from typing import Any

from sqlalchemy import TextClause, text

from pgrecall.database.activity import Activity
from pgrecall.database.engine import Database, Statements
from pgrecall.errors import DatabaseUnavailable, PgrecallError, presentable
from pgrecall.process import metrics

logger = logging.getLogger(__name__)

_FLUSHED = text("SELECT pg_current_wal_flush_lsn() - '0/0'")
# A promoted replica still reports where it stopped, but no longer follows.
_REPLAYED = text("""
    SELECT pg_last_wal_replay_lsn() - '0/0', (SELECT id FROM memory_private.models WHERE state = 'live')
    WHERE pg_is_in_recovery()
""")
_SECONDS_BETWEEN_MARKS = 0.25
_MOST_MARKS = 4 * 3600


class Replica(Statements):
    """Lag is judged by WAL positions and this process's clock. The replica's own figures cannot tell an idle
    primary from a lost one."""

    def __init__(self, standby: Database, primary: Database, max_lag: float) -> None:
        self._standby, self._primary, self._max_lag = standby, primary, max_lag
        # Where the primary's WAL stood, and when, for as long as the replica has not reached it.
        self._marks: deque[tuple[float, int]] = deque(maxlen=_MOST_MARKS)
        self._complete_until = -math.inf
        self._answers = False
        self.live_model_id: int | None = None

    @property
    def lag(self) -> float:
        """The replica holds all that was committed more than this many seconds ago."""
        return time.monotonic() - self._complete_until

    @property
    def usable(self) -> bool:
        return self._answers and self.lag <= self._max_lag

    async def rows(self, statement: TextClause, /, **parameters: object) -> Sequence[Any]:
        if self.usable:
            try:
                rows = await self._standby.rows(statement, **parameters)
            except DatabaseUnavailable:
                self._answers = False
            except PgrecallError:
                pass  # The agent, grant or id may not have arrived yet, so only the primary may refuse.
            else:
                metrics.READS.labels("replica").inc()
                return rows
        metrics.READS.labels("primary").inc()
        return await self._primary.rows(statement, **parameters)

    async def run(self, activity: Activity) -> None:
        """Works until cancelled. Without it, all reads stay on the primary."""
        last_problem = None
        while True:
            try:
                await self._compare()
                behind = self._marks and time.monotonic() - self._marks[0][0] > self._max_lag
                problem = "It is behind by more than PGRECALL_READ_MAX_LAG." if behind else None
            except Exception as error:
                self._answers, problem = False, presentable(error).message
            if problem != last_problem:
                if problem:
                    logger.warning("Reads avoid the replica. %s", problem)
                else:
                    logger.info("Reads use the replica again.")
            last_problem = problem
            await asyncio.sleep(_SECONDS_BETWEEN_MARKS)
            await activity.pause_if_idle()

    async def close(self) -> None:
        await self._standby.close()

    async def _compare(self) -> None:
        self._marks.append((time.monotonic(), (await self._primary.rows_after_restart(_FLUSHED))[0][0]))
        if not (replayed := await self._standby.rows_after_restart(_REPLAYED)):
            raise DatabaseUnavailable("PGRECALL_READ_DATABASE_URL does not name a streaming replica.")
        position, self.live_model_id = replayed[0]
        while self._marks and self._marks[0][1] <= position:
            self._complete_until = self._marks.popleft()[0]
        self._answers = True
