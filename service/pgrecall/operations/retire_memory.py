from typing import Literal, Self

from pydantic import model_validator

from pgrecall.operations.contract.arguments import Arguments, Ids, Label, RequestId
from pgrecall.operations.contract.operation import EXAMPLE_ID, operation
from pgrecall.operations.contract.replies import Part, Reply
from pgrecall.service import Caller


class Target(Arguments):
    id: Label | None = None
    """A conversation hit's id is one turn's; its noteId is the whole conversation's."""
    ids: Ids = None
    """In place of `id`: up to 100. If one is refused, none changes."""
    all_versions: bool = False
    """Also every other value of the fact, version of the document, or rewording of the entry."""
    request_id: RequestId = None

    @model_validator(mode="after")
    def _names_id_or_ids(self) -> Self:
        if (self.id is None) == (self.ids is None):
            raise ValueError("Give id or ids, and not both" if self.id else "id is required, or else ids")
        return self


class Retired(Part):
    id: str
    kind: str
    action: Literal["retire", "restore", "nochange"]
    count: int

    def as_text(self) -> str:
        done = {"retire": "Retired", "restore": "Restored", "nochange": "No change to"}[self.action]
        return f"{done} {self.kind} {self.id}"


class RetireReply(Reply):
    id: str | None = None
    kind: str | None = None
    action: Literal["retire", "restore", "nochange"]
    count: int
    """How many versions changed."""
    results: list[Retired] | None = None
    """With `ids`, in place of `id` and `kind`: one for each, in order."""

    def as_text(self) -> str:
        return "\n".join(each.as_text() for each in self.results or [Retired(**self.model_dump())])


@operation("write", id=EXAMPLE_ID)
async def retire_memory(caller: Caller, arguments: Target) -> RetireReply:
    """Take back something that should not have been saved. It is hidden from every read, and what it superseded or
    replaced is current again. restore_memory undoes this. For something that was true and has changed, use remember
    instead."""
    return await _set_retired(caller, "retire", arguments)


@operation("write", id=EXAMPLE_ID)
async def restore_memory(caller: Caller, arguments: Target) -> RetireReply:
    """Bring back something that was retired, in its old place in history. list_memories with `retired` gives the
    ids."""
    return await _set_retired(caller, "restore", arguments)


async def _set_retired(caller: Caller, action: Literal["retire", "restore"], arguments: Target) -> RetireReply:
    all_versions, request_id = arguments.all_versions, arguments.request_id
    if not arguments.ids:
        outcome = await caller.call("set_retired", arguments.id, all_versions, action == "retire", request_id)
        return RetireReply(**outcome)
    outcomes = await caller.call("change_many", action, arguments.ids, all_versions, request_id, None)
    results = [Retired(**outcome) for outcome in outcomes]
    count = sum(result.count for result in results)
    return RetireReply(action=action if count else "nochange", count=count, results=results)
