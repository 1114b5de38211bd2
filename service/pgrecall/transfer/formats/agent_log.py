"""What the importers of coding agents' logs share."""

from typing import Any, NamedTuple

from pgrecall.coding_agents.clients import CLIENTS
from pgrecall.coding_agents.dialogue import kept
from pgrecall.errors import InvalidArgument
from pgrecall.transfer.formats.source import Source
from pgrecall.transfer.items import Conversation, Found, Skip


class Session(Conversation):
    """A conversation that a hook may have captured too. Its title and turns lose their secrets and recalled memory.

    Each turn needs a `ref`. A prompt may have the `prompt_id` that the client gave its hook."""

    def __init__(self, client: str, session: str, title: str | None = None) -> None:
        path = f"{CLIENTS[client].folder}/{session}"
        super().__init__(path, kept(title or "") or None, options={"may_copy": True, "witness": "log"})

    def add(self, turn: dict[str, Any], where: str | None = None) -> Found:
        return super().add(turn | {"text": kept(turn["text"])}, where)


class LoggedTurn(NamedTuple):
    where: str
    speaker: str
    text: str
    at: str | None
    ref: str
    prompt_id: str | None = None


def whole_session(source: Source, session: Session, turns: list[LoggedTurn]) -> Found:
    """For a log whose later records can take back earlier turns, so that none is known until its end."""
    for where, speaker, text, at, ref, prompt_id in turns:
        try:
            turn = {"speaker": speaker, "text": text, "at": source.times.iso(at), "ref": ref, "prompt_id": prompt_id}
        except InvalidArgument as error:
            yield Skip(where, error.message)
        else:
            yield from session.add(turn, where)
    yield from session.flush()
    if not turns:
        yield Skip(None, "It has no dialogue with a person.")
