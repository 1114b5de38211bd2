"""Cut plain text into passages that a small embedding model reads whole.

Sizes are estimated word pieces. No tokenizer is asked, so passages stay the same whichever
model is configured, or none.
"""

import math
import re

import numpy as np
from numpy.typing import NDArray

# MiniLM reads 256 word pieces: two are markers, and the rest is left for context.
PASSAGE_SIZE = 214

_RUN = re.compile(r"(?P<word>[0-9A-Za-zÀ-ɏ]+)|(?P<hangul>[가-힣]+)|(?P<space>\s+)")
# Numbers, hashes, encoded data and foreign spellings fall into far more pieces than English words do.
_UNFAMILIAR = re.compile(r"[0-9jzÀ-ɏ]|[a-z][A-Z]|(?i:[^aeiouy]{5})|.{20}")
_BOUNDARIES = [
    re.compile(r"\n(?:[ \t\r]*+\n)+"),  # paragraph
    re.compile(r"\n"),  # line
    re.compile(r"""[.!?…]["'”’)\]]*+\s+|[。！？][」』”）]*+\s*"""),  # sentence
    re.compile(r"\s+|[，、；]"),  # word
    re.compile(r"[^\w\u200d](?=\w)"),  # part of a URL or a path
]


def estimate_size(text: str) -> float:
    """Word pieces in the text, erring high: 700 characters of English come to about PASSAGE_SIZE."""
    return float(_character_sizes(text).sum())


def split_text(text: str) -> list[str]:
    """Evenly sized pieces, none blank, that concatenate to the text. A blank text has none."""
    if not text.strip():
        return []
    size_before = np.concatenate(([0], _character_sizes(text).cumsum()))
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


def _character_sizes(text: str) -> NDArray[np.float64]:
    sizes = np.ones(len(text))  # Punctuation and most scripts take a piece a character.
    for run in _RUN.finditer(text):
        start, end = run.span()
        length = end - start
        if run.lastgroup == "word":
            sizes[start:end] = max(1 / length, 0.8 if _UNFAMILIAR.search(run[0]) else 1 / 3)
        elif run.lastgroup == "hangul":
            sizes[start:end] = 3  # A syllable is spelled out in its letters.
        else:
            # Padding counts a little, to keep passages short, but never enough to fill one.
            sizes[start:end] = min((length - 1) / 4, 20) / length
    return sizes
