"""Pins, retires, restores and erases one memory, a selection, or all that match."""

from typing import Any
from urllib.parse import urlsplit

from litestar import Response

from pgrecall.errors import InvalidArgument, NotFound, PgrecallError
from pgrecall.http.console.memory import previews
from pgrecall.http.console.selection import (
    MOST_EXAMPLES,
    Calls,
    Groups,
    Selection,
    all_found,
    all_listed,
    ids_in,
    ticked,
)
from pgrecall.http.console.templating import counted
from pgrecall.http.console.visit import Fields, Visit, action, console_path
from pgrecall.operations.contract.arguments import MOST_AT_ONCE, MOST_COUNTED
from pgrecall.operations.erase_memory import ErasedMemory, counts_in_words, erase_memory
from pgrecall.operations.pin_memory import pin_memory
from pgrecall.operations.retire_memory import restore_memory, retire_memory

_LIST = "/console/memories"
_DONE = {"pin": "Pinned", "unpin": "Unpinned", "retire": "Retired", "restore": "Restored", "erase": "Erased"}
_UNDONE_BY = {"pin": "unpin", "unpin": "pin", "retire": "restore", "restore": "retire"}
# An undo travels in a cookie. A longer one gets a page.
_LONGEST_UNDO = 2400


@action("/actions")
async def act(visit: Visit) -> Response[Any]:
    """`all` stands in for `id`: it is the query string of a list or a search."""
    try:
        if (wanted := visit.form.get("action")) not in _DONE:
            raise InvalidArgument(f"action: must be one of {', '.join(_DONE)}.", field="action")
        if visit.form.given("all"):
            query = Fields(visit.form["all"].encode())
            return await _ask(visit, await (all_found if query.given("q") else all_listed)(visit.caller, query))
        if wanted != "erase":
            return await _change(visit, ticked(visit.form).groups)
        if visit.form.given("if_newest"):
            return await _erase(visit, ticked(visit.form).groups)
        return await _ask(visit, ticked(visit.form))
    except PgrecallError as error:
        return visit.render("action_done.html", error=error, heading="Nothing was changed", back=_back(visit))


async def _ask(visit: Visit, selection: Selection) -> Response[Any]:
    """The page posts the ids themselves, so nothing that is saved meanwhile can join them."""
    if not selection.groups:
        raise NotFound("Nothing matches any longer, so nothing was changed.")

    async def count(ids: list[str]) -> ErasedMemory:
        return await erase_memory(visit.caller, {"ids": ids, "dry_run": True} | visit.form.given("all_versions"))

    groups, erasing, calls = selection.groups, None, Calls(count, MOST_COUNTED)
    if visit.form["action"] == "erase":
        await _make(calls, groups)
        groups = calls.accepted
        erasing = await count(ids_in(groups)) if calls.refusals else calls.replies[0]
    ids = ids_in(groups)
    examples = [each for each in selection.examples if each.id in ids]
    examples = examples or list((await previews(visit, ids[:MOST_EXAMPLES])).values())
    return visit.render(
        "action_ask.html",
        groups=[" ".join(group) for group in groups],
        selected=len(ids),
        examples=examples,
        may_be_more=selection.may_be_more,
        erasing=erasing,
        kinds=erasing and counts_in_words(erasing),
        reasons=calls.reasons(),
        back=_back(visit),
    )


async def _change(visit: Visit, groups: Groups) -> Response[Any]:
    wanted = visit.form["action"]

    async def pin(ids: list[str]) -> list[list[str]]:
        reply = await pin_memory(visit.caller, {"id": ids[0], "pinned": wanted == "pin"} | _request_id(visit, ids))
        return [[] if reply.action == "nochange" else ids]

    async def retire(ids: list[str]) -> list[list[str]]:
        sent = {"ids": ids} | visit.form.given("all_versions") | _request_id(visit, ids)
        reply = await (retire_memory if wanted == "retire" else restore_memory)(visit.caller, sent)
        return [result.changed for result in reply.results or ()]

    calls = Calls(pin, 1) if wanted in ("pin", "unpin") else Calls(retire, MOST_AT_ONCE)
    await _make(calls, groups)
    results = [result for reply in calls.replies for result in reply]
    changed, unchanged = ids_in(results), results.count([])
    notice = f"{_DONE[wanted]} {counted(len(changed), 'memory', 'memories')}."
    if unchanged:
        notice = f"{notice} {unchanged:,} needed no change." if changed else "Nothing needed changing."
    back = _back(visit)
    undo = {"action": _UNDONE_BY[wanted], "id": " ".join(changed), "back": back} if changed else None
    if calls.refusals or len(str(undo)) > _LONGEST_UNDO:
        return visit.render("action_done.html", heading=notice, reasons=calls.reasons(), undo=undo, back=back)
    return visit.redirect(back, notice, undo=("/console/actions", undo) if undo else None)


async def _erase(visit: Visit, groups: Groups) -> Response[Any]:
    async def erase(ids: list[str]) -> ErasedMemory:
        sent = {"ids": ids} | visit.form.given("all_versions", "if_newest") | _request_id(visit, ids)
        return await erase_memory(visit.caller, sent)

    calls = Calls(erase, MOST_AT_ONCE)
    await _make(calls, groups)
    notice = f"Erased {counts_in_words(*calls.replies)}."
    # A later call finds nothing where an earlier one took another version too.
    is_whole = str(sum(reply.erased for reply in calls.replies)) == visit.form.get("counted")
    reasons, named = {} if is_whole else calls.reasons(), set(ids_in(groups))
    remaining = list(dict.fromkeys(each for reply in calls.replies for each in reply.remaining if each not in named))
    back = _back(visit)
    if urlsplit(back).path.removeprefix(f"{_LIST}/") in named:
        back = _LIST
    if reasons or remaining:
        return visit.render("action_done.html", heading=notice, reasons=reasons, remaining=remaining, back=back)
    return visit.redirect(back, notice)


async def _make(calls: Calls[Any], groups: Groups) -> None:
    await calls.make(groups)
    if not calls.replies:
        raise calls.refusals[0][0]


def _request_id(visit: Visit, ids: list[str]) -> dict[str, str]:
    """One for each call, and the same again if the form is sent twice."""
    return {name: f"{sent} {ids[0]} {len(ids)}" for name, sent in visit.form.given("request_id").items()}


def _back(visit: Visit) -> str:
    return console_path(visit.form.get("back")) or _LIST


ROUTES = (act,)
