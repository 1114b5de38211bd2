"""Agents, their rights and their keys."""

from operator import attrgetter
from typing import Any
from urllib.parse import quote

from litestar import Response

from pgrecall.errors import NotFound, PgrecallError
from pgrecall.http.console.visit import Visit, action, page
from pgrecall.operations.manage_agents import Agent, add_agent, grant_agent, list_agents, revoke_agent
from pgrecall.operations.manage_keys import KeysReply, issue_key, list_keys, revoke_key

_PATH = "/console/admin"
_ROWS_A_PAGE = 50


@page("/admin")
async def agents(visit: Visit) -> Response[Any]:
    return await _agents_page(visit) if visit.may_administer else visit.redirect(f"{_PATH}/export")


@action("/admin")
async def add(visit: Visit) -> Response[Any]:
    flags = {flag: flag in visit.form for flag in ("erase", "admin")}
    try:
        added = await add_agent(visit.caller, visit.form.given("name", "read", "write") | flags)
    except PgrecallError as error:
        return await _agents_page(visit, error)
    return _new_key_page(visit, added.name, added.key)


@page("/admin/agents/{name:str}")
async def agent(visit: Visit, name: str) -> Response[Any]:
    return await _agent_page(visit, name)


@action("/admin/agents/{name:str}/grant")
async def grant(visit: Visit, name: str) -> Response[Any]:
    changes = visit.form.given("read", "write", "drop", "erase", "admin")
    try:
        (changed,) = (await grant_agent(visit.caller, {"name": name, **changes})).agents
    except PgrecallError as error:
        return await _agent_page(visit, name, error)
    notice = f"The rights of {name} have changed." if changes else "No scope was named, so nothing has changed."
    is_shut_out = name == visit.caller.agent and not changed.admin
    return visit.redirect(None if is_shut_out else _path_of(name), notice)


@page("/admin/agents/{name:str}/revoke")
async def confirm_revoking(visit: Visit, name: str) -> Response[Any]:
    return visit.render("admin_revoke.html", agent=await _agent_named(visit, name))


@action("/admin/agents/{name:str}/revoke")
async def revoke(visit: Visit, name: str) -> Response[Any]:
    await revoke_agent(visit.caller, {"name": name})
    return visit.redirect(_PATH, f"{name} is revoked, with all its keys.")


@action("/admin/agents/{name:str}/keys")
async def issue(visit: Visit, name: str) -> Response[Any]:
    try:
        issued = await issue_key(visit.caller, {"agent": name, **visit.form.given("scope", "expires_at")})
    except PgrecallError as error:
        return await _agent_page(visit, name, error)
    return _new_key_page(visit, name, issued.key, id=issued.id, scope=issued.scope, expires_at=issued.expires_at)


@page("/admin/keys")
async def keys(visit: Visit) -> Response[Any]:
    return visit.render("admin_keys.html", keys=await _keys(visit, **visit.query.given("agent", "scope", "cursor")))


@action("/admin/keys/revoke")
async def stop_key(visit: Visit) -> Response[Any]:
    revoked = await revoke_key(visit.caller, visit.form.given("id"))
    return visit.redirect(visit.form.get("back", f"{_PATH}/keys"), f"The key {revoked.id} is revoked.")


async def _agents_page(visit: Visit, error: PgrecallError | None = None) -> Response[Any]:
    everyone = (await list_agents(visit.caller, {})).agents
    wanted, after = visit.query.get("q", "").strip().lower(), visit.query.get("cursor", "")
    found = [each for each in everyone if wanted in each.name.lower() and each.name > after]
    found.sort(key=attrgetter("name"))  # As the cursor compares them, whatever the database's collation.
    shown = found[:_ROWS_A_PAGE]
    return visit.render("admin_agents.html", error=error, agents=shown, next=shown != found and shown[-1].name)


async def _agent_page(visit: Visit, name: str, error: PgrecallError | None = None) -> Response[Any]:
    named = await _agent_named(visit, name)
    return visit.render("admin_agent.html", error=error, agent=named, keys=await _keys(visit, agent=name))


def _new_key_page(visit: Visit, name: str, key: str, **terms: object) -> Response[Any]:
    """The one form that does not redirect: the key would have to cross in a URL or a cookie."""
    return visit.render("admin_new_key.html", name=name, key=key, terms=terms)


async def _agent_named(visit: Visit, name: str) -> Agent:
    if found := (await list_agents(visit.caller, {"name": name})).agents:
        return found[0]
    raise NotFound(f"There is no agent {name}.")


async def _keys(visit: Visit, **filters: str) -> KeysReply:
    return await list_keys(visit.caller, {"limit": _ROWS_A_PAGE, **filters})


def _path_of(name: str) -> str:
    return f"{_PATH}/agents/{quote(name)}"


ROUTES = (agents, add, agent, grant, confirm_revoking, revoke, issue, keys, stop_key)
