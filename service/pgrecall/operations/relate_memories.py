from typing import Literal, Self

from pydantic import model_validator

from pgrecall.operations.contract.arguments import Arguments, Ids, Label, RequestId
from pgrecall.operations.contract.operation import EXAMPLE_ID, OTHER_EXAMPLE_ID, operation
from pgrecall.operations.contract.pairs import Relation
from pgrecall.operations.contract.writes import MayPropose
from pgrecall.service import Caller


class RelateArguments(Arguments):
    id: Label
    """A fact, entry, document or turn: the one that holds now."""
    other: Label | None = None
    """Another of the same scope: the outdated one."""
    others: Ids = None
    """Several, in place of `other`. If one is refused, none changes."""
    relation: Relation
    request_id: RequestId = None

    @model_validator(mode="after")
    def _names_the_other_side_once(self) -> Self:
        if (self.other is None) == (self.others is None):
            raise ValueError("Give either other or others")
        return self


class RelateReply(MayPropose):
    id: str
    other: str | None = None
    others: list[str] | None = None
    relation: Relation
    action: Literal["relate", "nochange"]
    """nochange if every ruling already stood."""

    def as_text(self) -> str:
        ruling = f"{self.id} {self.relation} {self.other or ' '.join(self.others or ())}"
        if self.proposed:
            return self.as_proposal(ruling)
        return f"{'Already ruled' if self.action == 'nochange' else 'Ruled'}: {ruling}"


@operation("write", id=EXAMPLE_ID, other=OTHER_EXAMPLE_ID, relation="replaces")
async def relate_memories(caller: Caller, arguments: RelateArguments) -> RelateReply:
    """Say how a memory stands to others, such as the one you just saved and its `similar`, or a hit's `newer` and that
    hit. `replaces`: `id` outdates them, and they become history. `corrects`: it outdates part, so both stay and arrive
    together. `repeats`: they say the same, and only the newer is shown. `coexists`: both hold, even two values of one
    fact. A later ruling on a pair undoes this one."""
    others, is_list = [arguments.other] if arguments.other else arguments.others, not arguments.other
    outcome = await caller.decide(
        "relate_memories", arguments.id, others, is_list, arguments.relation, arguments.request_id
    )
    return RelateReply(**arguments.model_dump() | outcome)
