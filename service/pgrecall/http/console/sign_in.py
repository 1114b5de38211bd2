"""Signing in, with a key or by a link that works once, and out."""

from typing import Any

from litestar import Request, get, post

from pgrecall.errors import Forbidden, PgrecallError, Unauthenticated
from pgrecall.http import sign_ins
from pgrecall.http.console.templating import url
from pgrecall.http.console.visit import HELD, HOME, NOT_OURS, Answer, Fields, Visit, action
from pgrecall.http.guards import admitted, bearer_key
from pgrecall.service import Caller

_PATH = f"{HOME}/sign-in"
_SPENT_LINK = Unauthenticated("That link has expired, or was used already. `pgrecall console` prints a new one.")


@get("/sign-in")
async def arrive(request: Request[Any, Any, Any]) -> Answer:
    visit = Visit.of(request)
    if link := visit.query.get("link"):
        # Either way by a redirect, which takes the link out of the address bar.
        if token := await sign_ins.with_link(visit.service, link):
            return visit.holding(token, visit.redirect(visit.query.get("next")))
        if await visit.identify():
            return visit.redirect(HOME, f"That link no longer works. You are still signed in as {visit.caller.agent}.")
        return visit.redirect(url(_PATH, spent=1))
    if await visit.identify():
        return visit.redirect(visit.query.get("next"))
    return visit.ask_to_sign_in(_SPENT_LINK if "spent" in visit.query else None, visit.query.get("next", ""), {})


@post("/sign-in")
async def submit(request: Request[Any, Any, Any]) -> Answer:
    visit = Visit.of(request)
    visit.form = Fields(await request.body())
    wanted, key = visit.form.get("next", ""), visit.form.get("key", "").strip()
    held = {name.removeprefix(HELD): values for name, values in visit.form.lists.items() if name.startswith(HELD)}
    try:
        if "by_link" not in visit.form:
            await _exchange(visit, key)
        elif not await visit.identify():
            raise Unauthenticated("This browser is not signed in yet. Open the link in another tab first.")
    except PgrecallError as error:
        return visit.ask_to_sign_in(error, wanted, held)
    if not (held and (visit.sign_in or await visit.identify())):
        return visit.holding(visit.token, visit.redirect(wanted))
    visit.form.lists = held
    why = "You are signed in again. Nothing has been changed yet, so check this page and send it again."
    return visit.holding(visit.token, await visit.show_again(wanted, why))


async def _exchange(visit: Visit, key: str) -> None:
    """Gives the visit a token that stands for the key, in place of the one that it came with."""
    if not visit.has_own_form:
        raise Forbidden(f"{NOT_OURS} Try again.")
    token = await sign_ins.with_key(visit.service, key)
    await sign_ins.close(visit.service, visit.token)
    visit.token = token


@post("/links", status_code=200)
async def make_link(request: Request[Any, Any, Any]) -> dict[str, object]:
    """For `pgrecall console --url`. It takes a key as the API does, and never the cookie."""

    async def link_for(caller: Caller) -> dict[str, object]:
        await caller.confirm()
        link = await sign_ins.with_key(caller.service, bearer_key(request), as_link=True)
        return {"ok": True, "agent": caller.agent, "link": link}

    return await admitted(request, link_for)


@action("/sign-out")
async def sign_out(visit: Visit) -> Answer:
    await sign_ins.close(visit.service, visit.token)
    return visit.redirect(_PATH, "You have signed out.")
