from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from pgrecall.operations.contract.arguments import MOST_COUNTED, Label, Query
from pgrecall.operations.contract.confirming import ListCursor, ListItem, PageSize, cursor_at, place_of
from pgrecall.operations.contract.filters import Filters
from pgrecall.operations.contract.operation import operation
from pgrecall.operations.contract.replies import KindCounts, Reply
from pgrecall.service import Caller

_SELECTING = {*Filters.model_fields, "words", "retired"} - {"timezone"}


class ChangeArguments(Filters):
    action: Literal["erase", "retire", "restore", "pin", "unpin"]
    ids: Annotated[list[Label], Field(min_length=1, max_length=MOST_COUNTED)] | None = None
    """In place of the filters."""
    words: Query | None = None
    """Only what has all these words, in any form, and these "quoted phrases"."""
    retired: bool = False
    """Only what is retired."""
    all_versions: bool = False
    """Also every other value of each fact, version of each document, and rewording of each entry."""
    undoing: bool = False
    """For taking back your own change: a pin returns to its owner, and conflicts that a value closed reopen."""
    token: Label | None = None
    """The list's. With it, the list is acted on."""
    limit: PageSize = MOST_COUNTED
    cursor: ListCursor = None

    @model_validator(mode="after")
    def _is_one_selection(self) -> Self:
        if bool(self.ids) == bool(self.model_fields_set & _SELECTING):
            raise ValueError(
                "Give ids or filters, and not both" if self.ids else "Give ids, or a scope or other filter"
            )
        if self.cursor and self.token:
            raise ValueError("cursor reads more of the list, and token acts on it. Give only one")
        return self


class ChangeReply(Reply):
    total: int
    """The sum of the counts, which cover every page."""
    counts: KindCounts
    items: list[ListItem] = Field(default_factory=list)
    """A page of what would change."""
    others: list[ListItem] = Field(default_factory=list)
    """All that would become current as a result or stop being so, and proposals that would be closed."""
    next_cursor: str | None = None
    """Present while there is more."""
    token: str | None = None
    """Stands for the whole list. Absent if that is empty."""
    staying: int | None = None
    """How many are `barred`, or are left and may say the same."""
    barred: int | None = None
    """How many were selected but cannot be changed."""
    stays: list[ListItem] = Field(default_factory=list)
    """The first `limit` of those staying."""
    changed: list[str] | None = None
    """After the change, the ids that it was made to."""

    def shown(self) -> Iterator[str | None]:
        yield from (item.id for item in self.items + self.others + self.stays)


@operation("erase", action="erase", scope="project:demo", words="scanner")
async def change_memories(caller: Caller, arguments: ChangeArguments) -> ChangeReply:
    """Erase, retire, restore, pin or unpin these ids, or all that pass the filters. Call it twice. Without `token` it
    lists all that would change, and what would stay. With the list's `token` it changes exactly that, or is refused if
    the list has changed. An erasure also matches historical and retired memory. Only erasing needs the right to erase.
    A list of more than 5,000 is refused, and never cut."""
    asked = arguments.model_dump(include={"action", "ids", "scope", "words", "retired", "all_versions", "undoing"})
    asked["filters"] = arguments.filters()
    if arguments.token:
        return ChangeReply(**await caller.decide("change_selection", asked, MOST_COUNTED, arguments.token))
    start, token = place_of(arguments.cursor)
    reader = replace(caller, database=caller.service.database)  # Only the change takes the scope's turn to write.
    listed = await reader.decide("list_selection", asked, MOST_COUNTED, token, start, arguments.limit)
    return ChangeReply(**listed, next_cursor=cursor_at(start + arguments.limit, listed["total"], listed["token"]))
