"""Cuts stored text into passages again. sql/index/text_rebuild.sql keeps the progress."""

from typing import Any

from pgrecall.database.calls import private_call
from pgrecall.database.engine import Database
from pgrecall.jobs.worker import Job, Worker
from pgrecall.process import threads
from pgrecall.text.cutting import StoredText, passages_of


class TextRebuilder(Worker):
    claim = private_call("SELECT memory_private.claim_text_batch(:after_scope)")
    finish = private_call("SELECT memory_private.finish_text_batch(:job, :result)")

    async def work(self, job: Job, given: Any) -> object:
        return await threads.CUTTING.run(
            lambda: [{"memory_id": each["memory_id"], "passages": passages_of(StoredText(**each))} for each in given]
        )


async def queue_text_rebuild(database: Database, agent: str, scope: str, *, restart: bool) -> None:
    await database.call("queue_text_rebuild", agent, scope, restart)


async def text_rebuild_backlog(database: Database) -> int:
    return int(await database.call("text_rebuild_backlog"))
