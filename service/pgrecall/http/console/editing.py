"""Adding a memory, and correcting one."""

from datetime import UTC, datetime, timedelta, timezone
from typing import Any

from pgrecall.errors import Conflict, Forbidden, InvalidArgument, PgrecallError
from pgrecall.http.console.actions import undo_of
from pgrecall.http.console.memory import as_shown, changes_between, inspected, memory_path
from pgrecall.http.console.templating import url
from pgrecall.http.console.visit import Answer, Visit, action, page
from pgrecall.operations.contract.masking import WAS_MASKED
from pgrecall.operations.contract.operation import Operation
from pgrecall.operations.contract.times import instant
from pgrecall.operations.contract.writes import expiry_warning
from pgrecall.operations.inspect_memory import InspectReply
from pgrecall.operations.remember import CorrectionArguments, RememberArguments, RememberReply, remember
from pgrecall.operations.save_note import NoteArguments, NoteReply, save_note
from pgrecall.process import threads
from pgrecall.service import Caller
from pgrecall.text.differences import Piece
from pgrecall.text.markdown import parse_document

_FIELDS = {
    "entry": ("statement", "at"),
    "fact": ("subject", "predicate", "object", "statement", "ended", "at"),
    "document": ("path", "markdown", "session_date"),
}
_NOTICES = {
    "store": "Saved.",
    "supersede": "Saved. What it replaces is kept as history.",
    "backfill": "Saved as history, since a later value is still current.",
    "nochange": "That was already saved.",
}


@page("/new")
async def new(visit: Visit) -> Answer:
    if not visit.caller.may_write:
        raise Forbidden("This key may only read, so it cannot add a memory.")
    return visit.render("new.html", kind=_kind(visit), taken=None)


@action("/new")
async def add(visit: Visit) -> Answer:
    kind = _kind(visit)
    # A document never silently takes the place of another at its path.
    guard = {"if_current": "none"} if kind == "document" else {}
    try:
        sent = _typed(visit, kind) | visit.form.given("scope", "pinned") | guard
        arguments = (NoteArguments if kind == "document" else RememberArguments).parse(sent)
        return await _save(visit, visit.caller, arguments)
    except PgrecallError as error:
        taken = error.current_id
        shown = (
            Conflict("path: a document is there already. Choose another path, or edit that one.") if taken else error
        )
        return visit.render("new.html", error=shown, kind=kind, taken=taken)


@page("/memories/{id:str}/correct")
async def edit(visit: Visit, id: str) -> Answer:
    memory = await _correctable(visit, id)
    if not visit.may_write_in(memory.scope):
        raise Forbidden(f"This key may only read {memory.scope}, so it cannot correct a memory there.")
    return await _correction_form(visit, memory)


@action("/memories/{id:str}/correct")
async def correct(visit: Visit, id: str) -> Answer:
    try:
        memory = await _correctable(visit, id)
    except PgrecallError as error:
        return visit.render("correct.html", error=error, memory=None)
    try:
        sent = _typed(visit, "entry" if memory.kind == "turn" else memory.kind) | _carried_over(visit, memory)
        arguments = (NoteArguments if memory.kind == "document" else CorrectionArguments).parse(sent)
        return await _save(visit, as_shown(visit), arguments)
    except PgrecallError as error:
        if not (current_id := error.current_id):
            return await _correction_form(visit, memory, error)
    current = await inspected(visit, current_id, alone=True)
    message = f"Not saved: {current.source} has changed it since you began."
    if current.kind != memory.kind:  # The fields that were typed would not fit its form.
        return await _correction_form(visit, memory, Conflict(f"{message} Correct what replaced it: {current_id}."))
    theirs = await threads.CUTTING.run(changes_between, memory, current)
    return await _correction_form(visit, current, Conflict(f"{message} Saving again replaces their version."), theirs)


def _carried_over(visit: Visit, memory: InspectReply) -> dict[str, object]:
    """What a correction takes from the original, and not from the form."""
    kept: dict[str, object] = {"scope": memory.scope}
    if memory.kind == "turn":
        return kept | {"replaces": [memory.id], "metadata": memory.metadata}
    kept |= {"metadata": memory.metadata, "if_current": memory.id}
    if memory.kind != "document" and _keeps_its_date(visit, memory):
        kept["at"] = _own_time(memory)
    if memory.kind == "entry":
        return kept | {"replaces": [memory.id], "statement": _with_line_ends_of(memory, visit.form.get("statement"))}
    if memory.kind == "fact":
        value = None if visit.form.get("ended") else visit.form.get("object")
        # With no value to be current, as after one has ended, the guard is that there is still none.
        guard: dict[str, object] = {"replaces": [memory.id]} if memory.object else {"if_current": "none"}
        return kept | guard | {"subject": memory.subject, "predicate": memory.predicate, "object": value}
    return kept | {"path": memory.note_path, "markdown": _with_line_ends_of(memory, visit.form.get("markdown"))}


