from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pgrecall.operations.contract.arguments import MIB, Label, NotePath, at_most_bytes
from pgrecall.operations.contract.operation import operation
from pgrecall.operations.contract.times import Day, Moment, Zone, instant
from pgrecall.operations.contract.writes import Action, MayPropose, WriteArguments, WriteReply, expiry_warning, index
from pgrecall.process import threads
from pgrecall.service import Caller
from pgrecall.text.cutting import document_passages
from pgrecall.text.markdown import parse_document


class NoteArguments(WriteArguments):
    path: NotePath
    """The note's name in its scope, such as runbooks/deploy.md."""
    markdown: Annotated[str, at_most_bytes(2 * MIB, "2 MiB for a document")]
    session_date: Day | None = None
    """The note's date. Default: its front matter's, or one in its file name."""
    expires_at: Moment | None = None
    """From then on this version is history (ISO 8601)."""
    pinned: bool | None = None
    """True: it leads every get_context. Default: as the version before."""
    timezone: Zone = "UTC"
    if_current: Label | None = None
    """Save only if this id is the current version, or, given `none`, if the path is free."""


class NoteReply(WriteReply, MayPropose):
    id: str
    action: Action
    pinned: bool | None = None
    warnings: list[str] | None = None
    """Front matter that was not read as written, or an expiry that has passed. The note is saved all the same."""


@operation(
    "write",
    path="runbooks/deploy.md",
    markdown="# Deploying\n\nRun the migrations first, then restart the workers one at a time.",
    scope="project:demo",
)
async def save_note(caller: Caller, arguments: NoteArguments) -> NoteReply:
    """Save a Markdown document at a path. Saving the path again makes a new version and keeps the old one as
    history. To be sure that you overwrite nobody's edit, pass the id of the version you read as `if_current`."""
    parameters = await threads.CUTTING.run(note_parameters, arguments)
    warnings = parameters.pop("warnings")
    if warning := expiry_warning(arguments.expires_at, arguments.timezone):
        warnings.append(warning)
    outcome = await caller.decide("save_note", arguments.scope, parameters)
    return NoteReply(**outcome, warnings=warnings or None, indexed=await index(caller, outcome))


def note_parameters(sent: NoteArguments) -> dict[str, Any]:
    document = parse_document(sent.path, sent.markdown, day=sent.session_date, zone=ZoneInfo(sent.timezone))
    return {
        **sent.model_dump(exclude={"session_date", "expires_at"}),
        "expires_at": instant(sent.expires_at, sent.timezone),
        "title": document.title,
        "warnings": document.warnings,
        "session_date": document.day,
        "at": instant(document.day, sent.timezone),
        "passages": document_passages(document),
    }
