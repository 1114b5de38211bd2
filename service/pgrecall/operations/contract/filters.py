"""The arguments that narrow a search."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from pgrecall.operations.contract.arguments import Arguments, Label, OneOrMore, Scopes
from pgrecall.operations.contract.metadata import Where
from pgrecall.operations.contract.times import Day, Moment, Zone, instant

Kind = Literal["fact", "entry", "document", "conversation"]
PathPrefix = Annotated[str | None, Field(max_length=512, description="Only notes whose path begins so.")]


class HistoryArguments(Arguments):
    scope: Scopes = "global"
    include_history: bool = False
    """Also return superseded memory, labelled as such."""
    as_of: Moment | None = None
    """Memory as it stood at this instant (ISO 8601). A bare date means the end of that day."""
    timezone: Zone = "UTC"

    def filters(self) -> dict[str, object]:
        """Under the names of the fields of SQL's type `filters`."""
        as_of = instant(self.as_of, self.timezone, end_of_day=True)
        return {"include_history": self.include_history, "as_of": as_of}


class Selection(HistoryArguments):
    where: Where = None
    path_prefix: PathPrefix = None

    def filters(self) -> dict[str, object]:
        return super().filters() | {"where": self.where, "path_prefix": self.path_prefix}


class Filters(Selection):
    since: Day | None = None
    """Only hits dated this day or later."""
    until: Day | None = None
    """Only hits dated this day or earlier."""
    kind: OneOrMore[Kind] = None
    writer: OneOrMore[Label] = None
    """Only what these agents saved."""

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise ValueError("since is later than until, so nothing could match")
        return self

    def filters(self) -> dict[str, object]:
        return super().filters() | {
            "since": self.since,
            "until": self.until,
            "kinds": self.kind,
            "writers": self.writer,
        }
