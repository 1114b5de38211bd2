"""How replies are written: camelCase keys, and no nulls."""

from bisect import bisect_right
from collections.abc import Iterator
from datetime import UTC, date, datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel
from pydantic_core import to_json

from pgrecall.text.hidden import revealed

Instant = Annotated[datetime, AfterValidator(lambda moment: moment.astimezone(UTC))]
SessionDate = Annotated[date | None, Field(serialization_alias="session_date")]


def shortened(text: str, most_bytes: int) -> str:
    """As much of its beginning as takes this many bytes in JSON, with an ellipsis if that is not all."""
    if len(text) <= most_bytes and len(to_json(text)) <= most_bytes:
        return text
    length = bisect_right(range(1, most_bytes), most_bytes, key=lambda end: len(to_json(text[:end] + "…")))
    return text[:length] + "…"


# A document's title is as long as its author made it.
Title = Annotated[str, AfterValidator(lambda title: shortened(revealed(title), 520))]
# SQL has cut it already, but revealing hidden text can lengthen it.
Excerpt = Annotated[str, AfterValidator(lambda words: shortened(revealed(words), 1700))]
# Room for 8,000 characters of any script. Only escapes and revealed text can take more.
Value = Annotated[str, AfterValidator(lambda value: shortened(revealed(value), 32_002))]


class Part(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        use_attribute_docstrings=True,
        defer_build=True,
    )


class Reply(Part):
    ok: bool = True
    _plain: "PlainReply | None" = None

    def as_json(self) -> str:
        return self.model_dump_json(exclude_none=True)

    def as_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_none=True)

    def as_text(self) -> str:
        """Plain lines for a model. A reply that has no such form stays JSON."""
        return self.as_json()

    def in_text(self) -> "PlainReply":
        return self._plain or PlainReply(text=self.as_text())

    def keep_text(self) -> None:
        """For a reply that will not change, so that it is written once, however often it is measured and sent."""
        self._plain = self.in_text()

    def shown(self) -> Iterator[str | None]:
        """For the read log: the ids of the memories whose words it holds."""
        yield from ()


class PlainReply(Reply):
    text: str
    """With `format: "text"`: `id date writer [marks] > stored text`, and so on for each memory."""


class ErrorReply(Reply):
    ok: Literal[False] = False
    error: str
    message: str
    """The cause, and what to do. Its wording may change."""
    field: str | None = None
    """The argument at fault. With `item`, one of that item's, or else the list."""
    item: int | None = None
    """The place, from 0, of the list's item that was refused."""
    hint: str | None = None
    """A command that mends it, or shows how to."""
    current_id: str | None = None
    """On a conflict, the version that is current."""


class IndexState(Part):
    stale: bool
    """Something saved awaits its embedding, its comparison with the rest, or a text rebuild. Its words find it."""
    pending: int | None = None
    """How many passages await embedding."""


class KindCounts(Part):
    facts: int
    entries: int
    documents: int
    conversations: int
    turns: int
