import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from typing import Annotated

from pydantic import Field, TypeAdapter

from pgrecall.errors import InvalidArgument
from pgrecall.operations.contract.arguments import Arguments, Scopes
from pgrecall.operations.contract.operation import operation
from pgrecall.operations.contract.replies import Instant, Part, Reply
from pgrecall.service import Caller

# A position is, for each scope, the last change that was returned. A cursor carries a short one itself. A longer one
# is stored, and the cursor is `<its id>.<the scopes that have moved on since>`.
_MOST_BYTES_CARRIED = 200
_STORED = re.compile(r"([0-9a-f]{20})\.(.*)")
# sql/read/whats_new.sql says what a place is. A bare number is from a release up to 0.2.0.
_Place = Annotated[str, Field(pattern=r"^[0-9]{1,18}:[0-9a-f]{8}$")] | Annotated[int, Field(ge=0, lt=2**63)]
_SEEN = TypeAdapter(dict[Annotated[str, Field(pattern=r"^[a-z0-9:._-]+$")], _Place])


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
    """store, supersede, backfill, append, retitle, retire, restore, erase, relate, propose, settle, reopen, pin or
    unpin."""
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
    primary = caller.service.limited  # A replica cannot store a position, or note that one is in use.
    stored: dict[str, _Place] = {}
    if arguments.cursor == "now":
        stored_id, carried, rows = None, await caller.call("last_changes", arguments.scope), []
    else:
        stored_id, carried = _decode(arguments.cursor) if arguments.cursor else (None, {})
        if stored_id:
            stored = await primary.call("load_feed_position", caller.name, stored_id)
        rows = list(await caller.call_for_rows("whats_new", arguments.scope, stored | carried, arguments.limit + 1))
    page = rows[: arguments.limit]
    carried |= {change.key: change.place for change in page}
    if len(_SEEN.dump_json(carried)) > _MOST_BYTES_CARRIED:
        stored_id = await primary.call("save_feed_position", caller.name, stored | carried)
        carried = {}
    return FeedReply(
        changes=[Change(**change._asdict()) for change in page],
        next_cursor=(f"{stored_id}." if stored_id else "") + urlsafe_b64encode(_SEEN.dump_json(carried)).decode(),
        has_more=len(rows) > len(page),
    )


def _decode(cursor: str) -> tuple[str | None, dict[str, _Place]]:
    stored_id, carried = (found[1], found[2]) if (found := _STORED.fullmatch(cursor)) else (None, cursor)
    try:
        return stored_id, _SEEN.validate_json(urlsafe_b64decode(carried))
    except ValueError:
        raise InvalidArgument("cursor: that is not a nextCursor from whats_new, nor `now`.", field="cursor") from None
