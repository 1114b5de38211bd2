"""Claude.ai's conversations.json."""

from typing import Any, Literal

from pydantic import BaseModel

from pgrecall.errors import InvalidArgument
from pgrecall.transfer.formats.source import Source, each_record, shaped, text_blocks, thread
from pgrecall.transfer.items import Conversation, Found, Refs, Skip
from pgrecall.transfer.json_values import values_in

_SPEAKERS = {"human": "User", "assistant": "Assistant"}


class _Link(BaseModel):
    uuid: str | None = None
    parent_message_uuid: str | None = None
    created_at: str | None = None


class _Message(_Link):
    sender: Literal["human", "assistant"]
    text: str | None = None
    content: Any = None


class _Chat(BaseModel):
    uuid: str
    name: str | None = None
    created_at: str | None = None
    chat_messages: list[dict[str, Any]]


def recognises(record: dict[str, Any]) -> bool:
    return "chat_messages" in record


def read(source: Source) -> Found:
    def read_chat(where: str, record: dict[str, Any]) -> Found:
        chat = shaped(_Chat, record)
        turns, at, refs = [], source.times.iso(chat.created_at), Refs()
        for sent in _last_seen(chat.chat_messages):
            try:
                message = shaped(_Message, sent)
                words = text_blocks(message.content) or message.text
                at = source.times.iso(message.created_at) or at
                ref = message.uuid or refs.of(message.sender, words)
                turns.append({"speaker": _SPEAKERS[message.sender], "text": words, "at": at, "ref": ref})
            except InvalidArgument as error:
                yield Skip(where, f"A message was left out. {error.message}")
        yield from Conversation(f"claude/{chat.uuid}", chat.name, where).whole(turns)

    return each_record(values_in(source.file), read_chat)


def _last_seen(messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The export does not say which branch was open, so this takes the one written last."""
    parents: dict[str, str | None] = {}
    by_id, times, previous = {}, {}, None
    for place, message in enumerate(messages):
        link = shaped(_Link, message)
        name = link.uuid if link.uuid and link.uuid not in by_id else str(place)
        # Older messages name no parent, and simply follow one another.
        parents[name], by_id[name] = link.parent_message_uuid or previous, message
        times[name], previous = (link.created_at or "", place), name
    leaves = parents.keys() - parents.values()
    return [by_id[name] for name in thread(max(leaves, key=times.__getitem__, default=None), parents)]
