"""Runs a search in SQL: whole, or as its two halves with room for a step between them."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Self

from pgrecall.contract.replies import IndexState
from pgrecall.database.calls import as_jsonb, private_call
from pgrecall.models.embedder import Vector, as_halfvec
from pgrecall.search.likely_topic import likely_topic, note_names
from pgrecall.search.rows import HitRow
from pgrecall.search.unreadable import language_options
from pgrecall.service import Caller
from pgrecall.text.time_phrases import TimePhrase, iso_days, query_periods

# A row of SQL's type `match`.
Match = dict[str, object]

_PREPARE = private_call(
    "SELECT * FROM memory_private.prepare_search(:query, :scope, :agent, :periods, :period_words, :as_of)"
)
_ASKED = ":agent, :scope, :query, :vector, :options, :question"
_SEARCH = private_call(f"SELECT * FROM memory_private.search_memory({_ASKED})")
_RANK = private_call(f"SELECT to_jsonb(memory_private.find_matches({_ASKED}))")
_RANK_FOR_RERANKER = private_call(f"SELECT * FROM memory_private.find_to_rerank({_ASKED})")
_WITH_LOGITS = private_call("SELECT memory_private.with_logits(:matches, :logits, :options)")
_PRESENT = private_call("SELECT * FROM memory_private.present_found(:agent, :scope, :matches, :options)")


def _as_options(periods: Sequence[TimePhrase]) -> dict[str, str]:
    ranges = ",".join(f"[{period.first},{period.last}]" for period in periods)
    return {"periods": f"{{{ranges}}}", "period_words": " ".join(period.phrase for period in periods)}


@dataclass(frozen=True)
class Search:
    caller: Caller
    scope: str
    query: str
    options: dict[str, object]
    question: str
    """SQL's type `question`, which is only handed back."""
    topic: str
    """The query without its speakers' names, which is what is embedded and reranked."""
    index: IndexState
    unseen: list[str]
    head_start: asyncio.Future[Vector] | None
    """The topic's vector, if the model began on the right guess."""
    vector: str | None = None

    @classmethod
    async def prepare(cls, caller: Caller, scope: str, query: str, asked_on: date, options: dict[str, object]) -> Self:
        guess = likely_topic(scope, query)
        head_start = caller.service.embedders.start_query(caller.live_model_id, guess)
        asked = {"query": query, "scope": scope, "agent": caller.name, "as_of": options.get("as_of")}
        dates = _as_options(periods := query_periods(query, asked_on))
        (found,) = await caller.database.rows(_PREPARE, **asked, **dates)
        if periods and not found.in_english:
            dates = _as_options(iso_days(periods))
            (found,) = await caller.database.rows(_PREPARE, **asked, **dates)
        note_names(scope, found.names)
        index = IndexState(stale=found.pending > 0 or found.catching_up, pending=found.pending or None)
        options = {**options, **dates, "model_id": caller.live_model_id}
        if head_start and found.topic != guess:
            head_start.cancel()
            head_start = None
        return cls(caller, scope, query, options, found.question, found.topic, index, found.unseen, head_start)

    async def embedded(self) -> Self:
        """Raises ModelUnavailable. Without it, a search goes by words alone."""
        embedders = self.caller.service.embedders
        vector = await (self.head_start or embedders.embed_query(self.caller.live_model_id, self.topic))
        language = await language_options(self.caller, self.scope, self.query)
        return replace(self, vector=as_halfvec(vector), options=self.options | language)

    async def run(self) -> Sequence[HitRow]:
        return await self.caller.database.rows(_SEARCH, **self.parameters())

    async def rank(self) -> list[Match]:
        matches: list[Match] = await self.caller.database.value(_RANK, **self.parameters())
        return matches

    async def rank_for_reranker(self) -> tuple[list[Match], dict[str, str]]:
        """The matches, and the texts of those that it is to read, by their places."""
        ((matches, texts),) = await self.caller.database.rows(_RANK_FOR_RERANKER, **self.parameters())
        return matches, texts

    async def with_logits(self, matches: list[Match], logits: dict[str, float]) -> list[Match]:
        fused: list[Match] = await self.caller.database.value(
            _WITH_LOGITS, matches=as_jsonb(matches), logits=as_jsonb(logits), options=as_jsonb(self.options)
        )
        return fused

    async def present(self, matches: list[Match], **options: object) -> Sequence[HitRow]:
        parameters = self.parameters(**options)
        return await self.caller.database.rows(_PRESENT, **parameters, matches=as_jsonb(matches))

    def parameters(self, **options: object) -> dict[str, object]:
        asked = {"agent": self.caller.name, "scope": self.scope, "query": self.query, "vector": self.vector}
        return {**asked, "question": self.question, "options": as_jsonb(self.options | options)}
