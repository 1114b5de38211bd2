"""The list that is read before a change to many memories. sql/write/confirming.sql makes it."""

from typing import Annotated, Literal

from pydantic import Field

from pgrecall.operations.contract.arguments import MOST_COUNTED
from pgrecall.operations.contract.replies import Excerpt, Instant, Part, SessionDate

PageSize = Annotated[int, Field(ge=1, le=MOST_COUNTED, description="The most items in a page of the list.")]
ListCursor = Annotated[
    Annotated[str, Field(pattern=r"^[0-9]{1,4}\.[0-9a-f]{20}$")] | None,
    Field(description="The last reply's nextCursor."),
]

# Each `why`, for a person.
REASONS = {
    "match": "selected",
    "words": "has its words",
    "meaning": "is close in meaning",
    "repeat": "says the same as one that is listed",
    "request": "a request to forget ties it to a match",
    "source": "one that is listed came from it",
    "conversation": "its conversation is listed",
    "distilled": "was distilled from a listed turn",
    "emptied": "all its turns are listed",
    "version": "another version of one that is listed",
    "related": "is linked to one that you selected",
    "rights": "you lack the right in its scope",
    "pinned": "another agent has pinned it",
    "unpinnable": "only a current fact, entry or document can be pinned",
    "returned": "will be current again",
    "displaced": "will no longer be current",
    "proposal": "is a proposal, which will be closed with no decision",
}


class ListItem(Part):
    id: str
    kind: str
    scope: str
    at: Instant
    session_date: SessionDate = None
    source: str
    """The agent that saved it."""
    speaker: str | None = None
    note_path: str | None = None
    state: Literal["retired", "historical"] | None = None
    pinned: bool | None = None
    excerpt: Excerpt
    why: str


def place_of(cursor: str | None) -> tuple[int, str | None]:
    """How many items come before the page, and the token of the list that it is from."""
    start, _, token = (cursor or "0").partition(".")
    return int(start), token or None


def cursor_at(start: int, total: int, token: str | None) -> str | None:
    return f"{start}.{token}" if 0 <= start < total else None
