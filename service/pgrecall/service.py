"""One process's hold on a deployment, shared by every way of calling it."""

import asyncio
import logging
from collections import OrderedDict
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Hashable, Sequence
from contextlib import AbstractAsyncContextManager, aclosing, asynccontextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from pgrecall.access import agents
from pgrecall.access.identity import agent_name, hash_key
from pgrecall.access.key_uses import KeyUses
from pgrecall.access.read_log import ReadLog
from pgrecall.database import schema
from pgrecall.database.activity import Activity
from pgrecall.database.calls import call_of, numbered, private_call
from pgrecall.database.engine import Database, Statements, database_url, libpq_url
from pgrecall.database.presumption import Presumption, Standing
from pgrecall.database.replica import Replica
from pgrecall.errors import Conflict, PgrecallError, Unauthenticated
from pgrecall.jobs.judge import Judge
from pgrecall.models.endpoint import chat_endpoint
from pgrecall.models.reranker import Reranker
from pgrecall.process import threads
from pgrecall.settings import Settings
from pgrecall.text.speakers import Speakers

# These load numpy and the time grammar. A command that has no use for them starts in two thirds of the time.
if TYPE_CHECKING:
    from pgrecall.jobs.classifier import Classifier
    from pgrecall.jobs.distiller import Distiller
    from pgrecall.jobs.indexer import Indexer
    from pgrecall.jobs.lasting import LastingGuesser
    from pgrecall.models.embedders import Embedders

logger = logging.getLogger(__name__)

T = TypeVar("T")

_AUTHENTICATE = private_call("SELECT a.*, a::text FROM memory_private.authenticate(:key_hash, :name) AS a")
_MOST_CALLERS_REMEMBERED = 10_000


@dataclass(frozen=True)
class Caller:
    """Who is calling, and how things stood when the call arrived."""

    service: "Service"
    database: Statements
    name: str
    """What SQL takes as `as_agent`: `ada`, or `ada in project:x` for a key that is narrowed to a scope.
    A consent's name likewise carries its limits."""
    agent: str
    only_scope: str | None
    may_write: bool
    may_erase: bool
    may_read_global: bool
    live_model_id: int | None
    default_scope: str | None
    """For a consent that has one evident scope: that of the tool calls that name none."""
    standing: Standing | None = None
    presumption: Presumption | None = None
    """Set if all this is remembered from an earlier call. See `Service.acting_for`."""
    seen: str | None = None
    """For a decision in the console: a mark of what its page showed. The write is refused if that has changed."""
    request_id: str | None = None
    """That of the operation being performed. A retry is answered as before, whatever has changed since `seen`."""

    async def call(self, function: str, /, *arguments: object) -> Any:
        """Calls a function of sql/ whose first argument is `as_agent`."""
        return await self.database.call(function, self.name, *arguments)

    async def call_for_rows(self, function: str, /, *arguments: object) -> Sequence[Any]:
        return await self.database.call_for_rows(function, self.name, *arguments)

    async def decide(self, function: str, /, *arguments: object) -> Any:
        """Like `call`, but refused if what was `seen` has changed. See sql/write/unchanged.sql."""
        if self.seen is None:
            return await self.call(function, *arguments)
        agent = "memory_private.if_unchanged(:p0, :seen, :function, :request_id)"
        checked = {"seen": self.seen, "function": function, "request_id": self.request_id}
        statement = call_of(function, 1 + len(arguments), first=agent)
        return await self.database.value(statement, **numbered(self.name, *arguments), **checked)

    def with_global(self, scope: str) -> list[str]:
        """The scope and, if the caller may read it, global."""
        return [scope, "global"] if scope != "global" and self.may_read_global else [scope]

    async def confirm(self) -> None:
        if self.presumption:
            await self.presumption.confirm()


