"""Writes out the hits that SQL chose, grouped and ordered."""

import re
from collections.abc import Iterator, Sequence, Set
from itertools import groupby
from operator import attrgetter
from typing import Any

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from pgrecall.operations.contract.budget import is_in_text
from pgrecall.operations.contract.filters import Kind
from pgrecall.operations.contract.metadata import Fields
from pgrecall.operations.contract.pairs import EarlierValue, Newer
from pgrecall.operations.contract.replies import Instant, Part, SessionDate, Title
from pgrecall.operations.search.rows import HitRow, best_of, joined_text
from pgrecall.text.cutting import ResolvedPhrase
from pgrecall.text.hidden import Revealed, revealed, split_context

# Stands for the value of a fact that records the end of one.
ENDED = "(ended)"
GAP = "…"
_MOST_DATES_A_SEAT = 20
# With the targets of links, which a status leaves out.
_NOT_LETTERS = re.compile(r"\]\([^()]*\)|[\W_]")
# strftime would follow the process's locale.
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


class Replaced(Part):
    by: str
    at: Instant
    source: str
    others: list[str] | None = None
    """The corrections of its other turns, where they are not among the hits."""


class ExplainedTurn(Part):
    id: str
    ref: Revealed | None = None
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
    note_path: Revealed | None = None
    note_id: str | None = None
    """The conversation's id."""
    title: Title | None = None
    source: str
    """The agent that saved it."""
    text: str
    subject: Revealed | None = None
    """With `predicate` and `object`, on every fact."""
    predicate: Revealed | None = None
    object: Revealed | None = None
    statement: str | None = None
    """The sentence that a fact came from."""
    ended: bool | None = None
    """The fact stopped holding, and `statement` says why."""
    pinned: bool | None = None
    """It leads every get_context."""
    lasting: bool | None = None
    """It is worth knowing whatever the task, or has a sentence that is."""
    truncated: bool | None = None
    """Only part of this pinned memory fits max_tokens. read_memory gives it whole."""
    historical: bool | None = None
    replaced: Replaced | None = None
    """Its newest correction."""
    corrected: bool | None = None
    """It has a correction that the filters leave out. read_memory gives it, by `noteId` for a conversation."""
    newer: Newer | None = None
    """A later memory that has likely outdated this one. Nobody has ruled on it."""
    earlier: list[EarlierValue] | None = None
    """Values that this fact superseded, and that probably still hold. Nobody has ruled on them."""
    repeats: list[str] | None = None
    """The ids of memories that say the same."""
    expires_at: Instant | None = None
    metadata: Fields | None = None
    writer_conflict: str | None = None
    """This value replaced another agent's, and that agent has not answered."""
    turns: list[ExplainedTurn] | None = None
    score_parts: dict[str, float] | None = None
    # The HitRows behind `text`, in which a reply in text can still tell stored words from ours.
    rows: SkipJsonSchema[list[Any]] = Field(default_factory=list, exclude=True, repr=False)

    def shown(self) -> Iterator[str | None]:
        yield self.id
        yield from [row.id for row in self.rows]
        if self.newer and self.newer.text:
            yield self.newer.id
        yield from [value.id for value in self.earlier or ()]


def hits_of(rows: Sequence[HitRow], *, explain: bool = False) -> list[Hit]:
    shown_ids = {row.id for row in rows if row.hit}
    return [hit_of(list(own), shown_ids, explain) for number, own in groupby(rows, attrgetter("hit")) if number]


def fact_text(subject: str | None, predicate: str | None, value: str | None) -> str:
    return f"{subject} — {predicate}: {value or ENDED}"


def hit_from(rows: list[HitRow], best: HitRow, reason: str, text: str) -> Hit:
    """A hit with this text, that says where the rows came from and what became of them."""
    corrections = [
        Replaced(by=row.replaced_by, at=row.replaced_at, source=row.replaced_source)
        for row in rows
        if row.replaced_by and row.replaced_at and row.replaced_source
    ]
    # The metadata of a LangGraph store's item is its whole value, with the fields that were not to be indexed.
    is_store_item = best.kind == "document" and str(best.note_path).startswith("langgraph/")
    return Hit(
        id=best.id,
        kind=best.kind,
        reason=reason,
        score=best.hit_score and round(best.hit_score, 4),
        session_date=best.session_date,
        scope=best.scope,
        note_path=best.note_path,
        note_id=best.note_id,
        title=best.title,
        source=best.source,
        text=("[historical] " if best.historical else "") + revealed(text),
        subject=best.subject,
        predicate=best.predicate,
        object=(best.object or ENDED) if best.kind == "fact" else None,
        ended=(best.kind == "fact" and best.object is None) or None,
        pinned=best.pinned or None,
        lasting=any(row.lasting for row in rows) or None,
        historical=best.historical or None,
        replaced=max(corrections, key=attrgetter("at")) if corrections else None,
        corrected=any(row.has_hidden_correction for row in rows) or None,
        newer=Newer.model_validate(best.newer) if best.newer else None,
        earlier=[EarlierValue(**value) for value in best.earlier] if best.earlier else None,
        repeats=best.repeats or None,
        expires_at=best.expires_at,
        metadata=None if is_store_item else best_of([row for row in rows if row.reason] or rows).metadata,
        writer_conflict=best.writer_conflict and revealed(best.writer_conflict),
    )


