"""The buttons of a memory's page: pin, retire, restore, whether it is lasting, and undoing a decision."""

from typing import Any

from litestar import Response

from pgrecall.errors import InvalidArgument, PgrecallError
from pgrecall.http.console.memory import as_shown, memory_page, memory_path, previews
from pgrecall.http.console.templating import counted
from pgrecall.http.console.visit import Visit, action
from pgrecall.operations.mark_lasting import mark_lasting
from pgrecall.operations.pin_memory import pin_memory
from pgrecall.operations.retire_or_restore import Affected, retire_or_restore
from pgrecall.operations.undo_review import undo_review
from pgrecall.text.hidden import revealed

_UNDONE_BY = {"pin": "unpin", "unpin": "pin", "retire": "restore", "restore": "retire"}
_DONE = {"pin": "Pinned", "unpin": "Unpinned", "retire": "Retired", "restore": "Restored"}
_MARKS = {"lasting": "Marked as lasting.", "passing": "Marked as not lasting."}
# A notice travels in a cookie.
_MOST_QUOTED, _LONGEST_QUOTE = 2, 100


@action("/memories/{id:str}/decide")
async def decide(visit: Visit, id: str) -> Response[Any]:
    wanted = visit.form.get("action", "")
    try:
        if wanted in ("retire", "restore"):
            return await _retire_or_restore(visit, id, wanted)
        if wanted in _MARKS:
            await mark_lasting(as_shown(visit), {"id": id, "lasting": wanted == "lasting"})
            return visit.redirect(memory_path(visit, id), _MARKS[wanted])
        if wanted not in _DONE:
            raise InvalidArgument("No decision was sent, so nothing was changed. Press one of the buttons.")
        pin = await pin_memory(as_shown(visit), {"id": id, "pinned": wanted == "pin", **visit.form.given("request_id")})
        return _done(visit, id, wanted, [] if pin.action == "nochange" else [id])
    except PgrecallError as error:
        return await memory_page(visit, id, error)


@action("/memories/{id:str}/undo")
async def undo(visit: Visit, id: str) -> Response[Any]:
    try:
        await undo_review(as_shown(visit), visit.form.given("id", "other", "relation", "request_id"))
    except PgrecallError as error:
        return await memory_page(visit, id, error)
    return visit.redirect(memory_path(visit, id), "Undone. The two are undecided again.")


async def _retire_or_restore(visit: Visit, memory_id: str, wanted: str) -> Response[Any]:
    """It asks first if any other memory would change."""
    sent = {"id": memory_id, "retire": wanted == "retire", "all_versions": visit.form.is_on("all_versions")}
    caller = as_shown(visit)
    if not visit.form.is_on("confirmed"):
        trial = await retire_or_restore(caller, sent | {"dry_run": True})
        if trial.others or len(trial.changed) > 1:
            memory = (await previews(visit, [memory_id])).get(memory_id)
            return visit.render("retire_ask.html", memory=memory, trial=trial, back=memory_path(visit, memory_id))
    done = await retire_or_restore(caller, sent)
    return _done(visit, memory_id, wanted, done.changed, _consequences(done.others))


def _done(visit: Visit, memory_id: str, wanted: str, changed: list[str], consequences: str = "") -> Response[Any]:
    back = memory_path(visit, memory_id)
    if not changed:
        return visit.redirect(back, "Nothing needed changing.")
    notice = f"{_DONE[wanted]} {counted(len(changed), 'memory', 'memories')}.{consequences}"
    if changed == [memory_id]:
        undo = (memory_path(visit, memory_id, "/decide"), {"action": _UNDONE_BY[wanted], "confirmed": "yes"})
    else:
        undo = ("/console/actions", {"action": _UNDONE_BY[wanted], "id": " ".join(changed), "back": back})
    return visit.redirect(back, notice, undo=undo)


def _consequences(others: list[Affected]) -> str:
    sentences = []
    for other in others[:_MOST_QUOTED]:
        state = "No longer current" if not other.current else "Current again" + ", and pinned" * other.pinned
        words = revealed(other.text)
        sentences.append(f" {state}: “{words[:_LONGEST_QUOTE]}{'…' * (len(words) > _LONGEST_QUOTE)}”")
    if len(others) > _MOST_QUOTED:
        sentences.append(f" And {len(others) - _MOST_QUOTED:,} more.")
    return "".join(sentences)


ROUTES = (decide, undo)
