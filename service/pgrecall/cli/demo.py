"""A small sample, and a first search of it."""

import json
from contextlib import suppress

from pgrecall.access import agents
from pgrecall.access.identity import OPERATOR
from pgrecall.cli.search import show_results
from pgrecall.cli.terminal import say
from pgrecall.errors import Conflict
from pgrecall.http import sign_ins
from pgrecall.operations.remember import remember
from pgrecall.operations.save_conversation import save_conversation
from pgrecall.operations.save_note import save_note
from pgrecall.operations.search_memory import SearchRefusal, search_memory
from pgrecall.operations.search_text import search_text
from pgrecall.service import Service

_SCOPE = "project:demo"
_QUESTION = "When do we launch the ferry app, and where is it hosted?"
_STANDUP = (
    ("Ines", "The harbour office signed off on the ferry app yesterday."),
    ("Tomas", "Good. So when can we launch?"),
    ("Ines", "Two weeks from tomorrow, if the ticket scanner passes its trial."),
)
_RUNBOOK = """\
# Ticket scanner

## When it shows ERR_42

The scanner has lost its clock. Hold the side button for ten seconds, then scan the test ticket.
"""


async def run_demo(service: Service, address: str) -> None:
    await service.require_ready()
    for name in ("demo-planner", "demo-coder", "demo"):
        with suppress(Conflict):
            await agents.add_agent(service.database, name, writes=[_SCOPE])
    await _load_sample(service)
    # Only a hash of the last key was kept, so each run makes a new one.
    key = await agents.rotate_key(service.database, "demo")

    caller, sent = await service.caller_with_key(key), {"query": _QUESTION, "scope": _SCOPE, "top_k": 6}
    reply = await search_memory(caller, sent)
    say(f'\n$ pgrecall search "{_QUESTION}" --scope {_SCOPE}\n', bold=True)
    show_results(await search_text(caller, sent) if isinstance(reply, SearchRefusal) else reply)
    say(f"A key for {_SCOPE}, good until the next --demo: {key}\n\nTry it in another terminal:\n")
    say(f"curl -s {address}/v1/{'search_memory' if reply.ok else 'search_text'} \\")
    say(f"  -H 'Authorization: Bearer {key}' -H 'Content-Type: application/json' \\")
    say(f"  -d '{json.dumps(sent)}'\n")
    link = sign_ins.link_to(address, await sign_ins.link_for_agent(service, OPERATOR))
    say(f"Or see it in the console. This link signs in once, within {sign_ins.LINK_MINUTES} minutes:\n")
    say(f"{link}\n", bold=True)


async def _load_sample(service: Service) -> None:
    """Each write has a request_id, so loading it again changes nothing."""
    planner, coder = await service.caller_named("demo-planner"), await service.caller_named("demo-coder")

    def once(request_id: str, **sent: object) -> dict[str, object]:
        return {"scope": _SCOPE, "request_id": request_id, **sent}

    turns = [{"speaker": speaker, "text": words, "at": "2026-03-10T09:00:00Z"} for speaker, words in _STANDUP]
    await save_conversation(planner, once("standup", path="chats/standup", turns=turns))
    await save_note(coder, once("runbook", path="runbooks/scanner.md", markdown=_RUNBOOK))

    hosting = {"subject": "ferry app", "predicate": "hosted_in"}
    await remember(planner, once("region", **hosting, object="Frankfurt", at="2026-03-02"))
    await remember(coder, once("region", **hosting, object="Dublin", at="2026-03-12"))

    plan = await save_note(
        planner,
        once(
            "plan",
            path="plans/launch.md",
            session_date="2026-03-11",
            markdown="We launch the app on every route.",
        ),
    )
    correction = "Only the island route goes live at first. The others follow next month."
    await remember(coder, once("correction", statement=correction, replaces=plan.id, at="2026-03-16"))
