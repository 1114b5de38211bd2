"""The queue of similar pairs and conflicts, one at a time."""

import asyncio
import secrets
from typing import Any

from pgrecall.errors import InvalidArgument, PgrecallError
from pgrecall.http.console.memory import as_shown, changes_between, inspected
from pgrecall.http.console.scope_choice import why_empty
from pgrecall.http.console.templating import counted, url
from pgrecall.http.console.visit import Answer, Visit, action, page
from pgrecall.operations.count_reviews import MOST_PAIRS_COUNTED, count_reviews
from pgrecall.operations.dismiss_pairs import MOST_DISMISSED, dismiss_pairs
from pgrecall.operations.list_reviews import Review, ReviewsReply, list_reviews
from pgrecall.operations.relate_memories import relate_memories
from pgrecall.operations.settle_conflict import settle_conflict
from pgrecall.operations.undo_review import undo_review
from pgrecall.process import threads
from pgrecall.text.differences import Piece, differences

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
async def show(visit: Visit) -> Answer:
    return await _queue(visit)


@action("/review")
async def decide(visit: Visit) -> Answer:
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
async def undo(visit: Visit) -> Answer:
    await undo_review(visit.caller, visit.form.given("id", "other", "relation", "request_id"))
    return visit.redirect(url(_PATH, **visit.query.lists), "Undone.")


@page("/review/dismiss")
async def ask_to_dismiss(visit: Visit) -> Answer:
    """The form posts the pairs that it lists, so none that arises meanwhile can join them."""
    queue = await list_reviews(visit.caller, _asked(visit) | {"limit": MOST_DISMISSED, "only_pairs": True})
    pairs = [item for item in queue.items if item.may_decide is not False]
    return visit.render("dismiss.html", pairs=pairs, has_more=bool(queue.next_cursor))


@action("/review/dismiss")
async def dismiss(visit: Visit) -> Answer:
    queue, restore = url(_PATH, **visit.query.given("scope")), visit.form.is_on("restore")
    if not restore and not visit.form.all("pair"):
        return visit.redirect(queue, "No pair was ticked, so none was dismissed.")
    sent = {"pairs": visit.form.all("pair"), "restore": restore, **visit.query.given("scope")}
    pairs = counted((await dismiss_pairs(visit.caller, sent)).count, "pair")
    return visit.redirect(
        queue, "The dismissed pairs are back." if restore else f"Dismissed {pairs}. Nothing was ruled."
    )


async def waiting(visit: Visit, limit: int) -> tuple[ReviewsReply, dict[str, object]]:
    """The first items, and for the page's words, how many there are."""
    queue, counts = await asyncio.gather(
        list_reviews(visit.caller, _asked(visit) | {"limit": limit}),
        count_reviews(visit.caller, visit.query.given("scope")),
    )
    return queue, {**counts.model_dump(), "more": "+" if counts.pairs >= MOST_PAIRS_COUNTED else ""}


def _asked(visit: Visit) -> dict[str, object]:
    return {"scope": "*", "max_tokens": 1_000_000, "include_answered": True, **visit.query.given("scope", "cursor")}


async def _decide(visit: Visit) -> tuple[str, dict[str, Any] | None]:
    """What to say of the decision, and the arguments that undo it."""
    form, decision = visit.form, visit.form.get("decision", "")
    if decision in _SETTLEMENTS:
        sent = {"id": form.get("newer"), "keep": decision, "include_answered": True}
        await settle_conflict(as_shown(visit), sent | form.given("request_id"))
        return _SETTLEMENTS[decision], {
            "id": form.get("newer"),
            **({} if form.get("proposed") else {"other": form.get("older")}),
        }
    if decision not in _RULINGS:
        raise InvalidArgument("No decision was sent, so nothing was changed. Press one of the buttons.")
    one, relation, other, notice = _RULINGS[decision]
    ruling = {"id": form.get(one), "relation": relation, "other": form.get(other)}
    ruled = await relate_memories(as_shown(visit), ruling | form.given("request_id"))
    if ruled.proposed:
        return f"That is proposed to {ruled.pinned_by}, who pinned the memory. Nothing has changed yet.", None
    return (notice, ruling) if ruled.action == "relate" else ("That had already been decided.", None)


async def _queue(visit: Visit, error: PgrecallError | None = None) -> Answer:
    try:
        queue, counts = await waiting(visit, _SHOWN)
    except PgrecallError as refusal:
        return visit.render("review.html", error=refusal, queue=None)
    pieces = [
        part for item in queue.items[:1] for part in differences(item.older.text, (item.current or item.newer).text)
    ]
    changes = await _whole_changes(visit, queue.items[0]) if queue.items else None
    empty = not queue.items and visit.query.given("scope") and await why_empty(visit, visit.query["scope"])
    shown = {"queue": queue, "counts": counts, "pieces": pieces, "changes": changes, "empty": empty}
    return visit.render("review.html", error=error, **shown)


async def _whole_changes(visit: Visit, item: Review) -> list[Piece] | None:
    """A side is only the start of a long memory, and a proposal or a conflict may be about its end."""
    sides = (item.older, item.current or item.newer)
    if item.type != "conflict" or not any(side.text.endswith("…") for side in sides):
        return None
    old, new = [await inspected(visit, side.id, alone=True) for side in sides]
    return await threads.CUTTING.run(changes_between, old, new)
