"""Saves the prompt or final reply of an event as a turn.

Every turn goes through the outbox, so neither an outage nor the hook's deadline loses one. If the answer is lost, the
turn is sent again, and the database knows it by its time.
"""

import os
import re
import time
from contextlib import closing
from datetime import UTC, datetime
from typing import Any

from pgrecall.coding_agents.dialogue import cut
from pgrecall.coding_agents.events import Event
from pgrecall.coding_agents.outbox import Outbox
from pgrecall.coding_agents.prompts import BARE_COMMAND
from pgrecall.errors import Conflict, DatabaseUnavailable, PgrecallError, TooLarge
from pgrecall.remote.endpoint import Endpoint


def capture(event: Event, words: str, scope: str, until: float) -> str | None:
    """Also sends the turns that were waiting, up to the monotonic time `until`. Returns what the journal is to say."""
    outbox, record = Outbox(event.client.name, scope, os.environ), _record(event, words)
    unkept = record if record and not outbox.add(record) else None
    results: list[dict[str, Any]] = []
    try:
        with closing(outbox.take()) as waiting:
            for each in waiting:
                if results and time.monotonic() > until:
                    break
                results.append(_send(each, scope))
        if unkept:
            results.append(_send(unkept, scope))
    except PgrecallError as error:
        if unkept:
            lost = "No more turns can wait on disk: import the client's log later."
            raise TooLarge(f"{error.message} {lost}", hint="pgrecall import LOG") from None
        error.message += f" Turns waiting on disk: {len(outbox)}."
        raise
    if reasons := [result["reason"] for result in results if result["outcome"] == "skipped"]:
        raise Conflict(f"A turn was not saved. {reasons[0]}", hint="pgrecall status")
    if not results:
        return None
    if not record or results[1:] or len(outbox):
        return f"{len(results)} sent from disk, {len(outbox)} still waiting"
    return f"a {event.kind}" if results[0]["turns"] else f"a {event.kind} that was saved before"


def _record(event: Event, words: str) -> dict[str, Any] | None:
    if not words or (event.kind == "prompt" and re.fullmatch(BARE_COMMAND, words)):
        return None
    turn = {
        "speaker": "User" if event.kind == "prompt" else "Assistant",
        "text": cut(words),
        "at": datetime.now(UTC).astimezone().isoformat(),
        # Gemini CLI has no id for a turn, but an event that it sends again has the same time.
        "prompt_id": event.turn or str(event.sent.get("timestamp") or "") or None,
    }
    return {"operation": "save_conversation", "witness": "hook", "arguments": {"path": event.path, "turns": [turn]}}


def _send(record: dict[str, Any], scope: str) -> dict[str, Any]:
    """Raises if a later try may work. A turn that can never be saved is skipped, so that it holds up no other."""
    try:
        reply = Endpoint.from_settings(scope=scope).call("import_records", {"scope": scope, "records": [record]})
    except TooLarge as error:
        return {"outcome": "skipped", "reason": error.message}
    result: dict[str, Any] = reply["results"][0]
    if result.get("timedOut"):
        raise DatabaseUnavailable(result["reason"])
    return result
