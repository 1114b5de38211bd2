"""Works off the queue of text rebuilds. sql/index/text_rebuild.sql keeps the progress."""

from datetime import date

from pydantic import BaseModel

from pgrecall import threads
from pgrecall.database.calls import as_jsonb, private_call
from pgrecall.database.engine import Database
from pgrecall.indexing.passages import passages_of

# A scope's writers wait for each batch.
_MOST_MEMORIES = 100
_MOST_CHARACTERS = 50_000

_QUEUE = private_call("SELECT memory_private.queue_text_rebuild(:agent, :scope, :restart)")
_BACKLOG = private_call("SELECT memory_private.text_rebuild_backlog()")
_NEXT = private_call("SELECT memory_private.next_text_batch(:at_most, :characters)")
_FINISH = private_call("SELECT memory_private.finish_text_batch(:scope_id, :after, :through, :cut)")


class _Memory(BaseModel):
    memory_id: int
    kind: str
    session_date: date | None
    path: str | None
    subject: str | None
    predicate: str | None
    object: str | None
    text: str | None


class _Batch(BaseModel):
    scope_id: int
    after: int
    through: int
    memories: list[_Memory]


async def queue_text_rebuild(database: Database, agent: str, scope: str, *, restart: bool) -> None:
    await database.rows(_QUEUE, agent=agent, scope=scope, restart=restart)


async def text_rebuild_backlog(database: Database) -> int:
    return int(await database.value(_BACKLOG))


async def rebuild_text_batch(database: Database) -> int | None:
    """Returns how many memories it took on, or None if no rebuild is due."""
    ((found,),) = await database.rows_after_restart(_NEXT, at_most=_MOST_MEMORIES, characters=_MOST_CHARACTERS)
    if found is None:
        return None
    batch = _Batch.model_validate(found)
    cut = await threads.CUTTING.run(
        lambda: [{"memory_id": memory.memory_id, "passages": passages_of(memory)} for memory in batch.memories]
    )
    await database.rows(_FINISH, **batch.model_dump(exclude={"memories"}), cut=as_jsonb(cut))
    return len(cut)
