"""Finds each new fact's or entry's similar memories. sql/jobs/compare.sql does the work."""

from contextlib import suppress

from pgrecall.database.calls import private_call
from pgrecall.database.engine import Database
from pgrecall.errors import PgrecallError
from pgrecall.jobs.worker import Worker

_SIMILAR = private_call("SELECT memory_private.similar_to(:scope_id, :memory_id)")


class Comparer(Worker):
    claim = private_call("SELECT memory_private.claim_comparisons(:after_scope, :scope, :no_model)")


async def similar_to(database: Database, scope_id: int, memory_id: int) -> list[dict[str, str]]:
    """The memory is committed, so nothing here may fail. What this leaves undone is done in the background."""
    similar: list[dict[str, str]] = []
    with suppress(PgrecallError):
        similar = await database.value(_SIMILAR, scope_id=scope_id, memory_id=memory_id)
    return similar