class Service:
    is_local = False
    warming_up: asyncio.Task[None] | None = None
    """Set in a service that answers while its models load."""

    def __init__(self, settings: Settings, url: str) -> None:
        self.settings = settings
        # Commands and the indexer may take as long as they need. Requests may not.
        self.database = Database(url, settings)
        self.limited = self.database.within(settings.statement_timeout)
        self._reading = self.limited.for_reads()
        self._callers: OrderedDict[Hashable, Caller] = OrderedDict()
        self.speakers = Speakers()
        self.activity = Activity()
        self.read_log = ReadLog(self.limited)
        self.key_uses = KeyUses(self.limited)
        self.replica: Replica | None = None
        if settings.read_database_url:
            standby = Database(libpq_url(settings.read_database_url), settings, standby=True)
            standby = standby.within(settings.statement_timeout).for_reads()
            self.replica = Replica(standby, self._reading, settings.read_max_lag)
        self.reranker = Reranker(settings.rerank_model, settings.rerank_timeout) if settings.rerank_model else None
        self.judge: Judge | None = None
        self.distiller: Distiller | None = None
        if chat := chat_endpoint(settings):
            from pgrecall.jobs import distiller

            self.judge = Judge(self.database, chat, settings.judge_daily_calls)
            limits = settings.distil_daily_calls, settings.distil_quiet_seconds
            self.distiller = distiller.Distiller(self.database, chat, *limits)

    @cached_property
    def embedders(self) -> "Embedders":
        from pgrecall.models.embedders import Embedders

        return Embedders(self.database, self.settings)

    @cached_property
    def indexer(self) -> "Indexer":
        from pgrecall.jobs.indexer import Indexer

        return Indexer(self.database, self.embedders, self.activity)

    @cached_property
    def classifier(self) -> "Classifier":
        from pgrecall.jobs.classifier import Classifier

        return Classifier(self.limited, self.settings.pair_model_in_use)

    @cached_property
    def lasting(self) -> "LastingGuesser":
        from pgrecall.jobs.lasting import LastingGuesser

        return LastingGuesser(self.limited, self.embedders, self.classifier)

    async def database_for_reads(self, caller: Caller) -> Statements:
        # A replica that has not seen a switch of model may lack the vectors to compare a query with.
        if self.replica and self.replica.live_model_id == caller.live_model_id:
            await caller.confirm()  # On the primary, so that a revoked key stops at once.
            return self.replica
        return caller.presumption or self._reading

    async def acting_for(
        self, who: Hashable, authenticate: Callable[[], Awaitable[Caller]], work: Callable[[Caller], Awaitable[T]]
    ) -> T:
        """Does a request's work. A caller that was here before is presumed to stand as it did, and the work's first
        statement checks that. Neither a reply nor an error leaves here unchecked: if the caller has changed, the work
        is done again from the start. So `work` must call `Caller.confirm` before it changes anything."""
        known = self._callers.get(who)
        if known and known.standing and self.embedders.may_be_live(known.live_model_id):
            self.activity.note()
            self.key_uses.note(known.standing.key_hash)
            self._callers.move_to_end(who)
            presumption = Presumption(self.limited, known.standing)
            try:
                answer = await work(replace(known, presumption=presumption))
            except Exception:
                if await presumption.holds():
                    raise
            else:
                if await presumption.holds():
                    return answer
        self._callers.pop(who, None)
        self._callers[who] = caller = await authenticate()
        if len(self._callers) > _MOST_CALLERS_REMEMBERED:
            self._callers.popitem(last=False)
        return await work(caller)

    async def caller_with_key(self, key: str) -> Caller:
        if caller := await self._caller(hash_key(key), None):
            return caller
        raise Unauthenticated(
            "That key is unknown, expired or revoked. `pgrecall agent add NAME` makes one.",
            hint="pgrecall agent add NAME",
        )

    async def caller_with_token(self, token_hash: bytes) -> Caller:
        if caller := await self._caller(token_hash, None):
            return caller
        raise Unauthenticated("That access token is unknown, expired or revoked. Refresh it, or connect again.")

    async def caller_named(self, name: str) -> Caller:
        """For the command line, whose user can already reach the database."""
        if caller := await self._caller(None, agent_name(name)):
            return caller
        raise Unauthenticated(
            f"There is no agent {name}, or it was revoked. `pgrecall agent add {name}` makes one.",
            hint=f"pgrecall agent add {name}",
        )

    async def caller_enrolled(self, name: str, scope: str | None) -> Caller:
        """Like caller_named, but a new name is added. It may write `scope`, or with none `global`, and read both."""
        with suppress(Unauthenticated):
            return await self.caller_named(name)
        written = scope or "global"
        # The name is taken if it was revoked, or if another process has just added it.
        with suppress(Conflict):
            await agents.add_agent(self.database, name, reads=sorted({"global"} - {written}), writes=[written])
            logger.warning("Added the agent %s, which may write %s.", name, written)
        return await self.caller_named(name)

    async def _caller(self, key_hash: bytes | None, name: str | None) -> Caller | None:
        self.activity.note()
        # Never the replica, so that a revoked key stops at once.
        for *rights, as_text in await self.limited.rows_after_restart(_AUTHENTICATE, key_hash=key_hash, name=name):
            self.key_uses.note(key_hash)
            return replace(Caller(self, self.database, *rights), standing=Standing(key_hash, name, as_text))
        return None

    async def require_ready(self) -> None:
        self.activity.note()
        if refusal := await schema.why_outdated(self.limited):
            raise refusal

    async def warm_up(self) -> None:
        """Starts every load at once, so that no early call is the first to ask for the reranker, and waits for it."""
        await asyncio.gather(self.load_embedders(), *([self.reranker.is_loaded()] if self.reranker else []))

    async def load_embedders(self) -> None:
        """Without them, memory is still saved and found by its words."""
        indexer = self.indexer  # A mistake in the model's settings is raised here, and is more than a warning.
        try:
            await indexer.prepare()
            for model in await self.embedders.in_use() if self.embedders.configured else ():
                if model.state == "live" and (mismatch := self.embedders.mismatch(model.spec)):
                    logger.warning("%s", mismatch)
                await self.embedders.embedder(model.id)
        except PgrecallError as error:
            logger.warning("%s", error.message)

    async def aclose(self) -> None:
        await self.read_log.aclose()
        await self.key_uses.aclose()
        await self.database.close()
        if self.replica:
            await self.replica.close()

    def indexing(self) -> AbstractAsyncContextManager[None]:
        return _in_background(self.indexer.run())

    def serving(self) -> AbstractAsyncContextManager[None]:
        """The background work of a process that answers requests."""
        threads.favour_event_loop()
        workers = (self.replica, self.classifier, self.lasting, self.judge, self.distiller)
        return _in_background(self.indexer.run(), *(worker.run(self.activity) for worker in workers if worker))


@asynccontextmanager
async def _in_background(*work: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
    tasks = [asyncio.create_task(each) for each in work]
    try:
        yield
    finally:
        for task in reversed(tasks):
            task.cancel()
            with suppress(asyncio.CancelledError):
                await task


@asynccontextmanager
async def open_service(settings: Settings, kind: type[Service] = Service) -> AsyncIterator[Service]:
    """Starts and migrates the local database. One that an operator runs is never migrated unasked."""
    url = await asyncio.to_thread(database_url, settings)
    async with aclosing(kind(settings, url)) as service:
        if settings.database_url is None and await schema.why_outdated(service.database):
            await asyncio.to_thread(schema.migrate, url)
        yield service
