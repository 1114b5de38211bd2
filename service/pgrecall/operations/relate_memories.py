from typing import Literal

from pgrecall.database.calls import private_call
from pgrecall.operations.contract.arguments import Arguments, Label, RequestId
from pgrecall.operations.contract.operation import EXAMPLE_ID, OTHER_EXAMPLE_ID, operation
from pgrecall.operations.contract.pairs import Relation
from pgrecall.operations.contract.replies import Reply
from pgrecall.service import Caller

_RELATE = private_call("SELECT memory_private.relate_memories(:agent, :id, :other, :relation, :request_id)")


class RelateArguments(Arguments):
    id: Label
    """A fact or entry. With `replaces`, the one that holds now."""
    other: Label
    """Another of the same scope. With `replaces`, the outdated one."""
    relation: Relation
    request_id: RequestId = None


class RelateReply(Reply):
    id: str
    other: str
    relation: Relation
    action: Literal["relate", "nochange"]

    def as_text(self) -> str:
        return f"{'Already ruled' if self.action == 'nochange' else 'Ruled'}: {self.id} {self.relation} {self.other}"


@operation("write", id=EXAMPLE_ID, other=OTHER_EXAMPLE_ID, relation="replaces")
async def relate_memories(caller: Caller, arguments: RelateArguments) -> RelateReply:
    """Say how two facts or entries stand, such as the one you just saved and one in its `similar`, or a hit's `newer`
    and that hit. `replaces`: `id` outdates `other`, which becomes history. `repeats`: they say the same, and only the
    newer is shown. `coexists`: both hold, so stop pairing them. A later ruling on the pair undoes this one."""
    outcome = await caller.database.value(_RELATE, **arguments.model_dump(), agent=caller.name)
    return RelateReply(**arguments.model_dump(), action=outcome["action"])
