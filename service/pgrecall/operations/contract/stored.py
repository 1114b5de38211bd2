"""A stored memory, as read_memory and list_memories show it."""

from typing import Any, Literal, Self

from pgrecall.operations.contract.lines import heading, joined, minute, name, one_line, spoken
from pgrecall.operations.contract.metadata import Fields, metadata_line, written
from pgrecall.operations.contract.replies import Instant, Part, SessionDate, shortened
from pgrecall.text.hidden import revealed

_WRITTEN_BY_AGENTS = (
    "note_path",
    "title",
    "subject",
    "predicate",
    "object",
    "writer_conflict",
    "speaker",
    "ref",
    "via",
    "text",
    "preview",
)
_ABRIDGED_BYTES = 300
# Room for a conversation's longest title. A document's has no limit, and is also in its text.
LONGEST_TITLE_BYTES = 3100


class StoredMemory(Part):
    id: str | None = None
    kind: Literal["fact", "entry", "document", "conversation", "turn"]
    scope: str
    source: str | None = None
    """The agent that saved it."""
    at: Instant | None = None
    saved_at: Instant | None = None
    first_saved_at: Instant | None = None
    """For a later version of a document, when the first that is not retired was saved."""
    session_date: SessionDate = None
    current: bool | None = None
    valid_to: Instant | None = None
    """When it was, or will be, superseded, ruled outdated or expired."""
    expires_at: Instant | None = None
    pinned: bool | None = None
    retired: bool | None = None
    corrected: bool | None = None
    """In a list: a later memory corrects part of it."""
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
    paths: list[str] | None = None
    """Globs of the files that it was tied to."""
    metadata: Fields | None = None
    text: str | None = None
    preview: str | None = None
    """Stands in for a long text. read_memory gives it whole."""
    truncated: bool | None = None
    """A field ending in … was shortened, or a list was, or metadata was left out, to fit max_tokens."""

    @classmethod
    def listed(cls, stored: dict[str, Any]) -> Self:
        """As an item of a list, with hidden text revealed."""
        words = {name: revealed(stored[name]) for name in _WRITTEN_BY_AGENTS if stored.get(name)}
        if "title" in words:
            words["title"] = shortened(words["title"], LONGEST_TITLE_BYTES)
        return cls(**stored | words)

    def as_lines(self) -> str:
        marks = {
            "historical": self.current is False,
            "retired": self.retired,
            "corrected": self.corrected,
            "pinned": self.pinned,
            "truncated": self.truncated,
            f"expires {self.expires_at and minute(self.expires_at)}": self.expires_at,
        }
        about = heading(
            self.id,
            self.session_date,
            self.source and name(self.source),
            self.kind,
            self.note_id and f"of {self.note_id}",
            self.kind != "entry" and self.note_path and name(self.note_path),
            self.title and f"titled {name(self.title)}",
            marks=[mark for mark, holds in marks.items() if holds],
        )
        fact = self.subject and f"{self.subject} — {self.predicate}: {self.object or '(no value shown)'}"
        words = joined(fact, self.text or self.preview)
        return joined(
            heading(about, words and spoken(self.speaker, words)),
            f"Paths: {' '.join(map(name, self.paths))}" if self.paths else None,
            metadata_line(self.metadata),
            self.writer_conflict and one_line(self.writer_conflict),
        )

    def abridged(self) -> Self:
        whole = {name: words for name in _WRITTEN_BY_AGENTS if (words := getattr(self, name))}
        cut: dict[str, Any] = {
            name: short for name, words in whole.items() if (short := shortened(words, _ABRIDGED_BYTES)) != words
        }
        if self.metadata and len(written(self.metadata).encode()) > _ABRIDGED_BYTES:
            cut["metadata"] = None
        if len("".join(self.paths or ()).encode()) > _ABRIDGED_BYTES:
            cut["paths"] = None
        if "text" in cut:
            cut |= {"text": None, "preview": cut["text"]}
        return self.model_copy(update=cut | {"truncated": True}) if cut else self
