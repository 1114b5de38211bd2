"""Gemini CLI's sessions, as one JSON object or as JSON Lines of changes, keeping only the dialogue with the user."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from pydantic import BaseModel

from pgrecall.coding_agents.prompts import GEMINI_INTERJECTIONS, typed
from pgrecall.transfer.formats.agent_log import LoggedTurn, Session, whole_session
from pgrecall.transfer.formats.source import Source, each_record, shaped
from pgrecall.transfer.items import Found


class _Header(BaseModel):
    sessionId: str | None = None
    kind: str | None = None
    summary: str | None = None
    messages: list[Any] | None = None


class _Patch(BaseModel):
    removeIds: list[str] = []


class _Message(BaseModel):
    id: str
    type: str
    timestamp: str | None = None
    content: str | list[Any] | dict[str, Any] | None = None
    toolCalls: list[Any] | None = None


@dataclass
class _Said:
    where: str
    id: str
    type: str
    at: str | None
    text: str
    calls_tools: bool
    is_copy: bool
    """A model's message that the program wrote, which has parts where the model's own has a string."""


def recognises(record: dict[str, Any]) -> bool:
    return "sessionId" in record and "projectHash" in record


def read(source: Source) -> Found:
    log = _Log(source)
    yield from source.each_record(log.read_record)
    if log.header.get("kind") == "subagent":
        source.left_out["subagent messages"] += len(log.messages)
        log.messages.clear()
    session = Session("gemini", log.header.get("sessionId", source.stem), log.header.get("summary"))
    yield from whole_session(source, session, list(log.turns()))


@dataclass
class _Log:
    """What left the model's history was still said. So only a rewind takes a message away, and no patch rewords one."""

    source: Source
    header: dict[str, str] = field(default_factory=dict)
    messages: dict[str, _Said] = field(default_factory=dict)
    dropped: set[str] = field(default_factory=set)

    def read_record(self, where: str, sent: dict[str, Any]) -> Found:
        if "$rewindTo" in sent:
            ids = list(self.messages)
            self._drop(ids[ids.index(sent["$rewindTo"]) :] if sent["$rewindTo"] in ids else [], "rewound messages")
        elif "$patch" in sent:
            self._drop_copies(set(shaped(_Patch, sent["$patch"]).removeIds))
        elif "$set" in sent or recognises(sent):
            header = shaped(_Header, sent.get("$set", sent))
            self.header |= header.model_dump(exclude_none=True, exclude={"messages"})
            listed = header.messages or []
            yield from each_record(((f"{where}, message {n}", each) for n, each in enumerate(listed, 1)), self._add)
            if listed and "$set" in sent:
                self._drop_copies(self.messages.keys() - {str(each.get("id")) for each in _objects(listed)})
        else:
            self._add(where, sent)

    def _add(self, where: str, sent: dict[str, Any]) -> None:
        """A message is written again whenever its tool calls move on."""
        message = shaped(_Message, sent)
        if known := self.messages.get(message.id):
            known.calls_tools |= bool(message.toolCalls)
        elif message.id not in self.dropped:
            is_copy = message.type == "gemini" and isinstance(message.content, list)
            self.messages[message.id] = _Said(
                where, message.id, message.type, message.timestamp, _words(message), bool(message.toolCalls), is_copy
            )

    def _drop_copies(self, removed: set[str]) -> None:
        """To shorten its history, the program writes what it keeps under new ids, and then removes the old ones."""
        since: list[_Said] = []
        for said in reversed(self.messages.values()):
            if said.id in removed:
                if replies := [each.is_copy for each in since if each.type == "gemini"]:
                    self._drop([each.id for each in since] if all(replies) else [], "other log records")
                return
            since.append(said)

    def _drop(self, ids: list[str], counted_as: str) -> None:
        for each in ids:
            del self.messages[each]
            self.source.left_out[counted_as] += 1
        self.dropped.update(ids)

    def turns(self) -> Iterator[LoggedTurn]:
        """A reply is all that the model said between two prompts, as its hook is told."""
        spoken = [said for said in self.messages.values() if said.text or (said.type == "gemini" and not said.is_copy)]
        self.source.left_out.update(["other log records"] * (len(self.messages) - len(spoken)))
        for kind, group in groupby(spoken, lambda said: said.type):
            messages = list(group)
            if kind == "user":
                for said in messages:
                    if words := typed("gemini", said.text):
                        yield LoggedTurn(said.where, "User", words, said.at, said.id)
                    else:
                        self.source.left_out["other log records"] += 1
            # Turns never change, so a reply that may still grow waits for the next import.
            elif not ((last := messages[-1]) is spoken[-1] and last.calls_tools):
                text = "\n".join(said.text for said in messages if said.text)
                yield LoggedTurn(last.where, "Assistant", text, last.at, last.id)


def _objects(values: list[Any]) -> list[dict[str, Any]]:
    return [value for value in values if isinstance(value, dict)]


def _words(message: _Message) -> str:
    if message.type == "gemini":
        return message.content.strip() if isinstance(message.content, str) else ""
    listed = message.content if isinstance(message.content, list) else [message.content]
    parts = _objects([{"text": part} if isinstance(part, str) else part for part in listed])
    if message.type != "user" or any("functionResponse" in part for part in parts):
        return ""
    text = "".join(part["text"] for part in parts if isinstance(part.get("text"), str))
    return "" if text.lstrip().startswith(GEMINI_INTERJECTIONS) else text
