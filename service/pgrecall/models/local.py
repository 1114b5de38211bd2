"""Sentence embeddings from a model that runs in this process."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pgrecall.models.encoder import Encoder
from pgrecall.models.model_files import Unsupported, loading
from pgrecall.models.recipe import POOLINGS, Recipe
from pgrecall.models.spec import DEFAULT_MODELS


class LocalEmbedder:
    """A model from the Hugging Face hub or a folder."""

    def __init__(self, name: str, *, full_recipe: bool = True, output_by_name: bool = True) -> None:
        # The default's export leaves out its publisher's recipe, which is the basic one.
        full_recipe = full_recipe and name != DEFAULT_MODELS["local"]
        with loading(name, "embedding model", "PGRECALL_EMBEDDING_MODEL", configs_optional=not full_recipe) as files:
            self._encoder = Encoder(files)
            outputs = self._encoder.outputs
            self.recipe = Recipe.of(files, outputs if output_by_name else ()) if full_recipe else Recipe.basic(files)
            if full_recipe and outputs[self.recipe.output] == "logits":
                raise Unsupported("it is a classifier or a cross-encoder, which gives scores and not vectors")
            markers = self._encoder.tokenizer.markers
            self._window = self.recipe.max_length - len(markers.opening + markers.closing)
            self.dimensions = len(self._embed_text(""))

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One unit-length row per text, with no prefix added. It blocks, and may be called from any thread."""
        vectors = [self._embed_text(text) for text in texts]
        return np.array(vectors, dtype=np.float32).reshape(len(texts), self.dimensions)

    def count_pieces(self, text: str) -> int:
        return len(self._encoder.tokenizer.encode(text))

    def _embed_text(self, text: str) -> NDArray[np.float32]:
        ids = self._encoder.tokenizer.encode(text.lower() if self.recipe.lowercase else text)
        count = -(-len(ids) // self._window) or 1
        windows = [ids[len(ids) * i // count : len(ids) * (i + 1) // count] for i in range(count)]
        pool = POOLINGS[self.recipe.pooling]
        # A row per token, or just one if the model pools by itself.
        pooled = [pool(np.atleast_2d(self._encoder.run(window, output=self.recipe.output))) for window in windows]
        vector: NDArray[np.float32] = np.mean(pooled, axis=0)
        return vector / np.linalg.norm(vector)
