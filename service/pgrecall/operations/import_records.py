"""What `pgrecall import` sends, here or to a remote service."""

from typing import Annotated, Any, Literal, NamedTuple

from psycopg.types.json import Jsonb
from pydantic import Field

from pgrecall.database.calls import as_jsonb
from pgrecall.errors import Conflict, InvalidArgument, TimedOut, TooLarge
from pgrecall.operations.contract.arguments import KIB, Arguments, Label, Scope
from pgrecall.operations.contract.operation import operation
from pgrecall.operations.contract.replies import Part, Reply
from pgrecall.operations.contract.turns import ImportedTurn, LeftOut, left_out_of
from pgrecall.operations.remember import RememberArguments, statement_parameters
from pgrecall.operations.save_conversation import MOST_TURNS, ConversationArguments, conversation_parameters
from pgrecall.operations.save_note import NoteArguments, note_parameters
from pgrecall.process import threads
from pgrecall.service import Caller

MOST_RECORDS = 100
# So many in a row mean that the database is at fault, and the rest of the batch would only wait too.
_MOST_TIMEOUTS = 3


Origin = Annotated[str, Field(max_length=8 * KIB)]


class ImportArguments(Arguments):
    scope: Scope = "global"
    dry_run: bool = False
    restore_erased: bool = False
    """Also save what was erased here. It needs the right to erase."""


class RecordsArguments(ImportArguments):
    records: Annotated[list[dict[str, Any]], Field(max_length=MOST_RECORDS)]
    """Each is checked by itself, so that a bad one does not stop the rest."""


class _ImportedConversation(ConversationArguments):
    turns: Annotated[list[ImportedTurn], Field(min_length=1, max_length=MOST_TURNS)]  # type: ignore[assignment]


class Record(Arguments):
    operation: Literal["save_note", "save_conversation", "remember"]
    arguments: dict[str, Any]
    origin: Origin | None = None
    """Where it came from: a note's folder, a fact's file, or an entry's own id."""
    copy_of: Annotated[list[Annotated[str, Field(pattern="^[0-9a-f]{64}$")]], Field(max_length=20)] | None = None
    """What match_folder said of that folder."""
    overtaken: bool = False
    """A later record gives this fact another value for the same time."""
    refs: list[Label] | None = None
    """All the turns that the conversation's origin still has. Its others are retired."""
    may_copy: bool = False
    """It may go on from another conversation. A turn with the same ref, speaker, text and time is not stored twice."""
    witness: Literal["hook", "log"] | None = None
    """Whether a coding agent's hook or its log sent this. A turn that the other gave is not stored twice."""


class Result(Part):
    outcome: Literal["added", "updated", "unchanged", "erased", "skipped"]
    """erased: it was erased here, and stays so."""
    reason: str | None = None
    path: str | None = None
    """Where the note is, if its own path holds one from elsewhere."""
    timed_out: bool | None = None
    """It was skipped through no fault of its own, and may be sent again."""
    turns: int | None = None
    """How many were new."""
    erased_turns: int | None = None
    """How many were erased here, and stay so."""
    left_out: LeftOut = None
    clashes: list[str] | None = None
    """The refs of turns that are stored with other text."""
    warnings: list[str] | None = None
    """The kinds of secret that were masked."""


class ImportReply(Reply):
    results: list[Result]


class PruneArguments(ImportArguments):
    origin: Origin
    keep: list[str]


class PruneReply(Reply):
    paths: list[str]
    pinned: list[str] | None = None
    """These stay, because another agent pinned them."""


@operation("write")
async def import_records(caller: Caller, arguments: RecordsArguments) -> ImportReply:
    """Save each record in a transaction of its own, unless it was imported before."""
    await caller.call("require_import", arguments.scope, arguments.restore_erased)
    prepared = await threads.CUTTING.run(
        lambda: [_prepare(record, restore_erased=arguments.restore_erased) for record in arguments.records]
    )
    results: list[Result] = []
    timeouts = 0
    for each in prepared:
        if isinstance(each, Result):
            results.append(each)
        elif timeouts == _MOST_TIMEOUTS:
            reason = f"It was not tried, because {timeouts} records in a row ran out of time. Import it again."
            results.append(Result(outcome="skipped", reason=reason, timed_out=True))
        else:
            results.append(await _save(caller, arguments, each))
            timeouts = timeouts + 1 if results[-1].timed_out else 0
    return ImportReply(results=results)


@operation("write")
async def prune_imported(caller: Caller, arguments: PruneArguments) -> PruneReply:
    """Retire the notes that this agent imported from an origin, except those at the paths to keep."""
    rows = await caller.call_for_rows("prunable_paths", arguments.scope, arguments.origin, arguments.keep)
    paths = [path for path, is_pinned in rows if not is_pinned]
    for path in () if arguments.dry_run else paths:
        await caller.call("prune_path", arguments.scope, arguments.origin, path)
    return PruneReply(paths=paths, pinned=[path for path, is_pinned in rows if is_pinned] or None)


class _Prepared(NamedTuple):
    origin: str | None
    sent: Jsonb
    left_out: dict[str, int] | None


async def _save(caller: Caller, call: ImportArguments, record: _Prepared) -> Result:
    try:
        outcome = await caller.call("import_record", call.scope, record.origin, record.sent, call.dry_run)
        return Result(**outcome, left_out=record.left_out)
    except (InvalidArgument, Conflict, TooLarge) as error:
        return Result(outcome="skipped", reason=error.message)
    except TimedOut as error:
        return Result(outcome="skipped", reason=error.message, timed_out=True)


def _prepare(sent: dict[str, Any], *, restore_erased: bool) -> _Prepared | Result:
    try:
        record = Record.parse(sent)
        if unusable := record.arguments.keys() & {"scope", "request_id", "if_current", "replaces", "pinned"}:
            raise InvalidArgument(f"{min(unusable)} cannot be part of an imported record.")
        parameters = parameters_of(record)
    except (InvalidArgument, TooLarge) as error:
        return Result(outcome="skipped", reason=error.message)
    left_out = parameters.pop("left_out", None)
    parameters |= record.model_dump(include={"refs", "copy_of", "may_copy"})
    parameters |= {"replaced_in_file": record.overtaken, "sent_by": record.witness, "restore_erased": restore_erased}
    return _Prepared(record.origin, as_jsonb(parameters), left_out)


def parameters_of(record: Record) -> dict[str, Any]:
    match record.operation:
        case "save_note":
            return note_parameters(NoteArguments.parse(record.arguments))
        case "remember":
            return _marked_if_undated(statement_parameters(RememberArguments.parse(record.arguments)))
    sent = _ImportedConversation.parse(record.arguments)
    conversation = conversation_parameters(sent)
    turns = [_marked_if_undated(turn) for turn in conversation["turns"]]
    return conversation | {"turns": turns, "left_out": left_out_of(sent.turns)}


def _marked_if_undated(said: dict[str, Any]) -> dict[str, Any]:
    return said if said["at"] else said | {"undated": True}
