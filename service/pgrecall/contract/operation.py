"""An operation is declared once, as a typed function. Routes, OpenAPI and commands are derived from it."""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Any, Generic, Literal, TypeVar, get_args, get_type_hints

from pgrecall.contract.arguments import MIB, Arguments
from pgrecall.contract.replies import Reply
from pgrecall.database.engine import Statements
from pgrecall.service import Caller

A = TypeVar("A", bound=Arguments)
R = TypeVar("R", bound=Reply)
Right = Literal["read", "write", "erase"]


@dataclass(frozen=True)
class Operation(Generic[A, R]):
    name: str
    description: str
    right: Right
    arguments: type[A]
    replies: tuple[type[Reply], ...]
    example: dict[str, Any]
    run: Callable[[Caller, A], Awaitable[R]]

    async def __call__(self, caller: Caller, sent: object) -> R:
        return await self.perform(caller, self.arguments.parse(sent))

    async def perform(self, caller: Caller, arguments: A) -> R:
        return await self.run(replace(caller, database=self._database(caller, arguments)), arguments)

    def _database(self, caller: Caller, arguments: A) -> Statements:
        """Which server answers, and how long it may take."""
        service = caller.service
        if self.right == "read":
            return service.database_for_reads(caller.live_model_id)
        if self.right == "write":  # The largest that is allowed must still fit, so each MiB earns the limit again.
            return service.database.within(service.settings.statement_timeout * (1 + len(repr(arguments)) // MIB))
        return service.database  # A limit would make a large scope impossible to erase.


def operation(right: Right, **example: Any) -> Callable[[Callable[[Caller, A], Awaitable[R]]], Operation[A, R]]:
    """The function's docstring is the description that agents read."""

    def declare(run: Callable[[Caller, A], Awaitable[R]]) -> Operation[A, R]:
        hints = get_type_hints(run)
        description = " ".join((inspect.getdoc(run) or "").split())
        replies = get_args(hints["return"]) or (hints["return"],)
        return Operation(run.__name__, description, right, hints["arguments"], replies, example, run)

    return declare
