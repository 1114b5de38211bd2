from collections.abc import Iterator

from pgrecall.database.calls import private_call
from pgrecall.operations.contract.arguments import Arguments, Label
from pgrecall.operations.contract.operation import EXAMPLE_ID, operation
from pgrecall.operations.contract.pairs import Summary
from pgrecall.operations.contract.replies import Reply
from pgrecall.operations.contract.seen import Seen, agent_if_unchanged
from pgrecall.service import Caller

_AGENT = agent_if_unchanged("retire_or_restore", request_id="NULL")
_CHANGE = private_call(f"SELECT memory_private.retire_or_restore({_AGENT}, :id, :all_versions, :retire, :dry_run)")


class RetireOrRestoreArguments(Arguments):
    id: Label
    retire: bool = True
    """False restores."""
    all_versions: bool = False
    dry_run: bool = False
    """Only say what would happen."""


class Affected(Summary):
    current: bool
    """Afterwards. It was the opposite before."""
    pinned: bool


class RetireOrRestoreReply(Reply):
    changed: list[str]
    """The versions that were retired or restored."""
    others: list[Affected]
    """What became current as a result, or stopped being so."""
    seen: Seen = ""

    def shown(self) -> Iterator[str | None]:
        yield from (other.id for other in self.others)


@operation("write", id=EXAMPLE_ID)
async def retire_or_restore(caller: Caller, arguments: RetireOrRestoreArguments) -> RetireOrRestoreReply:
    """retire_memory or restore_memory for a person, who is told what else changes, and may ask first."""
    outcome = await caller.database.value(_CHANGE, **arguments.model_dump(), agent=caller.name, seen=caller.seen)
    return RetireOrRestoreReply(**outcome)
