"""Finds each new fact's or entry's similar memories. sql/search/similar.sql does the comparing."""

from contextlib import suppress

from pgrecall.database.calls import private_call
from pgrecall.database.engine import Database
from pgrecall.errors import PgrecallError

# A request for one of these waits for the batch.
_BATCH = 16

_SIMILAR = private_call("SELECT memory_private.similar_to(:scope_id, :memory_id)")
_COMPARE = private_call("SELECT memory_private.compare_pending(:scope, :at_most, :no_model)")


async def similar_to(database: Database, scope_id: int, memory_id: int) -> list[dict[str, str]]:
    """The memory is committed, so nothing here may fail. What this leaves undone is done in the background."""
    similar: list[dict[str, str]] = []
    with suppress(PgrecallError):
        similar = await database.value(_SIMILAR, scope_id=scope_id, memory_id=memory_id)
    return similar


async def compare_batch(database: Database, *, no_model: bool, scope: str | None = None) -> int:
    """Returns how many memories it compared."""
    return int(await database.value(_COMPARE, scope=scope, at_most=_BATCH, no_model=no_model))
