from pgrecall.database.calls import private_call
from pgrecall.operations.contract.arguments import Arguments, Label
from pgrecall.operations.contract.operation import EXAMPLE_ID, operation
from pgrecall.operations.contract.replies import Reply
from pgrecall.operations.contract.seen import agent_if_unchanged
from pgrecall.service import Caller

_AGENT = agent_if_unchanged("mark_lasting", request_id="NULL")
_MARK = private_call(f"SELECT memory_private.mark_lasting({_AGENT}, :id, :lasting)")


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
    await caller.database.rows(_MARK, **arguments.model_dump(), agent=caller.name, seen=caller.seen)
    return MarkLastingReply(**arguments.model_dump())
