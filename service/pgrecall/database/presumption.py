"""Saves a read the round trip that checks its caller."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import TextClause, text

from pgrecall.database.calls import private_call
from pgrecall.database.engine import Database, Statements
from pgrecall.errors import DatabaseUnavailable, TimedOut, Unauthenticated

_NOTHING = private_call("SELECT true")


class Standing(NamedTuple):
    """What SQL's `authenticate` was asked about a caller, and the row that it gave, as text."""

    key_hash: bytes | None
    trusted_name: str | None
    authenticated_as: str


class Presumption(Statements):
    """One request's reads, on the presumption that its caller stands as it last did. The first of them checks that."""

    def __init__(self, primary: Database, standing: Standing) -> None:
        self._primary, self._standing = primary, standing
        self._holds: bool | None = None
        self._outage: DatabaseUnavailable | None = None

    async def rows(self, statement: TextClause, /, **parameters: object) -> Sequence[Any]:
        if self._holds:
            return await self._primary.for_reads().rows(statement, **parameters)
        return await self._checked_rows(self._primary.for_reads(), statement, parameters)

    async def _checked_rows(
        self, database: Database, statement: TextClause, parameters: dict[str, object]
    ) -> Sequence[Any]:
        try:
            rows = await database.rows_after_restart(_checked(statement), **parameters, **self._standing._asdict())
        except Unauthenticated:
            self._holds = False
            raise
        except DatabaseUnavailable as error:
            self._outage = error
            raise
        self._holds = True
        return rows

    async def confirm(self) -> None:
        """Raises Unauthenticated unless it holds. It asks only if no read has."""
        if not self._holds:
            await self._checked_rows(self._primary, _NOTHING, {})

    async def holds(self) -> bool:
        if self._holds is None and self._outage:
            # The database is not waited for a second time. A reply that says only that it was too slow may go out.
            if isinstance(self._outage, TimedOut):
                return True
            raise self._outage
        if self._holds is None:
            with suppress(Unauthenticated):
                await self.confirm()
        return bool(self._holds)


@cache
def _checked(statement: TextClause) -> TextClause:
    """Postgres tests a condition that names no column once, before it starts on the rest."""
    check = "memory_private.require_standing(:key_hash, :trusted_name, :authenticated_as)"
    return text(f"SELECT * FROM ({statement.text}) AS answer WHERE {check}")
