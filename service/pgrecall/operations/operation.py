"""An operation is declared once, as a typed function. Routes, OpenAPI and commands are derived from it."""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar, get_args, get_type_hints

from pgrecall.operations.arguments import Arguments
from pgrecall.operations.replies import Reply
from pgrecall.service import Caller, Right

A = TypeVar("A", bound=Arguments)
R = TypeVar("R", bound=Reply)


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
        """Its right decides which server answers, and how long that may take."""
        database = caller.service.database_to(self.right, caller.live_model_id)
        return await self.run(replace(caller, database=database), arguments)


def operation(right: Right, **example: Any) -> Callable[[Callable[[Caller, A], Awaitable[R]]], Operation[A, R]]:
    """The function's docstring is the description that agents read."""

    def declare(run: Callable[[Caller, A], Awaitable[R]]) -> Operation[A, R]:
        hints = get_type_hints(run)
        description = " ".join((inspect.getdoc(run) or "").split())
        replies = get_args(hints["return"]) or (hints["return"],)
        return Operation(run.__name__, description, right, hints["arguments"], replies, example, run)

    return declare
