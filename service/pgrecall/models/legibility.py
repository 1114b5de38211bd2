"""Tells text that an English model cannot read. It puts all such text close together, whatever it says."""

import re
import unicodedata
from collections.abc import Callable

# Not a part of a path, an address or an identifier.
_WORD = re.compile(r"(?<![\w/.@-])[^\W\d_]+(?![\w/@-]|\.\w)")
_COMMON_ONLY_IN_ENGLISH = re.compile(
    r"\b(?:the|and|of|to|are|were|what|when|where|which|who|why|how|does|did|with|for|from|that|this|it|you|our|my"
    r"|have|not|about)\b",
    re.IGNORECASE,
)
# English prose has about a fifth.
_LEAST_ENGLISH_SHARE = 0.08
# An English vocabulary has most English words whole, and cuts those of other languages into pieces.
_MOST_PIECES_A_WORD = 1.45


def looks_english(text: str) -> bool:
    """False also for keywords and terse facts."""
    is_latin = 2 * _other_letters(text) <= sum(map(str.isalpha, text))
    return is_latin and len(_COMMON_ONLY_IN_ENGLISH.findall(text)) > _LEAST_ENGLISH_SHARE * len(text.split())


def is_plainly_foreign(text: str) -> bool:
    """For a query that does not look English, which may only be terse. It misses one in English letters alone."""
    return any(character.isalpha() and not character.isascii() for character in text)


def is_foreign(text: str, count_pieces: Callable[[str], int]) -> bool:
    """It needs a few sentences to tell jargon from another language."""
    if looks_english(text):
        return False
    if in_another_script(text):
        return True
    words = _WORD.findall(unicodedata.normalize("NFC", text))
    return count_pieces(" ".join(words)) > _MOST_PIECES_A_WORD * len(words)


def in_another_script(text: str) -> bool:
    return 3 * _other_letters(text) > sum(map(str.isalpha, text))


def _other_letters(text: str) -> int:
    """Those of another script than Latin."""
    if text.isascii():
        return 0
    return sum(character.isalpha() and "LATIN" not in unicodedata.name(character, "") for character in text)
