"""Pins, retires, restores and erases one memory, a selection, or all that match."""

from typing import Any
from urllib.parse import urlsplit

from pgrecall.errors import Conflict, InvalidArgument, PgrecallError
from pgrecall.http.console.finding import selection_of
from pgrecall.http.console.memory import as_shown
from pgrecall.http.console.templating import counted
from pgrecall.http.console.visit import Answer, Fields, Visit, action, console_path
from pgrecall.operations.change_memories import ChangeReply, change_memories
from pgrecall.operations.contract.confirming import REASONS, cursor_at, place_of
from pgrecall.operations.erase_memory import counts_in_words

PAGE_SIZE = 100
_LIST = "/console/memories"
_DONE = {"pin": "Pinned", "unpin": "Unpinned", "retire": "Retired", "restore": "Restored", "erase": "Erased"}
_UNDONE_BY = {"pin": "unpin", "unpin": "pin", "retire": "restore", "restore": "retire", "save": "retire"}
# An undo travels in a cookie. A longer one gets a page.
_LONGEST_UNDO = 2400


@action("/actions")
async def act(visit: Visit) -> Answer:
    """`all` stands in for `id`: it is the query string of a list or a search. `token` confirms a list."""
    form = visit.form
    try:
        sent = _selected(form)
        try:
            if form.given("token"):
                return _done(visit, await change_memories(as_shown(visit), sent | form.given("token")))
            listed = await change_memories(as_shown(visit), sent | form.given("cursor") | {"limit": PAGE_SIZE})
            if _needs_confirming(form, listed):
                return _ask(visit, listed)
            if not listed.token:
                return visit.redirect(_back(visit), "Nothing needed changing.")
            return _done(visit, await change_memories(as_shown(visit), sent | {"token": listed.token}))
        except Conflict as conflict:
            return _ask(visit, await change_memories(visit.caller, sent | {"limit": PAGE_SIZE}), conflict)
    except PgrecallError as error:
        return visit.render("action_done.html", error=error, heading="Nothing was changed", back=_back(visit))


def _needs_confirming(form: Fields, listed: ChangeReply) -> bool:
    """Only what can be undone, and touches just what was ticked, is done at once. A list's row may have been replaced
    since it was shown. A memory's own page sends `seen`, which rules that out."""
    if form["action"] == "erase" or form.given("all", "all_versions") or listed.barred or listed.others:
        return True
    if any(item.why not in ("match", "conversation") for item in listed.items):
        return True
    return not form.given("seen") and any(item.state == "historical" for item in listed.items)


def undo_of(action: str, ids: list[str], back: str) -> tuple[str, dict[str, str]]:
    """The form that takes a change back."""
    return "/console/actions", {"action": _UNDONE_BY[action], "id": " ".join(ids), "undoing": "true", "back": back}


def about_list(listed: Any, cursor: str | None) -> dict[str, object]:
    """What action_list.html needs to show a page of it."""
    start, _ = place_of(cursor)
    earlier = cursor_at(start - PAGE_SIZE, listed.total, listed.token)
    kinds = counts_in_words(listed.counts)
    return {"listed": listed, "start": start, "previous_cursor": earlier, "kinds": kinds, "reasons": REASONS}


def _selected(form: Fields) -> dict[str, Any]:
    sent = form.given("action", "all_versions", "undoing")
    if form.given("all"):
        return sent | selection_of(Fields(form["all"].encode()))
    if not (ids := " ".join(form.all("id")).split()):
        raise InvalidArgument("Nothing was selected, so nothing was changed. Tick at least one memory.")
    return sent | {"ids": ids}


def _ask(visit: Visit, listed: ChangeReply, error: Conflict | None = None) -> Answer:
    about = about_list(listed, None if error else visit.form.get("cursor"))
    query = Fields(visit.form.get("all", "").encode())
    return visit.render("action_ask.html", error=error, back=_back(visit), query=query, **about)


def _done(visit: Visit, reply: ChangeReply) -> Answer:
    wanted, back, changed = visit.form["action"], _back(visit), reply.changed or []
    if wanted == "erase":
        is_gone = urlsplit(back).path.removeprefix(f"{_LIST}/") in changed
        return visit.redirect(_LIST if is_gone else back, f"Erased {counts_in_words(reply.counts)}.")
    notice = f"{_DONE[wanted]} {counted(reply.total, 'memory', 'memories')}."
    undo = undo_of(wanted, changed, back)
    if len(str(undo)) > _LONGEST_UNDO:
        return visit.render("action_done.html", error=None, heading=notice, undo=undo[1], back=back)
    return visit.redirect(back, notice, undo=undo)


def _back(visit: Visit) -> str:
    return console_path(visit.form.get("back")) or _LIST
