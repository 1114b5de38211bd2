"""How replies are written: camelCase keys, and no nulls."""

from datetime import UTC, date, datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

Instant = Annotated[datetime, AfterValidator(lambda moment: moment.astimezone(UTC))]
SessionDate = Annotated[date | None, Field(serialization_alias="session_date")]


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

    def as_json(self) -> str:
        return self.model_dump_json(exclude_none=True)

    def as_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_none=True)


class ErrorReply(Reply):
    ok: Literal[False] = False
    error: str
    message: str
    """The cause, and what to do."""
    current_id: str | None = None
    """On a conflict, the version that is current."""


class IndexState(Part):
    stale: bool
    """Something saved awaits its embedding. Until then it is found by its words."""
    pending: int | None = None
    """How many passages do."""


class KindCounts(Part):
    facts: int
    entries: int
    documents: int
    conversations: int
    turns: int
