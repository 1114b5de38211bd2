from datetime import date
from typing import Annotated

from pydantic import Field

from pgrecall.operations.contract.arguments import Arguments, Scopes
from pgrecall.operations.contract.operation import operation
from pgrecall.operations.contract.replies import Instant, Part, Reply
from pgrecall.service import Caller


class OverviewArguments(Arguments):
    scope: Scopes = "*"
    days: Annotated[int, Field(ge=1, le=366)] = 30
    """Of activity, up to and with today."""
    offset: Annotated[int, Field(ge=0, le=10**9)] = 0
    """The last reply's nextOffset, for more of `scopes`."""
    limit: Annotated[int, Field(ge=1, le=1000)] = 10


class ScopeSize(Part):
    scope: str
    passages: int
    """Without those of history."""
    changes: int
    changed_at: Instant | None = None


class DayOfActivity(Part):
    day: date
    source: str
    changes: int


class OverviewReply(Reply):
    scopes: list[ScopeSize]
    """Those that hold memory, largest first."""
    next_offset: int | None = None
    """Present while there are more scopes."""
    first_day: date
    activity: list[DayOfActivity]
    """For each UTC day and agent that changed something, in any of the scopes."""


@operation("read", days=7)
async def get_overview(caller: Caller, arguments: OverviewArguments) -> OverviewReply:
    """How large each scope is, and how many changes each agent has made on each day."""
    found = await caller.call("get_overview", arguments.scope, arguments.days, arguments.offset, arguments.limit + 1)
    scopes = found.pop("scopes")
    next_offset = arguments.offset + arguments.limit if len(scopes) > arguments.limit else None
    return OverviewReply(**found, scopes=scopes[: arguments.limit], next_offset=next_offset)
