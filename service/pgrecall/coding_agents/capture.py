"""Saves the prompt or final reply of an event as a turn. The database decides whether it has that already."""

import re
from datetime import UTC, datetime

from pgrecall.coding_agents import transport
from pgrecall.coding_agents.dialogue import kept
from pgrecall.coding_agents.events import Event
from pgrecall.coding_agents.prompts import BARE_COMMAND


def capture(event: Event, scope: str) -> str | None:
    """Returns what the journal is to say, or None if the event has no dialogue."""
    words = kept(event.text)
    if not words or (event.kind == "prompt" and re.fullmatch(BARE_COMMAND, words)):
        return None
    turn = {
        "speaker": "User" if event.kind == "prompt" else "Assistant",
        "text": words,
        "at": datetime.now(UTC).astimezone().isoformat(),
        # Gemini CLI has no id for a turn, but an event that it sends again has the same time.
        "prompt_id": event.turn or str(event.sent.get("timestamp") or "") or None,
    }
    record = {"operation": "save_conversation", "witness": "hook", "arguments": {"path": event.path, "turns": [turn]}}
    (result,) = transport.call("import_records", {"scope": scope, "records": [record]})["results"]
    if result["outcome"] == "skipped":
        raise transport.CallFailed(result["reason"], "pgrecall status")
    return f"a {event.kind}" if result["turns"] else f"a {event.kind} that was saved before"
