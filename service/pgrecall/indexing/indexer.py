"""Embeds queued passages: a small write's in its own request, and all others in the background."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Any

from sqlalchemy import text

from pgrecall.database.engine import Database
from pgrecall.errors import ModelUnavailable, PgrecallError
from pgrecall.indexing.models import Models
from pgrecall.logs import log_unexpected
from pgrecall.models.embedder import Embedder, as_halfvec

logger = logging.getLogger(__name__)

SMALL_WRITE = 64  # passages
_BATCH = 32
_LEASE = timedelta(seconds=20)
_IDLE_SECONDS = 1

_JOBS_OF = text("SELECT * FROM memory_private.jobs_of(:scope_id, :memory_ids, :model, :at_most)")
_CLAIM = text("SELECT * FROM memory_private.claim_jobs(:model, :at_most, :lease)")
_FINISH = text("SELECT memory_private.finish_jobs(:ids, :vectors)")
_POSTPONE = text("SELECT memory_private.postpone_jobs(:ids)")
_ADVANCE = text("SELECT memory_private.advance_model()")


class Indexer:
    def __init__(self, database: Database, models: Models) -> None:
        self._database = database
        self._models = models
        self._work_arrived = asyncio.Event()

    async def prepare(self) -> None:
        """Gives a new database its model. With nothing stored yet, that model is live on return."""
        await self._models.adopt_configured()
        while self._models.configured and await self._database.value(_ADVANCE):
            pass

    async def index_write(self, scope_id: int, memory_ids: list[int], live_model_id: int | None) -> bool:
        """Whether these memories are searchable by meaning. They are committed, so nothing here may fail."""
        with suppress(PgrecallError):
            embedder = await self._models.live_embedder(live_model_id)
            jobs = await self._database.rows(
                _JOBS_OF,
                scope_id=scope_id,
                memory_ids=memory_ids,
                model=live_model_id,
                at_most=SMALL_WRITE + 1,
            )
            if len(jobs) <= SMALL_WRITE:
                await self._embed(embedder, jobs)
                return True
        self._work_arrived.set()
        return False

    async def step(self) -> int:
        """Embeds one batch for each model in use, and returns how many passages that was."""
        if self._models.configured is None:
            return 0
        done = 0
        models = await self._models.in_use()
        for model in models:
            embedder = await self._models.embedder(model.spec)
            jobs = await self._database.rows(_CLAIM, model=model.id, at_most=_BATCH, lease=_LEASE)
            try:
                await self._embed(embedder, jobs)
            except ModelUnavailable:
                await self._database.rows(_POSTPONE, ids=[job.id for job in jobs])
                raise
            done += len(jobs)
        if not models or not all(model.live for model in models):
            await self.prepare()
        return done

    async def run(self) -> None:
        """Works until cancelled, through any outage. Any number of processes may."""
        last_complaint = None
        while True:
            try:
                self._work_arrived.clear()
                if await self.step():
                    last_complaint = None
                    continue
            except PgrecallError as error:
                if error.message != last_complaint:
                    logger.warning("Indexing waits: %s", error.message)
                last_complaint = error.message
            except Exception as error:
                log_unexpected(logger, error)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._work_arrived.wait(), _IDLE_SECONDS)

    async def _embed(self, embedder: Embedder, jobs: Sequence[Any]) -> None:
        if jobs:
            vectors = await embedder.embed_passages([job.text for job in jobs])
            await self._database.rows(
                _FINISH,
                ids=[job.id for job in jobs],
                vectors=[as_halfvec(vector) for vector in vectors],
            )
