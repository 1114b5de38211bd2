"""Turns text into a local model's token ids."""

from pathlib import Path
from typing import NamedTuple, Protocol

import tokenizers

from pgrecall.models.model_files import SENTENCEPIECE, TOKENIZER, ModelFiles

# XLM-R's vocabulary is these, then SentencePiece's own after its <unk>, <s> and </s>.
_XLMR_SPECIALS = ["<s>", "<pad>", "</s>", "<unk>"]
_START, _END, _UNKNOWN = 0, 2, 3


class Markers(NamedTuple):
    """The tokens that a model expects around a text, such as [CLS] and [SEP], and between two."""

    opening: list[int]
    closing: list[int]
    between: list[int]
    second_type: int


class Tokenizer(Protocol):
    markers: Markers

    def encode(self, text: str) -> list[int]:
        """With no markers, and however long."""


class JsonTokenizer:
    def __init__(self, file: Path) -> None:
        self._tokenizer = tokenizers.Tokenizer.from_file(str(file)).compile()
        bare, one, pair = self.encode("a"), list(self._encode("a", True).ids), self._encode(("a", "a"), True)
        start = one.index(bare[0])
        opening, closing = one[:start], one[start + len(bare) :]
        between = list(pair.ids)[start + len(bare) : -len(bare) - len(closing)]
        self.markers = Markers(opening, closing, between, pair.type_ids[-1])

    def encode(self, text: str) -> list[int]:
        return list(self._encode(text, False).ids)

    def _encode(self, text: str | tuple[str, str], markers: bool) -> tokenizers.Encoding:
        return self._tokenizer.encode(
            text, add_special_tokens=markers, encode_special_tokens=True, padding=None, truncation=None
        )


class SentencePieceTokenizer:
    """XLM-R's tokenizer in its original form, which takes a sixth of the memory that its tokenizer.json does."""

    markers = Markers([_START], [_END], [_END, _END], 0)

    def __init__(self, file: Path) -> None:
        from sentencepiece import SentencePieceProcessor

        self._processor = SentencePieceProcessor(model_file=str(file))

    def encode(self, text: str) -> list[int]:
        return [piece + 1 if piece else _UNKNOWN for piece in self._processor.encode(text)]


def sentencepiece_can_stand_in(files: ModelFiles) -> bool:
    """Whether tokenizer.json is XLM-R's plain rendering of the SentencePiece model beside it."""
    from sentencepiece import SentencePieceProcessor

    if not (files.folder / SENTENCEPIECE).is_file():
        return False
    described = files.config(TOKENIZER)
    normalizer = described["normalizer"] or {}
    steps = {step.get("type") for step in normalizer.get("normalizers", [normalizer])}
    if described["model"].get("type") != "Unigram" or not steps <= {"Precompiled", "Replace", "Strip"}:
        return False
    processor = SentencePieceProcessor(model_file=str(files.folder / SENTENCEPIECE))
    pieces = _XLMR_SPECIALS + processor.id_to_piece(list(range(3, len(processor))))
    vocabulary = [piece for piece, _ in described["model"]["vocab"]]
    return vocabulary in (pieces, [*pieces, "<mask>"]) and all(token["special"] for token in described["added_tokens"])
