"""One process's hold on a deployment, shared by every way of calling it."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import dataclass

from sqlalchemy import text

from pgrecall import agents
from pgrecall.database import schema
from pgrecall.database.engine import Database, database_url
from pgrecall.errors import DatabaseUnavailable, PgrecallError, Unauthenticated
from pgrecall.indexing.indexer import Indexer
from pgrecall.indexing.models import Models
from pgrecall.settings import Settings

logger = logging.getLogger(__name__)

_AUTHENTICATE = text("SELECT * FROM memory_private.authenticate(:key_hash, :name)")


@dataclass(frozen=True)
class Caller:
    """Who is calling, and how things stood when the call arrived."""

    service: "Service"
    name: str
    may_write: bool
    may_erase: bool
    live_model_id: int | None
    # An import leaves embedding to the indexer, which works beside it.
    waits_for_embedding: bool = True

    @property
    def database(self) -> Database:
        return self.service.database


class Service:
    def __init__(self, settings: Settings, url: str) -> None:
        self.settings = settings
        self.database = Database(url, settings)
        self.models = Models(self.database, settings)
        self.indexer = Indexer(self.database, self.models)

    async def caller_with_key(self, key: str) -> Caller:
        if caller := await self._caller(agents.hash_key(key), None):
            return caller
        raise Unauthenticated("That key is unknown or revoked. `pgrecall agent add NAME` makes one.")

    async def caller_named(self, name: str) -> Caller:
        """For the command line, whose user can already reach the database."""
        if caller := await self._caller(None, agents.agent_name(name)):
            return caller
        raise Unauthenticated(f"There is no agent {name}, or it was revoked. `pgrecall agent add {name}` makes one.")

    async def _caller(self, key_hash: bytes | None, name: str | None) -> Caller | None:
        rows = await self.database.rows_after_restart(_AUTHENTICATE, key_hash=key_hash, name=name)
        return Caller(self, *rows[0]) if rows else None

    async def require_ready(self) -> None:
        if reason := await schema.why_outdated(self.database):
            raise DatabaseUnavailable(reason)

    async def warm_up(self) -> None:
        """Loads the model. Without it, memory is still saved and found by its words."""
        try:
            await self.indexer.prepare()
            for model in await self.models.in_use() if self.models.configured else ():
                if model.state == "live" and (mismatch := self.models.mismatch(model.spec)):
                    logger.warning("%s", mismatch)
                await self.models.embedder(model.id)
        except PgrecallError as error:
            logger.warning("%s", error.message)

    async def aclose(self) -> None:
        await self.database.close()

    @asynccontextmanager
    async def indexing(self) -> AsyncIterator[None]:
        task = asyncio.create_task(self.indexer.run())
        try:
            yield
        finally:
            task.cancel()
            with suppress(asyncio.CancelledError):
                await task


@asynccontextmanager
async def open_service(settings: Settings) -> AsyncIterator[Service]:
    """Starts and migrates the local database. One that an operator runs is never migrated unasked."""
    url = await asyncio.to_thread(database_url, settings)
    async with aclosing(Service(settings, url)) as service:
        if settings.database_url is None and await schema.why_outdated(service.database):
            await asyncio.to_thread(schema.migrate, url)
        yield service
