"""A search's rows, as SQL's type `hit_row` has them."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime
from typing import Protocol

from pgrecall.operations.contract.filters import Kind
from pgrecall.operations.contract.metadata import Fields
from pgrecall.text.cutting import ResolvedPhrase


class HitRow(Protocol):
    """One seat of one hit. sql/published/search.sql describes the fields."""

    hit: int | None
    hit_score: float | None
    seat: int | None
    kind: Kind
    scope: str
    note_path: str | None
    note_id: str | None
    title: str | None
    session_date: date | None
    id: str
    source: str
    speaker: str | None
    ref: str | None
    context: str | None
    text: str | None
    dates: list[ResolvedPhrase] | None
    position: int
    is_first: bool
    is_last: bool
    subject: str | None
    predicate: str | None
    object: str | None
    writer_conflict: str | None
    historical: bool
    replaced_by: str | None
    replaced_at: datetime | None
    replaced_source: str | None
    score: float | None
    reason: str | None
    similarity: float | None
    score_parts: dict[str, float] | None
    relevant: bool
    is_best_note: bool
    expires_at: datetime | None
    newer: dict[str, str] | None
    repeats: list[str] | None
    pinned: bool
    lasting: bool
    metadata: Fields | None
    status: str | None
    files: list[str] | None
    earlier: list[dict[str, str]] | None
    has_hidden_correction: bool


def seats_of(rows: Iterable[HitRow]) -> list[int]:
    return sorted(row.seat for row in rows if row.seat)


def first_seats(rows: Sequence[HitRow], count: int) -> list[HitRow]:
    """A closest fact that has no seat is kept for as long as any seat is."""
    kept = set(seats_of(rows)[:count])
    return [row for row in rows if row.seat in kept or (kept and row.seat is None)]


def best_of(rows: Sequence[HitRow]) -> HitRow:
    seats = [row.seat or 0 for row in rows]
    return rows[seats.index(min(seats))]


def joined_text(rows: Iterable[HitRow]) -> str:
    return "".join(row.text or "" for row in rows)
