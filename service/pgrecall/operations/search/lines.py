"""Writes what a search found as plain lines for a model: `id date writer [marks] > stored text`."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from pgrecall.operations.contract.lines import (
    SHORT_ID,
    heading,
    joined,
    minute,
    name,
    one_line,
    quoted,
    shown_id,
    spoken,
    style,
)
from pgrecall.operations.contract.metadata import metadata_line
from pgrecall.operations.contract.replies import IndexState
from pgrecall.operations.search.hits import (
    GAP,
    WEEKDAYS,
    Hit,
    fact_text,
    resolved_dates,
    stored_text,
    turns_of,
    unbroken_runs,
)
from pgrecall.operations.search.relevance import ClosestFact, Relevance
from pgrecall.operations.search.rows import HitRow
from pgrecall.text.hidden import revealed

_MOST_REPEATS = 2


def found_as_text(
    hits: Sequence[Hit],
    *,
    relevance: Relevance | None = None,
    truncated: bool | None = None,
    index: IndexState | None = None,
    pins: Sequence[Hit] = (),
    headings: Mapping[int, str] | None = None,
) -> str:
    """The pins, which no verdict is about; the verdict; the hits in their order; and what may be missing."""
    scope_line, blocks = _hits([*pins, *hits])
    blocks = [joined((headings or {}).get(place), block) for place, block in enumerate(blocks)]
    verdict = joined(*_verdict(relevance)) if relevance else None
    lines = joined(
        *((scope_line, *blocks[: len(pins)], verdict) if pins else (verdict, scope_line)),
        *blocks[len(pins) :],
        "Truncated: a larger max_tokens shows more." if truncated else None,
        "Index stale: the newest memories may match by their words only." if index and index.stale else None,
    )
    return lines or "Nothing found."


def hit_as_text(hit: Hit, usual_scope: str) -> str:
    """As it would stand among others."""
    return joined(*_hit(hit, usual_scope, set()))


def _verdict(relevance: Relevance) -> Iterator[str | None]:
    yield relevance.message and one_line(relevance.message)
    if relevance.unseen:
        yield f"No memory has the words: {', '.join(map(name, relevance.unseen))}"
    if relevance.fact:
        yield from _closest_fact(relevance.fact)


def _closest_fact(fact: ClosestFact) -> Iterator[str | None]:
    row = fact.row
    marks = ["closest, but past top_k", *(["historical"] if fact.historical else [])]
    about = heading(shown_id(row.id), row.session_date, _writer(row.source), "in", name(fact.scope), marks=marks)
    yield f"{about} {quoted(joined(fact_text(fact.subject, fact.predicate, fact.object), fact.statement))}"
    yield fact.writer_conflict and one_line(fact.writer_conflict)


def _hits(hits: Sequence[Hit]) -> tuple[str | None, list[str]]:
    """The line that names their scope, and the lines of each."""
    if not hits:
        return None, []
    scopes = Counter(hit.scope for hit in hits)
    ((usual, _),) = scopes.most_common(1)
    listed = {hit.id for hit in hits}
    scope_line = f"In {name(usual)}{', unless a line names another scope' if len(scopes) > 1 else ''}:"
    return None if style().brief_in else scope_line, [joined(*_hit(hit, usual, listed)) for hit in hits]


def _hit(hit: Hit, usual_scope: str, listed: set[str]) -> Iterator[str | None]:
    """`listed` has the ids that have a line, and gains that of a newer memory which is quoted here."""
    about = heading_of(hit, usual_scope, list(_marks(hit)))
    if not hit.rows:
        yield f"{about} {quoted(hit.text.removeprefix('[historical] ') if hit.historical else hit.text)}"
    elif hit.kind == "conversation":
        yield about
        yield f"\n{GAP}\n".join(
            joined(*(spoken(speaker, words) for speaker, words in turns_of(run))) for run in unbroken_runs(hit.rows)
        )
    else:
        yield f"{about} {quoted(joined(revealed(stored_text(hit.rows)), hit.statement))}"
    if dates := resolved_dates(hit.rows):
        yield one_line(revealed(f"Dates: {dates}"))
    yield from (value.as_text() for value in hit.earlier or ())
    yield metadata_line(hit.metadata) if style().with_metadata else None
    yield hit.writer_conflict and one_line(hit.writer_conflict)
    if hit.score_parts is not None:
        parts = ", ".join(f"{part} {value:.2f}" for part, value in hit.score_parts.items() if value)
        yield f"Score {hit.score or 0:.2f}, by {hit.reason}: {parts}"
    if (newer := hit.newer) and newer.text and newer.id not in listed:
        listed.add(newer.id)
        about = heading(shown_id(newer.id), newer.at.date(), _writer(newer.source), _scope(hit, usual_scope))
        yield f"{about} {quoted(newer.text)}"


def heading_of(hit: Hit | HitRow, usual_scope: str, marks: list[str] | None = None) -> str:
    return heading(
        shown_id(hit.id), hit.session_date, _writer(hit.source), _scope(hit, usual_scope), *_note(hit), marks=marks
    )


def _writer(source: str) -> str | None:
    return name(source) if style().with_writers else None


def _scope(hit: Hit | HitRow, usual_scope: str) -> str | None:
    return None if hit.scope == (style().brief_in or usual_scope) else f"in {name(hit.scope)}"


def _note(hit: Hit | HitRow) -> Iterator[str | None]:
    if hit.kind in ("document", "conversation"):
        yield from (hit.kind, hit.note_id and shown_id(hit.note_id))
        # A captured conversation's path is a long random name, and its id leads to it too.
        if hit.note_path and not (hit.note_id and style().brief_in):
            yield name(hit.note_path)
        yield hit.title and f"titled {name(hit.title)}"
    if hit.kind == "conversation" and hit.session_date and not style().brief_in:
        yield f"on a {WEEKDAYS[hit.session_date.weekday()]}"


def _marks(hit: Hit) -> Iterator[str]:
    if hit.reason == "evidence":
        yield "evidence"
    if hit.pinned:
        yield "pinned"
    if hit.truncated:
        yield "in part: read_memory gives it whole"
    if hit.historical:
        yield "historical"
    if hit.expires_at:
        yield f"expires {minute(hit.expires_at)}"
    if replaced := hit.replaced:
        by = " ".join(map(shown_id, [replaced.by, *(replaced.others or ())]))
        verb = "corrected in part" if hit.kind in ("fact", "entry") and not hit.historical else "replaced"
        yield f"{verb} by {by}, from {name(replaced.source)} on {replaced.at.date()}"
    if hit.corrected:
        yield f"corrected by a memory that the filters leave out: read {shown_id(hit.note_id or hit.id)}"
    if hit.newer:
        yield f"newer: {hit.newer.id[:SHORT_ID]}"
    if hit.repeats:
        more = " and more" if hit.repeats[_MOST_REPEATS:] else ""
        yield f"repeats {' '.join(map(shown_id, hit.repeats[:_MOST_REPEATS]))}{more}"
