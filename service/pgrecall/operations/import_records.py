"""What `pgrecall import` sends, here or to a remote service."""

from typing import Annotated, Any, Literal

from pydantic import Field

from pgrecall.database.calls import as_jsonb, private_call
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

_IMPORT = private_call("SELECT memory_private.import_record(:agent, :scope, :origin, :sent, :dry_run)")
_REQUIRE_IMPORT = private_call("SELECT memory_private.require_import(:agent, :scope, :restore_erased)")
_PRUNABLE = private_call("SELECT * FROM memory_private.prunable_paths(:agent, :scope, :origin, :keep)")
_PRUNE = private_call("SELECT memory_private.prune_path(:agent, :scope, :origin, :path)")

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


@operation("write")
async def import_records(caller: Caller, arguments: RecordsArguments) -> ImportReply:
    """Save each record in a transaction of its own, unless it was imported before."""
    asked = {"agent": caller.name, "scope": arguments.scope, "dry_run": arguments.dry_run}
    await caller.database.value(_REQUIRE_IMPORT, **asked, restore_erased=arguments.restore_erased)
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
            results.append(await _save(caller, asked | each))
            timeouts = timeouts + 1 if results[-1].timed_out else 0
    return ImportReply(results=results)


@operation("write")
async def prune_imported(caller: Caller, arguments: PruneArguments) -> PruneReply:
    """Retire the notes that this agent imported from an origin, except those at the paths to keep."""
    asked = {"agent": caller.name, "scope": arguments.scope, "origin": arguments.origin}
    paths = [path for (path,) in await caller.database.rows(_PRUNABLE, **asked, keep=arguments.keep)]
    for path in () if arguments.dry_run else paths:
        await caller.database.value(_PRUNE, **asked, path=path)
    return PruneReply(paths=paths)


async def _save(caller: Caller, parameters: dict[str, Any]) -> Result:
    left_out = parameters.pop("left_out")
    try:
        return Result(**await caller.database.value(_IMPORT, **parameters), left_out=left_out)
    except (InvalidArgument, Conflict, TooLarge) as error:
        return Result(outcome="skipped", reason=error.message)
    except TimedOut as error:
        return Result(outcome="skipped", reason=error.message, timed_out=True)


def _prepare(sent: dict[str, Any], *, restore_erased: bool) -> dict[str, Any] | Result:
    try:
        record = Record.parse(sent)
        if unusable := record.arguments.keys() & {"scope", "request_id", "if_current", "replaces", "pinned"}:
            raise InvalidArgument(f"{min(unusable)} cannot be part of an imported record.")
        parameters = parameters_of(record) | {
            "replaced_in_file": record.overtaken,
            "refs": record.refs,
            "copy_of": record.copy_of,
        }
        parameters |= {"may_copy": record.may_copy, "sent_by": record.witness, "restore_erased": restore_erased}
    except (InvalidArgument, TooLarge) as error:
        return Result(outcome="skipped", reason=error.message)
    return {"origin": record.origin, "left_out": parameters.pop("left_out", None), "sent": as_jsonb(parameters)}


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
