"""How replies show two memories that may be about the same thing, and what was ruled on them."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field
from pydantic.json_schema import SkipJsonSchema

from pgrecall.operations.contract.lines import heading, name, quoted, shown_id
from pgrecall.operations.contract.replies import Excerpt, Instant, Part, SessionDate, Value

Relation = Literal["replaces", "corrects", "repeats", "coexists"]
Guess = Literal["replaces", "repeats"]
Confidence = Annotated[float, AfterValidator(lambda confidence: round(confidence, 2))]
# A mark of the state that a reply shows, for `Caller.seen`. Only the console uses it, so it is not sent.
Seen = Annotated[SkipJsonSchema[str], Field(exclude=True)]


class Summary(Part):
    id: str
    kind: Literal["fact", "entry", "turn", "document"]
    text: Excerpt
    """A long one is cut, and ends in …"""
    session_date: SessionDate = None
    source: str

    def as_text(self) -> str:
        return f"{heading(self.id, self.session_date, name(self.source))} {quoted(self.text)}"


class Similar(Summary):
    relation: Guess
    """What the new memory probably does to this one."""
    confidence: Confidence
    """From 0 to 1."""


class EarlierValue(Part):
    id: str
    object: Value

    def as_text(self) -> str:
        return f"Earlier value that probably still holds: {shown_id(self.id)} {quoted(self.object)}"


class Newer(Part):
    id: str
    """A fact's, an entry's or a turn's."""
    at: Instant
    source: str
    confidence: Confidence
    """From 0 to 1."""
    text: Excerpt | None = None
    """Present unless it is among the hits."""


class Ruling(Part):
    id: str
    other: str
    relation: Relation
    source: str
    at: Instant
