from base64 import urlsafe_b64decode, urlsafe_b64encode
from typing import Annotated

from psycopg.types.json import Jsonb
from pydantic import Field, TypeAdapter

from pgrecall.contract.arguments import Arguments, Scopes
from pgrecall.contract.operation import operation
from pgrecall.contract.replies import Instant, Part, Reply
from pgrecall.database.calls import private_call
from pgrecall.errors import InvalidArgument
from pgrecall.service import Caller

_WHATS_NEW = private_call("SELECT * FROM memory_private.whats_new(:agent, :scope, :seen, :at_most)")
_LAST_CHANGES = private_call("SELECT memory_private.last_changes(:agent, :scope)")
# What a cursor holds: for each scope, the last change that was returned.
_SEEN = TypeAdapter(dict[Annotated[str, Field(pattern=r"^[a-z0-9:._-]+$")], Annotated[int, Field(ge=0, lt=2**63)]])


class FeedArguments(Arguments):
    scope: Scopes = "global"
    cursor: str | None = None
    """The last reply's nextCursor, or `now` to skip to the end. Default: the beginning."""
    limit: Annotated[int, Field(ge=1, le=1000)] = 100


class Change(Part):
    id: str
    kind: str
    scope: str
    action: str
    """store, supersede, backfill, append, retitle, retire, restore or erase."""
    source: str
    """The agent that made the change."""
    at: Instant


class FeedReply(Reply):
    changes: list[Change]
    next_cursor: str
    has_more: bool


@operation("read", scope="project:demo")
async def whats_new(caller: Caller, arguments: FeedArguments) -> FeedReply:
    """What changed since you last looked: who saved, replaced, retired or erased which id, in order and without
    content (read_memory gives that). Keep `nextCursor` and pass it as `cursor` next time; none is ever skipped."""
    who = {"agent": caller.name, "scope": arguments.scope}
    if arguments.cursor == "now":
        seen, rows = await caller.database.value(_LAST_CHANGES, **who), []
    else:
        seen = _decode(arguments.cursor) if arguments.cursor else {}
        rows = list(await caller.database.rows(_WHATS_NEW, **who, seen=Jsonb(seen), at_most=arguments.limit + 1))
    page = rows[: arguments.limit]
    seen |= {change.scope: change.number for change in page}
    return FeedReply(
        changes=[Change(**change._asdict()) for change in page],
        next_cursor=urlsafe_b64encode(_SEEN.dump_json(seen)).decode(),
        has_more=len(rows) > len(page),
    )


def _decode(cursor: str) -> dict[str, int]:
    try:
        return _SEEN.validate_json(urlsafe_b64decode(cursor))
    except ValueError:
        raise InvalidArgument("cursor: that is not a nextCursor from whats_new, nor `now`.") from None
