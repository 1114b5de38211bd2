"""The queue of similar pairs and conflicts, one at a time."""

import secrets
from typing import Any

from litestar import Response

from pgrecall.errors import InvalidArgument, PgrecallError
from pgrecall.http.console.templating import url
from pgrecall.http.console.visit import Visit, action, page
from pgrecall.operations.list_reviews import list_reviews
from pgrecall.operations.relate_memories import relate_memories
from pgrecall.operations.settle_conflict import settle_conflict
from pgrecall.operations.undo_review import undo_review
from pgrecall.text.differences import differences

_PATH = "/console/review"
_SHOWN = 8
# For each decision: the side that is named first, the relation, the other side, and what the next page says.
_RULINGS = {
    "newer": ("newer", "replaces", "older", "The newer now replaces the older."),
    "older": ("older", "replaces", "newer", "The older now replaces the newer."),
    "repeats": ("newer", "repeats", "older", "They now count as one, and agents are shown the newer."),
    "coexists": ("newer", "coexists", "older", "Both stay, and are no longer paired."),
    "corrects": ("newer", "corrects", "older", "Both stay, and the newer comes with the older as its correction."),
}
_SETTLEMENTS = {
    "current": "The current value stays.",
    "replaced": "The earlier value is current again.",
    "proposed": "The proposal is accepted.",
}


@page("/review")
async def show(visit: Visit) -> Response[Any]:
    return await _queue(visit)


@action("/review")
async def decide(visit: Visit) -> Response[Any]:
    """The form's address is the queue's own, so the next item takes this one's place."""
    try:
        notice, undoing = await _decide(visit)
    except PgrecallError as error:
        return await _queue(visit, error)
    if not undoing:
        return visit.redirect(visit.here(), notice)
    undoing["request_id"] = secrets.token_hex(12)
    return visit.redirect(visit.here(), notice, undo=(url(f"{_PATH}/undo", **visit.query.lists), undoing))


@action("/review/undo")
async def undo(visit: Visit) -> Response[Any]:
    await undo_review(visit.caller, visit.form.given("id", "other", "relation", "request_id"))
    return visit.redirect(url(_PATH, **visit.query.lists), "Undone.")


async def _decide(visit: Visit) -> tuple[str, dict[str, Any] | None]:
    """What to say of the decision, and the arguments that undo it."""
    form, decision = visit.form, visit.form.get("decision", "")
    if decision in _SETTLEMENTS:
        await settle_conflict(visit.caller, {"id": form.get("newer"), "keep": decision, **form.given("request_id")})
        return _SETTLEMENTS[decision], {
            "id": form.get("newer"),
            **({} if form.get("proposed") else {"other": form.get("older")}),
        }
    if decision not in _RULINGS:
        raise InvalidArgument("No decision was sent, so nothing was changed. Press one of the buttons.")
    one, relation, other, notice = _RULINGS[decision]
    ruling = {"id": form.get(one), "relation": relation, "other": form.get(other)}
    ruled = await relate_memories(visit.caller, ruling | form.given("request_id"))
    if ruled.proposed:
        return f"That is proposed to {ruled.pinned_by}, who pinned the memory. Nothing has changed yet.", None
    return (notice, ruling) if ruled.action == "relate" else ("That had already been decided.", None)


async def _queue(visit: Visit, error: PgrecallError | None = None) -> Response[Any]:
    asked = {"scope": "*", "limit": _SHOWN, "max_tokens": 20_000, **visit.query.given("scope", "cursor")}
    try:
        queue = await list_reviews(visit.caller, asked)
    except PgrecallError as refusal:
        return visit.render("review.html", error=refusal, queue=None)
    pieces = [part for item in queue.items[:1] for part in differences(item.older.text, item.newer.text)]
    return visit.render("review.html", error=error, queue=queue, pieces=pieces)


ROUTES = (show, decide, undo)
