"""Works off the index's queues: a small write's passages in its own request, and all else in the background."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Protocol

from pgrecall.database.activity import Activity
from pgrecall.database.calls import private_call
from pgrecall.database.engine import Database
from pgrecall.errors import ModelUnavailable, PgrecallError
from pgrecall.jobs.text_rebuild import TextRebuilder
from pgrecall.jobs.worker import Worker, keep_working
from pgrecall.models.embedder import Embedder, as_halfvec_array
from pgrecall.models.embedders import Embedders

SMALL_WRITE = 64  # passages
_ATTEMPTS = 4
_SECONDS_BETWEEN_ATTEMPTS = 0.02
_LOCAL_BATCH = 32
_REMOTE_BATCH = 128
# Short, because a write that moves one of these vectors waits for the batch.
_LINK_BATCH = 32
# If a batch takes longer, another worker merely repeats it.
_LEASE = timedelta(seconds=15)


class _Job(Protocol):
    id: int
    text: str


class Comparer(Worker):
    """Finds the pairs of each new fact, entry and turn. See sql/jobs/compare.sql."""

    claim = private_call("SELECT memory_private.claim_comparisons(:after_scope, :scope, :no_model)")


class TurnExpirer(Worker):
    """Erases the turns that have outlived `keep_turns_days`. See sql/jobs/expire_turns.sql."""

    claim = private_call("SELECT memory_private.expire_turns(:after_scope)")


class Indexer:
    def __init__(self, database: Database, embedders: Embedders, activity: Activity) -> None:
        self._activity = activity
        self._database = database
        self._embedders = embedders
        self.comparer = Comparer(database)
        self.text_rebuilder = TextRebuilder(database)
        self._expirer = TurnExpirer(database)
        self._work_arrived = asyncio.Event()
        self._jobs_in_requests: set[int] = set()

    async def prepare(self) -> None:
        """Gives a new database its model, and switches to one that is ready."""
        if configured := self._embedders.configured:
            if not await self._embedders.in_use():
                await self._embedders.add(configured, only_if_first=True)
            while await self._database.call("advance_model"):
                pass

    async def index_write(self, scope_id: int, memory_ids: list[int], live_model_id: int | None) -> bool:
        """Whether these memories are searchable by meaning. They are committed, so nothing here may fail."""
        if self._embedders.configured and live_model_id:
            with suppress(PgrecallError):
                if await self._embed_now(scope_id, memory_ids):
                    return True
        self._work_arrived.set()
        return False

    async def embed_batch(self, model_id: int) -> int:
        """Returns how many passages it took on."""
        embedder = await self._embedders.embedder(model_id)
        at_most = _REMOTE_BATCH if embedder.remote else _LOCAL_BATCH
        if jobs := await self._database.call_for_rows("claim_embeddings", model_id, at_most, _LEASE):
            # The local model would do a request's work twice, on the threads that the request waits for.
            ours = [job for job in jobs if embedder.remote or job.id not in self._jobs_in_requests]
            try:
                await self._embed(embedder, ours, urgent=False)
            except ModelUnavailable:
                await self._release([job.id for job in jobs], refused=False)
                raise
        return len(jobs)

    async def step(self) -> bool:
        """One batch of each kind of work, in turn, so that it takes one connection. Returns whether there was any."""
        worked, outage = await self.text_rebuilder.step() is not None, None
        worked |= await self._expirer.step() is not None
        try:
            worked |= await self._embedding_step()
        except ModelUnavailable as error:
            outage = error
        no_model = outage is not None or self._embedders.configured is None
        worked |= await self.comparer.step(scope=None, no_model=no_model) is not None
        if outage and not worked:
            raise outage
        return worked

    async def _embedding_step(self) -> bool:
        """One batch of work for each model. One model's outage is raised only when no other has work."""
        if self._embedders.configured is None:
            return False
        worked, outage = False, None
        models = await self._embedders.all()
        for model in models:
            try:
                if model.state == "replaced":
                    worked |= bool(await self._database.call("sweep_replaced_model"))
                else:
                    worked |= bool(await self.embed_batch(model.id))
            except ModelUnavailable as error:
                outage = error
        worked |= bool(await self._database.call("start_graph"))
        worked |= bool(await self._database.call("link_vectors", _LINK_BATCH))
        if [model.state for model in models] != ["live"]:
            await self.prepare()
        if outage and not worked:
            raise outage
        return worked

    async def run(self) -> None:
        await keep_working("Indexing", self.step, self._activity, self._work_arrived)

    async def _embed_now(self, scope_id: int, memory_ids: list[int]) -> bool:
        for _ in range(_ATTEMPTS):
            jobs = await self._database.call_for_rows("embeddings_due", scope_id, memory_ids, SMALL_WRITE + 1)
            if not 0 < len(jobs) <= SMALL_WRITE:
                return not jobs
            self._jobs_in_requests.update(ids := [job.id for job in jobs])
            try:
                embedder = await self._embedders.embedder(jobs[0].model_id)
                stored, refused = await self._embed(embedder, jobs, urgent=True)
            finally:
                self._jobs_in_requests.difference_update(ids)
            if refused or stored == len(jobs):
                return not refused
            # The background indexer has finished some of them, or another transaction holds them for a moment.
            await asyncio.sleep(_SECONDS_BETWEEN_ATTEMPTS)
        return False

    async def _release(self, ids: list[int], *, refused: bool) -> None:
        await self._database.call("release_embeddings", ids, refused)

    async def _embed(self, embedder: Embedder, jobs: Sequence[_Job], *, urgent: bool) -> tuple[int, int]:
        """How many vectors it stored, and how many passages the model refused."""
        vectors = await embedder.embed_passages([job.text for job in jobs], urgent=urgent)
        made = {job.id: vector for job, vector in zip(jobs, vectors, strict=True) if vector is not None}
        stored: int = await self._database.call("finish_embeddings", list(made), as_halfvec_array(made.values()))
        if refused := [job.id for job in jobs if job.id not in made]:
            await self._release(refused, refused=True)
        return stored, len(refused)
