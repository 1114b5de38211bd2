"""Forgetting a topic: the list of all that says it, and then its erasure."""

from textwrap import shorten

from pgrecall.errors import Conflict, InvalidArgument, PgrecallError
from pgrecall.http.console.actions import PAGE_SIZE, about_list
from pgrecall.http.console.scope_choice import why_empty
from pgrecall.http.console.templating import url
from pgrecall.http.console.visit import Answer, Fields, Visit, action, page
from pgrecall.operations.erase_memory import counts_in_words
from pgrecall.operations.forget_topic import forget_topic
from pgrecall.operations.read_memory import read_memory
from pgrecall.text.hidden import revealed


@page("/forget")
async def show(visit: Visit) -> Answer:
    return await _list(visit, visit.form or visit.query)


@action("/forget")
async def forget(visit: Visit) -> Answer:
    """Turning a page is a post too, so that what was ticked to stay goes along."""
    form = visit.form
    if not form.given("token"):
        return await _list(visit, form, form.get("cursor"))
    try:
        reply = await forget_topic(visit.caller, form.given("scope", "topic", "token") | {"keep": form.all("keep")})
    except PgrecallError as error:
        return await _list(visit, form, error=await _in_pages_words(visit, error))
    return visit.redirect(url("/console/forget", scope=reply.scope), f"Erased {counts_in_words(reply.counts)}.")


async def _in_pages_words(visit: Visit, error: PgrecallError) -> PgrecallError:
    """The API names what is kept by its id or its place, and the rows show neither."""
    if error.field != "keep" or error.item is None:
        return error
    kept = visit.form.all("keep")
    listed = {item.id for item in (await forget_topic(visit.caller, visit.form.given("scope", "topic"))).items}
    if not listed.issuperset(kept):
        visit.form.lists["keep"] = [each for each in kept if each in listed]  # The others have no box to untick.
        return Conflict("Some of what you kept is no longer in the list, so nothing was erased. Check it again.")
    turn = await read_memory(visit.caller, {"id": kept[error.item]})
    said, title = (shorten(revealed(text or ""), 80, placeholder="…") for text in (turn.text, turn.title))
    return InvalidArgument(
        f"The turn “{said}” cannot stay without its conversation, so nothing was erased. "
        f"Tick “Keep this” on the conversation “{title or turn.note_path}” too."
    )


async def _list(visit: Visit, asked: Fields, cursor: str | None = None, error: PgrecallError | None = None) -> Answer:
    if not asked.given("topic"):
        return visit.render("forget.html", asked=asked, listed=None)
    try:
        listed = await forget_topic(
            visit.caller, asked.given("scope", "topic") | {"cursor": cursor, "limit": PAGE_SIZE}
        )
    except PgrecallError as refusal:
        if cursor and isinstance(refusal, Conflict):
            return await _list(visit, asked, error=refusal)
        return visit.render("forget.html", error=refusal, asked=asked, listed=None)
    empty = None if listed.token else await why_empty(visit, listed.scope)
    return visit.render("forget.html", error=error, asked=asked, empty=empty, **about_list(listed, cursor))
