"""Gives a client's agent the rights that it needs, and checks that it has them."""

import shlex
from contextlib import suppress

from pgrecall.errors import Conflict, Forbidden, Unauthenticated
from pgrecall.operations.configure_scope import configure_scope
from pgrecall.operations.manage_agents import add_agent, grant_agent, list_agents
from pgrecall.operations.manage_keys import issue_key
from pgrecall.operations.memory_status import memory_status
from pgrecall.remote.endpoint import Endpoint
from pgrecall.service import Caller


async def enrol(admin: Caller | Endpoint, agent: str, scope: str) -> str | None:
    """Returns the agent's first key, if it is new."""
    rights = {"name": agent, "write": [scope], "read": ["global"]}
    if not (known := (await list_agents(admin, {"name": agent})).agents):
        return (await add_agent(admin, rights)).key
    if known[0].revoked:
        raise Conflict(f"The agent {agent} was revoked, which is final. Connect as a new one, with --agent NAME.")
    if known[0].admin and isinstance(admin, Endpoint):
        raise Conflict(f"The agent {agent} is an admin, whose key is never stored. Name another with --agent.")
    await grant_agent(admin, rights)
    return None


async def writer(caller: Caller | Endpoint, scope: str) -> str:
    """The name of the agent that calls, which must be allowed to write the scope."""
    try:
        await configure_scope(caller, {"scope": scope})  # With nothing to set, it only checks that right.
    except Forbidden as refusal:
        agent = (await memory_status(caller, {})).agent
        if refusal.field == "scope":
            cause, words = "This key is narrowed to another scope", ["key", "issue", agent]
        else:
            cause = f"The agent {agent} may not write {scope}"
            words = ["agent", "grant", agent, "--write", scope, "--read", "global"]
        command = shlex.join(["pgrecall", *words])
        raise Forbidden(f"{cause}. An operator mends that with `{command}`.", hint=command) from None
    return (await memory_status(caller, {"scope": scope})).agent


async def key_to_keep(url: str, given: str, saved: str | None, agent: str, scope: str) -> tuple[str, str]:
    """A key that may write the scope, and its agent. An admin's key is only used to get another."""
    service = Endpoint.at(url, given)
    try:
        service.call("list_agents", {"name": agent}, seconds=30)
    except Forbidden:
        return given, await writer(service, scope)
    except Unauthenticated:  # Its own advice, followed on this machine, would make an empty database.
        cause = f"The key is unknown to {url}, or has expired or been revoked."
        raise Unauthenticated(f"{cause} Ask whoever runs that service for another, and give it in --key.") from None
    if first := await enrol(service, agent, scope):
        return first, agent
    with suppress(Unauthenticated, Forbidden):
        if saved and await writer(Endpoint.at(url, saved), scope) == agent:
            return saved, agent
    return (await issue_key(service, {"agent": agent})).key, agent
