"""Embeddings from OpenAI, Azure or a compatible server."""

import asyncio
import time
from collections.abc import Sequence

import numpy as np
import openai
from pydantic import BaseModel, FiniteFloat, SecretStr

from pgrecall.errors import ModelUnavailable
from pgrecall.models import endpoint
from pgrecall.models.embedder import Vector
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


class _Item(BaseModel):
    index: int
    embedding: list[FiniteFloat]


class _Reply(BaseModel):
    data: list[_Item]


class RemoteBackend:
    remote = True

    def __init__(self, spec: ModelSpec, api_key: SecretStr | None, urgent_seconds: float) -> None:
        self._spec = spec
        self._urgent_seconds = urgent_seconds
        # The client backs off between its retries, and honours Retry-After.
        client = endpoint.connect(spec.base_url, api_key, spec.api_version)
        self._background_client = client.with_options(max_retries=2, timeout=_BACKGROUND_TIMEOUT_SECONDS)
        self._urgent_client = client.with_options(max_retries=1)
        self._batch_size = _LARGEST_BATCH
        self._successes = 0
        self._cooldown_until = 0.0

    async def vectors(self, texts: Sequence[str], *, urgent: bool) -> list[Vector | None]:
        if urgent and time.monotonic() < self._cooldown_until:
            raise self._unavailable(TimeoutError())
        try:
            async with asyncio.timeout(self._urgent_seconds if urgent else None):
                return await self._in_batches(self._urgent_client if urgent else self._background_client, texts)
        except (openai.OpenAIError, TimeoutError, ValueError) as error:
            if isinstance(error, TimeoutError):
                self._cooldown_until = time.monotonic() + _COOLDOWN_SECONDS
            raise self._unavailable(error) from None

    async def _in_batches(self, client: openai.AsyncOpenAI, texts: Sequence[str]) -> list[Vector | None]:
        vectors: list[Vector | None] = []
        while batch := texts[len(vectors) : len(vectors) + self._batch_size]:
            vectors += await self._bisect_on_error(client, batch)
            self._successes += 1
            if self._successes % _BATCHES_BEFORE_GROWING == 0:
                self._batch_size = min(2 * self._batch_size, _LARGEST_BATCH)
        return vectors

    async def _bisect_on_error(self, client: openai.AsyncOpenAI, texts: Sequence[str]) -> list[Vector | None]:
        """Retries a rejected batch in halves, and then a rejected text. A text that still fails gets None."""
        try:
            return await self._request(client, texts)
        except openai.APIStatusError as error:
            if error.status_code not in _INPUT_ERROR_STATUSES:
                raise
        except openai.APITimeoutError:
            pass
        await self._request(client, ["ping"])  # If even this fails, it is an outage.

        if len(texts) > 1:
            middle = len(texts) // 2
            vectors = await self._in_batches(client, texts[:middle]) + await self._in_batches(client, texts[middle:])
            if all(vector is not None for vector in vectors):
                self._batch_size, self._successes = min(self._batch_size, middle), 0
            return vectors
        if len(text := texts[0]) < _SHORTEST_TO_HALVE:
            return [None]
        (first,), (second,) = [await self._bisect_on_error(client, [half]) for half in _halves(text)]
        return [None if first is None or second is None else _normalised(first + second)]

    async def _request(self, client: openai.AsyncOpenAI, texts: Sequence[str]) -> list[Vector | None]:
        response = await client.embeddings.with_raw_response.create(
            model=self._spec.name,
            input=list(texts),
            # Some compatible servers mishandle base64, the default, and some reject `dimensions`.
            encoding_format="float",
            dimensions=self._spec.dimensions or openai.omit,
        )
        items = sorted(_Reply.model_validate_json(response.content).data, key=lambda item: item.index)
        if [item.index for item in items] != list(range(len(texts))):
            raise ValueError("not one vector for each input")
        return [_normalised(np.array(item.embedding, dtype=np.float32)) for item in items]

    def _unavailable(self, error: Exception) -> ModelUnavailable:
        reason = endpoint.explain(error, self._spec.base_url)
        return ModelUnavailable(f"The embedding model {self._spec.name} is unavailable: {reason}.")


def _halves(text: str) -> tuple[str, str]:
    return text[: len(text) // 2], text[len(text) // 2 :]


def _normalised(vector: Vector) -> Vector | None:
    length = np.linalg.norm(vector)
    return vector / length if 0 < length < np.inf else None
