"""Cuts stored text into passages again. sql/index/text_rebuild.sql keeps the progress."""

from datetime import date
from typing import Any

from pydantic import BaseModel

from pgrecall.database.calls import private_call
from pgrecall.database.engine import Database
from pgrecall.jobs.worker import Job, Worker
from pgrecall.process import threads
from pgrecall.text.cutting import passages_of

_QUEUE = private_call("SELECT memory_private.queue_text_rebuild(:agent, :scope, :restart)")
_BACKLOG = private_call("SELECT memory_private.text_rebuild_backlog()")


class _Memory(BaseModel):
    memory_id: int
    kind: str
    session_date: date | None
    path: str | None
    subject: str | None
    predicate: str | None
    object: str | None
    text: str | None


class TextRebuilder(Worker):
    claim = private_call("SELECT memory_private.claim_text_batch(:after_scope)")
    finish = private_call("SELECT memory_private.finish_text_batch(:job, :result)")

    async def work(self, job: Job, given: Any) -> object:
        memories = [_Memory(**memory) for memory in given]
        return await threads.CUTTING.run(
            lambda: [{"memory_id": memory.memory_id, "passages": passages_of(memory)} for memory in memories]
        )


async def queue_text_rebuild(database: Database, agent: str, scope: str, *, restart: bool) -> None:
    await database.rows(_QUEUE, agent=agent, scope=scope, restart=restart)


async def text_rebuild_backlog(database: Database) -> int:
    return int(await database.value(_BACKLOG))
