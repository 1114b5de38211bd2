"""Connections to Postgres, and its errors as ours."""

import asyncio
import copy
import json
import re
from abc import ABC, abstractmethod
from collections import namedtuple
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cache
from typing import Any, cast

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import RowMaker
from pydantic import SecretStr
from pydantic.alias_generators import to_snake
from sqlalchemy import Engine, NullPool, TextClause, create_engine, exc
from sqlalchemy.dialects.postgresql.psycopg import PGDialect_psycopg

from pgrecall import errors
from pgrecall.database.calls import call_of, numbered
from pgrecall.database.local import LocalServer
from pgrecall.database.pool import Connection, ConnectionLost, Pool
from pgrecall.database.write_queue import WriteQueue
from pgrecall.process import metrics
from pgrecall.settings import Settings

# sql/ raises 'PR' + an HTTP status.
_REFUSALS = {f"PR{kind.status}": kind for kind in (
    errors.InvalidArgument, errors.Unauthenticated, errors.Forbidden, errors.NotFound, errors.Conflict, errors.TooLarge
)}  # fmt: skip
_MISSING_OBJECT = ("3F000", "42883", "42P01")
# A server that vanishes without closing its connections is noticed in 20 s, where the system would take hours.
_KEEPALIVES = {"keepalives_idle": 5, "keepalives_interval": 5, "keepalives_count": 3, "tcp_user_timeout": 20_000}


def database_url(settings: Settings) -> str:
    """The configured database, or else the local one, which this starts."""
    if settings.database_url is None:
        return LocalServer(settings.data_dir).start()
    return libpq_url(settings.database_url)


def libpq_url(configured: SecretStr) -> str:
    """SQLAlchemy's URLs name a driver, which libpq refuses."""
    return re.sub(r"^(postgres(?:ql)?)\+\w+://", r"\1://", configured.get_secret_value())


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


@cache
def _for_psycopg(statement: TextClause) -> bytes:
    return str(statement.compile(dialect=PGDialect_psycopg(paramstyle="pyformat"))).encode()  # type: ignore[no-untyped-call]


class Statements(ABC):
    @abstractmethod
    async def rows(self, statement: TextClause, /, **parameters: object) -> Sequence[Any]: ...

    async def value(self, statement: TextClause, /, **parameters: object) -> Any:
        return (await self.rows(statement, **parameters))[0][0]

    async def call(self, function: str, /, *arguments: object) -> Any:
        """What a function of sql/ returns."""
        return await self.value(call_of(function, len(arguments)), **numbered(*arguments))

    async def call_for_rows(self, function: str, /, *arguments: object) -> Sequence[Any]:
        return await self.rows(call_of(function, len(arguments), "SELECT * FROM"), **numbered(*arguments))


class Database(Statements):
    """A pool on which each statement is its own transaction."""

    def __init__(self, url: str, settings: Settings, *, standby: bool = False) -> None:
        self._options = _connection_options(url, "PGRECALL_READ_DATABASE_URL" if standby else "PGRECALL_DATABASE_URL")
        self._local = LocalServer(settings.data_dir) if settings.database_url is None and not standby else None
        self._timeout: float | None = None
        self._writes = WriteQueue(settings.pool_size)
        self._written_scope: str | None = None
        self._for_reads = False
        self._pool = Pool(self._connect, settings.pool_size)

    async def _connect(self) -> Connection:
        if self._local:
            await asyncio.to_thread(self._local.recover)
        return await psycopg.AsyncConnection.connect(**self._options, autocommit=True, row_factory=_named_rows)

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
        async with self._pool.connection(for_reads=self._for_reads) as connection:
            return await self._fetch(connection, _for_psycopg(statement), parameters)

    async def _fetch(self, connection: Connection, query: bytes, parameters: dict[str, object]) -> Sequence[Any]:
        try:
            cursor = await connection.execute(query, parameters, prepare=self._for_reads)
        except psycopg.errors.FeatureNotSupported:
            if not self._for_reads:
                raise
            # A migration has changed the statement's columns. A pooler would give a new connection the same.
            connection.prepare_threshold = None
            cursor = await connection.execute(query, parameters)
        return await cursor.fetchall()

    def for_reads(self) -> "Database":
        """The same pool, where statements are prepared, and go to the connections that have read before."""
        reading = copy.copy(self)
        reading._for_reads = True
        return reading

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
            if not isinstance(error.__cause__, ConnectionLost):
                raise
            return await self.rows(statement, **parameters)

    async def close(self) -> None:
        await self._pool.close()
