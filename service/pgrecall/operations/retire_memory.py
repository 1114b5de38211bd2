from typing import Literal

from pgrecall.contract.arguments import Arguments, Label, RequestId
from pgrecall.contract.operation import operation
from pgrecall.contract.replies import Reply
from pgrecall.database.calls import private_call
from pgrecall.service import Caller

EXAMPLE_ID = "849424b9e08186b1e906"

_RETIRE = private_call("SELECT memory_private.retire_memory(:agent, :id, :all_versions, :request_id)")
_RESTORE = private_call("SELECT memory_private.restore_memory(:agent, :id, :all_versions, :request_id)")


class Target(Arguments):
    id: Label
    """A conversation hit's id is one turn's; its noteId is the whole conversation's."""
    all_versions: bool = False
    """Also every other value of the fact, version of the document, or rewording of the entry."""
    request_id: RequestId = None


class RetireReply(Reply):
    id: str
    kind: str
    action: Literal["retire", "restore", "nochange"]
    count: int
    """How many versions changed."""

    def as_text(self) -> str:
        done = {"retire": "Retired", "restore": "Restored", "nochange": "No change to"}[self.action]
        return f"{done} {self.kind} {self.id}"


@operation("write", id=EXAMPLE_ID)
async def retire_memory(caller: Caller, arguments: Target) -> RetireReply:
    """Take back something that should not have been saved. It is hidden from every read, and what it superseded or
    replaced is current again. restore_memory undoes this. For something that was true and has changed, use remember
    instead."""
    return RetireReply(**await caller.database.value(_RETIRE, **arguments.model_dump(), agent=caller.name))


@operation("write", id=EXAMPLE_ID)
async def restore_memory(caller: Caller, arguments: Target) -> RetireReply:
    """Bring back something that was retired, in its old place in history. list_memories with `retired` gives the
    ids."""
    return RetireReply(**await caller.database.value(_RESTORE, **arguments.model_dump(), agent=caller.name))
