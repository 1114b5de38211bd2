"""Connections to Postgres, and its errors as ours."""

import asyncio
import copy
import json
from abc import ABC, abstractmethod
from collections import namedtuple
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from functools import cache
from typing import Any, cast

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import RowMaker
from pydantic import SecretStr
from pydantic.alias_generators import to_snake
from sqlalchemy import Engine, NullPool, TextClause, create_engine, event, exc
from sqlalchemy.ext.asyncio import create_async_engine
from sqlalchemy.pool import ConnectionPoolEntry

from pgrecall import errors, metrics
from pgrecall.database.libpq import without_driver
from pgrecall.database.local import LocalServer
from pgrecall.database.write_queue import WriteQueue
from pgrecall.settings import Settings

# sql/ raises 'PR' + an HTTP status.
_REFUSALS = {f"PR{kind.status}": kind for kind in (
    errors.InvalidArgument, errors.Unauthenticated, errors.Forbidden, errors.NotFound, errors.Conflict
)}  # fmt: skip
_MISSING_OBJECT = ("3F000", "42883", "42P01")
# A server that vanishes without closing its connections is noticed in 20 s, where the system would take hours.
_KEEPALIVES = {"keepalives_idle": 5, "keepalives_interval": 5, "keepalives_count": 3, "tcp_user_timeout": 20_000}

# A pooler gives its clients a process id of its own making.
_PROBE = "SELECT pg_backend_pid() = %s OR NOT EXISTS (SELECT FROM pg_prepared_statements WHERE name ^@ '_pg3_')"


def database_url(settings: Settings) -> str:
    """The configured database, or else the local one, which this starts."""
    if settings.database_url is None:
        return LocalServer(settings.data_dir).start()
    return libpq_url(settings.database_url)


def libpq_url(configured: SecretStr) -> str:
    return without_driver(configured.get_secret_value())


def _connection_options(url: str, setting: str = "PGRECALL_DATABASE_URL") -> dict[str, Any]:
    # libpq reads the URL, so whatever works in psql works here.
    try:
        given = conninfo_to_dict(url)
    except psycopg.ProgrammingError:  # Its message may quote the password.
        raise errors.InvalidArgument(
            f"{setting} is malformed. It should look like postgresql://user:password@host/database, "
            "with special characters percent-encoded."
        ) from None
    defaults = {"connect_timeout": 3, "application_name": "pgrecall", **_KEEPALIVES}
    # Nothing is prepared until a connection has shown that it keeps prepared statements.
    return {**defaults, **given, "client_encoding": "utf8", "prepare_threshold": None}


def blocking_engine(url: str) -> Engine:
    options = _connection_options(url)
    return create_engine("postgresql+psycopg://", connect_args=options, poolclass=NullPool, hide_parameters=True)


@contextmanager
def explained_errors() -> Iterator[None]:
    try:
        yield
    except exc.TimeoutError as error:
        metrics.TIMEOUTS.labels("pool").inc()
        raise errors.DatabaseUnavailable("Every database connection is busy. Try again shortly.") from error
    except (exc.DBAPIError, psycopg.Error) as error:
        cause = getattr(error, "orig", error)
        assert isinstance(cause, psycopg.Error)
        reason = cause.diag.message_primary or str(cause).partition("\n")[0]
        if refusal := _REFUSALS.get(cause.sqlstate or ""):
            fields = json.loads(cause.diag.message_detail or "{}")
            raise refusal(reason, **{to_snake(name): value for name, value in fields.items()}) from None
        if cause.sqlstate in _MISSING_OBJECT:
            message = f"The database's schema does not match this pgrecall ({reason}). Run `pgrecall migrate`."
            raise errors.DatabaseUnavailable(message, hint="pgrecall migrate") from error
        if isinstance(cause, psycopg.errors.LockNotAvailable):
            metrics.TIMEOUTS.labels("lock").inc()
            message = "Other work held a lock for longer than lock_timeout, so nothing was changed. Try again shortly."
            raise errors.TimedOut(message) from error
        if isinstance(cause, psycopg.errors.QueryCanceled):
            raise errors.TimedOut(f"The database is unavailable: {reason}") from error
        unusable = (psycopg.errors.InsufficientPrivilege, psycopg.errors.ReadOnlySqlTransaction)
        if isinstance(cause, (psycopg.OperationalError, psycopg.InterfaceError, *unusable)):
            raise errors.DatabaseUnavailable(f"The database is unavailable: {reason}") from error
        raise


@cache
def _row_type(columns: tuple[bytes | None, ...]) -> Any:
    return namedtuple("Row", [(name or b"").decode() for name in columns], rename=True)


def _named_rows(cursor: psycopg.AsyncCursor[Any]) -> RowMaker[Any]:
    """psycopg's namedtuple_row refuses two columns of one name."""
    result = cursor.pgresult
    assert result
    return cast("RowMaker[Any]", _row_type(tuple(map(result.fname, range(result.nfields))))._make)


class _ConnectionLost(psycopg.OperationalError):
    """One that the pool handed out had been closed by the server."""


def _replace_if_closed(_: object, pooled: ConnectionPoolEntry, *__: object) -> None:
    """What ended one connection has usually ended all the older ones too."""
    assert pooled.driver_connection
    if pooled.driver_connection.closed:
        raise exc.InvalidatePoolError


