"""Connections to Postgres, and its errors as ours."""

import asyncio
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import Engine, NullPool, TextClause, create_engine, exc
from sqlalchemy.ext.asyncio import create_async_engine

from pgrecall import errors
from pgrecall.database.local import LocalServer
from pgrecall.settings import Settings

# sql/ raises 'PR' + an HTTP status.
_REFUSALS = {f"PR{kind.status}": kind for kind in (
    errors.InvalidArgument, errors.Unauthenticated, errors.Forbidden, errors.NotFound, errors.Conflict
)}  # fmt: skip
_MISSING_OBJECT = ("3F000", "42883", "42P01")


def database_url(settings: Settings) -> str:
    """The configured database, or else the local one, which this starts."""
    if settings.database_url is None:
        return LocalServer(settings.data_dir).start()
    return re.sub(r"^(postgres(?:ql)?)\+\w+://", r"\1://", settings.database_url.get_secret_value())


def _connection_options(url: str) -> dict[str, Any]:
    # libpq reads the URL, so whatever works in psql works here.
    try:
        given = conninfo_to_dict(url)
    except psycopg.ProgrammingError:  # Its message may quote the password.
        raise errors.InvalidArgument(
            "PGRECALL_DATABASE_URL is malformed. It should look like postgresql://user:password@host/database, "
            "with special characters percent-encoded."
        ) from None
    # Prepared statements are session state, which a transaction pooler may not keep.
    defaults = {"connect_timeout": 3, "application_name": "pgrecall"}
    return {**defaults, **given, "client_encoding": "utf8", "prepare_threshold": None}


def blocking_engine(url: str) -> Engine:
    options = _connection_options(url)
    return create_engine("postgresql+psycopg://", connect_args=options, poolclass=NullPool, hide_parameters=True)


@contextmanager
def explained_errors() -> Iterator[None]:
    try:
        yield
    except exc.TimeoutError as error:
        raise errors.DatabaseUnavailable("Every database connection is busy. Try again shortly.") from error
    except exc.DBAPIError as error:
        cause = error.orig
        assert isinstance(cause, psycopg.Error)
        reason = cause.diag.message_primary or str(cause).partition("\n")[0]
        if refusal := _REFUSALS.get(cause.sqlstate or ""):
            raise refusal(reason, **json.loads(cause.diag.message_detail or "{}")) from None
        if cause.sqlstate in _MISSING_OBJECT:
            message = f"The database's schema does not match this pgrecall ({reason}). Run `pgrecall migrate`."
            raise errors.DatabaseUnavailable(message) from error
        unusable = (psycopg.errors.InsufficientPrivilege, psycopg.errors.ReadOnlySqlTransaction)
        if isinstance(cause, (psycopg.OperationalError, psycopg.InterfaceError, *unusable)):
            raise errors.DatabaseUnavailable(f"The database is unavailable: {reason}") from error
        raise


class Database:
    """A pool on which each statement is its own transaction."""

    def __init__(self, url: str, settings: Settings) -> None:
        self._options = _connection_options(url)
        self._local = LocalServer(settings.data_dir) if settings.database_url is None else None
        self._engine = create_async_engine(
            "postgresql+psycopg://",
            async_creator=self._connect,
            isolation_level="AUTOCOMMIT",
            pool_size=settings.pool_size,
            max_overflow=0,
            pool_timeout=10,
            pool_use_lifo=True,  # The connection used last has its plans cached.
            pool_reset_on_return=None,
            hide_parameters=True,
        )

    async def _connect(self) -> psycopg.AsyncConnection[Any]:
        if self._local:
            await asyncio.to_thread(self._local.recover)
        return await psycopg.AsyncConnection.connect(**self._options)

    async def rows(self, statement: TextClause, /, **parameters: object) -> Sequence[Any]:
        with explained_errors():
            async with self._engine.connect() as connection:
                return (await connection.execute(statement, parameters)).all()

    async def value(self, statement: TextClause, /, **parameters: object) -> Any:
        return (await self.rows(statement, **parameters))[0][0]

    async def rows_after_restart(self, statement: TextClause, /, **parameters: object) -> Sequence[Any]:
        """For a read that opens a request: it absorbs connections that a restart left dead in the pool."""
        try:
            return await self.rows(statement, **parameters)
        except errors.DatabaseUnavailable as error:
            if not getattr(error.__cause__, "connection_invalidated", False):
                raise
            return await self.rows(statement, **parameters)

    async def close(self) -> None:
        await self._engine.dispose()
