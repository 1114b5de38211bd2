"""A search's rows, as parts that a reply may keep or leave out, each with what it adds to the reply."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from pgrecall.operations.contract.budget import escaped, is_in_text
from pgrecall.operations.contract.lines import quoted, spoken
from pgrecall.operations.search.hits import GAP, Hit, hit_of, resolved_dates, stored_text
from pgrecall.operations.search.lines import heading_of, hit_as_text
from pgrecall.operations.search.relevance import closest_fact
from pgrecall.operations.search.rows import HitRow
from pgrecall.text.hidden import revealed

# Where a closest fact that has no seat stands, when a reply must shrink.
_AFTER_THE_FIRST_SEAT = 1.5
# About what a row brings besides its stored text, averaged over a hit's heading and its other rows.
_CHARACTERS_A_ROW = 100


class Seats:
    """Each row is known by its place among the rows."""

    def __init__(self, rows: Sequence[HitRow], *, explain: bool = False) -> None:
        self._rows, self._explain = rows, explain
        seats = [row.seat or _AFTER_THE_FIRST_SEAT for row in rows]
        in_order = sorted(range(len(rows)), key=seats.__getitem__)
        self.matches = [place for place in in_order if rows[place].reason]
        self.expansion = [place for place in in_order if not rows[place].reason]
        self.characters = sum([len(row.text or "") + len(row.object or "") + _CHARACTERS_A_ROW for row in rows])

    def rows(self, kept: Iterable[int]) -> list[HitRow]:
        """Expansion never makes a hit by itself."""
        rows = [self._rows[place] for place in sorted(kept)]
        matched = {row.hit for row in rows if row.reason}
        return [row for row in rows if row.hit in matched]

    def written(self, place: int, kept: Collection[int]) -> str:
        """A whole hit if it is the first row of one, and otherwise one more line of it."""
        row = self._rows[place]
        if row.hit is None:
            return closest_fact(row).model_dump_json(exclude_none=True)
        if others := [self._rows[other] for other in self._places_by_hit[row.hit] if other in kept]:
            return self._line(row, others)
        if not row.reason:
            return ""
        is_marked = row.replaced_by or row.has_hidden_correction or row.historical or row.metadata or self._explain
        if row.kind == "conversation" and is_in_text() and not is_marked:
            return escaped(heading_of(row, self._usual_scope) + "\n") + self._line(row, [])
        # A newer memory is quoted only if it is not a hit itself.
        is_listed = row.newer and self._place_by_id.get(row.newer["id"]) in kept
        hit = hit_of([row], {row.newer["id"]} if row.newer and is_listed else set(), self._explain)
        return written_hit(hit, self._usual_scope)

    def _line(self, row: HitRow, others: list[HitRow]) -> str:
        words = row.text or ""
        if row.kind != "conversation":
            line = quoted(revealed(stored_text([row]))) if is_in_text() else revealed(stored_text([row]))
        else:
            line = spoken(row.speaker, words) if is_in_text() else revealed(f"{row.speaker}: {words.strip()}")
        if others and {row.position - 1, row.position + 1}.isdisjoint([other.position for other in others]):
            line += f"\n{GAP}"
        if row.dates:
            line += f"{' ' if any(other.dates for other in others) else ' Dates: '}{resolved_dates([row])}"
        return escaped(line + "\n")

    @cached_property
    def _places_by_hit(self) -> dict[int | None, list[int]]:
        places = defaultdict(list)
        for place, row in enumerate(self._rows):
            places[row.hit].append(place)
        return places

    @cached_property
    def _place_by_id(self) -> dict[str, int]:
        return {row.id: place for place, row in enumerate(self._rows)}

    @cached_property
    def _usual_scope(self) -> str:
        return Counter([row.scope for row in self._rows]).most_common(1)[0][0]


def written_hit(hit: Hit, usual_scope: str) -> str:
    """What a hit adds to a reply."""
    return escaped(hit_as_text(hit, usual_scope) + "\n") if is_in_text() else hit.model_dump_json(exclude_none=True)
