"""Forgetting a topic: the list of all that says it, and then its erasure."""

from typing import Any

from litestar import Response

from pgrecall.errors import Conflict, PgrecallError
from pgrecall.http.console.actions import CHANGED, PAGE_SIZE, about_list
from pgrecall.http.console.templating import url
from pgrecall.http.console.visit import Fields, Visit, action, page
from pgrecall.operations.erase_memory import counts_in_words
from pgrecall.operations.forget_topic import forget_topic


@page("/forget")
async def show(visit: Visit) -> Response[Any]:
    return await _list(visit, visit.query)


@action("/forget")
async def forget(visit: Visit) -> Response[Any]:
    """Turning a page is a post too, so that what was ticked to stay goes along."""
    form = visit.form
    if not form.given("token"):
        return await _list(visit, form, form.get("cursor"))
    try:
        reply = await forget_topic(visit.caller, form.given("scope", "topic", "token") | {"keep": form.all("keep")})
    except PgrecallError as error:
        return await _list(visit, form, error=Conflict(CHANGED) if isinstance(error, Conflict) else error)
    return visit.redirect(url("/console/forget", scope=reply.scope), f"Erased {counts_in_words(reply.counts)}.")


async def _list(
    visit: Visit, asked: Fields, cursor: str | None = None, error: PgrecallError | None = None
) -> Response[Any]:
    if not asked.given("topic"):
        return visit.render("forget.html", asked=asked, listed=None)
    try:
        listed = await forget_topic(
            visit.caller, asked.given("scope", "topic") | {"cursor": cursor, "limit": PAGE_SIZE}
        )
    except PgrecallError as refusal:
        if cursor and isinstance(refusal, Conflict):
            return await _list(visit, asked, error=Conflict(CHANGED))
        return visit.render("forget.html", error=refusal, asked=asked, listed=None)
    return visit.render("forget.html", error=error, asked=asked, **about_list(listed, cursor))


ROUTES = (show, forget)
