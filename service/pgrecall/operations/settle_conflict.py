from typing import Literal

from pgrecall.operations.contract.arguments import Arguments, Label, RequestId
from pgrecall.operations.contract.operation import EXAMPLE_ID, operation
from pgrecall.operations.contract.times import Zone, local_day
from pgrecall.operations.contract.writes import WriteReply, index
from pgrecall.service import Caller


class SettleArguments(Arguments):
    id: Label
    """The fact that carries the writerConflict, or the proposal."""
    keep: Literal["current", "replaced", "proposed"]
    include_answered: bool = False
    """As in list_reviews."""
    timezone: Zone = "UTC"
    request_id: RequestId = None


class SettleReply(WriteReply):
    id: str
    """The value that was kept. A replaced or proposed one is saved again, under a new id."""
    action: Literal["settle"]

    def as_text(self) -> str:
        return f"Settled. The current value is {self.id}"


@operation("write", id=EXAMPLE_ID, keep="current")
async def settle_conflict(caller: Caller, arguments: SettleArguments) -> SettleReply:
    """Close a fact's `writerConflict`, keeping its `current` value or going back to the `replaced` one. The agent whose
    value opened the conflict may not, unless it is an admin. Or, as the pin's owner or an admin, decide a proposal:
    keep the `current` memory or the `proposed` one."""
    today = local_day(None, arguments.timezone)
    outcome = await caller.decide(
        "settle_conflict", arguments.id, arguments.keep, today, arguments.request_id, arguments.include_answered
    )
    return SettleReply(**outcome, indexed=await index(caller, outcome))
