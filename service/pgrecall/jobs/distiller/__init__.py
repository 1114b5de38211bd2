"""Has a chat model turn conversations into facts and entries. sql/jobs/distil.sql chooses the turns, and saves."""

from datetime import timedelta
from typing import Any

from pgrecall.database.calls import private_call
from pgrecall.database.engine import Database
from pgrecall.jobs.chat_worker import ChatWorker
from pgrecall.jobs.distiller.prompt import INSTRUCTIONS, Answer, Batch
from pgrecall.jobs.distiller.results import results_of
from pgrecall.jobs.worker import Job
from pgrecall.models.chat import BACKGROUND_TIMEOUT_SECONDS, Cost, ask
from pgrecall.models.endpoint import Endpoint
from pgrecall.process import threads

# A reasoning model's thinking counts too.
_MOST_ANSWER_TOKENS = 4096


class Distiller(ChatWorker):
    role = "distiller"
    claim = private_call("SELECT memory_private.claim_turns(:agent, :after_scope, :daily_calls, :lease, :quiet)")
    finish = private_call("SELECT memory_private.finish_turns(:agent, :job, :result)")

    def __init__(self, database: Database, endpoint: Endpoint, daily_calls: int, quiet_seconds: float) -> None:
        super().__init__(database, endpoint, daily_calls)
        self._quiet = timedelta(seconds=quiet_seconds)

    async def step(self, **arguments: object) -> Job | None:
        return await super().step(quiet=self._quiet, **arguments)

    async def answer(self, given: Any, cost: Cost) -> object:
        batch = Batch(**given)
        answer = await ask(
            self._endpoint,
            INSTRUCTIONS,
            batch.as_message(),
            Answer,
            max_tokens=_MOST_ANSWER_TOKENS,
            timeout=BACKGROUND_TIMEOUT_SECONDS,
            cost=cost,
        )
        shown = [each["id"] for name in ("turns", "earlier", "known") for each in given[name]]
        return {"shown": shown, "items": await threads.CUTTING.run(results_of, answer, batch)}
