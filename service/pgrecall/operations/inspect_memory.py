from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from pgrecall.operations.contract.arguments import Arguments, Cursor, Label
from pgrecall.operations.contract.operation import EXAMPLE_ID, operation
from pgrecall.operations.contract.pairs import Relation, Seen, Summary
from pgrecall.operations.contract.replies import Instant, Part
from pgrecall.operations.contract.stored import StoredMemory
from pgrecall.operations.contract.times import Moment, Zone, instant
from pgrecall.operations.read_memory import ReadReply, Said
from pgrecall.service import Caller


class InspectArguments(Arguments):
    id: Label
    cursor: Cursor = None
    limit: Annotated[int, Field(ge=1, le=2000)] = 100
    """The most turns on a page."""
    alone: bool = False
    """Leave out its other versions, turns, corrections and decisions."""
    as_of: Moment | None = None
    """Also say which of its versions held then. A bare date means the end of that day."""
    timezone: Zone = "UTC"


class Decision(Part):
    relation: Literal[Relation, "settles"]
    proposed: bool
    """It settled a proposal, and not a conflict."""
    source: str
    at: Instant
    newer: Summary
    older: Summary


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
    decisions: list[Decision]
    """The rulings and settlements that stand on it, and the latest on its other versions."""
    proposals: list[str] | None = None
    """The versions that were only proposed to a pin's owner. They are stored as retired."""
    current_then: list[str] | None = None
    """The versions that held at `as_of`."""
    lasting: bool | None = None
    """For a fact or entry."""
    lasting_sentences: list[str] | None = None
    """For a turn or a rules file: those that are guessed to be lasting."""
    marked_lasting: bool | None = None
    """What someone said. Absent while it is a guess."""
    seen: Seen = ""

    def shown(self) -> Iterator[str | None]:
        yield from super().shown()
        for decision in self.decisions:
            yield from (decision.newer.id, decision.older.id)
        if self.previous:
            yield self.previous.id
        if self.conversation:
            yield from self.conversation.shown()


@operation("read", id=EXAMPLE_ID)
async def inspect_memory(caller: Caller, arguments: InspectArguments) -> InspectReply:
    """read_memory for a person who checks or edits a memory. It includes what is retired, and has no token budget.
    All text is exactly as it was saved, so hidden text is not revealed."""
    as_of = instant(arguments.as_of, arguments.timezone, end_of_day=True)
    stored = await caller.call("inspect_memory", arguments.id, arguments.cursor, arguments.limit + 1, as_of)
    if arguments.alone:
        stored |= dict.fromkeys(("history", "previous", "conversation", "turns", "corrections")) | {"decisions": []}
    reply = InspectReply(**stored)
    page = reply.conversation or reply
    if page.turns and len(page.turns) > arguments.limit:
        page.turns.pop()
        page.next_cursor = page.turns[-1].id
    return reply