async def _keeps_prepared_statements(connection: psycopg.AsyncConnection[Any]) -> bool:
    """Postgres does, and so does a pooler that prepares them under names of its own, as PgBouncer can since 1.21.
    An older one passes psycopg's names through, and would then run one client's statement for another."""
    connection.prepare_threshold = 0
    try:
        async with connection.transaction():
            ((keeps,),) = await (await connection.execute(_PROBE, [connection.info.backend_pid])).fetchall()
            if not keeps:
                await connection.execute("DEALLOCATE ALL", prepare=False)
    except psycopg.errors.DuplicatePreparedStatement:  # Another program's, on the same server connection.
        return False
    return bool(keeps)


class Statements(ABC):
    @abstractmethod
    async def rows(self, statement: TextClause, /, **parameters: object) -> Sequence[Any]: ...

    async def value(self, statement: TextClause, /, **parameters: object) -> Any:
        return (await self.rows(statement, **parameters))[0][0]


class Database(Statements):
    """A pool on which each statement is its own transaction."""

    def __init__(self, url: str, settings: Settings, *, standby: bool = False) -> None:
        self._options = _connection_options(url, "PGRECALL_READ_DATABASE_URL" if standby else "PGRECALL_DATABASE_URL")
        self._local = LocalServer(settings.data_dir) if settings.database_url is None and not standby else None
        self._timeout: float | None = None
        self._writes = WriteQueue(settings.pool_size)
        self._written_scope: str | None = None
        self._prepares = False
        self._engine = create_async_engine(
            "postgresql+psycopg://",
            async_creator=self._connect,
            pool_size=settings.pool_size,
            max_overflow=0,
            pool_timeout=10,
            pool_use_lifo=True,  # The connection used last has its plans cached.
            pool_reset_on_return=None,
        )
        event.listen(self._engine.sync_engine, "checkout", _replace_if_closed)
        self._for_psycopg = cache(lambda statement: str(statement.compile(self._engine.sync_engine)).encode())

    async def _connect(self) -> psycopg.AsyncConnection[Any]:
        if self._local:
            await asyncio.to_thread(self._local.recover)
        connection = await psycopg.AsyncConnection.connect(**self._options, autocommit=True, row_factory=_named_rows)
        try:
            if not await _keeps_prepared_statements(connection):
                connection.prepare_threshold = None
        except BaseException:
            await connection.close()
            raise
        return connection

    async def rows(self, statement: TextClause, /, **parameters: object) -> Sequence[Any]:
        turn = self._writes.turn(self._written_scope) if self._written_scope else nullcontext()
        try:
            with explained_errors():
                async with asyncio.timeout(self._timeout), turn:
                    return await self._execute(statement, parameters)
        except TimeoutError:
            metrics.TIMEOUTS.labels("statement").inc()
            raise errors.TimedOut(
                f"The database did not answer within {self._timeout:g} s (PGRECALL_STATEMENT_TIMEOUT). Try again."
            ) from None

    async def _execute(self, statement: TextClause, parameters: dict[str, object]) -> Sequence[Any]:
        """On psycopg's own connection, since SQLAlchemy's would double the time of a short statement."""
        with closing(await self._engine.raw_connection()) as pooled:
            connection = cast("psycopg.AsyncConnection[Any]", pooled.driver_connection)
            try:
                return await self._fetch(connection, self._for_psycopg(statement), parameters)
            except asyncio.CancelledError:
                # It may still be busy, or get its cancellation late. Only this one is replaced, when next taken.
                pooled.invalidate(soft=True)
                raise
            except psycopg.OperationalError as error:
                if connection.closed:
                    raise _ConnectionLost(error.diag.message_primary or str(error)) from error
                raise

    async def _fetch(self, connection: psycopg.AsyncConnection[Any], query: bytes, parameters: Any) -> Sequence[Any]:
        try:
            cursor = await connection.execute(query, parameters, prepare=self._prepares)
        except psycopg.errors.FeatureNotSupported:
            if not self._prepares:
                raise
            # A migration has changed the statement's columns. A pooler would give a new connection the same.
            connection.prepare_threshold = None
            cursor = await connection.execute(query, parameters)
        return await cursor.fetchall()

    def preparing(self) -> "Database":
        """The same pool, for reads. Each statement is parsed and planned once on each connection that can keep it."""
        prepared = copy.copy(self)
        prepared._prepares = True
        return prepared

    def within(self, seconds: float) -> "Database":
        """The same pool, with a time limit on each statement. 0 sets none.

        The clock runs here, and psycopg then has the server cancel. statement_timeout would not do: a transaction
        pooler keeps no session settings, SET LOCAL costs a round trip, and neither helps if the server is stuck.
        """
        limited = copy.copy(self)
        limited._timeout = seconds or None
        return limited

    def writing_to(self, scope: str) -> "Database":
        """The same pool, where each statement waits for its scope's turn before it takes a connection."""
        queued = copy.copy(self)
        queued._written_scope = scope
        return queued

    async def rows_after_restart(self, statement: TextClause, /, **parameters: object) -> Sequence[Any]:
        """For a read that opens a request: it absorbs connections that a restart left dead in the pool."""
        try:
            return await self.rows(statement, **parameters)
        except errors.DatabaseUnavailable as error:
            if not isinstance(error.__cause__, _ConnectionLost):
                raise
            return await self.rows(statement, **parameters)

    async def close(self) -> None:
        await self._engine.dispose()
