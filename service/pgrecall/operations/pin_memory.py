from typing import Literal

from pgrecall.operations.contract.arguments import Arguments, Label, RequestId
from pgrecall.operations.contract.operation import EXAMPLE_ID, operation
from pgrecall.operations.contract.replies import Reply
from pgrecall.service import Caller


class PinArguments(Arguments):
    id: Label
    """A fact, an entry or a document."""
    pinned: bool = True
    """False unpins."""
    request_id: RequestId = None


class PinReply(Reply):
    id: str
    kind: str
    action: Literal["pin", "unpin", "nochange"]
    pinned: bool


@operation("write", id=EXAMPLE_ID)
async def pin_memory(caller: Caller, arguments: PinArguments) -> PinReply:
    """Make a memory lead every get_context of its scope, for every agent: a standing rule, say. New versions and
    replacements inherit the pin. Only you or an admin can then change it. Pin little, since each takes room in every
    briefing."""
    return PinReply(**await caller.decide("pin_memory", arguments.id, arguments.pinned, arguments.request_id))
