"""Reads what a coding agent sends its hook."""

import json
from typing import Literal, NamedTuple

from pgrecall.coding_agents.clients import Client
from pgrecall.coding_agents.prompts import is_from_person, storable, typed
from pgrecall.errors import InvalidArgument

Kind = Literal["start", "prompt", "reply"]

_TURN_KEYS = ("prompt_id", "turn_id", "generation_id")
_GEMINIS_EMPTY_REPLY = "[no response text]"


class Event(NamedTuple):
    client: Client
    kind: Kind
    conversation: str
    turn: str | None
    """The client's id for a prompt and its reply, if it has one."""
    text: str
    """As it was said, secrets included. Empty at a start, and for a reply that has no words."""
    sent: dict[str, object]
    """All of the event's fields."""

    @property
    def path(self) -> str:
        """Where its conversation is saved."""
        return f"{self.client.folder}/{self.conversation}"


def read_event(client: Client, written: bytes) -> Event:
    try:
        sent = json.loads(written.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        raise InvalidArgument("The event is not JSON.") from None
    if not isinstance(sent, dict):
        raise InvalidArgument("The event is not a JSON object.")
    kinds: dict[str, Kind] = {client.start_event: "start", client.prompt_event: "prompt", client.reply_event: "reply"}
    if not (kind := kinds.get(_string(sent, "hook_event_name"))):
        raise InvalidArgument(f"The event's hook_event_name is none of {', '.join(kinds)}.")
    if not (conversation := _string(sent, client.conversation_key)):
        raise InvalidArgument(f"The event has no {client.conversation_key}.")
    turn = next((str(sent[key]) for key in _TURN_KEYS if sent.get(key)), None)
    text = ""
    if kind == "prompt" and is_from_person(sent):
        text = typed(client.name, _string(sent, "prompt"), sent)
    elif kind == "reply" and not sent.get("agent_id") and sent.get(client.reply_key) != _GEMINIS_EMPTY_REPLY:
        text = _string(sent, client.reply_key)
    return Event(client, kind, conversation, turn, text, sent)


def _string(sent: dict[str, object], key: str) -> str:
    value = sent.get(key)
    if not isinstance(value, str | None):
        raise InvalidArgument(f"The event's {key} is not a string.")
    return storable(value or "")
