"""Codex's session logs, keeping only the dialogue with the user.

The dialogue is read from the log's events. Its other copy, as the model got it, is mixed with instructions."""

import re
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

from pgrecall.coding_agents.prompts import typed
from pgrecall.transfer.formats.agent_log import LoggedTurn, Session, whole_session
from pgrecall.transfer.formats.source import Source, blocks, shaped, text_blocks
from pgrecall.transfer.items import Found, Refs

_EVENT_SPEAKERS = {"user_message": "User", "agent_message": "Assistant"}
_ITEM_SPEAKERS = {"UserMessage": "User", "AgentMessage": "Assistant"}
_ROLE_SPEAKERS = {"user": "User", "assistant": "Assistant"}
_INSTRUCTIONS = ("<environment_context>", "<user_instructions>")
_UUID7 = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-7")
_UUID_AT_END = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$")


class _Line(BaseModel):
    type: str | None = None
    timestamp: str | None = None
    payload: dict[str, Any] = {}


class _Header(BaseModel):
    id: str
    timestamp: str | None = None
    forked_from_id: str | None = None
    source: str | dict[str, Any] | None = None


class _Event(BaseModel):
    type: str
    turn_id: str | None = None
    item: dict[str, Any] = {}
    message: Any = None
    num_turns: int = 0


def recognises(record: dict[str, Any]) -> bool:
    is_line = record.get("type") in ("session_meta", "event_msg", "response_item") and "payload" in record
    return is_line or _is_bare_header(record)


def _is_bare_header(record: dict[str, Any]) -> bool:
    """The first logs had this line and then the model's items, with no events and no times."""
    return record.keys() - {"git"} == {"id", "timestamp", "instructions"}


def read(source: Source) -> Found:
    log = _Log(source)
    yield from source.each_record(log.read_line)
    named = _UUID_AT_END.search(source.stem)
    session = Session("codex", log.header.id if log.header else named[0] if named else source.stem)
    yield from whole_session(source, session, log.turns)


@dataclass
class _Log:
    source: Source
    turns: list[LoggedTurn] = field(default_factory=list)
    header: _Header | None = None
    turn: str | None = None
    refs: Refs = field(default_factory=Refs)

    def read_line(self, where: str, sent: dict[str, Any]) -> None:
        line = shaped(_Line, sent)
        if line.type == "session_meta" or _is_bare_header(sent):
            # A fork's own header comes before the one that it copied.
            self.header = self.header or shaped(_Header, line.payload or sent)
        elif line.type == "event_msg":
            self._read_event(where, line.timestamp, shaped(_Event, line.payload))
        elif line.type == "message" and (speaker := _ROLE_SPEAKERS.get(str(sent.get("role")))):
            self._add(where, self.header.timestamp if self.header else None, speaker, text_blocks(sent.get("content")))
        else:
            self.source.left_out["other log records"] += 1

    def _read_event(self, where: str, at: str | None, event: _Event) -> None:
        self.turn = event.turn_id or self.turn
        if speaker := _EVENT_SPEAKERS.get(event.type):
            self._add(where, at, speaker, text_blocks(event.message))
        elif event.type == "item_completed" and (speaker := _ITEM_SPEAKERS.get(str(event.item.get("type")))):
            parts = blocks(event.item.get("content"), "text", "Text")
            self._add(where, at, speaker, "".join(text_blocks(part.get("text")) for part in parts))
        elif event.type == "item_completed" and event.item.get("type") == "Plan":
            self._add(where, at, "Assistant", text_blocks(event.item.get("text")), "Plan")
        elif event.type == "thread_rolled_back":
            prompts = event.num_turns
            while prompts > 0 and self.turns:
                prompts -= self.turns.pop().speaker == "User"
                self.source.left_out["rewound messages"] += 1
        else:
            self.source.left_out["other log records"] += 1

    def _add(self, where: str, at: str | None, speaker: str, text: str, kind: str | None = None) -> None:
        """A ref counts the messages of one kind and time. One with nothing to keep counts too, so refs never shift."""
        words = typed("codex", text) if speaker == "User" else text
        if speaker == "User" and text.lstrip().startswith(_INSTRUCTIONS):
            kind = "Instructions"
        origin = self.header and self.header.source
        if isinstance(origin, dict) and origin.keys() & {"subagent", "internal"}:
            self.source.left_out["subagent messages"] += 1
        elif self._is_copied() or (kind == "Instructions" and not words):
            self.source.left_out["other log records"] += 1
        else:
            self.source.left_out.update([] if words else ["other log records"])
            self.turns.append(LoggedTurn(where, speaker, words, at, self.refs.of(kind or speaker, at), self.turn))

    def _is_copied(self) -> bool:
        """An older fork repeats its parent's turns, with new times. Their ids, which sort by time, are still old."""
        if not (self.header and self.header.forked_from_id and self.turn):
            return False
        return bool(_UUID7.match(self.turn) and _UUID7.match(self.header.id)) and self.turn < self.header.id
