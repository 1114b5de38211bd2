"""Says whether a text is worth knowing whatever the task. training/lasting/README.md is its model card."""

import re
from functools import cache
from itertools import pairwise
from pathlib import Path
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

Numbers = NDArray[np.float32]

WEIGHTS = Path(__file__).with_name("lasting_probe.safetensors")
# Examples' vectors are stored as bytes, at this scale.
SCALE = 400
_WORD_SLOTS = 1 << 14
_WORD = re.compile(r"[a-z]+|\d+|[?:;,]")


def wording(text: str) -> Numbers:
    """Its words and pairs of words, hashed, and a constant. They say how it is put, which a vector does not."""
    words = ["^", *_WORD.findall(re.sub(r"['’]", "", text.lower()))]
    slots = list({crc32(gram.encode()) % _WORD_SLOTS for gram in (*words[1:], *map(" ".join, pairwise(words)))})
    features = np.zeros(_WORD_SLOTS + 1, dtype=np.float32)
    features[slots], features[-1] = max(len(slots), 1) ** -0.5, 1
    return features


def nearness(vectors: Numbers, examples: Numbers) -> Numbers:
    """Of each of the default embedding model's vectors to each example's. It falls off quickly with the cosine."""
    near: Numbers = 2 * np.exp(2 * (vectors @ examples.T - 1))
    return near


def log_odds(text: str, vector: Numbers) -> float:
    weights = _weights()
    return float(nearness(vector, weights["examples"]) @ weights["shares"] + wording(text) @ weights["wording"])


@cache
def _weights() -> dict[str, Numbers]:
    weights = {name: numbers.astype(np.float32) for name, numbers in load_file(WEIGHTS).items()}
    weights["examples"] /= SCALE
    return weights
