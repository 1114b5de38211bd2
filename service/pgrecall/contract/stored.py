"""A stored memory, as read_memory and list_memories show it."""

from typing import Literal

from pgrecall.contract.replies import Instant, Part, SessionDate


class StoredMemory(Part):
    id: str | None = None
    kind: Literal["fact", "entry", "document", "conversation", "turn"]
    scope: str
    source: str | None = None
    """The agent that saved it."""
    at: Instant | None = None
    saved_at: Instant | None = None
    session_date: SessionDate = None
    current: bool | None = None
    valid_to: Instant | None = None
    """When it was, or will be, superseded."""
    retired: bool | None = None
    note_path: str | None = None
    note_id: str | None = None
    """A turn's conversation."""
    title: str | None = None
    subject: str | None = None
    predicate: str | None = None
    object: str | None = None
    """Absent from a fact that records the end of a value."""
    writer_conflict: str | None = None
    speaker: str | None = None
    ref: str | None = None
    via: str | None = None
    text: str | None = None
    preview: str | None = None
    """Stands in for a long text. read_memory gives it whole."""
