"""Scores how well passages answer a query, with a model that reads the two together in this process."""

from collections.abc import Sequence

from pgrecall.models.architecture import max_length
from pgrecall.models.encoder import Encoder
from pgrecall.models.model_files import Unsupported, loading

# It identifies BERT's English vocabulary, which the MS MARCO cross-encoders share.
_THE_IN_ENGLISH_BERT = [1996]


class CrossEncoder:
    """A sequence classifier with one label, from the Hugging Face hub or a folder."""

    def __init__(self, name: str) -> None:
        # The ranking was measured with a conversion, and a publisher's export is often in full precision.
        with loading(name, "reranking model", "PGRECALL_RERANK_MODEL", prefer_conversion=True) as files:
            self._encoder = Encoder(files)
            if self._encoder.outputs[0] != "logits":
                raise Unsupported("it has no classification head, so it is not a cross-encoder")
            if (labels := self._encoder.run([], []).size) != 1:
                raise Unsupported(f"it gives {labels} scores for a pair, where a reranker gives one")
            markers = self._encoder.tokenizer.markers
            self._room = max_length(files) - len(markers.opening + markers.between + markers.closing)
            self.reads_only_english = self._encoder.tokenizer.encode("the") == _THE_IN_ENGLISH_BERT

    def scores(self, query: str, passages: Sequence[str]) -> list[float]:
        """A raw logit for each passage. It blocks, and may be called from any thread."""
        encode = self._encoder.tokenizer.encode
        asked = encode(query)
        return [self._score(asked, encode(passage)) for passage in passages]

    def _score(self, query: list[int], passage: list[int]) -> float:
        # The longer of the two loses its end first.
        query = query[: max(self._room - len(passage), self._room // 2)]
        return float(self._encoder.run(query, passage[: self._room - len(query)]).item())
