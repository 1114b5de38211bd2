"""The evidence pass: a chat model picks dated items out of what a search found, and each is checked."""

import json
import logging
import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from pgrecall.errors import ModelUnavailable
from pgrecall.models.endpoint import evidence_endpoint
from pgrecall.models.evidence import LONGEST_QUOTE, LONGEST_TEXT, MOST_ITEMS, Claim, find_claims, tokens_for_data
from pgrecall.operations.contract.lines import heading, joined, one_line, quoted
from pgrecall.operations.contract.replies import Part, SessionDate
from pgrecall.operations.search.hits import Hit, fact_text, hit_from, resolved_dates, unbroken_runs, with_status
from pgrecall.operations.search.rows import HitRow, best_of, first_seats, joined_text
from pgrecall.settings import Settings
from pgrecall.text.hidden import Revealed
from pgrecall.text.tokens import count_tokens

logger = logging.getLogger(__name__)

State = Literal["off", "not-applied", "failed", "ok"]
Day = date | None
# The rows of each turn, entry, fact or document version, by its id.
Sources = dict[str, list[HitRow]]

_GATHERS = re.compile(
    r"""\b(?:
        how\ (?:many|much|often) | (?:the|what)\ number\ of | count
      | total | sum | average | altogether | combined | in\ all
      | list\ (?:all|every|each|the|my|our|of|what|which) | ^list | enumerate
      | (?:what|which|name|show|give|tell)\b.*\b(?:all|every|each)
      | compared? | comparison | versus | vs | differences?\ between | (?:more|less|fewer)\b.*\b(?:than|or)
      | the\ (?:most|least|fewest) | (?:what|which)\ order | (?:what|which|who)\b.*\b(?:first|earlier|later)\b.*\bor
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)


class Item(Part):
    text: Revealed
    """In the model's words."""
    date: Day = None
    """When it happened, as the model read it, or else its source's day."""
    quote: Revealed
    """Word for word from the source."""
    source_id: str
    session_date: SessionDate = None
    historical: bool | None = None
    corrected_by: str | None = None

    def with_quote(self) -> str:
        return f'{self.text}\nQuote: "{self.quote}"'

    def marks(self) -> list[str]:
        marks = ("evidence", self.historical and "historical", self.corrected_by and f"replaced by {self.corrected_by}")
        return [mark for mark in marks if mark]


class Evidence(Part):
    state: State
    reason: str | None = None
    """Why it failed."""
    items: list[Item] | None = None
    """All of them, even those that top_k left no room for among the hits."""
    dropped: int | None = None
    """How many of the model's items failed a check or passed a limit."""
    unread: int | None = None
    """How many matches were too much to send. A count may then fall short."""

    def as_text(self, seated: int) -> str:
        """What the hits, which hold the first `seated` items, leave unsaid."""
        return joined(
            *(
                f"{heading(item.source_id, item.date, marks=item.marks())} {quoted(item.with_quote())}"
                for item in (self.items or [])[seated:]
            ),
            self.reason and one_line(f"The evidence pass failed: {self.reason}."),
            f"The evidence pass left {self.unread} matches unread, so a count may fall short." if self.unread else None,
        )


@dataclass(frozen=True)
class Findings:
    evidence: Evidence | None
    hits: list[Hit] = field(default_factory=list)
    """One for each item."""


def calls_for_evidence(query: str) -> bool:
    """Whether it counts, totals, lists or compares. A miss costs little: the caller can force the pass."""
    return _GATHERS.search(query.strip()) is not None


def why_skipped(settings: Settings, wanted: bool | None, query: str) -> Findings | None:
    """What to report in place of the pass, or None if it is to run."""
    # An operator's `off` outranks the caller, because it keeps memory on this machine.
    if wanted is False or settings.evidence == "off":
        return Findings(Evidence(state="off"))
    if evidence_endpoint(settings) is None:
        return Findings(None)
    applies = wanted or settings.evidence == "always" or calls_for_evidence(query)
    return None if applies else Findings(Evidence(state="not-applied"))


async def gather_evidence(settings: Settings, query: str, asked_on: date, rows: Sequence[HitRow]) -> Findings:
    if not ((endpoint := evidence_endpoint(settings)) and (seated := [row for row in rows if row.seat])):
        return Findings(Evidence(state="not-applied"))

    def as_data(sources: Sources) -> str:
        return _as_json({"question": query, "asked_on": asked_on, "sources": _described(sources)})

    room = tokens_for_data(settings)
    if not (sources := _sources_that_fit(seated, lambda sources: count_tokens(as_data(sources)) <= room)):
        return Findings(Evidence(state="failed", reason="the best match does not fit PGRECALL_EVIDENCE_INPUT_TOKENS"))
    try:
        claims = await find_claims(settings, endpoint, as_data(sources))
    except ModelUnavailable as error:
        logger.warning("The evidence pass failed: %s.", error.message)
        return Findings(Evidence(state="failed", reason=error.message))

    checked = (item for claim in claims if (item := _checked(claim, sources)))
    items = list({(item.source_id, item.quote, item.text): item for item in checked}.values())[:MOST_ITEMS]
    sent = {row.seat for source in sources.values() for row in source}
    unread = sum(row.seat not in sent for row in rows if row.seat and row.score is not None)
    return Findings(
        Evidence(state="ok", items=items, dropped=len(claims) - len(items) or None, unread=unread or None),
        [_as_hit(item, sources[item.source_id]) for item in items],
    )


def _sources_that_fit(seated: Sequence[HitRow], fits: Callable[[Sources], bool]) -> Sources:
    """Seats are taken in order, so the best matches go, and none without its correction."""

    def sources_of_first(count: int) -> Sources:
        sources: Sources = {}
        for row in first_seats(seated, count):
            sources.setdefault(row.id, []).append(row)
        return sources

    def overflows(count: int) -> bool:
        return not fits(sources_of_first(count))

    return sources_of_first(bisect_left(range(1, len(seated) + 1), True, key=overflows))


def _described(sources: Sources) -> list[dict[str, object]]:
    described = (
        {
            "id": source_id,
            "date": rows[0].session_date,
            "speaker": rows[0].speaker,
            "text": _excerpts(rows),
            "time_phrases": resolved_dates(rows),
            "historical": rows[0].historical,
            "status": rows[0].status,
            "corrected_by": rows[0].replaced_by or (rows[0].has_hidden_correction and "a memory that is not shown"),
        }
        for source_id, rows in sources.items()
    )
    return [{key: value for key, value in source.items() if value} for source in described]


def _as_json(data: object) -> str:
    return json.dumps(data, ensure_ascii=False, default=str)


def _excerpts(rows: list[HitRow]) -> list[str]:
    """Kept apart, so that no quotation can join words that were not said together."""
    first = rows[0]
    if first.kind == "fact":
        return [fact_text(first.subject, first.predicate, first.object), *filter(None, [first.text])]
    return [joined_text(run).strip() for run in unbroken_runs(rows)]


def _checked(claim: Claim, sources: Sources) -> Item | None:
    rows, text = sources.get(claim.source_id), " ".join(claim.text.split())
    if not rows or not 0 < len(text) <= LONGEST_TEXT or not (quote := _as_stored(claim.quote, rows)):
        return None
    source = rows[0]
    happened = source.session_date
    with suppress(ValueError):
        happened = date.fromisoformat(claim.date or "")
    return Item(
        text=text,
        date=happened,
        quote=quote,
        source_id=source.id,
        session_date=source.session_date,
        historical=source.historical or None,
        corrected_by=source.replaced_by,
    )


def _as_stored(quote: str, rows: list[HitRow]) -> str | None:
    """The quotation as its source has it. Only white space may differ, as models reflow lines."""
    if len(quote) > LONGEST_QUOTE or not any(character.isalnum() for character in quote):
        return None
    pattern = re.compile(r"\s+".join(map(re.escape, quote.split())))
    found = (match[0] for excerpt in _excerpts(rows) if (match := pattern.search(excerpt)))
    return next((words for words in found if len(words) <= LONGEST_QUOTE), None)


def _as_hit(item: Item, rows: list[HitRow]) -> Hit:
    dated = f"[{item.date}] " if item.date else ""
    return hit_from(rows, best_of(rows), "evidence", with_status(dated + item.with_quote(), rows[0].status))
