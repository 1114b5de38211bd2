import asyncio
from typing import Annotated, Any

from psycopg.types.json import Jsonb
from sqlalchemy import text

from pgrecall.operations.arguments import MIB, Label, NotePath, at_most_bytes
from pgrecall.operations.moments import Day, Zone, instant
from pgrecall.operations.operation import operation
from pgrecall.operations.writes import Action, WriteArguments, WriteReply, document_pieces, index
from pgrecall.service import Caller
from pgrecall.text.markdown import parse_document

_SAVE_NOTE = text("""
    SELECT memory_private.save_note(:agent, :scope, :path, :markdown, :title, :day, :day_begins,
                                    :if_current, :request_id, :pieces)
""")


class NoteArguments(WriteArguments):
    path: NotePath
    """The note's name in its scope, such as runbooks/deploy.md."""
    markdown: Annotated[str, at_most_bytes(2 * MIB, "2 MiB for a document")]
    session_date: Day | None = None
    """The note's date. Default: its front matter's, or one in its file name."""
    timezone: Zone = "UTC"
    if_current: Label | None = None
    """Save only if this id is the current version, or, given `none`, if the path is free."""


class NoteReply(WriteReply):
    id: str
    action: Action


@operation(
    "write",
    path="runbooks/deploy.md",
    markdown="# Deploying\n\nRun the migrations first, then restart the workers one at a time.",
    scope="project:demo",
)
async def save_note(caller: Caller, arguments: NoteArguments) -> NoteReply:
    """Save a Markdown document at a path. Saving the path again makes a new version and keeps the old one as
    history. To be sure that you overwrite nobody's edit, pass the id of the version you read as `if_current`."""
    parameters = await asyncio.to_thread(note_parameters, arguments)
    outcome = await caller.database.value(_SAVE_NOTE, **parameters, agent=caller.name)
    return NoteReply(**outcome, indexed=await index(caller, outcome))


def note_parameters(sent: NoteArguments) -> dict[str, Any]:
    document = parse_document(sent.path, sent.markdown, day=sent.session_date)
    return {
        **sent.model_dump(exclude={"session_date"}),
        "title": document.title,
        "day": document.day,
        "day_begins": instant(document.day, sent.timezone),
        "pieces": Jsonb(document_pieces(document)),
    }
