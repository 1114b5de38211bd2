"""A pool that gives reads the connections that have read before.

A connection's first search takes about 45 ms more than its next, to compile and plan. An ordinary pool hands out
whichever is free, so beside busy writers a search would pay that again and again."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, nullcontext
from typing import Any

import psycopg

from pgrecall.errors import DatabaseUnavailable
from pgrecall.process import metrics

Connection = psycopg.AsyncConnection[Any]

_LONGEST_WAIT = 10
# A pooler gives its clients a process id of its own making.
_PROBE = "SELECT pg_backend_pid() = %s OR NOT EXISTS (SELECT FROM pg_prepared_statements WHERE name ^@ '_pg3_')"


class ConnectionLost(psycopg.OperationalError):
    """One that the pool handed out had been closed by the server."""


class Pool:
    def __init__(self, connect: Callable[[], Awaitable[Connection]], size: int) -> None:
        self._connect, self._size = connect, size
        self._places = _Places(size)
        # One is kept for reads, unless writes, which may hold three quarters, would then leave none for the rest.
        self._places_not_for_reads = _Places(max(size - 1, size * 3 // 4 + 1))
        # Those that are idle. The last was used last.
        self._readers: list[Connection] = []
        self._others: list[Connection] = []
        self._in_use = 0
        self._generation = 0

    @asynccontextmanager
    async def connection(self, *, for_reads: bool) -> AsyncIterator[Connection]:
        async with nullcontext() if for_reads else self._places_not_for_reads, self._places:
            generation = self._generation
            connection, is_reader = await self._take(for_reads)
            try:
                if for_reads and not is_reader:
                    await _allow_prepared_statements(connection)
                yield connection
            except asyncio.CancelledError:
                await connection.close()  # It may still be busy, or get its cancellation late.
                raise
            except psycopg.Error as error:  # A shutdown just after a COMMIT gives an InternalError.
                if not connection.closed:
                    raise
                await self.close()  # What ended one connection has usually ended the others too.
                raise ConnectionLost(error.diag.message_primary or str(error)) from error
            finally:
                self._in_use -= 1
                if connection.closed or generation != self._generation:
                    await connection.close()
                else:
                    (self._readers if for_reads or is_reader else self._others).append(connection)

    async def _take(self, for_reads: bool) -> tuple[Connection, bool]:
        """And whether it has read before. Other work takes such a one only if no more may be opened."""
        is_full = self._in_use + len(self._readers) >= self._size
        self._in_use += 1
        if self._readers and (for_reads or (is_full and not self._others)):
            return self._readers.pop(-1 if for_reads else 0), True
        try:
            return self._others.pop() if self._others else await self._connect(), False
        except BaseException:
            self._in_use -= 1
            raise

    async def close(self) -> None:
        """Those in use are closed when they come back."""
        idle, self._readers, self._others = self._readers + self._others, [], []
        self._generation += 1
        for connection in idle:
            await connection.close()


class _Places(asyncio.Semaphore):
    async def __aenter__(self) -> None:
        try:
            async with asyncio.timeout(_LONGEST_WAIT) if self.locked() else nullcontext():
                await self.acquire()
        except TimeoutError:
            metrics.TIMEOUTS.labels("pool").inc()
            raise DatabaseUnavailable("Every database connection is busy. Try again shortly.") from None


async def _allow_prepared_statements(connection: Connection) -> None:
    """If they are kept: by Postgres itself, or by a pooler that prepares them under names of its own, as PgBouncer can
    since 1.21. An older one passes psycopg's names through, and would then run one client's statement for another."""
    connection.prepare_threshold, are_kept = 0, False
    try:
        async with connection.transaction():
            ((are_kept,),) = await (await connection.execute(_PROBE, [connection.info.backend_pid])).fetchall()
            if not are_kept:
                await connection.execute("DEALLOCATE ALL", prepare=False)
    except psycopg.errors.DuplicatePreparedStatement:
        pass  # Another program has left one of that name on the pooler's connection to the server.
    finally:
        if not are_kept:
            connection.prepare_threshold = None
