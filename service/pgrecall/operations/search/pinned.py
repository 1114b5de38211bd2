"""The pinned memory that leads a briefing, and how it gives way to a budget."""

from collections.abc import Callable, Iterator, Sequence
from types import SimpleNamespace
from typing import Any, cast

from pgrecall.operations.contract.budget import Budget
from pgrecall.operations.contract.metadata import written
from pgrecall.operations.contract.replies import Reply
from pgrecall.operations.search.rows import HitRow

# Lengths are tried in steps of this many characters of a document.
_STEP = 50
# Beyond the query's share, unpinned memory gets no room until each document has this many steps.
_STEPS_RESERVED = 12
# A fact or entry that is cut may change its meaning, so it keeps this many times as much as a document.
_STATEMENT_FACTOR = 4
_CHARACTERS_A_TOKEN = 8

Replying = Callable[[list[HitRow]], Reply]


class Pinned:
    """Facts and entries come before documents. Of each, those that the query found come first."""

    def __init__(self, pinned: Sequence[HitRow], found: Sequence[HitRow]) -> None:
        self.ids = {row.id for row in pinned} | {row.id for row in found if row.pinned}
        passages: dict[str, dict[int, HitRow]] = {}
        for row in sorted((*found, *pinned), key=lambda row: row.kind == "document"):
            if row.id in self.ids:
                passages.setdefault(row.id, {}).setdefault(row.position, row)
        # A document that must be cut keeps the closest match, then its opening, then its other matches.
        self._memories = [
            sorted(own.values(), key=lambda row: (not row.relevant, row.position > 1, row.score is None))
            for own in passages.values()
        ]

    def are_all_in(self, rows: Sequence[HitRow]) -> bool:
        return self.ids <= {row.id for row in rows}

    def within(self, max_tokens: int, alone: Replying, with_share: Replying, with_the_rest: Replying) -> list[HitRow]:
        """All of it whole, if that fits beside the query's share. Otherwise the longest are cut, to half the budget or
        to the room that the rest of the briefing leaves. If even their beginnings do not fit, the last are left out."""
        budget, count = Budget.of(max_tokens), len(self._memories)
        most = max_tokens * _CHARACTERS_A_TOKEN // _STEP + 1
        whole = self._rows(count, most)
        if not whole or budget.holds(with_share(whole)):
            return whole

        def steps(room: Budget, reply: Replying, at_most: int) -> int:
            return room.most_parts(lambda steps: reply(self._rows(count, steps)), at_most)

        if longest := steps(budget, with_share, most):
            fair = max(_STEPS_RESERVED, steps(budget.half(), alone, longest), steps(budget, with_the_rest, longest))
            return self._rows(count, min(fair, longest))
        count = budget.most_parts(lambda count: with_share(self._rows(count, 1)), count)
        return self._rows(count, steps(budget, with_share, most)) if count else []

    def _rows(self, count: int, steps: int) -> list[HitRow]:
        """Their hits are numbered below zero, apart from the search's."""
        rows = []
        for number, passages in enumerate(self._memories[:count], 1):
            length = steps * _STEP * (1 if passages[0].kind == "document" else _STATEMENT_FACTOR)
            kept = sorted(_first_characters(passages, length), key=lambda row: row["position"])
            is_partial = kept[0]["kind"] == "document" and not (
                kept[-1]["is_last"] and kept[-1]["position"] == len(kept)
            )
            common = {"hit": -number, "pinned": True, "hit_score": passages[0].hit_score}
            common["is_cut"] = is_partial or any("is_cut" in row for row in kept)
            rows += [cast(HitRow, SimpleNamespace(**row | common)) for row in kept]
        return rows


def is_cut(row: HitRow) -> bool:
    return getattr(row, "is_cut", False)


def _first_characters(passages: list[HitRow], length: int) -> Iterator[dict[str, Any]]:
    room_for_metadata = length
    for passage in passages:
        row = cast(Any, passage)._asdict()
        for field in ("object", "text"):
            if len(words := row[field] or "") > length:
                row |= {field: _beginning(words, length), "is_cut": True}
        if row["metadata"] and len(written(row["metadata"])) > room_for_metadata:
            row |= {"metadata": None, "is_cut": True}
        yield row
        length -= len(passage.text or "")
        if length <= 0:
            return


def _beginning(words: str, length: int) -> str:
    """It ends between words, in a script that spaces them."""
    space = words.rfind(" ", max(length - _STEP // 2, 0), length + 1)
    return words[: space if space >= 0 else length].rstrip() + "…"
