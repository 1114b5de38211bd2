"""Writes out the hits that SQL chose, grouped and ordered."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import groupby
from typing import Any

from pgrecall.operations.filters import Kind
from pgrecall.operations.replies import Instant, Part, SessionDate
from pgrecall.text.hidden import COMMENT_OPENER, revealed

# A row of memory.hit_line.
Line = Any

_GAP = "…"
# strftime would follow the process's locale.
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


class Replaced(Part):
    by: str
    at: Instant
    source: str


class ExplainedTurn(Part):
    id: str
    ref: str | None = None
    score: float | None = None
    seat: int | None = None
    """The place of its best passage among the matches."""
    matched: bool
    """False for a turn that session expansion added."""


class Hit(Part):
    id: str
    """For a conversation, its best turn's."""
    kind: Kind
    reason: str
    score: float | None = None
    """Higher is closer. Comparable only within one reply."""
    session_date: SessionDate = None
    scope: str
    note_path: str | None = None
    note_id: str | None = None
    """The conversation's id."""
    title: str | None = None
    source: str
    """The agent that saved it."""
    text: str
    statement: str | None = None
    """The sentence that a fact came from."""
    historical: bool | None = None
    replaced: Replaced | None = None
    """Its newest correction."""
    writer_conflict: str | None = None
    """This value replaced another agent's, and that agent has not answered."""
    turns: list[ExplainedTurn] | None = None
    score_parts: dict[str, float] | None = None


def hits_of(lines: Sequence[Line], *, explain: bool = False) -> list[Hit]:
    return [_hit(list(own), explain) for number, own in groupby(lines, lambda line: line.hit) if number]


def fact_text(subject: str, predicate: str, value: str) -> str:
    return f"{subject} — {predicate}: {value}"


def hit_from(lines: list[Line], reason: str, text: str) -> Hit:
    """A hit with this text, that says where the lines came from and what became of them."""
    best = _best(lines)
    corrected = max((line for line in lines if line.replaced_by), key=lambda line: line.replaced_at, default=None)
    return Hit(
        id=best.id,
        kind=best.kind,
        reason=reason,
        score=best.hit_score and round(best.hit_score, 4),
        session_date=best.session_date,
        scope=best.scope,
        note_path=best.note_path,
        note_id=best.note_id,
        title=best.title and revealed(best.title),
        source=best.source,
        text=("[historical] " if best.historical else "") + revealed(text),
        historical=best.historical or None,
        replaced=corrected
        and Replaced(by=corrected.replaced_by, at=corrected.replaced_at, source=corrected.replaced_source),
        writer_conflict=best.writer_conflict and revealed(best.writer_conflict),
    )


def unbroken_runs(lines: list[Line]) -> Iterator[list[Line]]:
    for _, run in groupby(enumerate(lines), lambda numbered: numbered[1].position - numbered[0]):
        yield [line for _, line in run]


def resolved_dates(lines: list[Line]) -> str:
    resolved = dict.fromkeys(
        f'"{" ".join(found["phrase"].split())}" = ' + " to ".join(dict.fromkeys((found["first"], found["last"])))
        for line in lines
        for found in line.dates or ()
    )
    return "; ".join(resolved)


def _best(lines: list[Line]) -> Line:
    return min(lines, key=lambda line: line.seat)


def _hit(lines: list[Line], explain: bool) -> Hit:
    best, dates = _best(lines), resolved_dates(lines)
    reason = "fact" if best.kind == "fact" else best.reason
    hit = hit_from(lines, reason, _text(lines) + (dates and f"\nDates: {dates}"))
    if best.kind == "fact":
        hit.statement = best.text and revealed(best.text)
    if explain and best.kind == "conversation":
        hit.turns = _explain_turns(lines)
    if best.score_parts is not None:
        hit.score_parts = {name: round(part, 4) for name, part in best.score_parts.items()}
    return hit


def _text(lines: list[Line]) -> str:
    first = lines[0]
    match first.kind:
        case "fact":
            return fact_text(first.subject, first.predicate, first.object)
        case "conversation":
            day: date = first.session_date
            runs = ("\n".join(_turns(run)) for run in unbroken_runs(lines))
            return f"[{_WEEKDAYS[day.weekday()]} {day}]\n" + f"\n{_GAP}\n".join(runs)
        case "document":
            return f"\n\n{_GAP}\n\n".join(_excerpt(run) for run in unbroken_runs(lines))
    return str(first.text)


def _turns(run: list[Line]) -> Iterator[str]:
    for _, pieces in groupby(run, lambda line: line.id):
        turn = list(pieces)
        words = "".join(line.text for line in turn).strip()
        yield f"{turn[0].speaker}: {'' if turn[0].is_first else _GAP}{words}{'' if turn[-1].is_last else _GAP}"


def _excerpt(run: list[Line]) -> str:
    """One that begins in the middle of a section says which."""
    first, words = run[0], "".join(line.text for line in run).strip("\r\n").rstrip()
    context = (first.context or "").removesuffix(COMMENT_OPENER)
    needs_heading = context and context != first.title and not words.startswith("#")
    if first.context and first.context != context:
        words = COMMENT_OPENER + words
    return f"[{context}]\n{words}" if needs_heading else words


def _explain_turns(lines: list[Line]) -> list[ExplainedTurn]:
    turns = []
    for (turn_id, ref), pieces in groupby(lines, lambda line: (line.id, line.ref)):
        best = _best(list(pieces))
        standing = {} if best.score is None else {"score": round(best.score, 4), "seat": best.seat}
        turns.append(ExplainedTurn(id=turn_id, ref=ref, matched=bool(standing), **standing))
    return turns
