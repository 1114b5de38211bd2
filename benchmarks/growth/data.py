"""Generated text. The same seed gives the same text."""

import random
from datetime import UTC, datetime, timedelta

_SYLLABLES = [consonant + vowel for consonant in "bdfklmnprst" for vowel in "aeiou"]
_COMMON = "the of and to in we that for on with kayak garage invoice release harbour moved needs checked yesterday"


def sentence(seed: object) -> str:
    """Mostly common words, with a long tail of rare ones."""
    chance = random.Random(str(seed))
    words = [
        chance.choice(_COMMON.split()) if chance.random() < 0.8 else "".join(chance.choices(_SYLLABLES, k=3))
        for _ in range(14)
    ]
    return " ".join(words).capitalize() + "."


def note(kilobytes: int, seed: object = 0) -> str:
    """A sentence on each line, five to a paragraph, and a heading every four paragraphs."""
    lines: list[str] = []
    size = 0
    while size < kilobytes * 1000:
        number = len(lines)
        opening = f"\n## Part {number // 20}\n\n" if number % 20 == 0 else "\n" if number % 5 == 0 else ""
        lines.append(opening + sentence((seed, number)))
        size += len(lines[-1]) + 1
    return "\n".join(lines)


def turns(count: int) -> list[dict[str, str]]:
    began = datetime(2026, 3, 1, tzinfo=UTC)
    return [
        {"speaker": ("Mira", "Sam")[n % 2], "text": sentence(n), "at": (began + timedelta(minutes=n)).isoformat()}
        for n in range(count)
    ]
