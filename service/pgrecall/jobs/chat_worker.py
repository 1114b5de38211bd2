"""What the judge and the distiller share. sql/jobs/chat_workers.sql keeps the agent, budget and pauses of each."""

from abc import ABC, abstractmethod
from datetime import timedelta
from typing import Any, ClassVar

from pgrecall.database.activity import Activity
from pgrecall.database.calls import as_jsonb, private_call
from pgrecall.database.engine import Database
from pgrecall.errors import Forbidden, ModelUnavailable
from pgrecall.jobs.worker import Job, Worker, keep_working
from pgrecall.models.chat import BACKGROUND_TIMEOUT_SECONDS, BadAnswer
from pgrecall.models.endpoint import Endpoint

# It outlasts any call, so a job is taken again only if its process has gone.
_LEASE = timedelta(seconds=2 * BACKGROUND_TIMEOUT_SECONDS)

_FAILED = private_call("SELECT memory_private.call_failed(:agent, :job, :bad_answer)")
_STATUS = private_call("SELECT memory_private.worker_status(:agent)")
_WHY_STOPPED = private_call("SELECT memory_private.why_stopped(:agent)")


class ChatWorker(Worker, ABC):
    role: ClassVar[str]

    def __init__(self, database: Database, endpoint: Endpoint, daily_calls: int) -> None:
        super().__init__(database)
        self._agent = f"pgrecall-{self.role}"
        self._endpoint = endpoint
        self._daily_calls = daily_calls

    @abstractmethod
    async def answer(self, given: Any) -> object:
        """Asks the model once."""

    async def run(self, activity: Activity) -> None:
        await keep_working(f"The {self.role}", self.step, activity)

    async def step(self, **arguments: object) -> Job | None:
        if reason := await self._database.value(_WHY_STOPPED, agent=self._agent):
            raise Forbidden(reason)
        return await super().step(agent=self._agent, daily_calls=self._daily_calls, lease=_LEASE, **arguments)

    async def work(self, job: Job, given: Any) -> object:
        try:
            return await self.answer(given)
        except ModelUnavailable as error:
            bad_answer = isinstance(error, BadAnswer)
            await self._database.rows(_FAILED, agent=self._agent, job=as_jsonb(job), bad_answer=bad_answer)
            raise

    async def status(self) -> dict[str, Any]:
        state = await self._database.value(_STATUS, agent=self._agent)
        return {"model": self._endpoint.model, "daily_calls": self._daily_calls, **state}
