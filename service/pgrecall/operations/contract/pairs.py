"""How replies show two memories that may be about the same thing, and what was ruled on them."""

from typing import Literal

from pgrecall.operations.contract.lines import heading, name, quoted
from pgrecall.operations.contract.replies import Excerpt, Instant, Part, SessionDate

Relation = Literal["replaces", "corrects", "repeats", "coexists"]


class Summary(Part):
    id: str
    kind: Literal["fact", "entry"]
    text: Excerpt
    """A long one is cut, and ends in …"""
    session_date: SessionDate = None
    source: str

    def as_text(self) -> str:
        return f"{heading(self.id, self.session_date, name(self.source))} {quoted(self.text)}"


class Newer(Part):
    id: str
    at: Instant
    source: str
    text: Excerpt | None = None
    """Present unless it is among the hits."""


class Ruling(Part):
    id: str
    other: str
    relation: Relation
    source: str
    at: Instant
