"""Where a process's writes wait, so that they hold no connection meanwhile."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from weakref import WeakValueDictionary

from pgrecall import metrics
from pgrecall.errors import DatabaseUnavailable


class WriteQueue:
    """Admits one write for each scope, and leaves a quarter of the pool to everything else."""

    def __init__(self, pool_size: int, longest_wait: float) -> None:
        self._longest_wait = longest_wait
        self._scopes: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._connections = asyncio.Semaphore(max(pool_size * 3 // 4, 1))

    @asynccontextmanager
    async def turn(self, scope: str) -> AsyncIterator[None]:
        async with AsyncExitStack() as held:
            limit, cause = "lock", "Earlier writes to this scope are still running"
            try:
                async with asyncio.timeout(self._longest_wait):
                    await held.enter_async_context(self._scopes.setdefault(scope, asyncio.Lock()))
                    limit, cause = "pool", "Every connection that writes may use is busy (PGRECALL_POOL_SIZE)"
                    await held.enter_async_context(self._connections)
            except TimeoutError:
                metrics.TIMEOUTS.labels(limit).inc()
                raise DatabaseUnavailable(f"{cause}, so nothing was changed. Try again shortly.") from None
            yield
