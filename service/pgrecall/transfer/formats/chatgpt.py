"""ChatGPT's conversations.json, whole or in numbered parts."""

import re
from typing import Any

from pydantic import AliasChoices, BaseModel, Field

from pgrecall.errors import InvalidArgument
from pgrecall.transfer.formats.source import Source, shaped, thread
from pgrecall.transfer.items import Conversation, Found, Refs, Skip

_SPEAKERS = {"user": "User", "assistant": "Assistant"}
# The page draws these as links and cards. The newer kind is fenced by private-use characters.
_ENTITY = re.compile(r'\ue200entity\ue202\["[^"]{0,80}", ?"([^"]{0,200})"[^\ue200\ue201]{0,2000}\ue201')
_CITATION = re.compile(r" ?(?:【[\d:]{1,20}†[^【】\n]{0,300}】|\ue200[^\ue200\ue201]{0,2000}\ue201)|[\ue200-\ue206]")


class _Author(BaseModel):
    role: str


class _Content(BaseModel):
    content_type: str = "text"
    parts: list[Any] | None = None
    text: Any = None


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
        parents = _parents(chat)
        leaf = chat.current_node if chat.current_node in chat.mapping else _latest_leaf(chat, parents)
        shown = dict.fromkeys(thread(leaf, parents))
        for ref, node in chat.mapping.items():
            if node.message and ref not in shown:
                source.left_out["messages on other branches"] += 1
        turns, at = [], source.times.iso(chat.create_time or None)
        for ref in shown:
            if not (sent := chat.mapping[ref].message):
                continue
            try:
                message = shaped(_Message, sent)
                if kind := _not_dialogue(message):
                    source.left_out[kind] += 1
                    continue
                parts = _parts(message)
                source.left_out["attachments"] += sum(not isinstance(part, str) for part in parts)
                if words := _words(message, parts):
                    at = source.times.iso(message.create_time or None) or at
                    turns.append({"speaker": _SPEAKERS[message.author.role], "text": words, "at": at, "ref": ref})
            except InvalidArgument as error:
                yield Skip(where, f"The message {ref[:60]} was left out. {error.message}")
        name = chat.id or Refs().of(chat.create_time, next(iter(chat.mapping), None))
        yield from Conversation(f"chatgpt/{name}", chat.title, where, {"may_copy": True}).whole(turns)

    return source.each_record(read_chat)


def _parents(chat: _Chat) -> dict[str, str | None]:
    """A message whose parent is missing follows the one listed before it, so that the thread is not cut there."""
    listed = zip(chat.mapping.items(), [None, *chat.mapping], strict=False)
    root = next((node.parent for node in chat.mapping.values()), None)
    return {
        ref: node.parent if node.parent in chat.mapping or node.parent in (None, root) else before
        for (ref, node), before in listed
    }


def _latest_leaf(chat: _Chat, parents: dict[str, str | None]) -> str | None:
    def written(ref: str) -> float:
        try:
            return shaped(_Message, chat.mapping[ref].message).create_time or 0
        except InvalidArgument:
            return -1

    inner = set(parents.values())
    return max((ref for ref in reversed(chat.mapping) if ref not in inner), key=written, default=None)


def _not_dialogue(message: _Message) -> str | None:
    """What it is instead."""
    role, kind = message.author.role, message.content.content_type if message.content else "text"
    if kind == "user_editable_context":
        return "copies of custom instructions"
    if role == "tool" or (role == "assistant" and message.recipient not in (None, "all")):
        return "tool calls and results"
    if role not in _SPEAKERS or (message.metadata or {}).get("is_visually_hidden_from_conversation"):
        return "hidden messages"
    if role == "user":
        return None if any(_parts(message)) or kind == "text" else "attachments"
    if message.channel == "analysis" or kind in ("thoughts", "reasoning_recap"):
        return "reasoning steps"
    return None if kind in ("text", "multimodal_text") else "tool calls and results"


def _parts(message: _Message) -> list[object]:
    """An object is a picture or a recording, and a recording has its transcript."""
    content = message.content or _Content()
    parts = content.parts or ([content.text] if content.text else [])
    return [part.get("text") if isinstance(part, dict) else part for part in parts]


def _words(message: _Message, parts: list[object]) -> str:
    words = "\n".join(part for part in parts if isinstance(part, str) and part)
    return _CITATION.sub("", _ENTITY.sub(r"\1", words)) if message.author.role == "assistant" else words
