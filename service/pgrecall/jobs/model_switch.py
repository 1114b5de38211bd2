"""Decides what `pgrecall reindex` has to do. The indexer does it, in any process."""

from pgrecall.database.engine import Database
from pgrecall.models.embedder import ModelChanged
from pgrecall.models.embedders import Embedders, Model
from pgrecall.models.spec import ModelSpec


async def begin_rebuild(database: Database, embedders: Embedders, wanted: ModelSpec, *, force: bool) -> int:
    """The id of a model that is `wanted`: the live one, the one on its way, or else a new one."""
    for model in reversed(await embedders.in_use()) if not force else ():
        if not model.spec.differences(wanted) and await _still_matches(embedders, model, wanted):
            if model.spec != wanted:
                await database.call("relocate_model", model.id, wanted.model_dump())
            if model.state == "live":
                await cancel_rebuild(database)
            return model.id
    added = await embedders.add(wanted)
    assert added is not None
    return added


async def cancel_rebuild(database: Database) -> bool:
    return bool(await database.call("cancel_rebuild"))


async def _still_matches(embedders: Embedders, model: Model, wanted: ModelSpec) -> bool:
    embedder = await embedders.embedder(model.id)
    if model.spec != wanted and embedder.recipe != (await embedders.trial(wanted)).recipe:
        return False
    try:
        await embedder.check(urgent=False)
    except ModelChanged:
        return False
    return True
