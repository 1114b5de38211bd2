"""Signing in, with a key or by a link that works once, and out."""

from typing import Any

from litestar import Request, Response, get, post

from pgrecall.errors import Forbidden, Unauthenticated
from pgrecall.http import sign_ins
from pgrecall.http.console import cookies
from pgrecall.http.console.templating import url
from pgrecall.http.console.visit import HOME, Visit, action
from pgrecall.http.guards import admitted, bearer_key
from pgrecall.service import Caller

_PATH = f"{HOME}/sign-in"
_SPENT_LINK = Unauthenticated("That link has expired, or was used already. `pgrecall console` prints a new one.")


@get("/sign-in")
async def arrive(request: Request[Any, Any, Any]) -> Response[Any]:
    visit = Visit.of(request)
    if link := visit.query.get("link"):
        # Either way by a redirect, which takes the link out of the address bar.
        if token := await sign_ins.with_link(visit.service, link):
            return _holding(token, visit, visit.redirect(visit.query.get("next")))
        if await visit.identify():
            return visit.redirect(HOME, f"That link no longer works. You are still signed in as {visit.caller.agent}.")
        return visit.redirect(url(_PATH, spent=1))
    if await visit.identify():
        return visit.redirect(visit.query.get("next"))
    return _form(visit, _SPENT_LINK if "spent" in visit.query else None)


@post("/sign-in")
async def submit(request: Request[Any, Any, Any]) -> Response[Any]:
    visit = Visit.of(request)
    try:
        await visit.read_form()
        token = await sign_ins.with_key(visit.service, visit.form.get("key", "").strip())
    except (Forbidden, Unauthenticated) as error:
        return _form(visit, error)
    await sign_ins.close(visit.service, visit.token)
    return _holding(token, visit, visit.redirect(visit.form.get("next")))


@post("/links", status_code=200)
async def make_link(request: Request[Any, Any, Any]) -> dict[str, object]:
    """For `pgrecall console --url`. It takes a key as the API does, and never the cookie."""

    async def link_for(caller: Caller) -> dict[str, object]:
        await caller.confirm()
        link = await sign_ins.with_key(caller.service, bearer_key(request), as_link=True)
        return {"ok": True, "agent": caller.agent, "link": link}

    return await admitted(request, link_for)


@action("/sign-out")
async def sign_out(visit: Visit) -> Response[Any]:
    await sign_ins.close(visit.service, visit.token)
    return visit.redirect(_PATH, "You have signed out.")


def _form(visit: Visit, error: Forbidden | Unauthenticated | None) -> Response[Any]:
    """A token that stands for no key yet ties the form to this browser. Signing in replaces it."""
    visit.token = visit.token or sign_ins.new_token()
    wanted = visit.form.get("next") or visit.query.get("next", "")
    return _holding(visit.token, visit, visit.render("sign_in.html", error=error, next=wanted))


def _holding(token: str, visit: Visit, response: Response[Any]) -> Response[Any]:
    if token != cookies.read(visit.request, cookies.TOKEN):
        response.set_cookie(cookies.written(visit.request, cookies.TOKEN, token))
    return response


ROUTES = (arrive, submit, make_link, sign_out)
