"""Runs a search in SQL: whole, in one statement, or as its two halves with room for a step between them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from sqlalchemy import TextClause

from pgrecall.database.calls import as_jsonb, private_call
from pgrecall.errors import ModelUnavailable
from pgrecall.models.embedder import as_halfvec
from pgrecall.models.legibility import is_foreign, is_plainly_foreign, looks_english
from pgrecall.operations.contract.replies import IndexState
from pgrecall.operations.search.rows import HitRow
from pgrecall.operations.search.warnings import common_words_message, message_about
from pgrecall.service import Caller
from pgrecall.text.time_phrases import TimePhrase, iso_days, query_periods

# A row of SQL's type `match`.
Match = dict[str, object]

_PREPARED = "memory_private.prepare_search(:agent, :scope, :query, :topic, :options) AS asked"


def search_call(function_call: str, columns: str = "found.*") -> TextClause:
    """Reads the query, and calls the function unless the wrong topic was embedded. There is always a first row, which
    has `about`. Its `ordinality` is NULL if the function gave nothing."""
    return private_call(f"""
        SELECT CASE WHEN coalesce(found.ordinality, 1) = 1 THEN asked.about END AS about, {columns}
        FROM {_PREPARED} LEFT JOIN LATERAL (
            SELECT * FROM {function_call} WITH ORDINALITY AS found WHERE asked.is_ready OFFSET 0) AS found ON true
    """)


_ABOUT = private_call(f"SELECT about FROM {_PREPARED}")
_ASKED = ":query, :vector, asked.filters, asked.options, asked.question"
_SEARCH = search_call(f"memory_private.search_hits({_ASKED})")
_RANK = search_call(f"to_jsonb(memory_private.rank_matches({_ASKED}))")
_RANK_FOR_RERANKER = search_call(f"memory_private.find_to_rerank({_ASKED})")
_WITH_LOGITS = private_call("SELECT memory_private.with_logits(:matches, :logits, :options)")
_PRESENT = private_call("SELECT * FROM memory_private.present_found(:agent, :scope, :matches, :options)")


def _as_options(periods: Sequence[TimePhrase]) -> dict[str, str]:
    ranges = ",".join(f"[{period.first},{period.last}]" for period in periods)
    return {"periods": f"{{{ranges}}}", "period_words": " ".join(period.phrase for period in periods)}


@dataclass(frozen=True)
class About:
    """What prepare_search says of the query and of the scopes read."""

    topic: str
    """The query without its speakers' names, which is what is embedded and reranked."""
    speakers: list[str] | None = None
    """Only if another topic was sent."""
    pending: int = 0
    catching_up: bool = False
    unseen: list[str] = field(default_factory=list)
    common: list[str] = field(default_factory=list)
    empty: list[str] = field(default_factory=list)
    others: list[str] = field(default_factory=list)
    samples: list[str] = field(default_factory=list)

    @property
    def index(self) -> IndexState:
        return IndexState(stale=self.pending > 0 or self.catching_up, pending=self.pending or None)

    @property
    def warnings(self) -> str | None:
        return (
            " ".join(filter(None, (message_about(self.empty, self.others), common_words_message(self.common)))) or None
        )


class Search:
    def __init__(
        self, caller: Caller, scope: str, query: str, asked_on: date, options: dict[str, object], *, needs_model: bool
    ) -> None:
        """If no model can serve, it goes by words alone or, if it `needs_model`, raises ModelUnavailable."""
        self.caller, self.query = caller, query
        self._scope, self._needs_model = scope, needs_model
        self._options = options | {"model_id": caller.live_model_id}
        if periods := query_periods(query, asked_on):
            self._options |= _as_options(periods) | {"unless_in_english": _as_options(iso_days(periods))}
        self.about = About(caller.service.speakers.topic_of((caller.name, scope), query))
        self.vector: str | None = None
        self._embedded: str | None = None
        self._count_pieces: Any = None

    async def run(self) -> Sequence[HitRow]:
        return await self.rows(_SEARCH)

    async def rank(self) -> list[Match]:
        matches: list[Match] = (await self.rows(_RANK))[0].found
        return matches

    async def rank_for_reranker(self) -> tuple[list[Match], dict[str, str]]:
        """The matches, and the texts of those that it is to read, by their places."""
        (row,) = await self.rows(_RANK_FOR_RERANKER)
        return row.found_matches, row.texts

    async def with_logits(self, matches: list[Match], logits: dict[str, float]) -> list[Match]:
        fused: list[Match] = await self.caller.database.value(
            _WITH_LOGITS, matches=as_jsonb(matches), logits=as_jsonb(logits), options=as_jsonb(self._options)
        )
        return fused

    async def present(self, matches: list[Match], **options: object) -> Sequence[HitRow]:
        asked = {"agent": self.caller.name, "scope": self._scope, "options": as_jsonb(self._options | options)}
        return await self.caller.database.rows(_PRESENT, **asked, matches=as_jsonb(matches))

    async def rows(self, statement: TextClause, **parameters: object) -> Sequence[Any]:
        """Of a `search_call`. It is made again if the speakers or the language of the scopes prove it wrong."""
        while True:
            await self._embed()
            rows = await self._ask(statement, **parameters)
            if not self._options.get("lean_on_words") and self._is_unreadable():
                self._options["lean_on_words"] = True
            elif self.vector is None or self._embedded == self.about.topic:
                return rows if rows[0].ordinality else []

    async def _ask(self, statement: TextClause, **parameters: object) -> Sequence[Any]:
        asked = {"agent": self.caller.name, "scope": self._scope, "query": self.query, "vector": self.vector}
        topic = self.vector and self._embedded
        rows = await self.caller.database.rows(
            statement, **asked, **parameters, topic=topic, options=as_jsonb(self._options)
        )
        self.about = About(**rows[0].about)
        if self.about.speakers is not None:
            self.caller.service.speakers.note((self.caller.name, self._scope), self.about.speakers)
        return rows

    async def _embed(self) -> None:
        if self._embedded == self.about.topic:
            return
        embedders, model_id = self.caller.service.embedders, self.caller.live_model_id
        if not embedders.is_local(model_id):
            # Beside a call that may be paid for, a round trip is nothing. So rights and topic are settled first.
            await self._ask(_ABOUT)
        self._embedded, self.vector = self.about.topic, None
        try:
            self.vector = as_halfvec(await embedders.embed_query(model_id, self._embedded))
        except ModelUnavailable:
            if self._needs_model:
                await self._ask(_ABOUT)  # A caller who may not read these scopes is told that instead.
                raise
            return
        if not looks_english(self.query):
            self._count_pieces = (await embedders.live_embedder(model_id)).english_piece_counter
            self._options["with_samples"] = self._count_pieces is not None
            self._options["in_other_language"] = self._count_pieces is None and is_plainly_foreign(self.query)

    def _is_unreadable(self) -> bool:
        """Whether the model reads only English, and some scope's text is in another language."""
        return any(is_foreign(sample, self._count_pieces) for sample in self.about.samples)
