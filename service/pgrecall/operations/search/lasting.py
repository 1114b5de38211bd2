"""The lasting things that follow a briefing's pins, and how they share a budget with the rest."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from itertools import groupby
from operator import attrgetter
from types import SimpleNamespace
from typing import Any, Protocol, cast

from pgrecall.operations.contract.budget import Budget, escaped
from pgrecall.operations.contract.lines import spoken
from pgrecall.operations.search.hits import GAP, Hit, hit_of
from pgrecall.operations.search.rows import HitRow
from pgrecall.operations.search.seats import Seats, written_hit


class LastingRow(HitRow, Protocol):
    overturned_ids: list[str] | None
    """The earlier turns that this sentence likely overturns."""


class Parts:
    """What a briefing may keep beside its pins. The other rows are known by their places, as in Seats, and the lasting
    ones by numbers below zero. A fact or entry that is among both is one part."""

    def __init__(self, lasting: Sequence[LastingRow], others: Sequence[HitRow]) -> None:
        self._lasting, self._others, self.seats = lasting, others, Seats(others)
        places = {row.id: place for place, row in enumerate(others) if row.kind in ("fact", "entry")}
        self.lasting = [places.get(row.id, ~number) for number, row in enumerate(lasting)]
        self.characters = self.seats.characters + Seats(lasting).characters
        self._later_words: dict[str, list[int]] = {}
        for part, row in zip(self.lasting, lasting, strict=True):
            for turn_id in row.overturned_ids or ():
                self._later_words.setdefault(turn_id, []).append(part)

    def with_later_words(self, kept: Collection[int]) -> Collection[int]:
        """A turn never comes without what overturns it, whether it is lasting or matched the query."""
        if not self._later_words:
            return kept
        parts = list(kept)
        for part in parts:
            parts += [later for later in self._later_words.get(self._row(part).id, ()) if later not in parts]
        return parts

    def share(self, usual: Budget, most: Budget) -> list[int]:
        """The closest match, if it is within `most`, and then the first of the other rows, within `usual` in all."""
        kept: list[int] = []
        used = Budget(0, 0)
        for place in sorted(self.seats.matches, key=lambda place: not self._others[place].relevant):
            size = used + Budget.taken_by(self.seats.written(place, kept))
            if (most if self._others[place].relevant else usual).covers(size):
                kept.append(place)
                used = size
            elif kept:
                break
        return kept

    def written(self, part: int, kept: Collection[int]) -> str:
        """With the later words that it brings."""
        kept = self.with_later_words(kept)
        return "".join(self._written_alone(each, kept) for each in self.with_later_words([part]) if each not in kept)

    def _written_alone(self, part: int, kept: Collection[int]) -> str:
        if part >= 0:
            return self.seats.written(part, kept)
        row = self._lasting[~part]
        beside = [other for other in map(self._row, kept) if _source(other) == _source(row) and not _is_outline(other)]
        if not beside:
            return written_hit(_lean(hit_of([row], set(), False)), row.scope)
        if any(_says(other, row) for other in beside):
            return ""
        return escaped(f"{spoken(row.speaker, row.text or '')}\n")

    def hits(self, pins: Sequence[HitRow], kept: Collection[int]) -> tuple[list[Hit], list[Hit]]:
        """Those that lead, and the others. A source is one hit, so a conversation that matched has its lasting
        sentences among its matches."""
        lasting: dict[Hashable, list[HitRow]] = {}
        for part, thing in zip(self.lasting, self._lasting, strict=True):
            if part in kept:
                lasting.setdefault(_source(thing), []).append(thing)
        others: dict[Hashable, list[HitRow]] = {}
        for row in self.seats.rows(part for part in kept if part >= 0):
            if row.hit and _is_outline(row):
                others.setdefault(row.hit, []).extend(_without(row, lasting.get(_source(row), ())))
            elif row.hit:
                others.setdefault(_source(row), []).append(row)
        shown = {row.id for own in (pins, *lasting.values(), *others.values()) for row in own}

        def hit(source: Hashable) -> Hit:
            own = lasting.get(source, [])
            whole = hit_of(_merged([*others.get(source, ()), *own]), shown, False)
            if any(row.reason == "lasting" for row in own):
                whole.lasting = True
            return whole if source in others else _lean(whole)

        leading = [source for source, own in lasting.items() if source not in others or own[0].kind != "conversation"]
        rest = [source for source, own in others.items() if own and source not in leading]
        first = [hit_of([*own], shown, False) for _, own in groupby(pins, attrgetter("hit"))]
        first.sort(key=lambda hit: hit.kind != "fact")
        return [*first, *map(hit, leading)], [*map(hit, rest)]

    def _row(self, part: int) -> HitRow:
        return self._others[part] if part >= 0 else self._lasting[~part]


def _source(row: HitRow) -> Hashable:
    return (row.note_id, row.session_date) if row.kind == "conversation" else row.id


def _says(row: HitRow, sentence: HitRow) -> bool:
    words, wanted = ("".join((each.text or "").split()) for each in (row, sentence))
    return row.position == sentence.position and wanted in words


def _is_outline(row: HitRow) -> bool:
    return row.reason == "recent" and row.kind == "conversation"


def _without(row: HitRow, sentences: Iterable[HitRow]) -> list[HitRow]:
    """A turn of an outline, less what leads the briefing. Nothing if that was all of it."""
    words = row.text or ""
    for sentence in sentences:
        if sentence.position == row.position:
            words = words.replace(" ".join((sentence.text or "").split()), GAP)
    return [_with_text(row, words, lasting=False)] if any(map(str.isalnum, words)) else []


def _merged(rows: Sequence[HitRow]) -> list[HitRow]:
    """One row for each passage, which gains the sentences that it lacks."""
    passages: dict[int, HitRow] = {}
    for row in rows:
        words = row.text or ""
        if (first := passages.get(row.position)) and _says(first, row):
            continue
        if row.kind == "document" and row.reason == "lasting":
            row = _with_text(first or row, f"{first.text if first else ''}{words}\n")
        elif first:
            row = _with_text(first, f"{first.text} {words}")
        passages[row.position] = row
    return [passages[position] for position in sorted(passages)]


def _with_text(row: Any, text: str, **changes: object) -> HitRow:
    fields = vars(row) if isinstance(row, SimpleNamespace) else row._asdict()
    return cast(HitRow, SimpleNamespace(**fields | changes | {"text": text}))


def _lean(hit: Hit) -> Hit:
    """Without what read_memory can tell, and the date that `session_date` has."""
    hit.note_id = hit.title = None
    if hit.kind != "document":
        hit.note_path = None
    if hit.kind == "conversation" and hit.session_date:
        hit.text = hit.text.partition("\n")[2]
    return hit
