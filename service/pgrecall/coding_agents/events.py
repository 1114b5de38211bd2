"""Reads what a coding agent sends its hook, and words the answer."""

import json
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from pgrecall.coding_agents.clients import CLIENTS, Client
from pgrecall.coding_agents.prompts import is_from_person, typed
from pgrecall.errors import InvalidArgument
from pgrecall.text.unicode import storable

Kind = Literal["start", "prompt", "reply", "edit"]  # In the order of `Client.events`.

_TURN_KEYS = ("prompt_id", "turn_id", "generation_id")
_CURSORS_EVENTS = (*CLIENTS["cursor"].events, "preToolUse", "stop")
_GEMINIS_EMPTY_REPLY = "[no response text]"


class Event(NamedTuple):
    client: Client
    kind: Kind
    conversation: str
    turn: str | None
    """The client's id for a prompt and its reply, if it has one."""
    text: str
    """As it was said, secrets included. Empty unless it is a person's prompt, or a reply to one."""
    sent: dict[str, object]
    """All of the event's fields."""
    project_folder: Path | None = None
    """The connected checkout, or where the client says that it was started."""

    @property
    def path(self) -> str:
        """Where its conversation is saved."""
        return f"{self.client.folder}/{self.conversation}"

    @property
    def subagent(self) -> str:
        return str(self.sent.get("agent_id") or "")

    @property
    def reaches_user(self) -> bool:
        """Whether a warning in the answer would."""
        return not self.subagent and (self.client.name, self.kind) != ("cursor", "reply")


def read_event(client: Client, written: bytes) -> Event | None:
    """None for a tool that changes no file, or if Cursor sent it to Claude Code's hook, which it also runs."""
    try:
        sent = json.loads(written.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        raise InvalidArgument("The event is not JSON.") from None
    if not isinstance(sent, dict):
        raise InvalidArgument("The event is not a JSON object.")
    if client.name != "cursor" and ("cursor_version" in sent or sent.get("hook_event_name") in _CURSORS_EVENTS):
        return None
    kinds: dict[str, Kind] = dict(zip(client.events, get_args(Kind), strict=True))
    if not (kind := kinds.get(_string(sent, "hook_event_name"))):
        raise InvalidArgument(f"The event's hook_event_name is none of {', '.join(kinds)}.")
    if not (conversation := _string(sent, client.conversation_key)):
        raise InvalidArgument(f"The event has no {client.conversation_key}.")
    if kind == "edit" and sent.get("tool_name") not in client.edit_tools:
        return None
    turn = next((str(sent[key]) for key in _TURN_KEYS if sent.get(key)), None)
    text = ""
    if kind == "prompt" and is_from_person(sent):
        text = typed(client.name, _string(sent, "prompt"), sent)
    elif kind == "reply" and not sent.get("agent_id") and sent.get(client.reply_key) != _GEMINIS_EMPTY_REPLY:
        text = _string(sent, client.reply_key)
    return Event(client, kind, conversation, turn, text, sent)


def answer_to(event: Event, context: str, warning: str | None) -> dict[str, object]:
    """The context is for the model, and the warning for the user."""
    answer: dict[str, object]
    if event.client.name == "cursor":
        # Cursor shows `user_message` only if the prompt is blocked, so the model is asked to pass it on.
        context = "\n".join(filter(None, (context, warning and f"Tell the user: {warning}")))
        answer = {"additional_context": context, "user_message": warning, "continue": event.kind == "prompt"}
    else:
        for_model = context and {"hookEventName": event.sent["hook_event_name"], "additionalContext": context}
        answer = {"hookSpecificOutput": for_model, "systemMessage": warning}
    return {key: value for key, value in answer.items() if value}


def _string(sent: dict[str, object], key: str) -> str:
    value = sent.get(key)
    if not isinstance(value, str | None):
        raise InvalidArgument(f"The event's {key} is not a string.")
    return storable(value or "")
