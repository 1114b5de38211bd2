"""Scopes whose text the live model cannot read."""

from pgrecall.database.calls import private_call
from pgrecall.errors import ModelUnavailable
from pgrecall.models.legibility import is_foreign
from pgrecall.service import Caller

_SAMPLES = private_call("SELECT * FROM memory_private.text_samples(:agent, :scope)")


async def unreadable_scopes(caller: Caller, scope: str) -> list[str]:
    try:
        embedder = await caller.service.embedders.live_embedder(caller.live_model_id)
    except ModelUnavailable:
        return []
    if not (count_pieces := embedder.english_piece_counter):
        return []
    samples = await caller.database.rows(_SAMPLES, agent=caller.name, scope=scope)
    return [name for name, sample in samples if is_foreign(sample, count_pieces)]


def advice_on(unreadable: list[str]) -> str:
    return (
        f"The default model reads only English, and the latest text of {', '.join(unreadable)} is in another language, "
        "so searches there lean on words. `pgrecall reindex --model multilingual` switches to a model that reads it."
    )
