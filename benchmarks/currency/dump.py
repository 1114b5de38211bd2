"""Writes out each case that went wrong, with its texts, for a person to read."""

from collections.abc import Sequence
from pathlib import Path

from benchmarks.currency.checks import CHECKS
from benchmarks.currency.replay import Replay


def dump_errors(replays: Sequence[Replay], file: Path) -> None:
    paragraphs = []
    for row, check in CHECKS.items():
        for replay in replays:
            if wrong := [case for case in check(replay) if not case.right]:
                paragraphs.append(f"## {replay.history.name}: {len(wrong)} against “{row}”")
                paragraphs += ["\n".join(" ".join(line.split()) for line in case.lines) for case in wrong]
    file.write_text("\n\n".join(paragraphs) + "\n", encoding="utf-8")
