"""Saves Markdown files as documents."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from pgrecall.errors import Conflict, InvalidArgument, TooLarge
from pgrecall.operations.save_note import save_note
from pgrecall.service import Caller
from pgrecall.transfer.markdown_files import NoteFile


@dataclass(frozen=True)
class Skip:
    file: str
    reason: str


@dataclass
class Report:
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    skips: list[Skip] = field(default_factory=list)

    @property
    def succeeded(self) -> bool:
        return self.added + self.updated + self.unchanged > 0


async def import_notes(caller: Caller, notes: Iterable[NoteFile], scope: str) -> Report:
    caller, report = replace(caller, waits_for_embedding=False), Report()
    for note in notes:
        try:
            if not (markdown := note.read()).strip():
                raise InvalidArgument("The file is empty.")
            saved = await save_note(caller, {"path": note.path, "markdown": markdown, "scope": scope})
        except (InvalidArgument, TooLarge, Conflict) as error:
            report.skips.append(Skip(note.path, error.message))
            continue
        report.added += saved.action == "store"
        report.updated += saved.action == "supersede"
        report.unchanged += saved.action == "nochange"
    return report
