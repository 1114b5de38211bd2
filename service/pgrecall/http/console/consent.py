"""Where a person allows or denies an OAuth client."""

from collections.abc import Callable
from itertools import chain, count

from litestar.response import Redirect

from pgrecall.access.identity import agent_name
from pgrecall.access.scopes import scope_pattern
from pgrecall.errors import InvalidArgument, PgrecallError
from pgrecall.http.console.templating import POLICY
from pgrecall.http.console.visit import Answer, Visit, action, page
from pgrecall.http.guards import is_loopback
from pgrecall.http.oauth.authorization import Authorization
from pgrecall.operations.manage_agents import list_agents

_MOST_SCOPES = 20
# Browsers apply form-action to every redirect that follows a form, the client's own included.
_POLICY = POLICY.replace("form-action 'self'", "form-action http: https:")


@page("/connect")
async def ask(visit: Visit) -> Answer:
    return await _form(visit, Authorization.read(visit.request, visit.query))


@action("/connect")
async def decide(visit: Visit) -> Answer:
    authorization = Authorization.read(visit.request, visit.query)
    if "deny" in visit.form:
        return Redirect(authorization.answer(error="access_denied"), status_code=303)
    try:
        agent = _checked(agent_name, "agent", visit.form.get("agent", visit.caller.agent))
        reads, writes = _patterns(visit, "read"), _patterns(visit, "write")
        if not 1 <= len(reads + writes) <= _MOST_SCOPES:
            raise InvalidArgument(f"Name from 1 to {_MOST_SCOPES} scopes that it may read or write.", field="read")
        back = await authorization.allow(visit.service, visit.token, agent, reads, writes, visit.form.is_on("erase"))
    except PgrecallError as error:
        return await _form(visit, authorization, error)
    return Redirect(back, status_code=303)


def _patterns(visit: Visit, field: str) -> list[str]:
    return [_checked(scope_pattern, field, part) for part in visit.form.get(field, "").split(",") if part.strip()]


def _checked(parse: Callable[[str], str], field: str, written: str) -> str:
    try:
        return parse(written.strip())
    except InvalidArgument as error:
        raise InvalidArgument(error.message, field=field) from None


def _unused_name(taken: set[str]) -> str:
    """An agent that exists has its own rights, so only a new one can be given whatever the form asks."""
    names = chain(["assistant"], (f"assistant-{number}" for number in count(2)))
    return next(name for name in names if name not in taken)


async def _form(visit: Visit, authorization: Authorization, error: PgrecallError | None = None) -> Answer:
    agents = (await list_agents(visit.caller, {})).agents if visit.may_administer else []
    response = visit.render(
        "consent.html",
        error=error,
        client=authorization.client.client_name,
        redirect=authorization.redirect_uri,
        is_local=is_loopback((authorization.redirect_uri.host or "").strip("[]")),
        agents=[agent for agent in agents if not (agent.admin or agent.revoked)],
        new_name=_unused_name({agent.name for agent in agents}),
    )
    response.headers["Content-Security-Policy"] = _POLICY
    return response
