"""Pauses a process's polling while nobody uses it, so that a serverless Postgres can suspend."""

import asyncio
import logging
import time
from contextlib import suppress

logger = logging.getLogger(__name__)

# Longer than a lease, than the delay before a replaced model is swept, and than the usual gap between scrapes.
_IDLE_AFTER_SECONDS = 120
_SECONDS_BETWEEN_IDLE_POLLS = 3600


class Activity:
    def __init__(self) -> None:
        self._active = asyncio.Event()
        self.note()

    def note(self) -> None:
        self._last = time.monotonic()
        self._active.set()

    def idle_seconds(self) -> float:
        return time.monotonic() - self._last

    async def pause_if_idle(self) -> None:
        if self.idle_seconds() < _IDLE_AFTER_SECONDS:
            return
        if self._active.is_set():
            logger.info("Idle: polling once an hour until the next request.")
            self._active.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(_SECONDS_BETWEEN_IDLE_POLLS):
                await self._active.wait()
