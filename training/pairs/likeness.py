"""How alike the memories of one history are. It follows sql/search/similar.sql, without needing a database."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from pgrecall.models.local import LocalEmbedder

# As in sql/search/weights.sql.
_TOPIC_SAMPLE = 50
_TOPIC_TRUST_OFFSET = 10
_MOST_TOPIC_DISCOUNT = 0.3
_WORDS_WEIGHT = 0.3
# Roughly what Postgres's English dictionary drops and strips.
_STOP_WORDS = re.compile(
    r"a|an|and|are|as|at|be|but|by|do|for|from|has|have|i|if|in|is|it|its|my|no|not|now|of|on|only|or|our|s|so|t|than"
    r"|that|the|then|this|to|user|was|we|when|with|you"
)
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|s)$")


def likeness_to_earlier(texts: Sequence[str], embedder: LocalEmbedder) -> Iterator[NDArray[np.float64]]:
    """For each text, its likeness to each one before it."""
    vectors = embedder.embed(texts).astype(np.float64)
    terms = [_terms(text) for text in texts]
    frequency: Counter[str] = Counter()
    for place, own in enumerate(terms):
        frequency.update(own)
        idf = {term: math.log(1 + (place + 1.5 - frequency[term]) / (frequency[term] + 0.5)) for term in own}
        shared = np.array([_shared_idf(idf, other) for other in terms[:place]])
        yield _topic_free_cosines(vectors[place], vectors[:place]) + _WORDS_WEIGHT * shared


def _terms(text: str) -> set[str]:
    return {_ENDING.sub("", word) for word in re.findall(r"[^\W_]+", text.lower()) if not _STOP_WORDS.fullmatch(word)}


def _shared_idf(idf: dict[str, float], other: set[str]) -> float:
    if not idf or not other:
        return 0
    smaller = sum(idf.values()) / len(idf) * min(len(idf), len(other))
    return min(1, sum(weight for term, weight in idf.items() if term in other) / smaller)


def _topic_free_cosines(own: NDArray[np.float64], earlier: NDArray[np.float64]) -> NDArray[np.float64]:
    if not len(earlier):
        return np.zeros(0)
    sample = earlier[-_TOPIC_SAMPLE:]
    topic = sample.mean(axis=0) * len(sample) / (len(sample) + _TOPIC_TRUST_OFFSET)
    cosines: NDArray[np.float64] = earlier @ own
    return cosines - np.minimum(_MOST_TOPIC_DISCOUNT, earlier @ topic + own @ topic - topic @ topic)
