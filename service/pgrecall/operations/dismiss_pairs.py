from typing import Annotated, Self

from pydantic import Field, model_validator

from pgrecall.operations.contract.arguments import Arguments, Label, Scopes
from pgrecall.operations.contract.operation import EXAMPLE_ID, OTHER_EXAMPLE_ID, operation
from pgrecall.operations.contract.replies import Reply
from pgrecall.service import Caller

MOST_DISMISSED = 500


class DismissArguments(Arguments):
    scope: Scopes = "*"
    pairs: Annotated[list[Label], Field(max_length=MOST_DISMISSED)] | None = None
    """Each is the newer's id, a colon, and the older's."""
    restore: bool = False
    """In place of `pairs`: put back all that were dismissed in these scopes."""

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if bool(self.pairs) == self.restore:
            raise ValueError("Give either pairs or restore")
        return self


class DismissReply(Reply):
    count: int
    """How many pairs changed."""


@operation("write", scope="project:demo", pairs=[f"{EXAMPLE_ID}:{OTHER_EXAMPLE_ID}"])
async def dismiss_pairs(caller: Caller, arguments: DismissArguments) -> DismissReply:
    """Take similar pairs out of the review queue without ruling on them. Agents are shown what they were before."""
    sides = [pair.partition(":") for pair in arguments.pairs or ()]
    newer_ids, older_ids = [newer for newer, _, _ in sides], [older for _, _, older in sides]
    return DismissReply(count=await caller.call("dismiss_pairs", arguments.scope, newer_ids or None, older_ids or None))
