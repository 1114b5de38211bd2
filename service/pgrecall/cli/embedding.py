"""Finishes the index in the foreground, with a progress bar."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from rich.progress import Progress

from pgrecall.cli.terminal import say
from pgrecall.database.calls import private_call
from pgrecall.errors import ModelUnavailable
from pgrecall.jobs.worker import Worker
from pgrecall.process import threads
from pgrecall.service import Caller, Service

_BACKLOG = private_call("SELECT memory_private.backlog(:scope, :agent, :model)")
_MOST_WORKERS = 4
_MOST_SECONDS_GUESSING = 5


@asynccontextmanager
async def indexing_on_every_core(service: Service) -> AsyncIterator[None]:
    threads.PASSAGES.resize(threads.CORES)  # A command has no searches to leave a core for.
    async with AsyncExitStack() as workers:
        for _ in range(min(threads.CORES, _MOST_WORKERS) if service.embedders.configured else 0):
            await workers.enter_async_context(service.indexing())
        yield


async def follow_backlog(caller: Caller, progress: Progress, scope: str, model_id: int) -> AsyncIterator[int]:
    """Yields how many passages are left, a few times a second. Raises ModelUnavailable if the model is down."""
    asked = {"scope": scope, "agent": caller.name, "model": model_id}
    bar = progress.add_task("Embedding passages", visible=False)
    done = left = stalled_polls = 0
    while True:
        caller.service.activity.note()
        before, left = left, await caller.database.value(_BACKLOG, **asked)
        done += max(before - left, 0)
        progress.update(bar, total=done + left, completed=done, visible=done + left > 0)
        yield left
        stalled_polls = stalled_polls + 1 if left >= before else 0
        if stalled_polls % 20 == 19:
            await (await caller.service.embedders.embedder(model_id)).check(urgent=False)
        await asyncio.sleep(0.25)


async def finish_indexing(caller: Caller, progress: Progress, scope: str) -> None:
    """Waits for the running indexers to embed these scopes' passages, and then compares their facts and entries."""
    service = caller.service
    no_model = service.embedders.configured is None or not await _finish_embedding(caller, progress, scope)
    bar = progress.add_task("Comparing memories", total=None, visible=False)
    while batch := await service.indexer.comparer.step(scope=scope, no_model=no_model):
        progress.update(bar, advance=batch["compared"], visible=True)
    await _work_briefly(service.classifier)
    if service.lasting.can_work:
        await _work_briefly(service.lasting)
    progress.remove_task(bar)


async def _work_briefly(worker: Worker) -> None:
    """A running service, if there is one, does the rest."""
    deadline = time.monotonic() + _MOST_SECONDS_GUESSING
    with suppress(ModelUnavailable):
        while time.monotonic() < deadline and await worker.step():
            pass


async def _finish_embedding(caller: Caller, progress: Progress, scope: str) -> bool:
    service = caller.service
    try:
        await service.indexer.prepare()
        async for left in follow_backlog(caller, progress, scope, (await service.embedders.in_use())[0].id):
            if not left:
                break
        await service.indexer.prepare()
    except ModelUnavailable as error:
        say(f"Saved, and findable by words. Embedding is left for later: {error.message}", err=True, fg="yellow")
        return False
    return True
