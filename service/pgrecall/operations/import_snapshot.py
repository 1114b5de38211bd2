"""The lines of an export, and how an admin loads them. docs/import-export.md describes the format."""

from collections.abc import Iterator
from hashlib import sha256
from typing import Annotated, Any, Literal, Self

from pydantic import AwareDatetime, Field, model_validator

from pgrecall.database.calls import as_jsonb
from pgrecall.operations.configure_scope import ExportedSettings
from pgrecall.operations.contract.arguments import (
    MIB,
    AgentName,
    Arguments,
    Label,
    NotePath,
    Scope,
    Statement,
    at_most_bytes,
)
from pgrecall.operations.contract.metadata import Metadata
from pgrecall.operations.contract.operation import operation
from pgrecall.operations.contract.pairs import Relation
from pgrecall.operations.contract.paths import Globs
from pgrecall.operations.contract.times import Day
from pgrecall.operations.import_records import MOST_RECORDS, ImportArguments, ImportReply, Result
from pgrecall.process import threads
from pgrecall.service import Caller
from pgrecall.text.cutting import StoredText, passages_of

# What a memory of each kind must have, and what else it may.
_CONTENT = {
    "fact": (
        {"subject", "predicate", "session_date"},
        {"object", "text", "via", "paths", "metadata", "distilled_from", "lasting"},
    ),
    "entry": ({"text", "session_date"}, {"via", "paths", "metadata", "distilled_from", "lasting"}),
    "document": ({"path", "text"}, {"title", "metadata"}),
    "conversation": ({"path"}, {"title", "metadata"}),
    "turn": ({"series", "speaker", "text", "session_date"}, {"ref", "gap", "distilled", "metadata"}),
}
_ERASABLE = {name for needed, optional in _CONTENT.values() for name in needed | optional} - {"series", "session_date"}

Id = Annotated[str, Field(pattern=r"^[0-9a-f]{20}$")]


class Writer(Arguments):
    kind: Literal["agent"] = "agent"
    name: AgentName
    revoked_at: AwareDatetime | None = None


class Overruled(Arguments):
    replaced: Id
    settled_at: AwareDatetime | None = None


class ExportedRuling(Arguments):
    id: Id
    other: Id
    relation: Literal[Relation, "settles", "proposes", "forgets", "reopens"]
    source: AgentName
    at: AwareDatetime
    saved_at: AwareDatetime


class ExportedPin(Arguments):
    pinned: bool
    source: AgentName
    at: AwareDatetime
    saved_at: AwareDatetime


class Mark(Arguments):
    origin: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
    pruned: bool


class ExportedOrigin(Mark):
    dated: bool
    is_last: bool
    owned: bool


class Exported(Arguments):
    kind: Literal["fact", "entry", "document", "conversation", "turn"]
    id: Id
    scope: Scope
    series: Id | None = None
    follows: Id | None = None
    """The memory before it in its series. A file says this by the order of its lines."""
    source: AgentName
    at: AwareDatetime
    saved_at: AwareDatetime
    session_date: Day | None = None
    undated: bool | None = None
    is_added: Literal[True] | None = None
    lasting: bool | None = None
    expires_at: AwareDatetime | None = None
    retired_at: AwareDatetime | None = None
    erased_at: AwareDatetime | None = None
    path: NotePath | None = None
    title: str | None = None
    subject: Label | None = None
    predicate: Label | None = None
    object: Statement | None = None
    speaker: Label | None = None
    ref: Label | None = None
    via: Label | None = None
    paths: Globs = None
    text: Annotated[str, at_most_bytes(2 * MIB, "2 MiB")] | None = None
    metadata: Metadata = None
    """A turn that gives none, not even {}, has its conversation's."""
    gap: Annotated[int, Field(ge=1, le=1_000_000)] | None = None
    distilled: bool | None = None
    distilled_from: Annotated[list[Id], Field(max_length=1000)] | None = None
    corrects: Id | None = None
    conflict: Overruled | None = None
    rulings: list[ExportedRuling] | None = None
    pins: list[ExportedPin] | None = None
    origins: list[ExportedOrigin] | None = None
    imported: list[Mark] | None = None
    """What versions 1 and 2 have in place of `origins`."""

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        needed, optional = (set(), set()) if self.erased_at else _CONTENT[self.kind]
        if missing := needed - self.model_fields_set:
            raise ValueError(f"This {self.kind} lacks its {min(missing)}")
        if stray := (self.model_fields_set & _ERASABLE) - needed - optional:
            raise ValueError(f"This {'erased ' if self.erased_at else ''}{self.kind} cannot have {min(stray)}")
        if self.is_added and self.kind != "fact":
            raise ValueError(f"This {self.kind} cannot have is_added")
        if (self.series is None) != (self.follows is None) or (self.series and self.kind == "conversation"):
            raise ValueError("Its series is wrong")
        return self


class SnapshotArguments(ImportArguments):
    language: Label | None = None
    settings: ExportedSettings | None = None
    """The scope takes these and the language if it is still empty. The first result is then for them."""
    writers: list[Writer]
    memories: Annotated[list[Exported], Field(max_length=MOST_RECORDS)]

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        sources = {memory.source for memory in self.memories}
        sources.update(ruling.source for memory in self.memories for ruling in memory.rulings or ())
        sources.update(pin.source for memory in self.memories for pin in memory.pins or ())
        if sources - {writer.name for writer in self.writers}:
            raise ValueError("writers must list every memory's source")
        if any(memory.scope != self.scope for memory in self.memories):
            raise ValueError("Every memory must be in the scope named")
        return self


@operation("write")
async def import_snapshot(caller: Caller, arguments: SnapshotArguments) -> ImportReply:
    """Add some of an export's memories, in one transaction. For admins."""
    lines = await threads.CUTTING.run(lambda: [_line(memory) for memory in arguments.memories])
    given = arguments.model_dump(include={"language", "settings"}, exclude_none=True)
    settings = given.pop("settings", {}) | given
    writers = as_jsonb([writer.model_dump(mode="json") for writer in arguments.writers])
    asked = (arguments.scope, settings, writers, as_jsonb(lines), arguments.restore_erased, arguments.dry_run)
    reasons = await caller.call("import_snapshot", *asked)
    return ImportReply(results=[_result(reason) for reason in reasons])


def _result(reason: str | None) -> Result:
    if reason in (None, "unchanged", "erased"):
        return Result.model_validate({"outcome": reason or "added"})
    return Result(outcome="skipped", reason=reason)


def _line(memory: Exported) -> dict[str, Any]:
    line = memory.model_dump(mode="json", exclude_none=True, exclude={"session_date", "imported"})
    if memory.imported:
        line["origins"] = [origin for mark in memory.imported for origin in _readings(memory, mark)]
    if memory.kind == "document":
        line.setdefault("title", "")
    passages = [] if memory.erased_at else passages_of(StoredText(**dict(memory)))
    return line | {"session_date": memory.session_date, "passages": passages}


def _readings(memory: Exported, mark: Mark) -> Iterator[dict[str, object]]:
    """A mark is the digest of an origin that saved the memory, or the digest of that digest if the origin found it
    already there. It does not say which, so it is loaded as both: the wrong reading matches no origin."""
    yield {
        "origin": sha256(bytes.fromhex(mark.origin)).hexdigest(),
        "dated": memory.kind == "fact" and memory.at != memory.saved_at,
        "is_last": memory.kind not in ("conversation", "turn"),
        "owned": True,
        "pruned": mark.pruned,
    }
    if memory.kind in ("document", "fact"):
        yield {"origin": mark.origin, "dated": False, "is_last": True, "owned": False, "pruned": False}
