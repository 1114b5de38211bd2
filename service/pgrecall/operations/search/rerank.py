"""The optional step between a search's halves, in which a cross-encoder reads the best matches."""

from typing import Literal, NamedTuple

from pgrecall.errors import ModelUnavailable
from pgrecall.operations.contract.replies import Part
from pgrecall.operations.search.query import Match, Search


class Rerank(Part):
    state: Literal["ok", "off", "failed"]
    reason: str | None = None
    """Why it failed. The reply is then what `rerank: false` gives."""

    def as_text(self) -> str | None:
        return self.reason and f"Not reranked: {self.reason}."


class Reranked(NamedTuple):
    report: Rerank | None
    """None if no reranker is configured."""
    matches: list[Match] | None = None
    """None unless it was applied."""


async def reranked(search: Search, *, wanted: bool) -> Reranked:
    if (reranker := search.caller.service.reranker) is None:
        return Reranked(None)
    if not wanted:
        return Reranked(Rerank(state="off"))
    if reason := await reranker.why_not_for(search.query):
        return Reranked(Rerank(state="failed", reason=reason))
    matches, texts = await search.rank_for_reranker()
    try:
        logits = await reranker.logits(search.about.topic, list(texts.values()))
    except ModelUnavailable as error:
        return Reranked(Rerank(state="failed", reason=error.message))
    return Reranked(Rerank(state="ok"), await search.with_logits(matches, dict(zip(texts, logits, strict=True))))
