"""Claude Code's session logs, keeping only the dialogue with the user."""

from itertools import count
from typing import Any, Literal

from pydantic import BaseModel

from pgrecall.coding_agents.prompts import is_from_person
from pgrecall.transfer.formats.agent_log import Session
from pgrecall.transfer.formats.claude_code_input import Queue, fields_of, for_ref, queued_in, typed_in
from pgrecall.transfer.formats.source import Source, blocks_left_out, shaped, text_blocks
from pgrecall.transfer.items import Found, Refs, Skip

_SPEAKERS = {"user": "User", "assistant": "Assistant"}
_NOT_DIALOGUE = ("isMeta", "isCompactSummary", "isSidechain", "isApiErrorMessage")


class _Record(BaseModel):
    uuid: str | None = None
    sessionId: str | None = None
    timestamp: str | None = None
    promptId: str | None = None
    turnPromptId: str | None = None
    """A fork overwrites `promptId` in the records that it copies."""


class _Message(_Record):
    type: Literal["user", "assistant"]
    message: dict[str, Any]


def recognises(record: dict[str, Any]) -> bool:
    kind = record.get("type")
    is_message = kind in ("user", "assistant") and isinstance(record.get("message"), dict)
    return is_message or (kind in ("queue-operation", "attachments") and "sessionId" in record)


def read(source: Source) -> Found:
    sessions: dict[str, Session] = {}
    prompt_ids: dict[str, str | None] = {}
    titles, undelivered = _look_ahead(source)
    seen, refs, places = set(), Refs(), count()

    def add(where: str, record: _Record, speaker: str, words: str, ref: str) -> Found:
        session = record.sessionId or source.stem
        if (session, ref) in seen:
            return
        seen.add((session, ref))
        if session not in sessions:
            sessions[session] = Session("claude", session, titles.get(session) or titles.get(None))
        turn = {"speaker": speaker, "text": words, "at": source.times.iso(record.timestamp), "ref": ref}
        if speaker == "User":  # A reply's record has none.
            prompt_ids[session] = record.turnPromptId or record.promptId
        yield from sessions[session].add(turn | {"prompt_id": prompt_ids.get(session)}, where)

    def read_message(where: str, sent: dict[str, Any]) -> Found:
        record = shaped(_Message, sent)
        content = record.message.get("content")
        texts = list(typed_in(sent, content)) if record.type == "user" else [("", text_blocks(content).strip())]
        for suffix, words in texts:
            ref = record.uuid or refs.of(record.type + suffix, for_ref(words) if record.type == "user" else words)
            if words and record.message.get("model") != "<synthetic>":
                yield from add(where, record, _SPEAKERS[record.type], words, ref + suffix)
        if record.message.get("model") == "<synthetic>" or (text_blocks(content) and not texts):
            source.left_out["other log records"] += 1
        source.left_out.update(blocks_left_out(content))

    def read_line(where: str, sent: dict[str, Any]) -> Found:
        place, kind = next(places), sent.get("type")
        has_speaker = isinstance(message := sent.get("message"), dict) and "role" in message
        if any(map(sent.get, _NOT_DIALOGUE)) or (kind != "assistant" and not is_from_person(fields_of(sent))):
            source.left_out["subagent messages" if sent.get("isSidechain") else "other log records"] += 1
        elif str(kind).lower() in _SPEAKERS or (has_speaker and not kind):
            yield from read_message(where, sent)
        elif (kind != "queue-operation" or place in undelivered) and (words := queued_in(sent)):
            record = shaped(_Record, sent)
            ref = record.uuid or (Refs() if record.timestamp else refs).of("queued", record.timestamp, for_ref(words))
            yield from add(where, record, "User", words, ref)
        else:
            source.left_out["other log records"] += 1

    yield from source.each_record(read_line)
    for conversation in sessions.values():
        yield from conversation.flush()
    if not sessions:
        yield Skip(None, "It has no dialogue with a person.")


def _look_ahead(source: Source) -> tuple[dict[str | None, str], set[int]]:
    """Titles, which can come anywhere and of which the last wins, and the queue's undelivered messages."""
    titles: dict[str | None, str] = {}
    named: dict[str | None, str] = {}  # By the person, which outranks the rest.
    queue = Queue()
    for place, (_, record) in enumerate(source.look_ahead()):
        queue.follow(place, record)
        if isinstance(session := record.get("sessionId"), str | None):  # A summary names no session.
            title = record.get("aiTitle") or (record.get("type") == "summary" and record.get("summary"))
            if isinstance(title, str):
                titles[session] = title
            if isinstance(typed := record.get("customTitle"), str):
                named[session] = typed
    return titles | named, queue.undelivered
