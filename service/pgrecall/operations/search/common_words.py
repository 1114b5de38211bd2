"""Tells a caller that a search read only the newest passages that hold some of its words."""

from collections.abc import Sequence

_MOST_NAMED = 3


def common_words_message(words: Sequence[str]) -> str | None:
    if not words:
        return None
    names = ", ".join(words[:_MOST_NAMED]) + (f" and {len(words) - _MOST_NAMED} more" if words[_MOST_NAMED:] else "")
    return f"Too common to search in full, so older matches may be missed: {names}."
