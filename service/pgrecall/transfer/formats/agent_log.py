"""What the importers of coding agents' logs share."""

from typing import Any

from pgrecall.coding_agents.clients import CLIENTS
from pgrecall.coding_agents.dialogue import kept
from pgrecall.transfer.items import Conversation, Found


class Session(Conversation):
    """A conversation that a hook may have captured too. Its title and turns lose their secrets and recalled memory.

    Each turn needs a `ref`. A prompt may have the `prompt_id` that the client gave its hook."""

    def __init__(self, client: str, session: str, title: str | None = None) -> None:
        path = f"{CLIENTS[client].folder}/{session}"
        super().__init__(path, kept(title or "") or None, options={"may_copy": True, "witness": "log"})

    def add(self, turn: dict[str, Any], where: str | None = None) -> Found:
        return super().add(turn | {"text": kept(turn["text"])}, where)
