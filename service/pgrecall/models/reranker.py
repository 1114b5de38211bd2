"""The cross-encoder as searches use it: within one time limit, and with no backlog."""

import asyncio
import logging
import math
import time
from collections.abc import Sequence
from threading import Event
from typing import TYPE_CHECKING

from pgrecall.errors import ModelUnavailable
from pgrecall.models.legibility import in_another_script
from pgrecall.process import threads

if TYPE_CHECKING:
    from pgrecall.models.cross_encoder import CrossEncoder

logger = logging.getLogger(__name__)

_SECONDS_BETWEEN_LOADS = 30
# Running and waiting. A search further back would spend its time limit in the queue.
_SEARCHES_A_THREAD = 6


class Reranker:
    def __init__(self, name: str, timeout: float) -> None:
        self.name = name
        self.problem: str | None = None
        """Why it could not be loaded, or else why the last search went without it."""
        self._timeout = timeout
        self._model: CrossEncoder | None = None
        self._loading: asyncio.Task[None] | None = None
        self._retry_at = math.inf
        self._jobs: set[asyncio.Future[list[float] | None]] = set()

    async def load(self) -> None:
        """Whoever asks first waits for it. A load that failed is tried again later, in the background."""
        if self._loading is None:
            self._loading = asyncio.create_task(self._load())
            await asyncio.shield(self._loading)
        elif time.monotonic() > self._retry_at:
            self._retry_at = math.inf
            self._loading = asyncio.create_task(self._load())

    async def is_loaded(self) -> bool:
        await self.load()
        return self._model is not None

    async def why_not_for(self, query: str) -> str | None:
        await self.load()
        if self._model is None:
            return "it could not be loaded" if self.problem else "it is still loading"
        # An English model takes any two texts in a script that it does not know for a question and its answer.
        return "it reads only English" if self._model.reads_only_english and in_another_script(query) else None

    async def logits(self, query: str, passages: Sequence[str]) -> list[float]:
        """Raises ModelUnavailable, with a short reason."""
        if len(self._jobs) >= _SEARCHES_A_THREAD * threads.RERANKING.count:
            raise self._unavailable("it is busy")
        abandoned = Event()
        # A job is counted until its thread is done with it, whether or not a search still waits.
        job = threads.RERANKING.run(self._read, query, passages, abandoned)
        self._jobs.add(job)
        job.add_done_callback(self._jobs.discard)
        try:
            await asyncio.wait([job], timeout=self._timeout)
        finally:
            abandoned.set()
        if not job.done():
            raise self._unavailable(f"it took over {self._timeout:g} s")
        if (logits := job.result()) is None:
            raise self._unavailable("the model failed")
        self.problem = None
        return logits

    def _read(self, query: str, passages: Sequence[str], abandoned: Event) -> list[float] | None:
        assert self._model
        try:
            # One passage at a time, so that abandoned work stops at the next.
            logits = [self._model.scores(query, [passage])[0] for passage in passages if not abandoned.is_set()]
        except Exception as error:  # The errors of the tokenizer and the runtime share no narrower base class.
            logger.warning("The reranker failed with %s.", type(error).__name__)  # Its message may quote memory.
            return None
        return logits if all(map(math.isfinite, logits)) else None

    async def _load(self) -> None:
        try:
            self._model, self.problem = await asyncio.to_thread(self._open), None
        except ModelUnavailable as error:
            logger.warning("%s", error.message)
            self.problem, self._retry_at = error.message, time.monotonic() + _SECONDS_BETWEEN_LOADS

    def _open(self) -> "CrossEncoder":
        from pgrecall.models.cross_encoder import CrossEncoder  # Most deployments never need it.

        return CrossEncoder(self.name)

    def _unavailable(self, reason: str) -> ModelUnavailable:
        self.problem = f"The last search was not reranked: {reason}."
        return ModelUnavailable(reason)
