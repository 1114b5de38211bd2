"""Gives a client's agent the rights that it needs, and checks that it has them."""

import shlex
from functools import partial
from typing import Any

from pgrecall.errors import Conflict, Forbidden, Unauthenticated
from pgrecall.operations.configure_scope import configure_scope
from pgrecall.operations.manage_agents import add_agent, grant_agent, list_agents
from pgrecall.operations.manage_keys import issue_key
from pgrecall.operations.memory_status import memory_status
from pgrecall.transfer.destinations import Destination, remote

service_at = partial(remote, advice="Check the URL, and that the service runs.", seconds=30)


async def enrol(admin: Destination, agent: str, scope: str) -> str | None:
    """Returns the agent's first key, if it is new."""
    rights = {"name": agent, "write": [scope], "read": ["global"]}
    if not (known := await _agent(admin, agent)):
        return str((await admin.call(add_agent, rights))["key"])
    if known["revoked"]:
        raise Conflict(f"The agent {agent} was revoked, which is final. Connect as a new one, with --agent NAME.")
    await admin.call(grant_agent, rights)
    return None


async def require_write(destination: Destination, scope: str) -> None:
    try:
        await destination.call(configure_scope, {"scope": scope})  # With nothing to set, it only checks that right.
    except Forbidden as refusal:
        agent = (await destination.call(memory_status, {}))["agent"]
        if refusal.field == "scope":
            cause, words = "This key is narrowed to another scope", ["key", "issue", agent]
        else:
            cause = f"The agent {agent} may not write {scope}"
            words = ["agent", "grant", agent, "--write", scope, "--read", "global"]
        command = shlex.join(["pgrecall", *words])
        raise Forbidden(f"{cause}. An operator mends that with `{command}`.", hint=command) from None


async def _writer(destination: Destination, scope: str) -> str:
    """The name of the agent that calls, which must be allowed to write the scope."""
    await require_write(destination, scope)
    return str((await destination.call(memory_status, {"scope": scope}))["agent"])


async def key_to_keep(url: str, given: str, saved: str | None, agent: str, scope: str) -> tuple[str, str]:
    """A key that may write the scope, and its agent. An admin's key is only used to get another."""
    async with service_at(url, given) as service:
        try:
            known = await _agent(service, agent)
        except Forbidden:
            return given, await _writer(service, scope)
        if known and known["admin"]:
            raise Conflict(f"The agent {agent} is an admin, whose key is never stored. Name another with --agent.")
        if first := await enrol(service, agent, scope):
            return first, agent
        if saved and await _writes_as(url, saved, scope) == agent:
            return saved, agent
        return (await service.call(issue_key, {"agent": agent}))["key"], agent


async def _writes_as(url: str, key: str, scope: str) -> str | None:
    try:
        async with service_at(url, key) as service:
            return await _writer(service, scope)
    except (Unauthenticated, Forbidden):
        return None


async def _agent(admin: Destination, name: str) -> dict[str, Any] | None:
    return next(iter((await admin.call(list_agents, {"name": name}))["agents"]), None)
