"""What an import did, or would do."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

_MOST_LISTED = 10_000


@dataclass
class Report:
    outcomes: Counter[str] = field(default_factory=Counter)
    turns: int = 0
    erased_turns: int = 0
    warned: int = 0
    skips: list[dict[str, str]] = field(default_factory=list)
    warnings: list[dict[str, str]] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)  # Files by type, and parts of chats by kind.
    pruned: list[str] = field(default_factory=list)
    _conversations: dict[tuple[str | None, str], str] = field(default_factory=dict)

    def skip(self, file: str, where: str | None, reason: str) -> None:
        self.outcomes["skipped"] += 1
        if len(self.skips) < _MOST_LISTED:
            self.skips.append({"file": file, **({"where": where} if where else {}), "reason": reason})

    def warn(self, file: str, reason: str) -> None:
        self.warned += 1
        if len(self.warnings) < _MOST_LISTED:
            self.warnings.append({"file": file, "reason": reason})

    def count(self, outcome: str, conversation: tuple[str | None, str] | None = None) -> None:
        """A conversation counts once, in however many parts it was sent."""
        if conversation:
            before = self._conversations.get(conversation)
            if before in ("added", "updated") or (before and outcome == "erased"):
                return
            if before:
                self.outcomes[before] -= 1
            outcome = self._conversations[conversation] = "updated" if before and outcome == "added" else outcome
        self.outcomes[outcome] += 1

    @property
    def succeeded(self) -> bool:
        return self.outcomes.total() > self.outcomes["skipped"] or bool(self.pruned)

    def as_dict(self) -> dict[str, Any]:
        counts = {name: self.outcomes[name] for name in ("added", "updated", "unchanged", "skipped", "erased")}
        counts |= {
            "turns": self.turns,
            "erasedTurns": self.erased_turns,
            "retired": len(self.pruned),
            "warned": self.warned,
        }
        left_out = dict(self.left_out.most_common())
        return {**counts, "pruned": self.pruned, "skips": self.skips, "warnings": self.warnings, "leftOut": left_out}
