"""Says whether a newer memory outdates or repeats an older one. training/pairs/README.md is its model card."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from pgrecall.models.encoder import Encoder
from pgrecall.models.legibility import is_foreign_sentence
from pgrecall.models.model_files import loading
from pgrecall.models.tokenizer import Tokenizer

ADAPTER = Path(__file__).with_name("pair_model.safetensors")
_MOST_TOKENS = 96
# More than that many tokens ever cover. It bounds the time spent on a long text.
_MOST_CHARACTERS = 1000


class PairScore(NamedTuple):
    """Probabilities. What is left of 1 is the probability that both memories hold."""

    replaces: float
    repeats: float


class PairModel:
    """The base model, from the Hugging Face hub or a folder, with our own weights added. Every call blocks."""

    def __init__(self, name: str) -> None:
        with loading(name, "pair model", "PGRECALL_PAIR_MODEL", adapter=ADAPTER) as files:
            self._encoder = Encoder(files)

    def can_read(self, text: str) -> bool:
        """It was trained on English alone, and its scores for another language mean nothing."""
        return not is_foreign_sentence(text[:_MOST_CHARACTERS], lambda word: len(self._encoder.tokenizer.encode(word)))

    def score(self, older: str, newer: str) -> PairScore:
        """A fact is written `subject — predicate: value`, and a person's turn `user: text`. Any thread may call it."""
        tokenizer = self._encoder.tokenizer
        logits = self._encoder.run(opening_tokens(newer, tokenizer), opening_tokens(older, tokenizer))
        odds = np.exp(logits - logits.max())
        replaces, repeats, _ = (odds / odds.sum()).tolist()
        return PairScore(replaces, repeats)


def opening_tokens(text: str, tokenizer: Tokenizer) -> list[int]:
    """The part of a memory that the model reads, here and in training."""
    return tokenizer.encode(" ".join(text[:_MOST_CHARACTERS].split()))[:_MOST_TOKENS]
