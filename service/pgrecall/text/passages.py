"""Cut plain text into passages that a small embedding model reads whole.

Sizes are estimated word pieces. No tokenizer is asked, so passages stay the same whichever
model is configured, or none.
"""

import math
import re
from functools import lru_cache

import numpy as np

# MiniLM reads 256 word pieces: two are markers, and the rest is left for context.
PASSAGE_SIZE = 214

_LATIN = "0-9A-Za-zÀ-ɏ"
_WORD = re.compile(f"[{_LATIN}]+")
_RUN = re.compile(rf"[{_LATIN}]+|\s+|[가-힣]+|[^{_LATIN}\s가-힣]+")
_LONG_WORD = 20
# Numbers, hashes, encoded data and foreign spellings fall into far more pieces than English words do.
_UNFAMILIAR = re.compile(r"[0-9jzÀ-ɏ]|[a-z][A-Z]|(?i:[^aeiouy]{5})")
_BOUNDARIES = [
    re.compile(r"\n(?:[ \t\r]*+\n)+"),  # paragraph
    re.compile(r"\n"),  # line
    re.compile(r"""[.!?…]["'”’)\]]*+\s+|[。！？][」』”）]*+\s*"""),  # sentence
    re.compile(r"\s+|[，、；]"),  # word
    re.compile(r"[^\w\u200d](?=\w)"),  # part of a URL or a path
]


def estimate_size(text: str) -> float:
    """Word pieces in the text, erring high: 700 characters of English come to about PASSAGE_SIZE."""
    return sum(_size_per_character(run) * len(run) for run in _RUN.findall(text))


def split_text(text: str) -> list[str]:
    """Evenly sized pieces, none blank, that concatenate to the text. A blank text has none."""
    if not text.strip():
        return []
    runs = _RUN.findall(text)
    character_sizes = np.repeat([_size_per_character(run) for run in runs], [len(run) for run in runs])
    size_before = np.concatenate(([0], character_sizes.cumsum()))
    pieces, start = [], 0
    while (remaining := size_before[-1] - size_before[start]) > PASSAGE_SIZE:
        even = remaining / math.ceil(remaining / PASSAGE_SIZE)
        sizes = np.array([0.6 * even, even, min(1.4 * even, PASSAGE_SIZE)])
        earliest, ideal, latest = size_before.searchsorted(size_before[start] + sizes, "right") - 1
        end = _best_cut(text, int(earliest), int(ideal), int(latest))
        pieces.append(text[start:end])
        start = end
    return [*pieces, text[start:]]


def _best_cut(text: str, earliest: int, ideal: int, latest: int) -> int:
    for boundary in _BOUNDARIES:
        if cuts := [match.end() for match in boundary.finditer(text, earliest, latest)]:
            return min(cuts, key=lambda cut: abs(cut - ideal))
    return ideal


def _size_per_character(run: str) -> float:
    if run[0].isspace():
        # Padding counts a little, to keep passages short, but never enough to fill one.
        return min((len(run) - 1) / 4, 20) / len(run)
    return _size_per_visible_character(run[:_LONG_WORD])


@lru_cache(maxsize=4096)
def _size_per_visible_character(run: str) -> float:
    if _WORD.match(run):
        return max(1 / len(run), 0.8 if len(run) == _LONG_WORD or _UNFAMILIAR.search(run) else 1 / 3)
    # Hangul is spelled out, three letters a syllable. Punctuation and other scripts take a piece each.
    return 3 if "가" <= run[0] <= "힣" else 1
