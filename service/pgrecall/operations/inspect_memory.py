from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from pgrecall.database.calls import private_call
from pgrecall.operations.contract.arguments import Arguments, Label
from pgrecall.operations.contract.operation import EXAMPLE_ID, operation
from pgrecall.operations.contract.stored import StoredMemory
from pgrecall.operations.read_memory import ReadReply, Said
from pgrecall.service import Caller

_INSPECT = private_call("SELECT memory_private.inspect_memory(:agent, :id, :cursor, :at_most)")


class InspectArguments(Arguments):
    id: Label
    cursor: Label | None = None
    """The last reply's nextCursor."""
    limit: Annotated[int, Field(ge=1, le=2000)] = 100
    """The most turns on a page."""


class InspectedTurn(Said):
    retired: bool

    def as_text(self) -> str:
        return f"[retired] {super().as_text()}" if self.retired else super().as_text()


class Inspected(ReadReply):
    id: str
    turns: list[InspectedTurn] | None = None  # type: ignore[assignment]


class InspectReply(Inspected):
    previous: StoredMemory | None = None
    """The version before this one, whole."""
    conversation: Inspected | None = None
    """For a turn: a page of its conversation, which begins a few turns before it."""

    def shown(self) -> Iterator[str | None]:
        yield from super().shown()
        if self.previous:
            yield self.previous.id
        if self.conversation:
            yield from self.conversation.shown()


@operation("read", id=EXAMPLE_ID)
async def inspect_memory(caller: Caller, arguments: InspectArguments) -> InspectReply:
    """read_memory for a person who checks or edits a memory. It includes what is retired, and has no token budget.
    All text is exactly as it was saved, so hidden text is not revealed."""
    stored = await caller.database.value(
        _INSPECT, **arguments.model_dump(), agent=caller.name, at_most=arguments.limit + 1
    )
    reply = InspectReply(**stored)
    page = reply.conversation or reply
    if page.turns and len(page.turns) > arguments.limit:
        page.turns.pop()
        page.next_cursor = page.turns[-1].id
    return reply
