"""ChatGPT's conversations.json, whole or in numbered parts."""

import re
from typing import Any

from pydantic import AliasChoices, BaseModel, Field

from pgrecall.errors import InvalidArgument
from pgrecall.transfer.formats.source import Source, each_record, shaped, thread
from pgrecall.transfer.items import Conversation, Found, Refs, Skip
from pgrecall.transfer.json_values import values_in

_SPEAKERS = {"user": "User", "assistant": "Assistant"}
# The page draws these as links and cards. The newer kind is fenced by private-use characters.
_ENTITY = re.compile(r'\ue200entity\ue202\["[^"]{0,80}", ?"([^"]{0,200})"[^\ue200\ue201]{0,2000}\ue201')
_CITATION = re.compile(r" ?(?:【[\d:]{1,20}†[^【】\n]{0,300}】|\ue200[^\ue200\ue201]{0,2000}\ue201)|[\ue200-\ue206]")


class _Author(BaseModel):
    role: str


class _Content(BaseModel):
    content_type: str = "text"
    parts: list[Any] | None = None


class _Message(BaseModel):
    author: _Author
    content: _Content | None = None
    create_time: float | None = None
    recipient: str | None = None
    channel: str | None = None
    metadata: dict[str, Any] | None = None


class _Node(BaseModel):
    parent: str | None = None
    message: dict[str, Any] | None = None


class _Chat(BaseModel):
    id: str | None = Field(None, validation_alias=AliasChoices("conversation_id", "id"))
    title: str | None = None
    create_time: float | None = None
    current_node: str | None = None
    mapping: dict[str, _Node]


def recognises(record: dict[str, Any]) -> bool:
    return isinstance(record.get("mapping"), dict) or "current_node" in record


def read(source: Source) -> Found:
    def read_chat(where: str, record: dict[str, Any]) -> Found:
        chat = shaped(_Chat, {key: value for key, value in record.items() if value is not None})
        leaf = chat.current_node if chat.current_node in chat.mapping else _latest_leaf(chat)
        turns, at = [], source.times.iso(chat.create_time or None)
        for ref in thread(leaf, {ref: node.parent for ref, node in chat.mapping.items()}):
            try:
                if (sent := chat.mapping[ref].message) and (words := _dialogue(message := shaped(_Message, sent))):
                    at = source.times.iso(message.create_time or None) or at
                    turns.append({"speaker": _SPEAKERS[message.author.role], "text": words, "at": at, "ref": ref})
            except InvalidArgument as error:
                yield Skip(where, f"The message {ref[:60]} was left out. {error.message}")
        name = chat.id or Refs().of(chat.create_time, next(iter(chat.mapping), None))
        yield from Conversation(f"chatgpt/{name}", chat.title, where).whole(turns)

    return each_record(values_in(source.file), read_chat)


def _latest_leaf(chat: _Chat) -> str | None:
    def written(ref: str) -> float:
        try:
            return shaped(_Message, chat.mapping[ref].message).create_time or 0
        except InvalidArgument:
            return -1

    parents = {node.parent for node in chat.mapping.values()}
    return max((ref for ref in reversed(chat.mapping) if ref not in parents), key=written, default=None)


def _dialogue(message: _Message) -> str:
    if (
        message.author.role not in _SPEAKERS
        or message.recipient not in (None, "all")
        or message.channel == "analysis"
        or (message.metadata or {}).get("is_visually_hidden_from_conversation")
        or not message.content
        or message.content.content_type not in ("text", "multimodal_text")
    ):
        return ""
    # An object is a picture or a recording, and a recording has its transcript.
    parts = (part.get("text") if isinstance(part, dict) else part for part in message.content.parts or ())
    words = "\n".join(part for part in parts if isinstance(part, str) and part)
    return _CITATION.sub("", _ENTITY.sub(r"\1", words)) if message.author.role == "assistant" else words
