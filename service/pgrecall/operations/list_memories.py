from typing import Annotated, Any

from pydantic import Field
from sqlalchemy import text

from pgrecall.operations.arguments import Arguments, Label, MaxTokens, OneOrMore, Scopes
from pgrecall.operations.budget import DEFAULT_MAX_TOKENS, largest_that_fits
from pgrecall.operations.filters import Kind
from pgrecall.operations.operation import operation
from pgrecall.operations.replies import Reply
from pgrecall.operations.things import Thing
from pgrecall.service import Caller
from pgrecall.text.hidden import revealed

_LIST = text("""
    SELECT * FROM memory_private.list_memories(:agent, :scope, :kind, :writer, :retired, :include_history,
                                               :cursor, :at_most)
""")
_WORDS = ("title", "subject", "predicate", "object", "writer_conflict", "text", "preview")


class ListArguments(Arguments):
    scope: Scopes = "global"
    kind: OneOrMore[Kind] = None
    writer: OneOrMore[Label] = None
    """Only what these agents saved."""
    retired: bool = False
    """List what was retired, instead of what is current."""
    include_history: bool = False
    cursor: Label | None = None
    """The last reply's nextCursor."""
    limit: Annotated[int, Field(ge=1, le=1000)] = 50
    max_tokens: MaxTokens = DEFAULT_MAX_TOKENS


class ListReply(Reply):
    items: list[Thing]
    next_cursor: str | None = None
    """Present while there is more."""


@operation("read", scope="project:demo", kind=["document"])
async def list_memories(caller: Caller, arguments: ListArguments) -> ListReply:
    """Browse a scope's current facts, entries, documents and conversations, most recently saved first. With
    `retired`, lists what was retired and can be restored. To find something, search instead."""
    rows = await caller.database.rows(_LIST, **arguments.model_dump(), agent=caller.name, at_most=arguments.limit + 1)
    items = [_shown(thing) for (thing,) in rows]

    def reply_keeping(count: int) -> ListReply:
        return ListReply(items=items[:count], next_cursor=items[count - 1].id if count < len(items) else None)

    return largest_that_fits(reply_keeping, min(len(items), arguments.limit), arguments.max_tokens, at_least=1)


def _shown(thing: dict[str, Any]) -> Thing:
    return Thing(**thing | {name: revealed(thing[name]) for name in _WORDS if thing.get(name)})
