from pgrecall.operations.contract.arguments import Arguments, Label
from pgrecall.operations.contract.operation import EXAMPLE_ID, operation
from pgrecall.operations.contract.replies import Reply
from pgrecall.service import Caller


class MarkLastingArguments(Arguments):
    id: Label
    """A fact, an entry or a turn."""
    lasting: bool
    """For a turn, false keeps its sentences out of briefings, and true leaves them to the guess."""


class MarkLastingReply(Reply):
    id: str
    lasting: bool


@operation("write", id=EXAMPLE_ID, lasting=True)
async def mark_lasting(caller: Caller, arguments: MarkLastingArguments) -> MarkLastingReply:
    """Say whether a memory is worth knowing whatever the task. Its words, writer and dates stay as they are."""
    await caller.decide("mark_lasting", arguments.id, arguments.lasting)
    return MarkLastingReply(**arguments.model_dump())
