"""Embeddings from OpenAI, Azure or a compatible server."""

import asyncio
import base64
import time
from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import BaseModel, BeforeValidator, FiniteFloat, SecretStr

from pgrecall.errors import ModelUnavailable
from pgrecall.models.client import Client, RequestFailed, Variants
from pgrecall.models.embedder import Vector
from pgrecall.models.endpoint import Endpoint
from pgrecall.models.spec import ModelSpec

# Passages are a few hundred tokens, so this is far inside OpenAI's 2,048 inputs and 300,000 tokens.
_LARGEST_BATCH = 128
# The batch size grows back, since one long text or a transient error may have been what shrank it.
_BATCHES_BEFORE_GROWING = 50
_BACKGROUND_TIMEOUT_SECONDS = 30
# After a timeout, urgent calls fail at once for this long, so that each does not wait for its own timeout.
_COOLDOWN_SECONDS = 2
# Servers report an input or a batch that is too large with any of these; llama.cpp uses 500.
_INPUT_ERROR_STATUSES = (400, 413, 422, 500)
_SHORTEST_TO_HALVE = 300


def _decoded(embedding: object) -> object:
    return np.frombuffer(base64.b64decode(embedding), "<f4").tolist() if isinstance(embedding, str) else embedding


class _Item(BaseModel):
    index: int | None = None
    embedding: Annotated[list[FiniteFloat], BeforeValidator(_decoded)]


class _Reply(BaseModel):
    data: list[_Item]


class RemoteBackend:
    remote = True

    def __init__(self, spec: ModelSpec, api_key: SecretStr | None, urgent_seconds: float) -> None:
        self._spec = spec
        self._urgent_seconds = urgent_seconds
        self._client = Client(Endpoint(spec.name, spec.base_url, api_key, spec.api_version))
        self._variants = _variants(spec.dimensions)
        self._batch_size = _LARGEST_BATCH
        self._successes = 0
        self._cooldown_until = 0.0

    async def vectors(self, texts: Sequence[str], *, urgent: bool) -> list[Vector | None]:
        if urgent and time.monotonic() < self._cooldown_until:
            raise self._unavailable(self._client.too_slow())
        try:
            async with asyncio.timeout(self._urgent_seconds if urgent else None):
                return await self._in_batches(texts, urgent)
        except TimeoutError:
            self._cooldown_until = time.monotonic() + _COOLDOWN_SECONDS
            raise self._unavailable(self._client.too_slow()) from None
        except RequestFailed as error:
            raise self._unavailable(error) from None

    async def _in_batches(self, texts: Sequence[str], urgent: bool) -> list[Vector | None]:
        vectors: list[Vector | None] = []
        while batch := texts[len(vectors) : len(vectors) + self._batch_size]:
            vectors += await self._bisect_on_error(batch, urgent)
            self._successes += 1
            if self._successes % _BATCHES_BEFORE_GROWING == 0:
                self._batch_size = min(2 * self._batch_size, _LARGEST_BATCH)
        return vectors

    async def _bisect_on_error(self, texts: Sequence[str], urgent: bool) -> list[Vector | None]:
        """Retries a rejected batch in halves, and then a rejected text. A text that still fails gets None."""
        try:
            return await self._request(texts, urgent)
        except RequestFailed as error:
            if not (error.timed_out or error.status in _INPUT_ERROR_STATUSES):
                raise
        await self._request(["ping"], urgent)  # If even this fails, it is an outage.

        if len(texts) > 1:
            middle = len(texts) // 2
            vectors = await self._in_batches(texts[:middle], urgent) + await self._in_batches(texts[middle:], urgent)
            if all(vector is not None for vector in vectors):
                self._batch_size, self._successes = min(self._batch_size, middle), 0
            return vectors
        if len(text := texts[0]) < _SHORTEST_TO_HALVE:
            return [None]
        (first,), (second,) = [await self._bisect_on_error([half], urgent) for half in _halves(text)]
        return [None if first is None or second is None else _normalised(first + second)]

    async def _request(self, texts: Sequence[str], urgent: bool) -> list[Vector | None]:
        reply = await self._client.post(
            "/embeddings",
            {"input": list(texts)},
            _Reply,
            variants=self._variants,
            private=texts,
            retries=1 if urgent else 2,
            # An urgent call has a limit on the whole of it, which must be the first to pass.
            timeout=_BACKGROUND_TIMEOUT_SECONDS + (self._urgent_seconds if urgent else 0),
        )
        # Gemini leaves out an index of 0. Where there are none at all, the order is the inputs'.
        items = sorted(reply.data, key=lambda item: item.index or 0)
        numbered = any(item.index is not None for item in items)
        if len(items) != len(texts) or (numbered and [item.index or 0 for item in items] != list(range(len(texts)))):
            raise self._client.malformed()
        return [_normalised(np.array(item.embedding, dtype=np.float32)) for item in items]

    def _unavailable(self, error: RequestFailed) -> ModelUnavailable:
        return ModelUnavailable(f"The embedding model {self._spec.name} is unavailable: {error}.")


def _variants(dimensions: int | None) -> Variants:
    # Most servers give floats unasked. Voyage refuses to be asked for them, and others mishandle base64.
    variants: Variants = {"encoding_format|base64": [{}, {"encoding_format": "float"}, {"encoding_format": "base64"}]}
    # The second is Voyage's and Mistral's name. Another server might ignore it, so only their refusals lead there.
    sizes = [{"dimensions": dimensions}, {"output_dimension": dimensions}]
    return {**variants, "Argument 'dimensions' is not supported|extra_forbidden": sizes} if dimensions else variants


def _halves(text: str) -> tuple[str, str]:
    return text[: len(text) // 2], text[len(text) // 2 :]


def _normalised(vector: Vector) -> Vector | None:
    length = np.linalg.norm(vector)
    return vector / length if 0 < length < np.inf else None
