"""Says whether a text is worth knowing whatever the task. training/lasting/README.md is its model card."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

WEIGHTS = Path(__file__).with_name("lasting_probe.npy")
WORD_SLOTS = 1 << 14
_WORD = re.compile(r"[a-z]+|\d+|[?:;,]")


def word_slots(text: str) -> list[int]:
    """Where its words and pairs of words are hashed to. A vector says what a text is about, and these how it is put."""
    words = ["^", *_WORD.findall(re.sub(r"['’]", "", text.lower()))]
    return sorted({crc32(gram.encode()) % WORD_SLOTS for gram in (*words[1:], *map(" ".join, pairwise(words)))})


def features(text: str, vector: NDArray[np.float32]) -> NDArray[np.float32]:
    """The default embedding model's vector, the words at unit length, and a constant."""
    words = np.zeros(WORD_SLOTS, dtype=np.float32)
    slots = word_slots(text)
    words[slots] = max(len(slots), 1) ** -0.5
    return np.concatenate((vector, words, [1]), dtype=np.float32)


def log_odds(texts: Sequence[str], vectors: Sequence[NDArray[np.float32]]) -> list[float]:
    return [float(features(text, vector) @ _weights()) for text, vector in zip(texts, vectors, strict=True)]


@cache
def _weights() -> NDArray[np.float32]:
    weights: NDArray[np.float32] = np.load(WEIGHTS).astype(np.float32)
    return weights
