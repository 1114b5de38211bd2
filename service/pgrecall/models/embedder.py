"""An embedding model as the rest of pgrecall uses it: within time limits, and never mistaken for another."""

import time
from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from pydantic_core import to_json

from pgrecall.errors import ModelUnavailable
from pgrecall.models.spec import DEFAULT_MODELS, ModelSpec
from pgrecall.process import threads

Vector = NDArray[np.float32]

# Its vector is a model's fingerprint. A name is not enough: a server may swap the model behind one.
_PROBE = "The lighthouse keeper counted seven ships before breakfast."
# The same model stays above this across hardware and batches. Another one is near 0.
_SAME_MODEL = 0.98
_SECONDS_TRUSTED = 60
# Writes take turns at the local model, so that a short one does not wait for the whole of a long one.
_PASSAGES_PER_TURN = 4


class ModelChanged(ModelUnavailable):
    """It answers, but not as the model that made the index."""


class Backend(Protocol):
    remote: bool

    async def vectors(self, texts: Sequence[str], *, urgent: bool) -> list[Vector | None]:
        """Unit vectors, with None for a text that the model refuses. An outage is a ModelUnavailable."""


class Embedder:
    def __init__(self, spec: ModelSpec, backend: Backend, fingerprint: Vector | None) -> None:
        """With no fingerprint, it takes the first that it sees."""
        self.spec = spec
        self.fingerprint = fingerprint
        self.remote = backend.remote
        self._backend = backend
        self._local = backend if isinstance(backend, LocalBackend) else None
        self._trusted_until = 0.0
        self.recipe = self._local.recipe if self._local else None
        self._query_prefix = spec.query_prefix or (self.recipe.query_prefix if self.recipe else "")
        self._passage_prefix = spec.passage_prefix or (self.recipe.passage_prefix if self.recipe else "")

    @property
    def english_piece_counter(self) -> Callable[[str], int] | None:
        """Only the default model is known to read nothing but English."""
        return self._local.count_pieces if self._local and self.spec.name == DEFAULT_MODELS["local"] else None

    async def embed_query(self, query: str) -> Vector:
        (vector,) = await self.embed_queries([query], urgent=True)
        if vector is None:
            raise ModelUnavailable(f"The embedding model {self.spec.name} refused this query. Try a shorter one.")
        return vector

    async def embed_queries(self, queries: Sequence[str], *, urgent: bool = False) -> list[Vector | None]:
        return await self._embed([self._query_prefix + query for query in queries], urgent=urgent)

    async def embed_passages(self, passages: Sequence[str], *, urgent: bool = False) -> list[Vector | None]:
        texts = [self._passage_prefix + passage for passage in passages]
        return await self._embed(texts, urgent=urgent, passages=True)

    async def check(self, *, urgent: bool = True) -> Vector:
        """Raises ModelUnavailable unless the model answers now, and is the one that made the index."""
        self._trusted_until = 0
        (seen,) = await self._backend.vectors([_PROBE], urgent=urgent)
        if seen is None:
            raise ModelUnavailable(f"The embedding model {self.spec.name} refuses even a short sentence.")
        if self.fingerprint is None:
            self.fingerprint = seen
        self._require_size(seen)
        if seen @ self.fingerprint < _SAME_MODEL:
            raise self._changed("other vectors than it did")
        self._trusted_until = time.monotonic() + _SECONDS_TRUSTED if self.remote else float("inf")
        return seen

    async def _embed(self, texts: Sequence[str], *, urgent: bool, passages: bool = False) -> list[Vector | None]:
        if time.monotonic() >= self._trusted_until:
            await self.check(urgent=urgent)
        try:
            if passages and self._local:
                vectors = await self._local.passage_vectors(texts)
            else:
                vectors = await self._backend.vectors(texts, urgent=urgent)
            for vector in vectors:
                self._require_size(vector)
        except ModelUnavailable:
            self._trusted_until = 0  # It may come back as another model.
            raise
        return vectors

    def _require_size(self, vector: Vector | None) -> None:
        if vector is not None and self.fingerprint is not None and len(vector) != len(self.fingerprint):
            raise self._changed(f"{len(vector)} dimensions, not the {len(self.fingerprint)} that it did")

    def _changed(self, how: str) -> ModelChanged:
        return ModelChanged(
            f"The embedding model {self.spec.name} now gives {how} when the index was built. "
            "Bring the old model back, or run `pgrecall reindex`.",
            hint="pgrecall reindex",
        )


class LocalBackend:
    remote = False

    def __init__(self, name: str, *, full_recipe: bool = True, output_by_name: bool = True) -> None:
        from pgrecall.models.local import LocalEmbedder

        self._model = LocalEmbedder(name, full_recipe=full_recipe, output_by_name=output_by_name)
        self.recipe = self._model.recipe
        self.count_pieces = self._model.count_pieces

    async def vectors(self, texts: Sequence[str], *, urgent: bool) -> list[Vector | None]:
        return list(await threads.QUERIES.run(self._model.embed, texts))

    async def passage_vectors(self, texts: Sequence[str]) -> list[Vector | None]:
        vectors: list[Vector | None] = []
        while turn := texts[len(vectors) : len(vectors) + _PASSAGES_PER_TURN]:
            vectors.extend(await threads.PASSAGES.run(self._model.embed, turn))
        return vectors


def as_halfvec(vector: Vector) -> str:
    """pgvector reads a JSON array. Text needs no lookup of the type, in whichever schema it lives."""
    return to_json(vector.astype(float).round(7).tolist()).decode()


def as_halfvec_array(vectors: Iterable[Vector]) -> str:
    """psycopg would take longer to quote a list of these than the model took to make them."""
    return "{" + ",".join(f'"{as_halfvec(vector)}"' for vector in vectors) + "}"