def unbroken_runs(rows: list[HitRow]) -> list[list[HitRow]]:
    runs: list[list[HitRow]] = []
    for row in rows:
        if runs and runs[-1][-1].position + 1 == row.position:
            runs[-1].append(row)
        else:
            runs.append([row])
    return runs


def resolved_dates(rows: list[HitRow]) -> str:
    if not (dated := [row.dates for row in rows if row.dates]):
        return ""
    resolved: dict[str, None] = {}
    left_out: set[str] = set()
    for dates in dated:
        phrases = list(dict.fromkeys(map(_resolved, dates)))
        resolved |= dict.fromkeys(phrases[:_MOST_DATES_A_SEAT])
        left_out.update(phrases[_MOST_DATES_A_SEAT:])
    more = len(left_out.difference(resolved))
    return "; ".join(resolved) + (f"; and {more} more" if more else "")


def _resolved(found: ResolvedPhrase) -> str:
    return f'"{" ".join(found["phrase"].split())}" = ' + " to ".join(dict.fromkeys((found["first"], found["last"])))


def hit_of(rows: list[HitRow], shown_ids: Set[str], explain: bool) -> Hit:
    best = best_of(rows)
    reason = "fact" if best.kind == "fact" else best.reason or ""
    # A reply in text is written from the rows.
    hit = hit_from(rows, best, reason, "" if is_in_text() else _with_dates(rows))
    hit.rows = rows
    if best.kind == "fact":
        hit.statement = best.text and revealed(best.text)
    # A turn is quoted even then, because its conversation's hit may go by another turn's id.
    if hit.newer and best.newer and best.newer["kind"] != "turn" and hit.newer.id in shown_ids:
        hit.newer.text = None
    if hit.replaced:
        unshown = {row.replaced_by for row in rows if row.replaced_by} - shown_ids - {hit.replaced.by}
        hit.replaced.others = sorted(unshown) or None
    if explain and best.kind == "conversation":
        hit.turns = _explain_turns(rows)
    if best.score_parts is not None:
        hit.score_parts = {name: round(part, 4) for name, part in best.score_parts.items()}
    return hit


def _with_dates(rows: list[HitRow]) -> str:
    dates = resolved_dates(rows)
    return stored_text(rows) + (dates and f"\nDates: {dates}")


def stored_text(rows: list[HitRow]) -> str:
    first = rows[0]
    match first.kind:
        case "fact":
            return fact_text(first.subject, first.predicate, first.object)
        case "conversation" if day := first.session_date:
            runs = ("\n".join(map(": ".join, turns_of(run))) for run in unbroken_runs(rows))
            return f"[{WEEKDAYS[day.weekday()]} {day}]\n" + f"\n{GAP}\n".join(runs)
        case "document":
            return with_status(f"\n\n{GAP}\n\n".join(_excerpt(run) for run in unbroken_runs(rows)), first.status)
    return str(first.text)


def with_status(words: str, status: str | None) -> str:
    """Words from a document that calls itself superseded, led by that line unless they have it."""
    if not status or _NOT_LETTERS.sub("", status).casefold() in _NOT_LETTERS.sub("", words).casefold():
        return words
    return f"[{status}]\n{words}"


def turns_of(run: list[HitRow]) -> Iterator[tuple[str, str]]:
    """Each speaker, and their words."""
    words, opening = "", ""
    for row in run:
        if not words:
            opening = "" if row.is_first else GAP
        words += row.text or ""
        if row.is_last or row is run[-1]:
            yield str(row.speaker), f"{opening}{words.strip()}{'' if row.is_last else GAP}"
            words = ""


def _excerpt(run: list[HitRow]) -> str:
    """One that begins in the middle of a section says which."""
    first, words = run[0], joined_text(run).strip("\r\n").rstrip()
    context, opener = split_context(first.context or "")
    needs_heading = context and context != first.title and not words.startswith("#")
    return f"[{context}]\n{opener}{words}" if needs_heading else opener + words


def _explain_turns(rows: list[HitRow]) -> list[ExplainedTurn]:
    turns = []
    for (turn_id, ref), passages in groupby(rows, lambda row: (row.id, row.ref)):
        best = best_of(list(passages))
        score, seat = (None, None) if best.score is None else (round(best.score, 4), best.seat)
        turns.append(ExplainedTurn(id=turn_id, ref=ref, score=score, seat=seat, matched=seat is not None))
    return turns