def _keeps_its_date(visit: Visit, memory: InspectReply) -> bool:
    """An entry is usually reworded, and a fact has usually changed."""
    if day := visit.form.get("at", "").strip():
        return day == str(memory.session_date)
    return memory.kind == "entry" or visit.form.is_on("was_wrong")


def _own_time(memory: InspectReply) -> str:
    """With an offset that puts it on the day where it was said, from which "yesterday" is counted."""
    assert memory.at
    times = [memory.at.astimezone(timezone(timedelta(hours=hours))) for hours in (0, -12, 14)]
    return next((time for time in times if time.date() == memory.session_date), times[0]).isoformat()


def _with_line_ends_of(original: InspectReply, typed: str | None) -> str | None:
    text = original.text or ""
    return typed.replace("\n", "\r\n") if typed and text.count("\r\n") * 2 > text.count("\n") else typed


def _typed(visit: Visit, kind: str) -> dict[str, Any]:
    return visit.form.given(*_FIELDS[kind], "expires_at", "request_id")


async def _save(visit: Visit, caller: Caller, sent: NoteArguments | RememberArguments) -> Answer:
    operation: Operation[Any, Any] = save_note if isinstance(sent, NoteArguments) else remember
    saved: NoteReply | RememberReply = await operation.perform(caller, sent)
    if not saved.id:
        raise InvalidArgument("There was no value to end.")
    if saved.proposed:
        return visit.redirect("/console/review", f"That is proposed to {saved.pinned_by}, who pinned the memory.")
    similar = [memory.id for memory in saved.similar or ()] if isinstance(saved, RememberReply) else []
    cautions = _cautions(sent, saved.warnings or [])
    notice = " ".join([_NOTICES[saved.action], *cautions])
    path = url(f"/console/memories/{saved.id}", similar=similar, **visit.query.given("as_of", "timezone"))
    undo = undo_of("save", [saved.id], memory_path(visit, saved.id))
    return visit.redirect(path, notice, undo=None if saved.action == "nochange" else undo, is_warning=bool(cautions))


def _cautions(sent: NoteArguments | RememberArguments, warnings: list[str]) -> list[str]:
    """The reply's warnings, in the form's words. None may quote the memory, since a notice travels in a cookie."""
    cautions = [warning for warning in warnings if WAS_MASKED in warning]
    expired = expiry_warning(sent.expires_at, sent.timezone)
    if isinstance(sent, NoteArguments):
        if set(warnings) - {expired, *cautions}:
            cautions.append("Some of its front matter is not valid YAML, or has a date that could not be read.")
    elif (begins := instant(sent.at, sent.timezone)) and begins > datetime.now(UTC):
        cautions.append("Its date is in the future, so no search shows it until then.")
    return [*cautions, "Its expiry has passed, so it is already history."] if expired else cautions


async def _correction_form(
    visit: Visit, memory: InspectReply, error: PgrecallError | None = None, theirs: list[Piece] | None = None
) -> Answer:
    day = None
    if memory.kind == "document" and not visit.form:
        # A date that was given apart from the text would be lost unless the form sends it again.
        document = await threads.CUTTING.run(parse_document, memory.note_path or "", memory.text or "")
        day = memory.session_date if memory.session_date != document.day else None
    return visit.render("correct.html", error=error, memory=memory, day=day, theirs=theirs)


async def _correctable(visit: Visit, memory_id: str) -> InspectReply:
    memory = await inspected(visit, memory_id, alone=True)
    if memory.kind == "conversation":
        raise InvalidArgument("A conversation is corrected one turn at a time. Open the turn that is wrong.")
    return memory


def _kind(visit: Visit) -> str:
    if (kind := visit.query.get("kind") or "entry") not in _FIELDS:
        raise InvalidArgument(f"kind: must be one of {', '.join(_FIELDS)}.", field="kind")
    return kind
