"""What changed between two texts, word by word, in bounded time."""

import re
from collections.abc import Iterator
from difflib import Match, SequenceMatcher
from itertools import groupby
from typing import Literal, NamedTuple

_WORD = re.compile(r"\w+|\s+|.", re.DOTALL)
# difflib is cubic at worst, so it is given this many steps. What is left is shown as replaced whole.
_MOST_STEPS = 400_000
_CONTEXT = 80


class Piece(NamedTuple):
    change: Literal["kept", "removed", "added", "skipped"]
    text: str


def differences(old: str, new: str) -> list[Piece]:
    """Empty if only line endings differ. Long unchanged stretches are left out."""
    old, new = old.replace("\r\n", "\n"), new.replace("\r\n", "\n")
    if old == new:
        return []
    runs = groupby((piece for piece in _Comparison().of_lines(old, new) if piece.text), key=lambda piece: piece.change)
    pieces = [Piece(change, "".join(piece.text for piece in run)) for change, run in runs]
    return [part for place, piece in enumerate(pieces) for part in _abridged(piece, place, len(pieces))]


def _abridged(piece: Piece, place: int, count: int) -> list[Piece]:
    """Keeps what is beside a change."""
    before = piece.text[:_CONTEXT].rsplit(" ", 1)[0] if place > 0 else ""
    after = piece.text[-_CONTEXT:].split(" ", 1)[-1] if place < count - 1 else ""
    if piece.change != "kept" or len(piece.text) < len(before) + len(after) + _CONTEXT:
        return [piece]
    return [Piece("kept", before), Piece("skipped", "…"), Piece("kept", after)]


class _Comparison:
    def __init__(self) -> None:
        self._steps = _MOST_STEPS

    def of_lines(self, old: str, new: str) -> Iterator[Piece]:
        for same, before, after in self._runs(old.splitlines(keepends=True), new.splitlines(keepends=True)):
            yield from [Piece("kept", before)] if same else self._of_words(before, after)

    def _of_words(self, old: str, new: str) -> Iterator[Piece]:
        affordable = len(old) + len(new) < self._steps
        for same, before, after in self._runs(*(_WORD.findall(text) if affordable else [text] for text in (old, new))):
            yield from [Piece("kept", before)] if same else [Piece("removed", before), Piece("added", after)]

    def _runs(self, old: list[str], new: list[str]) -> Iterator[tuple[bool, str, str]]:
        start = _shared(old, new)
        end = _shared(old[start:][::-1], new[start:][::-1])
        yield True, "".join(old[:start]), ""
        before, after = old[start : len(old) - end], new[start : len(new) - end]
        for tag, i, j, k, m in _Matcher(before, after, self).get_opcodes():
            yield tag == "equal", "".join(before[i:j]), "".join(after[k:m])
        yield True, "".join(old[len(old) - end :]), ""

    def affords(self, steps: int) -> bool:
        self._steps -= steps
        return self._steps >= 0


class _Matcher(SequenceMatcher[str]):
    def __init__(self, old: list[str], new: list[str], comparison: _Comparison) -> None:
        # Blank lines and spaces are everywhere, so they only extend a match.
        super().__init__(str.isspace, old, new, autojunk=False)
        self._old, self._comparison = old, comparison

    def find_longest_match(self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None) -> Match:
        places: dict[str, list[int]] = self.b2j  # type: ignore[attr-defined]
        if self._comparison.affords(sum(1 + len(places.get(item, ())) for item in self._old[alo:ahi])):
            return super().find_longest_match(alo, ahi, blo, bhi)
        return Match(alo, blo, 0)


def _shared(old: list[str], new: list[str]) -> int:
    """How many items the two begin with in common."""
    return next((n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))
