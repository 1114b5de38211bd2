from pgrecall.contract.arguments import Arguments, Scopes
from pgrecall.contract.operation import operation
from pgrecall.contract.replies import IndexState, KindCounts, Part, Reply
from pgrecall.database.calls import private_call
from pgrecall.errors import ModelUnavailable
from pgrecall.service import Caller

_STATUS = private_call("SELECT memory_private.memory_status(:agent, :scope)")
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


class TextRebuild(Part):
    scopes: int
    """How many are not yet done. They can be searched meanwhile."""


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
    text_rebuild: TextRebuild | None = None
    scopes: list[str]
    counts: Counts
    """Of current memory that you may read."""
    warnings: list[str] | None = None


@operation("read")
async def memory_status(caller: Caller, arguments: StatusArguments) -> StatusReply:
    """Whether search by meaning works now (`semantic`) and if not why, how much awaits embedding, and which scopes
    and how much memory you may read."""
    status = await caller.database.value(_STATUS, agent=caller.name, scope=arguments.scope)
    embedders = caller.service.embedders
    in_use = {model.state: model for model in await embedders.in_use()}
    live = in_use.get("live")
    try:
        await embedders.check_live(live.id if live else None)
        problem = None
    except ModelUnavailable as error:
        problem = error.message

    warnings = [mismatch] if live and (mismatch := embedders.mismatch(live.spec)) else []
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
