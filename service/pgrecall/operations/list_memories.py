from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from pgrecall.operations.contract.arguments import Cursor, MaxTokens, Query
from pgrecall.operations.contract.budget import DEFAULT_MAX_TOKENS, Budget, largest_that_fits
from pgrecall.operations.contract.filters import Filters
from pgrecall.operations.contract.operation import operation
from pgrecall.operations.contract.replies import Reply
from pgrecall.operations.contract.stored import StoredMemory
from pgrecall.service import Caller


class ListArguments(Filters):
    retired: bool = False
    """List what was retired, instead of what is current."""
    words: Query | None = None
    """Only what has all these words."""
    cursor: Cursor = None
    limit: Annotated[int, Field(ge=1, le=1000)] = 50
    count_up_to: Annotated[int, Field(ge=0, le=10**9)] = 0
    """Also count what matches, as `total`, stopping at this many."""
    max_tokens: MaxTokens = DEFAULT_MAX_TOKENS


class ListReply(Reply):
    items: list[StoredMemory]
    next_cursor: str | None = None
    """Present while there is more."""
    total: int | None = None
    """How many match on all pages, or `count_up_to` if that is fewer."""

    def shown(self) -> Iterator[str | None]:
        yield from (memory.id for memory in self.items)


@operation("read", scope="project:demo", kind=["document"])
async def list_memories(caller: Caller, arguments: ListArguments) -> ListReply:
    """Browse a scope's current facts, entries, documents and conversations, most recently saved first. With
    `retired`, lists what was retired and can be restored. To find something, search instead."""
    asked = (arguments.scope, arguments.filters() | {"words": arguments.words}, arguments.retired)
    rows = await caller.call_for_rows("list_memories", *asked, arguments.cursor, arguments.limit + 1)
    total = None
    if most := arguments.count_up_to:
        is_whole = arguments.cursor is None and len(rows) <= arguments.limit
        total = min(len(rows), most) if is_whole else await caller.call("count_memories", *asked, most)
    items = [StoredMemory.listed(memory) for (memory,) in rows]

    def reply_keeping(count: int) -> ListReply:
        next_cursor = items[count - 1].id if count < len(items) else None
        return ListReply(items=items[:count], next_cursor=next_cursor, total=total)

    if items and not Budget.of(arguments.max_tokens).holds(reply_keeping(1)):
        items[0] = items[0].abridged()
    return largest_that_fits(reply_keeping, min(len(items), arguments.limit), arguments.max_tokens, at_least=1)
