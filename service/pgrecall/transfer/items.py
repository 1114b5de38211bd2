"""What every format is read into."""

import hashlib
import json
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from pgrecall.errors import InvalidArgument, TooLarge
from pgrecall.operations.contract.turns import ImportedTurn
from pgrecall.text.unicode import storable

# A scope's other writers wait for each part of a conversation, so parts are small.
_TURNS_PER_PART = 50
_CHARACTERS_PER_PART = 64 * 1024
_LONGEST_TITLE = 512


@dataclass(frozen=True)
class Skip:
    where: str | None
    reason: str


@dataclass(frozen=True)
class Item:
    """A record for `import_records`, and its place in its file."""

    where: str | None
    record: dict[str, Any]
    # Set if it does not go to the import's own.
    scope: str | None = None


Found = Iterator[Item | Skip]


def statement(where: str, arguments: dict[str, Any], scope: str | None = None, **options: object) -> Item:
    return Item(where, {"operation": "remember", "arguments": arguments, **options}, scope)


@dataclass
class Conversation:
    """Gathers turns, and gives them out in parts. A bad turn is skipped by itself."""

    path: str
    title: str | None = None
    where: str | None = None
    options: dict[str, Any] = field(default_factory=dict)
    scope: str | None = None
    _turns: list[dict[str, Any]] = field(default_factory=list)
    _characters: int = 0

    def add(self, turn: dict[str, Any], where: str | None = None) -> Found:
        if isinstance(text := turn.get("text"), str):
            turn = {**turn, "text": storable(text)}
        try:
            checked = ImportedTurn.parse(turn)
        except (InvalidArgument, TooLarge) as error:
            yield Skip(where or self.where, f"A turn of {self.path[:80]} was left out. {error.message}")
            return
        if checked.text:
            if len(self._turns) == _TURNS_PER_PART or self._characters > _CHARACTERS_PER_PART:
                yield from self.flush()
            self._turns.append(turn)
            self._characters += len(checked.text)

    def flush(self) -> Found:
        if self._turns:
            title = self.title and storable(self.title[:_LONGEST_TITLE])
            arguments = {"path": self.path, "title": title, "turns": self._turns}
            record = {"operation": "save_conversation", "arguments": arguments, **self.options}
            yield Item(self.where, record, self.scope)
            self._turns, self._characters = [], 0
            self.options.pop("refs", None)

    def whole(self, turns: Iterable[dict[str, Any]]) -> Found:
        for turn in turns:
            yield from self.add(turn)
        if not self._turns:
            yield Skip(self.where, f"{self.path[:80]} has no dialogue.")
        yield from self.flush()


class Refs:
    """Gives a turn with no id a ref hashed from its text, so that it keeps the ref when lines are added around it."""

    def __init__(self) -> None:
        self._seen: Counter[bytes] = Counter()

    def of(self, *parts: object) -> str:
        # Editors change white space and the form of accents unasked.
        words = [unicodedata.normalize("NFC", str(part)).split() for part in parts]
        digest = hashlib.sha256(json.dumps(words).encode()).digest()[:8]
        self._seen[digest] += 1
        return f"{digest.hex()}-{self._seen[digest]}"
