"""Loads a model once, off the event loop. A failure is remembered for a while, so that refusals are quick."""

import asyncio
import logging
import math
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from pgrecall.errors import ModelUnavailable
from pgrecall.process import threads

logger = logging.getLogger(__name__)

Model = TypeVar("Model")

_SECONDS_BETWEEN_LOADS = 30


class Loader(Generic[Model]):
    def __init__(self, load: Callable[[], Model], *, logs_failure: bool = True) -> None:
        self.model: Model | None = None
        self.problem: str | None = None
        """Why the last attempt failed."""
        self.has_begun = False
        self._load, self._logs_failure = load, logs_failure
        self._attempt: asyncio.Task[None]
        self._retry_at = -math.inf

    def begin(self) -> asyncio.Future[None]:
        """The latest attempt, which may be awaited. A new one begins if that failed a while ago."""
        if time.monotonic() > self._retry_at:
            self.has_begun, self._retry_at = True, math.inf
            self._attempt = asyncio.create_task(self._try())
        return asyncio.shield(self._attempt)

    async def loaded(self) -> Model:
        """Waits for it, or raises ModelUnavailable."""
        await self.begin()
        if self.model is None:
            raise ModelUnavailable(str(self.problem))
        return self.model

    async def _try(self) -> None:
        try:
            self.model, self.problem = await threads.abandonable(self._load), None
        except ModelUnavailable as error:
            if self._logs_failure and error.message != self.problem:
                logger.warning("%s", error.message)
            self.problem, self._retry_at = error.message, time.monotonic() + _SECONDS_BETWEEN_LOADS
