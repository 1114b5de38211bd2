"""Agents, their rights, their keys and their connectors, and the form that downloads an export."""

from operator import attrgetter
from urllib.parse import quote

from pgrecall.errors import Conflict, InvalidArgument, NotFound, PgrecallError
from pgrecall.http import export
from pgrecall.http.console.visit import Answer, Visit, action, console_path, page
from pgrecall.operations.manage_agents import (
    AddAgentArguments,
    Agent,
    GrantArguments,
    add_agent,
    grant_agent,
    list_agents,
    revoke_agent,
)
from pgrecall.operations.manage_keys import (
    KeysReply,
    issue_key,
    keys_ending_with,
    list_connectors,
    list_keys,
    revoke_key,
)

_PATH = "/console/admin"
_ROWS_A_PAGE = 50


@page("/admin")
async def agents(visit: Visit) -> Answer:
    return await _agents_page(visit) if visit.may_administer else visit.redirect(f"{_PATH}/export")


@action("/admin")
async def add(visit: Visit) -> Answer:
    """A form that makes a key does not redirect: the key would have to cross in a URL or a cookie."""
    flags = {flag: flag in visit.form for flag in ("erase", "admin")}
    sent = visit.form.given("name", "read", "write") | flags
    try:
        wanted = AddAgentArguments.parse(sent)
        if wanted.admin and visit.may_administer and not visit.form.is_on("confirmed"):
            return visit.render("admin_confirm_rights.html", name=wanted.name, change=wanted, back=_PATH)
        added = await add_agent(visit.caller, sent)
    except PgrecallError as error:
        taken = Conflict("name: an agent has it already. Choose another, or issue that one a key from its page.")
        return await _agents_page(visit, taken if isinstance(error, Conflict) else error)
    return visit.render("admin_new_key.html", name=added.name, key=added.key, warnings=added.warnings, listed=None)


@page("/admin/agents/{name:str}")
async def agent(visit: Visit, name: str) -> Answer:
    return await _agent_page(visit, name)


@action("/admin/agents/{name:str}/grant")
async def grant(visit: Visit, name: str) -> Answer:
    changes = visit.form.given("read", "write", "drop", "erase", "admin")
    try:
        change = GrantArguments.parse({"name": name, **changes})
        if changes.keys() - {"read", "write"} and not visit.form.is_on("confirmed"):
            await _agent_named(visit, name)
            return visit.render("admin_confirm_rights.html", name=name, change=change, back=_path_of(name))
        granted = await grant_agent.perform(visit.caller, change)
    except PgrecallError as error:
        return await _agent_page(visit, name, error)
    notice = f"The rights of {name} have changed." if changes else "No scope was named, so nothing has changed."
    is_shut_out = name == visit.caller.agent and not granted.agents[0].admin
    warning = " ".join(granted.warnings or ())
    return visit.redirect(None if is_shut_out else _path_of(name), warning or notice, is_warning=bool(warning))


@page("/admin/agents/{name:str}/revoke")
async def confirm_revoking(visit: Visit, name: str) -> Answer:
    return visit.render("admin_revoke.html", agent=await _agent_named(visit, name))


@action("/admin/agents/{name:str}/revoke")
async def revoke(visit: Visit, name: str) -> Answer:
    await revoke_agent(visit.caller, {"name": name})
    return visit.redirect(_PATH, f"{name} is revoked, with all its keys.")


@action("/admin/agents/{name:str}/keys")
async def issue(visit: Visit, name: str) -> Answer:
    try:
        issued = await issue_key(visit.caller, {"agent": name, **visit.form.given("scope", "label", "expires_at")})
    except PgrecallError as error:
        return await _agent_page(visit, name, error)
    (listed,) = (await keys_ending_with(visit.caller, {"id": issued.id})).items
    return visit.render("admin_new_key.html", name=name, key=issued.key, warnings=None, listed=listed)


@page("/admin/keys")
async def keys(visit: Visit) -> Answer:
    try:
        listed = await _keys(visit, **visit.query.given("agent", "scope", "cursor"))
    except InvalidArgument as error:
        return visit.render("admin_keys.html", error=error, keys=None)
    return visit.render("admin_keys.html", keys=listed)


@page("/connectors")
async def connectors(visit: Visit) -> Answer:
    listed = await list_connectors(visit.caller, {"limit": _ROWS_A_PAGE, **visit.query.given("cursor")})
    return visit.render("connectors.html", keys=listed)


@action("/admin/keys/revoke")
async def stop_key(visit: Visit) -> Answer:
    back = console_path(visit.form.get("back")) or f"{_PATH}/keys"
    key, *others = (await keys_ending_with(visit.caller, visit.form.given("id"))).items
    if visit.form.get("confirmed") != (ending := ",".join(each.id for each in (key, *others))):
        return visit.render("admin_confirm_key.html", key=key, others=others, ending=ending, back=back)
    await revoke_key(visit.caller, {"id": key.id})
    return visit.redirect(back, f"The {'connector' if key.client else 'key'} {key.id} is revoked.")


@page("/admin/export")
async def export_form(visit: Visit) -> Answer:
    return visit.render("admin_export.html")


@action("/admin/export")
async def download(visit: Visit) -> Answer:
    try:
        scope = export.ExportArguments.parse(visit.form.given("scope")).scope
        await export.require_memory_in(visit.caller, scope)
        return await export.download(visit.caller, scope)
    except PgrecallError as error:
        return visit.render("admin_export.html", error=error)


async def _agents_page(visit: Visit, error: PgrecallError | None = None) -> Answer:
    everyone = (await list_agents(visit.caller, {})).agents
    wanted, after = visit.query.get("q", "").strip().lower(), visit.query.get("cursor", "")
    found = [each for each in everyone if wanted in each.name.lower() and each.name > after]
    found.sort(key=attrgetter("name"))  # As the cursor compares them, whatever the database's collation.
    shown = found[:_ROWS_A_PAGE]
    return visit.render("admin_agents.html", error=error, agents=shown, next=shown != found and shown[-1].name)


async def _agent_page(visit: Visit, name: str, error: PgrecallError | None = None) -> Answer:
    named = await _agent_named(visit, name)
    return visit.render("admin_agent.html", error=error, agent=named, keys=await _keys(visit, agent=name))


async def _agent_named(visit: Visit, name: str) -> Agent:
    if found := (await list_agents(visit.caller, {"name": name})).agents:
        return found[0]
    raise NotFound(f"There is no agent {name}.")


async def _keys(visit: Visit, **filters: str) -> KeysReply:
    return await list_keys(visit.caller, {"limit": _ROWS_A_PAGE, **filters})


def _path_of(name: str) -> str:
    return f"{_PATH}/agents/{quote(name)}"
