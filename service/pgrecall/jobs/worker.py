"""The loop that all background work runs in, and the step that every kind of job takes."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, ClassVar

from sqlalchemy import TextClause

from pgrecall.database.activity import Activity
from pgrecall.database.calls import as_jsonb
from pgrecall.database.engine import Database
from pgrecall.errors import PgrecallError
from pgrecall.logs import log_unexpected

logger = logging.getLogger(__name__)

_POLL_SECONDS = 1
_LONGEST_PAUSE = 8

Job = dict[str, Any]


class Worker:
    """Takes one kind of job. A kind that SQL does by itself needs only `claim`."""

    claim: ClassVar[TextClause]
    finish: ClassVar[TextClause]

    def __init__(self, database: Database) -> None:
        self._database = database
        self._last_scope = 0

    async def step(self, **arguments: object) -> Job | None:
        """Claims, works and finishes once. Returns None if nothing was due."""
        # The pool's connections may have died since the last step, or during this one. Finishing twice changes nothing.
        rows = await self._database.rows_after_restart(self.claim, after_scope=self._last_scope, **arguments)
        job: Job | None = rows[0][0]
        if job:
            self._last_scope = job["scope_id"]
            await self.complete(job, **arguments)
        return job

    async def complete(self, job: Job, **arguments: object) -> None:
        """Works and finishes a job that has been claimed."""
        if (given := job.pop("input", None)) is not None:
            result = as_jsonb(await self.work(job, given))
            await self._database.rows_after_restart(self.finish, job=as_jsonb(job), result=result, **arguments)

    async def work(self, job: Job, given: Any) -> object:
        """Turns the claim's `input` into the result that `finish` takes."""
        raise NotImplementedError


async def keep_working(
    name: str, step: Callable[[], Awaitable[object]], activity: Activity, work_arrived: asyncio.Event | None = None
) -> None:
    """Takes steps until cancelled, through any outage. Any number of processes may.

    Work that may be slow runs in a task of its own, so that a chat model holds up nothing else.
    """
    work_arrived = work_arrived or asyncio.Event()
    pause, last_complaint = _POLL_SECONDS, None
    while True:
        await activity.pause_if_idle()
        work_arrived.clear()
        try:
            worked = await step()
        except Exception as error:
            if not isinstance(error, PgrecallError):
                log_unexpected(logger, error)
            elif error.message != last_complaint:
                logger.warning("%s waits: %s", name, last_complaint := error.message)
            await asyncio.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)
            continue
        pause = _POLL_SECONDS
        if worked:
            last_complaint = None
            activity.note()
        else:
            with suppress(TimeoutError):
                await asyncio.wait_for(work_arrived.wait(), _POLL_SECONDS)
