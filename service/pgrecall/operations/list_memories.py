from typing import Annotated

from pydantic import Field

from pgrecall.contract.arguments import Arguments, Label, MaxTokens, OneOrMore, Scopes
from pgrecall.contract.budget import DEFAULT_MAX_TOKENS, Budget, largest_that_fits
from pgrecall.contract.filters import Kind, PathPrefix
from pgrecall.contract.metadata import Where
from pgrecall.contract.operation import operation
from pgrecall.contract.replies import Reply
from pgrecall.contract.stored import StoredMemory
from pgrecall.database.calls import as_jsonb, private_call
from pgrecall.service import Caller

_LIST = private_call(
    "SELECT * FROM memory_private.list_memories(:agent, :scope, :filters, :retired, :cursor, :at_most)"
)


class ListArguments(Arguments):
    scope: Scopes = "global"
    kind: OneOrMore[Kind] = None
    writer: OneOrMore[Label] = None
    """Only what these agents saved."""
    where: Where = None
    path_prefix: PathPrefix = None
    retired: bool = False
    """List what was retired, instead of what is current."""
    include_history: bool = False
    cursor: Label | None = None
    """The last reply's nextCursor."""
    limit: Annotated[int, Field(ge=1, le=1000)] = 50
    max_tokens: MaxTokens = DEFAULT_MAX_TOKENS


class ListReply(Reply):
    items: list[StoredMemory]
    next_cursor: str | None = None
    """Present while there is more."""


@operation("read", scope="project:demo", kind=["document"])
async def list_memories(caller: Caller, arguments: ListArguments) -> ListReply:
    """Browse a scope's current facts, entries, documents and conversations, most recently saved first. With
    `retired`, lists what was retired and can be restored. To find something, search instead."""
    filters = as_jsonb(
        {"kinds": arguments.kind, "writers": arguments.writer}
        | arguments.model_dump(include={"include_history", "where", "path_prefix"})
    )
    rows = await caller.database.rows(
        _LIST, **arguments.model_dump(), filters=filters, agent=caller.name, at_most=arguments.limit + 1
    )
    items = [StoredMemory.listed(memory) for (memory,) in rows]

    def reply_keeping(count: int) -> ListReply:
        return ListReply(items=items[:count], next_cursor=items[count - 1].id if count < len(items) else None)

    if items and not Budget.of(arguments.max_tokens).holds(reply_keeping(1)):
        items[0] = items[0].abridged()
    return largest_that_fits(reply_keeping, min(len(items), arguments.limit), arguments.max_tokens, at_least=1)
