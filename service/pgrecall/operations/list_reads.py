import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated, Self

from pydantic import Field, model_validator

from pgrecall.errors import InvalidArgument
from pgrecall.operations.contract.arguments import Arguments, Cursor, Label, Scopes
from pgrecall.operations.contract.operation import operation
from pgrecall.operations.contract.replies import Instant, Part, Reply
from pgrecall.service import Caller

# The last read's time in UTC, and its nonce.
_CURSOR = re.compile(r"([0-9]{20})-([0-9a-f]{1,8})")
_TIME = "%Y%m%d%H%M%S%f"


class ReadsArguments(Arguments):
    id: Label | None = None
    """Only the reads that showed this memory."""
    agent: Label | None = None
    """Only this agent's."""
    scope: Scopes = "*"
    cursor: Cursor = None
    limit: Annotated[int, Field(ge=1, le=1000)] = 50
    each_agent_once: bool = False
    """With `id`: only each agent's last read of it."""

    @model_validator(mode="after")
    def _names_the_memory(self) -> Self:
        if self.each_agent_once and not self.id:
            raise ValueError("each_agent_once needs an id")
        return self


class Read(Part):
    agent: str
    operation: str
    at: Instant
    ids: list[str]
    """What the reply showed, in the scopes asked for. A turn's conversation is listed too."""


class ReadsReply(Reply):
    items: list[Read]
    next_cursor: str | None = None
    """Present while there is more."""


@operation("admin", agent="support", scope="project:demo")
async def list_reads(caller: Caller, arguments: ReadsArguments) -> ReadsReply:
    """Who was shown which memories in the last 30 days, newest first. The log holds ids, and never a query or any
    text. What was erased is no longer in it."""
    before = _decode(arguments.cursor) if arguments.cursor else (None, None)
    await caller.service.read_log.flush()
    wanted = (arguments.id, arguments.agent, arguments.scope)
    rows = await caller.call_for_rows("list_reads", *wanted, *before, arguments.limit + 1, arguments.each_agent_once)
    page = rows[: arguments.limit]
    return ReadsReply(
        items=[Read(**row._asdict()) for row in page],
        next_cursor=f"{page[-1].at.astimezone(UTC):{_TIME}}-{page[-1].nonce:x}" if len(page) < len(rows) else None,
    )


def _decode(cursor: str) -> tuple[datetime, int]:
    if (found := _CURSOR.fullmatch(cursor)) and (nonce := int(found[2], 16)) < 2**31:
        with suppress(ValueError):
            return datetime.strptime(found[1], _TIME).replace(tzinfo=UTC), nonce
    raise InvalidArgument("cursor: that is not a nextCursor from list_reads.", field="cursor")
