"""An operation is declared once, as a typed function. Routes, OpenAPI and commands are derived from it."""

import asyncio
import inspect
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_
from typing import Any, Generic, Literal, TypeVar, cast, get_args, get_type_hints

from pydantic import TypeAdapter

from pgrecall.database.calls import private_call
from pgrecall.database.engine import Statements
from pgrecall.operations.contract.arguments import MIB, Arguments
from pgrecall.operations.contract.budget import replies_in_text
from pgrecall.operations.contract.lines import Style
from pgrecall.operations.contract.masking import mask_write
from pgrecall.operations.contract.replies import PlainReply, Reply
from pgrecall.operations.contract.short_ids import complete_ids
from pgrecall.remote.endpoint import Endpoint
from pgrecall.service import Caller, Service

A = TypeVar("A", bound=Arguments)
R = TypeVar("R", bound=Reply)
Right = Literal["read", "write", "erase", "admin"]

EXAMPLE_ID, OTHER_EXAMPLE_ID = "849424b9e08186b1e906", "5c0d7be1a3f2469e8b17"

_SCOPE_OF = private_call("""
    SELECT s.name FROM memory_private.memories AS m JOIN memory_private.scopes AS s ON s.id = m.scope_id
    WHERE m.public_id = :id
""")


@dataclass(frozen=True)
class Operation(Generic[A, R]):
    name: str
    description: str
    right: Right
    arguments: type[A]
    replies: tuple[type[Reply], ...]
    example: dict[str, Any]
    run: Callable[[Caller, A], Awaitable[R]]

    async def __call__(self, caller: Caller | Endpoint, sent: object) -> R:
        """Performs it here, or at another process's service."""
        if not isinstance(caller, Endpoint):
            return await self.perform(caller, self.arguments.parse(sent))
        response = await asyncio.to_thread(caller.request, "POST", f"/v1/{self.name}", json.dumps(sent).encode())
        if response.status != 200 or "ok" not in response.reply:
            raise caller.failure(response)
        return cast(R, TypeAdapter(reduce(or_, self.replies)).validate_python(response.reply))

    async def perform(self, caller: Caller, arguments: A) -> R:
        await complete_ids(caller, arguments)
        database = await self._database(caller, arguments)
        performer = replace(caller, database=database, request_id=getattr(arguments, "request_id", None))
        if self.right == "write":
            arguments, findings = await mask_write(performer, arguments)
            findings.report(reply := await self.run(performer, arguments))
        else:
            reply = await self.run(performer, arguments)
        await caller.confirm()
        caller.service.read_log.note(caller.agent, self.name, reply.shown())
        return reply

    async def answer(self, caller: Caller, arguments: A, *, brief_in: str | None = None) -> Reply:
        """The reply as it is sent: in text if the arguments have `format: "text"`, or else in brief text if there is a
        scope `brief_in` which it need not name."""
        if getattr(arguments, "format", None) == "text":
            brief_in = None
        elif not brief_in:
            return await self.perform(caller, arguments)
        with replies_in_text(Style(brief_in, with_metadata=getattr(arguments, "include_metadata", False))):
            reply = await self.perform(caller, arguments)
            return reply.in_text() if reply.ok else reply

    async def _database(self, caller: Caller, arguments: A) -> Statements:
        """Which server answers, behind which writes, and how long it may take."""
        service = caller.service
        if self.right == "read":
            return await service.database_for_reads(caller)
        await caller.confirm()
        if self.right == "admin":
            return service.limited
        database = service.database.writing_to(await _written_scope(service, arguments))
        if self.right == "write":  # The largest that is allowed must still fit, so each MiB earns the limit again.
            return database.within(service.settings.statement_timeout * (1 + len(repr(arguments)) // MIB))
        return database  # A limit would make a large scope impossible to erase.


async def _written_scope(service: Service, arguments: Arguments) -> str:
    """A write names a scope or memories. An unknown id stands for itself, and the write then refuses it."""
    named = arguments.model_dump(include={"scope", "id", "ids"})
    if "scope" in named:
        return str(named["scope"])
    first = named["id"] or named["ids"][0]
    found = await service.limited.rows(_SCOPE_OF, id=first)
    return str(found[0].name if found else first)


def operation(right: Right, **example: Any) -> Callable[[Callable[[Caller, A], Awaitable[R]]], Operation[A, R]]:
    """The function's docstring is the description that agents read."""

    def declare(run: Callable[[Caller, A], Awaitable[R]]) -> Operation[A, R]:
        hints = get_type_hints(run)
        description = " ".join((inspect.getdoc(run) or "").split())
        replies = get_args(hints["return"]) or (hints["return"],)
        if "format" in hints["arguments"].model_fields:
            replies += (PlainReply,)
        return Operation(run.__name__, description, right, hints["arguments"], replies, example, run)

    return declare
