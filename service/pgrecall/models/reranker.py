"""The cross-encoder as searches use it: within one time limit, and with no backlog."""

import asyncio
import logging
import math
from collections.abc import Sequence
from threading import Event
from typing import TYPE_CHECKING

from pgrecall.errors import ModelUnavailable
from pgrecall.models.legibility import in_another_script
from pgrecall.models.loader import Loader
from pgrecall.process import threads

if TYPE_CHECKING:
    from pgrecall.models.cross_encoder import CrossEncoder

logger = logging.getLogger(__name__)

# Running and waiting. A search further back would spend its time limit in the queue.
_SEARCHES_A_THREAD = 6


class Reranker:
    def __init__(self, name: str, timeout: float) -> None:
        self.name = name
        self._timeout = timeout
        self._loader: Loader[CrossEncoder] = Loader(self._open)
        self._last_failure: str | None = None
        self._jobs: set[asyncio.Future[list[float] | None]] = set()

    @property
    def problem(self) -> str | None:
        """Why it could not be loaded, or else why the last search went without it."""
        return self._loader.problem or self._last_failure

    async def is_loaded(self) -> bool:
        """Whoever asks first waits for it. A load that failed is tried again later, in the background."""
        is_first = not self._loader.has_begun
        attempt = self._loader.begin()
        if is_first:
            await attempt
        return self._loader.model is not None

    async def why_not_for(self, query: str) -> str | None:
        await self.is_loaded()
        if (model := self._loader.model) is None:
            return "it could not be loaded" if self.problem else "it is still loading"
        # An English model takes any two texts in a script that it does not know for a question and its answer.
        return "it reads only English" if model.reads_only_english and in_another_script(query) else None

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
        self._last_failure = None
        return logits

    def _read(self, query: str, passages: Sequence[str], abandoned: Event) -> list[float] | None:
        model = self._loader.model
        assert model
        try:
            # One passage at a time, so that abandoned work stops at the next.
            logits = [model.scores(query, [passage])[0] for passage in passages if not abandoned.is_set()]
        except Exception as error:  # The errors of the tokenizer and the runtime share no narrower base class.
            logger.warning("The reranker failed with %s.", type(error).__name__)  # Its message may quote memory.
            return None
        return logits if all(map(math.isfinite, logits)) else None

    def _open(self) -> "CrossEncoder":
        from pgrecall.models.cross_encoder import CrossEncoder  # Most deployments never need it.

        return CrossEncoder(self.name)

    def _unavailable(self, reason: str) -> ModelUnavailable:
        self._last_failure = f"The last search was not reranked: {reason}."
        return ModelUnavailable(reason)
