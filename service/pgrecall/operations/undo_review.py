from typing import Literal

from pgrecall.operations.contract.arguments import Arguments, Label, RequestId
from pgrecall.operations.contract.operation import EXAMPLE_ID, OTHER_EXAMPLE_ID, operation
from pgrecall.operations.contract.pairs import Relation
from pgrecall.operations.contract.replies import Reply
from pgrecall.service import Caller


class UndoArguments(Arguments):
    id: Label
    """One side of the pair or conflict."""
    other: Label | None = None
    """The other side. Without it, the fact's last settlement is undone."""
    relation: Relation | None = None
    """Undo only if this is still the ruling, with `id` and `other` as relate_memories was given them."""
    request_id: RequestId = None


class UndoReply(Reply):
    id: str
    action: Literal["reopen"]


@operation("write", id=EXAMPLE_ID, other=OTHER_EXAMPLE_ID)
async def undo_review(caller: Caller, arguments: UndoArguments) -> UndoReply:
    """Take back a ruling or a settlement, so that the pair or conflict is undecided again. A value that the settlement
    saved again is retired. It is refused if either side has since been replaced, retired or erased."""
    outcome = await caller.decide(
        "undo_review", arguments.id, arguments.other, arguments.relation, arguments.request_id
    )
    return UndoReply(**outcome)
