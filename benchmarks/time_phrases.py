"""Scores the time phrase grammar on the English date specs of microsoft/Recognizers-Text.

Usage: python -m benchmarks.time_phrases FOLDER [--show]

FOLDER holds DateParser.json and DatePeriodParser.json. Cases are grouped by their labels alone.
"""

import argparse
import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from pgrecall.text.time_phrases import TimePhrase, query_periods, resolve_phrases

RELATIVE_WORD = re.compile(
    r"\b(today|tomorrow|tmrw|yesterday|now|ago|hence|later|earlier|future|this|current|next|coming|upcoming"
    r"|last|past|previous|rest|within)\b|^in \w+ (business )?(day|week|month|year)",
    re.IGNORECASE,
)
# Timex gives "4 to 22" as P18D and "the next 3 days" as P3D, so only the words show that an end is included.
NAMES_LAST_DAY = re.compile(
    r"\b(to|till|until|through|thru|between|rest|within|less than)\b|\w\s*[-–~]\s*\d", re.IGNORECASE
)
WRITTEN_YEAR = re.compile(r"\d{4}")


@dataclass(frozen=True)
class Case:
    sentence: str
    phrase: str
    said_on: date
    answers: frozenset[tuple[date, date | None]]  # a day has no end

    @property
    def is_relative(self) -> bool:
        has_relative_word = RELATIVE_WORD.search(self.phrase) is not None
        return has_relative_word and len(self.answers) == 1 and not WRITTEN_YEAR.search(self.phrase)


def read_answer(resolution: dict[str, str]) -> tuple[date, date | None] | None:
    if resolution.get("date", "0001-01-01") != "0001-01-01":
        return date.fromisoformat(resolution["date"]), None
    if "startDate" in resolution and "endDate" in resolution:
        return date.fromisoformat(resolution["startDate"]), date.fromisoformat(resolution["endDate"])
    return None


def read_cases(folder: Path) -> Iterator[Case]:
    """Every label that has a reference date and resolves to a real day or a closed period."""
    for name in ("DateParser.json", "DatePeriodParser.json"):
        for spec in json.loads((folder / name).read_text(encoding="utf-8-sig")):
            reference = spec.get("Context", {}).get("ReferenceDateTime")
            for label in spec["Results"]:
                value = label.get("Value") or {}
                readings = (read_answer(value.get(key, {})) for key in ("PastResolution", "FutureResolution"))
                answers = frozenset(filter(None, readings))
                if reference and answers:
                    yield Case(spec["Input"], label["Text"], date.fromisoformat(reference[:10]), answers)


def last_day(case: Case, first: date, end: date | None) -> date:
    if end is None:
        return first
    return end if NAMES_LAST_DAY.search(case.phrase) else end - timedelta(1)


def judge(case: Case, found: list[TimePhrase]) -> str:
    if len(found) != 1:
        return "wrong" if found else "missed"
    ours = (found[0].first, found[0].last)
    labels = [(first, last_day(case, first, end)) for first, end in case.answers]
    if ours in labels:
        return "exact"
    # Nothing in the label of "the past 3 weeks" says whether its end, the reference date, is included.
    if ours in case.answers and ours[1] == case.said_on:
        return "with today"
    holds_label = any(ours[0] <= first and last <= ours[1] for first, last in labels)
    return "wider" if holds_label else "wrong"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--show", action="store_true", help="list the cases that are not exact")
    arguments = parser.parse_args()
    cases = list(read_cases(arguments.folder))
    relative = [case for case in cases if case.is_relative]
    runs: list[tuple[str, list[Case], Callable[[str, date], list[TimePhrase]]]] = [
        ("relative, as stored text", relative, resolve_phrases),
        ("relative, as a query", relative, query_periods),
        ("all others, as a query", [case for case in cases if not case.is_relative], query_periods),
    ]
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for title, subset, read in runs:
        for case in subset:
            found = read(case.sentence, case.said_on)
            verdict = judge(case, found)
            counts[title][verdict] += 1
            if arguments.show and verdict != "exact":
                ours = "; ".join(f"{each.phrase} = {each.first} to {each.last}" for each in found)
                print(f"{title} | {verdict} | {case.sentence} | {case.said_on} | {ours}")
    for title, count in counts.items():
        right, total = count["exact"] + count["with today"], count.total()
        print(
            f"{title}: {total} cases, right {right} ({right / total:.1%}), "
            f"wrong {count['wrong'] + count['wider']} ({count['wider']} of them a range around the label), "
            f"missed {count['missed']}; right if an end on the reference date is exclusive {count['exact']} "
            f"({count['exact'] / total:.1%})"
        )


if __name__ == "__main__":
    main()
