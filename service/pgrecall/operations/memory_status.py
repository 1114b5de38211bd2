from sqlalchemy import text

from pgrecall.errors import ModelUnavailable
from pgrecall.operations.arguments import Arguments, Scopes
from pgrecall.operations.operation import operation
from pgrecall.operations.replies import IndexState, KindCounts, Part, Reply
from pgrecall.service import Caller

_STATUS = text("SELECT memory_private.memory_status(:agent, :scope)")
# Earlier releases can corrupt an HNSW index while vacuuming it.
_SOUND_PGVECTOR = (0, 8, 4)


class StatusArguments(Arguments):
    scope: Scopes = "*"


class Counts(KindCounts):
    passages: int
    """Those of history too."""


class Rebuild(Part):
    model: str
    done: int
    total: int


class StatusReply(Reply):
    agent: str
    semantic: bool
    """Whether search_memory can answer."""
    message: str | None = None
    """Why it cannot."""
    model: str | None = None
    """The model that made the vectors in use."""
    dimensions: int | None = None
    index: IndexState
    rebuild: Rebuild | None = None
    scopes: list[str]
    counts: Counts
    """Of current memory that you may read."""
    warnings: list[str] | None = None


@operation("read")
async def memory_status(caller: Caller, arguments: StatusArguments) -> StatusReply:
    """Whether search by meaning works now (`semantic`) and if not why, how much awaits embedding, and which scopes
    and how much memory you may read."""
    status = await caller.database.value(_STATUS, agent=caller.name, scope=arguments.scope)
    models = caller.service.models
    in_use = {model.state: model for model in await models.in_use()}
    live = in_use.get("live")
    try:
        await models.check_live(live.id if live else None)
        problem = None
    except ModelUnavailable as error:
        problem = error.message

    warnings = [mismatch] if live and (mismatch := models.mismatch(live.spec)) else []
    if status["refused"]:
        warnings.append(f"The model refuses {status['refused']} passages. They are found by their words, and retried.")
    if tuple(int(number) for number in status["pgvector"].split(".")) < _SOUND_PGVECTOR:
        warnings.append(f"pgvector {status['pgvector']} has known faults in vacuuming HNSW indexes; 0.8.4 fixes them.")
    return StatusReply(
        **status,
        agent=caller.name,
        semantic=problem is None,
        message=problem,
        model=live and live.spec.name,
        dimensions=live and len(live.fingerprint),
        index=IndexState(stale=status["pending"] > 0, pending=status["pending"]),
        warnings=warnings or None,
    )
