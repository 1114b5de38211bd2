"""Gives a client's agent the rights that it needs, and checks that it has them."""

import asyncio
import shlex
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from pgrecall.errors import Conflict, Forbidden, Unauthenticated
from pgrecall.remote.endpoint import Endpoint

Call = Callable[[str, dict[str, Any]], Awaitable[dict[str, Any]]]
"""Calls an operation by its name, as some agent. The operations' own modules take a second to load."""

_SECONDS_TO_LIST = 30


def with_key(url: str, key: str) -> Call:
    service = Endpoint.at(url, key)
    return lambda name, sent: asyncio.to_thread(service.call, name, sent)


def agents_at(url: str, key: str) -> list[dict[str, Any]]:
    """None are listed to a key that is not an admin's."""
    with suppress(Forbidden, Unauthenticated):
        return list(Endpoint.at(url, key).call("list_agents", {}, _SECONDS_TO_LIST)["agents"])
    return []


async def enrol(admin: Call, agent: str, scope: str, *, for_a_key: bool) -> str | None:
    """Returns the agent's first key, if it is new."""
    rights = {"name": agent, "write": [scope], "read": ["global"]}
    if not (known := (await admin("list_agents", {"name": agent}))["agents"]):
        return str((await admin("add_agent", rights))["key"])
    if known[0]["revoked"]:
        raise Conflict(f"The agent {agent} was revoked, which is final. Connect as a new one, with --agent NAME.")
    if known[0]["admin"] and for_a_key:
        raise Conflict(f"The agent {agent} is an admin, whose key is never stored. Name another with --agent.")
    await admin("grant_agent", rights)
    return None


async def writer(call: Call, scope: str) -> str:
    """The name of the agent that calls, which must be allowed to write the scope."""
    try:
        await call("configure_scope", {"scope": scope})  # With nothing to set, it only checks that right.
    except Forbidden as refusal:
        agent = (await call("memory_status", {}))["agent"]
        if refusal.field == "scope":
            cause, words = "This key is narrowed to another scope", ["key", "issue", agent]
        else:
            cause = f"The agent {agent} may not write {scope}"
            words = ["agent", "grant", agent, "--write", scope, "--read", "global"]
        command = shlex.join(["pgrecall", *words])
        raise Forbidden(f"{cause}. An operator mends that with `{command}`.", hint=command) from None
    return str((await call("memory_status", {"scope": scope}))["agent"])


async def key_to_keep(url: str, given: str, saved: str | None, agent: str, scope: str) -> tuple[str, str]:
    """A key that may write the scope, and its agent. An admin's key is only used to get another."""
    call = with_key(url, given)
    try:
        Endpoint.at(url, given).call("list_agents", {"name": agent}, _SECONDS_TO_LIST)
    except Forbidden:
        return given, await writer(call, scope)
    except Unauthenticated:  # Its own advice, followed on this machine, would make an empty database.
        cause = f"The key is unknown to {url}, or has expired or been revoked."
        raise Unauthenticated(f"{cause} Ask whoever runs that service for another, and give it in --key.") from None
    if first := await enrol(call, agent, scope, for_a_key=True):
        return first, agent
    with suppress(Unauthenticated, Forbidden):
        if saved and await writer(with_key(url, saved), scope) == agent:
            return saved, agent
    return (await call("issue_key", {"agent": agent}))["key"], agent
