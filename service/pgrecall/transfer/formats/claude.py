"""Claude.ai's conversations.json."""

import re
from collections.abc import Iterator
from typing import Any, Literal

from pydantic import BaseModel

from pgrecall.errors import InvalidArgument
from pgrecall.transfer.formats.source import Source, blocks, blocks_left_out, shaped, text_blocks, thread
from pgrecall.transfer.items import Conversation, Found, Refs, Skip

_SPEAKERS = {"human": "User", "assistant": "Assistant"}
_ROOT = "00000000-0000-4000-8000-000000000000"
# The page turns a long paste into an attachment, with no name or one of these.
_PASTE = re.compile(r"|paste(?:d[ _-]?(?:text|content))?[ _\d-]*(?:\.txt)?", re.IGNORECASE)


class _Link(BaseModel):
    uuid: str | None = None
    parent_message_uuid: str | None = None
    created_at: str | None = None


class _Message(_Link):
    sender: Literal["human", "assistant"]
    text: str | None = None
    content: Any = None
    attachments: Any = None
    files: Any = None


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
        shown = _last_seen(chat.chat_messages)
        source.left_out["messages on other branches"] += len(chat.chat_messages) - len(shown)
        for sent in shown:
            try:
                message = shaped(_Message, sent)
                words = text_blocks(message.content) or message.text
                at = source.times.iso(message.created_at) or at
                ref = message.uuid or refs.of(message.sender, words)
                turn = {"speaker": _SPEAKERS[message.sender], "text": words, "at": at, "ref": ref}
                turns.append(turn)
                for number, extra in enumerate(_extras(message), 1):
                    if not isinstance(extra, str):
                        source.left_out["attachments"] += 1
                    elif extra not in (words or ""):
                        turns.append(turn | {"text": extra, "ref": f"{ref}/{number}"})
                source.left_out.update(blocks_left_out(message.content, "voice_note"))
            except InvalidArgument as error:
                yield Skip(where, f"A message was left out. {error.message}")
        scope = source.scope_of(_account(record))
        yield from Conversation(f"claude/{chat.uuid}", chat.name, where, {"may_copy": True}, scope).whole(turns)

    # An organisation's export has the chats of all its members.
    source.require_apart(_account, most_unasked=1)
    return source.each_record(read_chat)


def _account(chat: dict[str, Any]) -> str | None:
    account = chat.get("account")
    return str(account.get("uuid") or "") if isinstance(account, dict) else None


def _extras(message: _Message) -> Iterator[object]:
    """The text of each voice note and paste, and None for each file."""
    yield from (block.get("text") for block in blocks(message.content, "voice_note"))
    names = []
    for attached in message.attachments if isinstance(message.attachments, list) else ():
        fields = attached if isinstance(attached, dict) else {}
        names.append(name := fields.get("file_name") or "")
        yield fields.get("extracted_content") if _PASTE.fullmatch(str(name)) else None
    for file in message.files if isinstance(message.files, list) else ():
        if not (isinstance(file, dict) and file.get("file_name") in names):
            yield None


def _last_seen(messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The export does not say which branch was open, so this takes the one written last."""
    parents: dict[str, str | None] = {}
    by_id, times, previous = {}, {}, None
    links = [shaped(_Link, message) for message in messages]
    roots = (link.parent_message_uuid for link in links[:1])
    known = {_ROOT, *roots, *(link.uuid for link in links)} - {None, ""}
    for place, (link, message) in enumerate(zip(links, messages, strict=True)):
        name = link.uuid if link.uuid and link.uuid not in by_id else str(place)
        # Older messages name no parent, and simply follow one another. So does one whose parent is missing.
        parents[name] = link.parent_message_uuid if link.parent_message_uuid in known else previous
        by_id[name] = message
        times[name], previous = (link.created_at or "", place), name
    leaves = parents.keys() - parents.values()
    return [by_id[name] for name in thread(max(leaves, key=times.__getitem__, default=None), parents)]
