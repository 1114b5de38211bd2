"""What the judge and the distiller share. sql/jobs/chat_workers.sql keeps the agent, budget and pauses of each."""

from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import asdict
from datetime import timedelta
from typing import Any, ClassVar

from pgrecall.database.activity import Activity
from pgrecall.database.engine import Database
from pgrecall.errors import Forbidden, ModelUnavailable, PgrecallError
from pgrecall.jobs.worker import Job, Worker, keep_working
from pgrecall.models.chat import BACKGROUND_TIMEOUT_SECONDS, BadAnswer, Cost
from pgrecall.models.endpoint import Endpoint
from pgrecall.process import metrics

# It outlasts any call, so a job is taken again only if its process has gone.
_LEASE = timedelta(seconds=2 * BACKGROUND_TIMEOUT_SECONDS)

_SECONDS_AT_EXIT = 1


class ChatWorker(Worker, ABC):
    role: ClassVar[str]

    def __init__(self, database: Database, endpoint: Endpoint, daily_calls: int) -> None:
        super().__init__(database)
        self._agent = f"pgrecall-{self.role}"
        self._endpoint = endpoint
        self.model, self.daily_calls = endpoint.model, daily_calls

    @abstractmethod
    async def answer(self, given: Any, cost: Cost) -> object:
        """Asks the model once."""

    async def run(self, activity: Activity) -> None:
        try:
            await keep_working(f"The {self.role}", self.step, activity)
        finally:
            with suppress(PgrecallError):
                await self._database.within(_SECONDS_AT_EXIT).call("announce_worker", self._agent, None, None)

    async def step(self, **arguments: object) -> Job | None:
        if reason := await self._database.call("announce_worker", self._agent, self.model, self.daily_calls):
            raise Forbidden(reason)
        return await super().step(agent=self._agent, daily_calls=self.daily_calls, lease=_LEASE, **arguments)

    async def work(self, job: Job, given: Any) -> object:
        try:
            return await self._counted_answer(job, given)
        except ModelUnavailable as error:
            await self._database.call("call_failed", self._agent, job, isinstance(error, BadAnswer))
            raise

    async def _counted_answer(self, job: Job, given: Any) -> object:
        """The job takes the call's tokens back to SQL."""
        cost = Cost()
        try:
            return await self.answer(given, cost)
        finally:
            job.update(asdict(cost))
            metrics.MODEL_CALLS.labels(self.role).inc()
            metrics.MODEL_TOKENS.labels(self.role, "input").inc(cost.input_tokens)
            metrics.MODEL_TOKENS.labels(self.role, "output").inc(cost.output_tokens)
