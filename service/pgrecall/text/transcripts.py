"""Tells a transcript saved as Markdown from a note, and finds its turns."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from pgrecall.text.front_matter import day_in_name, split_front_matter

_PEOPLE = {"user", "human", "you", "me", "prompt"}
_MODELS = {"assistant", "ai", "bot", "chatgpt", "claude", "gemini", "copilot", "cursor", "codex", "response"}
# More than this before the first turn is a note that quotes a dialogue.
_LONGEST_PREAMBLE = 400
_PREAMBLE_SPEAKER = "Note"

_NAME = r"(?:[^\w\s*]{1,3} )?(?P<name>[^\W\d_][\w.'-]{0,24}(?: [^\W\d_][\w.'-]{0,24}){0,2}?)(?: said)?"
_TIME = r"(?: (?:[-–—·] )?[(\[]?(?P<time>\d{4}-\d\d-\d\d[\dTZ:+. APM-]{0,24}?|\d\d?:\d\d[\d: APM]{0,6}?)[)\]]?)?"
_HEADING = re.compile(rf"#{{1,6}} +(?P<numbered>Turn \d+ ?[-–—:] ?)?\**{_NAME}:?\**{_TIME}:?\s*$", re.IGNORECASE)
_BOLD_LABELS = [
    re.compile(rf"\*\*{_NAME}{_TIME}:\*\*", re.IGNORECASE),
    re.compile(rf"\*\*{_NAME}\*\*{_TIME}(?::(?!\d)|\s*$)", re.IGNORECASE),
]
_FENCE = re.compile(r" {0,3}(`{3,}+(?!.*`)|~{3,})")
_RULES = ("---", "***", "___")


@dataclass(frozen=True)
class TranscriptTurn:
    speaker: str
    text: str
    time: str | None = None


@dataclass(frozen=True)
class Transcript:
    title: str
    day: date | None
    turns: list[TranscriptTurn]


def parse_transcript(name: str, markdown: str) -> Transcript | None:
    front_matter, body = split_front_matter(markdown)
    lines = body.split("\n")
    prose = list(_outside_fences(lines))
    if not (labels := _heading_labels(prose) or _bold_labels(prose)):
        return None
    above = lines[: min(labels)]
    heading = next((line for line in above if line.startswith("# ")), "")
    preamble = _trimmed([line for line in above if line != heading or not line])
    # Bold names alone are weak evidence: an essay written as a dialogue has them too, under its introduction.
    has_model = any(label["name"].lower() in _MODELS for label in labels.values())
    if len(preamble) > (_LONGEST_PREAMBLE if has_model else 0):
        return None

    turns = [TranscriptTurn(_PREAMBLE_SPEAKER, preamble)]
    for start, end in pairwise([*labels, len(lines)]):
        label = labels[start]
        turns.append(
            TranscriptTurn(
                label["name"], _trimmed([lines[start][label.end() :], *lines[start + 1 : end]]), label["time"]
            )
        )
    title = front_matter.title() or heading[2:].strip() or name
    spoken = [turn for turn in turns if turn.text]
    return Transcript(title, front_matter.day() or day_in_name(name), spoken) if len(spoken) > 1 else None


def _outside_fences(lines: list[str]) -> Iterator[tuple[int, str]]:
    fence = None
    for number, line in enumerate(lines):
        found = _FENCE.match(line)
        if fence:
            fence = None if found and found[1].startswith(fence) and line.strip() == found[1] else fence
        elif found:
            fence = found[1]
        elif line.startswith(("#", "**")):
            yield number, line


def _heading_labels(prose: list[tuple[int, str]]) -> dict[int, re.Match[str]]:
    labels = {number: label for number, line in prose if (label := _HEADING.match(line))}
    numbered = {number: label for number, label in labels.items() if label["numbered"]}
    return numbered if len(numbered) > 1 else _between_person_and_model(labels)


def _bold_labels(prose: list[tuple[int, str]]) -> dict[int, re.Match[str]]:
    labels = {number: label for number, line in prose for form in _BOLD_LABELS if (label := form.match(line))}
    if roles := _between_person_and_model(labels):
        return roles
    # Labels such as **Pros:** also recur, but under several headings. A dialogue has one heading at most.
    speakers = Counter(label["name"] for label in labels.values())
    sections = sum(line.startswith("#") for _, line in prose)
    named = len(speakers) > 1 and all(name[0].isupper() for name in speakers)
    return labels if named and speakers.total() >= 2 * len(speakers) and sections <= 1 else {}


def _between_person_and_model(labels: dict[int, re.Match[str]]) -> dict[int, re.Match[str]]:
    """Other headings and labels are part of what was said."""
    names = {label["name"].lower() for label in labels.values()}
    if not (names & _PEOPLE and names & _MODELS):
        return {}
    return {number: label for number, label in labels.items() if label["name"].lower() in _PEOPLE | _MODELS}


def _trimmed(lines: list[str]) -> str:
    """Without the horizontal rule that separates it from the next turn."""
    while lines and lines[-1].strip() in ("", *_RULES):
        lines.pop()
    return "\n".join(lines).strip()
