"""Where a process's writes wait, so that they hold no connection meanwhile."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from pgrecall.errors import TimedOut
from pgrecall.process import metrics


class WriteQueue:
    """Admits one write for each scope, and leaves a quarter of the pool to everything else."""

    def __init__(self, pool_size: int) -> None:
        self._scopes: WeakValueDictionary[str, _Gate] = WeakValueDictionary()
        self._connections = _Gate(
            max(pool_size * 3 // 4, 1), "pool", "Every connection that writes may use is busy (PGRECALL_POOL_SIZE)"
        )

    @asynccontextmanager
    async def turn(self, scope: str) -> AsyncIterator[None]:
        gate = self._scopes.setdefault(scope, _Gate(1, "lock", "Earlier writes to this scope are still running"))
        async with gate.admitted(), self._connections.admitted():
            yield


class _Gate:
    """A semaphore whose waiters give up once no write has succeeded for a while. A queue that moves refuses nobody."""

    LONGEST_STALL = 10.0

    def __init__(self, places: int, limit: str, cause: str) -> None:
        self._places, self._limit, self._cause = asyncio.Semaphore(places), limit, cause
        self._waits: set[asyncio.Timeout] = set()

    @asynccontextmanager
    async def admitted(self) -> AsyncIterator[None]:
        await self._acquire()
        try:
            yield
        finally:
            self._places.release()
        for wait in self._waits:
            if not wait.expired():
                wait.reschedule(asyncio.get_running_loop().time() + self.LONGEST_STALL)

    async def _acquire(self) -> None:
        try:
            async with asyncio.timeout(self.LONGEST_STALL) as wait:
                self._waits.add(wait)
                await self._places.acquire()
        except TimeoutError:
            metrics.TIMEOUTS.labels(self._limit).inc()
            raise TimedOut(f"{self._cause}, so nothing was changed. Try again shortly.") from None
        finally:
            self._waits.discard(wait)
