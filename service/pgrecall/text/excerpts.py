"""Cuts a text down to the part that a query is about."""

import re

from pgrecall.text.hidden import revealed
from pgrecall.text.sentences import every_sentence

# Words are compared by their beginnings, and unspaced scripts by their characters.
_WORD = re.compile(r"[\u0e00-\ud7af]|(?<![^\W_])[^\W_]{3,5}")


def sentences_of(words: str) -> list[str]:
    return [words[start:end] for start, end in every_sentence(words)]


def excerpt(words: str, query: str, longest: int) -> str:
    """From the sentence that shares most with the query, where a word counts for less the more sentences have it.
    An ellipsis stands for what is left out."""
    if len(words := words.strip()) <= longest:
        return words
    words = revealed(words)
    asked = set(_WORD.findall(query.casefold()))
    shared = {start: asked & set(_WORD.findall(words[start:end].casefold())) for start, end in every_sentence(words)}
    weights = {word: 1 / sum(word in each for each in shared.values()) for word in set().union(*shared.values())}
    start = max(shared, key=lambda start: sum(map(weights.__getitem__, shared[start])), default=0)
    if (opening := words.rfind("⟦", 0, start)) > words.rfind("⟧", 0, start):  # Hidden text keeps its mark.
        start = opening
    kept = words[start : start + longest]
    if words[start + longest :]:
        kept = re.sub(r"\s+\S{0,25}\Z", "", kept) + "…"
    return f"…{kept}" if start else kept
