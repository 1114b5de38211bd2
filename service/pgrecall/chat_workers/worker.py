"""What the judge and the distiller share. sql/jobs/chat_workers.sql keeps the agent, budget and pauses of each."""

import asyncio
import logging
from abc import ABC, abstractmethod
from datetime import timedelta
from typing import Any, ClassVar

from sqlalchemy import TextClause

from pgrecall.database.activity import Activity
from pgrecall.database.calls import private_call
from pgrecall.database.engine import Database
from pgrecall.errors import Forbidden, ModelUnavailable, PgrecallError
from pgrecall.logs import log_unexpected
from pgrecall.models.chat import BACKGROUND_TIMEOUT_SECONDS, BadAnswer
from pgrecall.models.endpoint import Endpoint

logger = logging.getLogger(__name__)

# It outlasts any call, so a job is taken again only if its process has gone.
_LEASE = timedelta(seconds=2 * BACKGROUND_TIMEOUT_SECONDS)
_POLL_SECONDS = 1

_STATUS = private_call("SELECT memory_private.worker_status(:agent)")


class ChatWorker(ABC):
    role: ClassVar[str]
    # Each job has a `key`, which `finish` and `release` take as arguments.
    claim: ClassVar[TextClause]
    finish: ClassVar[TextClause]
    release: ClassVar[TextClause]

    def __init__(self, database: Database, endpoint: Endpoint, daily_calls: int) -> None:
        self._database = database
        self.endpoint = endpoint
        self.daily_calls = daily_calls

    @abstractmethod
    async def answer(self, job: dict[str, Any]) -> dict[str, Any]:
        """Asks the model once. Returns the other arguments of `finish`."""

    async def status(self) -> dict[str, Any]:
        state = await self._database.value(_STATUS, agent=f"pgrecall-{self.role}")
        return {"model": self.endpoint.model, "daily_calls": self.daily_calls, **state}

    async def step(self) -> bool:
        """At most one call to the model. Returns whether there was any work."""
        job = await self._database.value(self.claim, daily_calls=self.daily_calls, lease=_LEASE)
        if not job:
            return job is not None
        if reason := job.get("stopped"):
            raise Forbidden(reason)
        try:
            answer = await self.answer(job)
        except ModelUnavailable as error:
            await self._database.rows(self.release, **job["key"], bad_answer=isinstance(error, BadAnswer))
            raise
        # The pool's connections may have died while the model thought. Finishing twice changes nothing.
        await self._database.rows_after_restart(self.finish, **job["key"], **answer)
        return True

    async def run(self, activity: Activity) -> None:
        """Works until cancelled, through any outage. Any number of processes may."""
        last_complaint = None
        while True:
            await activity.pause_if_idle()
            try:
                if await self.step():
                    activity.note()
                    last_complaint = None
                    continue
            except PgrecallError as error:
                if error.message != last_complaint:
                    logger.warning("The %s waits: %s", self.role, last_complaint := error.message)
            except Exception as error:
                log_unexpected(logger, error)
            await asyncio.sleep(_POLL_SECONDS)
