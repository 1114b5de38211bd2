"""What agents are told unasked: what is lasting in a scope, and one agent's briefing, word for word."""

from dataclasses import replace
from typing import Literal

from pgrecall.coding_agents.recall import BRIEFING_TOKENS, RULES_NOTICE, framed
from pgrecall.errors import Forbidden, InvalidArgument, NotFound, TooLarge, Unauthenticated
from pgrecall.http.console.scope_choice import scope_choice, why_empty
from pgrecall.http.console.visit import Answer, Visit, page
from pgrecall.http.mcp import tools
from pgrecall.operations.contract.arguments import AgentName, Arguments, Query, Scope
from pgrecall.operations.get_context import ContextArguments, get_context
from pgrecall.operations.list_rules import list_lasting
from pgrecall.operations.manage_agents import list_agents
from pgrecall.operations.recall_unasked import recall_unasked
from pgrecall.service import Caller


class _Asked(Arguments):
    agent: AgentName
    scope: Scope
    query: Query | None = None
    way: Literal["hook", "tool", "api"] = "hook"


@page("/lasting")
async def lasting(visit: Visit) -> Answer:
    scope, known = await scope_choice(visit)
    try:
        found = await list_lasting(visit.caller, {"scope": scope, **visit.query.given("cursor")}) if scope else None
    except (InvalidArgument, Forbidden) as error:
        return visit.render("lasting.html", error=error, scope=scope, known=known, found=None)
    empty = found and not found.items and await why_empty(visit, scope)
    return visit.render("lasting.html", scope=scope, known=known, found=found, empty=empty)


@page("/briefing")
async def briefing(visit: Visit) -> Answer:
    scope, known = await scope_choice(visit)
    everyone = (await list_agents(visit.caller, {})).agents if visit.may_administer else []
    sent = {"agent": visit.caller.agent, "scope": scope, "way": "hook", **visit.query.given("agent", "query", "way")}
    shown = {"asked": sent, "known": known, "agents": [agent.name for agent in everyone if not agent.revoked]}
    try:
        text = await _text(visit, _Asked.parse(sent)) if scope else None
    except (InvalidArgument, TooLarge, Forbidden, NotFound) as error:
        return visit.render("briefing.html", error=error, text=None, **shown)
    return visit.render("briefing.html", error=None, text=text, **shown)


async def _text(visit: Visit, asked: _Asked) -> str:
    """Each way makes the call that the agent's own client would."""
    caller = await _as_agent(visit, asked.agent)
    if asked.way == "hook":
        text = (await recall_unasked(caller, {"scope": asked.scope, "max_tokens": BRIEFING_TOKENS})).text
        return text and framed(text, RULES_NOTICE)
    if asked.way == "tool":
        connection = tools.Connection(asked.scope, lean=True, timezone=None)
        reply = await tools.run(caller, get_context.name, {"query": asked.query}, connection)
    else:
        arguments = ContextArguments(scope=asked.scope, query=asked.query, format="text")
        reply = (await get_context.answer(caller, arguments)).as_dict()
    return str(reply["text"])


async def _as_agent(visit: Visit, name: str) -> Caller:
    """Only an admin may choose another, and an admin reads everything. The read log names whoever is signed in."""
    if name == visit.caller.agent:
        return visit.caller
    if not visit.may_administer:
        raise Forbidden("Only an admin may see another agent's briefing.", field="agent")
    try:
        return replace(await visit.service.caller_named(name), agent=visit.caller.agent)
    except Unauthenticated:
        raise NotFound(f"There is no agent {name}, or it was revoked.", field="agent") from None
