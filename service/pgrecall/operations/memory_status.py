from typing import Any

from pgrecall.errors import ModelUnavailable
from pgrecall.jobs.chat_worker import ChatWorker
from pgrecall.operations.contract.arguments import Arguments, Scopes
from pgrecall.operations.contract.operation import operation
from pgrecall.operations.contract.replies import IndexState, KindCounts, Part, Reply
from pgrecall.operations.search.unreadable import advice_on, unreadable_scopes
from pgrecall.service import Caller

# Earlier releases can corrupt an HNSW index while vacuuming it.
_SOUND_PGVECTOR = (0, 8, 4)
_SCOPES_A_PAGE = 50


class StatusArguments(Arguments):
    scope: Scopes = "*"
    cursor: str | None = None
    """The last reply's nextCursor, for more of `scopes`."""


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


class JudgeState(Part):
    model: str | None = None
    """That of any running service."""
    daily_calls: int | None = None
    """The most for each scope."""
    calls_today: int
    """In these scopes, on this day in UTC."""
    input_tokens_today: int
    output_tokens_today: int
    pending: int
    """The pairs, or for the distiller the conversations, that it has yet to read."""
    message: str | None = None
    """What keeps it from working."""


class DistillerState(JudgeState):
    scopes: int
    """How many of these scopes have `distil` set."""
    given_up: int
    """How often some turns were passed over, after three unusable answers."""


class ClassifierState(Part):
    model: str | None = None
    """Absent if it is switched off, so that only near-identical wording is paired."""
    loaded: bool
    pending: int
    """The pairs that it has yet to read."""
    message: str | None = None
    """What keeps it from reading them."""


class RerankerState(Part):
    model: str
    loaded: bool
    message: str | None = None
    """Why it could not be loaded, or why the last search went without it."""


class StatusReply(Reply):
    agent: str
    semantic: bool
    """Whether search_memory can answer."""
    message: str | None = None
    """Why it cannot."""
    hint: str | None = None
    """A command that mends that."""
    embedding_off: bool | None = None
    """PGRECALL_EMBEDDING is none, so no model is wanted."""
    model: str | None = None
    """The model that made the vectors in use."""
    dimensions: int | None = None
    index: IndexState
    rebuild: Rebuild | None = None
    text_rebuild: TextRebuild | None = None
    classifier: ClassifierState | None = None
    """What guesses whether one memory outdates another."""
    judge: JudgeState | None = None
    """Present if a chat model rules on similar pairs."""
    distiller: DistillerState | None = None
    """Present if one of these scopes has `distil` set."""
    reranker: RerankerState | None = None
    """Present if one is configured."""
    scopes: list[str]
    """Up to 50 of those that hold memory, by name."""
    scope_count: int
    next_cursor: str | None = None
    """Present while there are more scopes to list."""
    languages: dict[str, str] | None = None
    """By scope, for those listed and up to 50 empty ones. English is left out."""
    counts: Counts
    """Of current memory that you may read."""
    unreadable: list[str] | None = None
    """Of the ten largest scopes, those in a language that the model cannot read."""
    warnings: list[str] | None = None
    warning_codes: list[str] | None = None
    """One for each warning: model-mismatch, passages-refused, unreadable or old-pgvector."""


@operation("read")
async def memory_status(caller: Caller, arguments: StatusArguments) -> StatusReply:
    """Whether search by meaning works now (`semantic`) and if not why, how much awaits embedding, and which scopes
    and how much memory you may read."""
    status = await caller.call("memory_status", arguments.scope, arguments.cursor or "", _SCOPES_A_PAGE)
    embedders = caller.service.embedders
    in_use = {model.state: model for model in await embedders.in_use()}
    live = in_use.get("live")
    try:
        await embedders.check_live(live.id if live else None)
        problem = None
    except ModelUnavailable as error:
        problem = error

    warnings = {"model-mismatch": mismatch} if live and (mismatch := embedders.mismatch(live.spec)) else {}
    if status["refused"]:
        warnings["passages-refused"] = (
            f"The model refuses {status['refused']} passages. They are found by their words, and retried."
        )
    if unreadable := await unreadable_scopes(caller, arguments.scope):
        warnings["unreadable"] = advice_on(unreadable)
    is_local = caller.service.settings.database_url is None
    if outdated := _pgvector_warning(status["pgvector"], is_local=is_local, has_graph=status["has_graph"]):
        warnings["old-pgvector"] = outdated
    classifier, unclassified = caller.service.classifier, status.pop("unclassified")
    status["classifier"] = ClassifierState(
        model=classifier.model,
        loaded=classifier.loader.model is not None,
        pending=unclassified,
        message=classifier.why_waiting(),
    )
    is_stale = status["pending"] > 0 or status["catching_up"] or (unclassified > 0 and not classifier.loader.problem)
    is_stale |= status.pop("unguessed") and caller.service.lasting.can_work
    judge = _with_own(status["judge"], caller.service.judge)
    distiller = _with_own(status["distiller"], caller.service.distiller)
    status["judge"] = judge if judge["model"] else None
    status["distiller"] = distiller if distiller["scopes"] else None
    if reranker := caller.service.reranker:
        loaded = await reranker.is_loaded()
        status["reranker"] = RerankerState(model=reranker.name, loaded=loaded, message=reranker.problem)
    return StatusReply(
        **status,
        agent=caller.agent,
        semantic=problem is None,
        message=problem.message if problem else None,
        hint=problem.hint if problem else None,
        embedding_off=embedders.configured is None or None,
        model=live and live.spec.name,
        dimensions=live and len(live.fingerprint),
        index=IndexState(stale=is_stale, pending=status["pending"]),
        unreadable=unreadable or None,
        warnings=list(warnings.values()) or None,
        warning_codes=list(warnings) or None,
    )


def _with_own(state: dict[str, Any], worker: ChatWorker | None) -> dict[str, Any]:
    """A command has no model of its own to report, and gives that of a running service."""
    if worker and not state["model"]:
        return state | {"model": worker.model, "daily_calls": worker.daily_calls}
    return state if state["model"] else state | {"daily_calls": None, "message": "PGRECALL_CHAT_MODEL is not set."}


def _pgvector_warning(version: str, *, is_local: bool, has_graph: bool) -> str | None:
    """A new local database has the newest pgvector on offer, so it is not warned before it has an HNSW index."""
    if tuple(int(number) for number in version.split(".")) >= _SOUND_PGVECTOR or (is_local and not has_graph):
        return None
    install = (
        "Once conda-forge has 0.8.4, renew the local database's programs as docs/operating.md says"
        if is_local
        else "Install 0.8.4 or newer on the database server"
    )
    return (
        f"pgvector {version} has known faults in vacuuming the HNSW indexes that large scopes get. "
        f"{install}, then run `ALTER EXTENSION vector UPDATE`."
    )
