"""Embeds in the foreground, with a progress bar."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from rich.progress import Progress
from sqlalchemy import text

from pgrecall.cli.terminal import say
from pgrecall.errors import ModelUnavailable
from pgrecall.service import Caller

_PENDING = text("SELECT memory_private.pending(:scope, :agent)")
_MOST_WORKERS = 4


@asynccontextmanager
async def embedding_beside(caller: Caller, scope: str, progress: Progress) -> AsyncIterator[None]:
    """Embeds while the block saves, and afterwards until the scope's index is up to date."""
    service = caller.service
    async with AsyncExitStack() as workers:
        for _ in range(min(os.cpu_count() or 1, _MOST_WORKERS)):
            await workers.enter_async_context(service.indexing())
        yield
        if service.models.configured is None:
            return
        total = pending = await caller.database.value(_PENDING, scope=scope, agent=caller.name)
        bar = progress.add_task("Embedding passages", total=total, visible=total > 0)
        try:
            while pending:
                await asyncio.sleep(0.2 * (not await service.indexer.step()))
                pending = await caller.database.value(_PENDING, scope=scope, agent=caller.name)
                progress.update(bar, completed=total - pending)
            await service.indexer.prepare()
        except ModelUnavailable as error:
            say(
                f"Saved, and findable by words. Embedding is left for later: {error.message}",
                err=True,
                fg="yellow",
            )
