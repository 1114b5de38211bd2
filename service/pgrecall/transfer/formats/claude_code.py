"""Claude Code's session logs, keeping only the dialogue with the user."""

import re
from typing import Any, Literal

from pydantic import BaseModel

from pgrecall.transfer.formats.source import Source, each_record, shaped, text_blocks
from pgrecall.transfer.items import Conversation, Found, Refs, Skip
from pgrecall.transfer.json_values import values_in

_SPEAKERS = {"user": "User", "assistant": "Assistant"}
_NOT_DIALOGUE = ("isMeta", "isCompactSummary", "isSidechain", "isApiErrorMessage")
# The program adds these to what the person typed, or logs them as if typed.
_INJECTED = re.compile(
    r"<(system-reminder|task-notification|user-prompt-submit-hook|ide_\w+|(?:local-)?command-\w+|bash-\w+)>"
    r".*?(?:</\1>|\Z)|^\[Request interrupted by user[^\]\n]{0,40}\]$",
    re.DOTALL | re.MULTILINE,
)


class _Record(BaseModel):
    type: Literal["user", "assistant"]
    uuid: str | None = None
    sessionId: str | None = None
    timestamp: str | None = None
    message: dict[str, Any]


def recognises(record: dict[str, Any]) -> bool:
    return record.get("type") in ("user", "assistant") and isinstance(record.get("message"), dict)


def read(source: Source) -> Found:
    sessions: dict[str, Conversation] = {}
    titles, seen, refs = _titles(source), set(), Refs()

    def read_line(where: str, sent: dict[str, Any]) -> Found:
        has_speaker = isinstance(message := sent.get("message"), dict) and "role" in message
        if not (has_speaker or sent.get("type") in ("user", "assistant")) or any(map(sent.get, _NOT_DIALOGUE)):
            return
        record = shaped(_Record, sent)
        words = text_blocks(record.message.get("content"))
        words = (_INJECTED.sub("", words) if record.type == "user" else words).strip()
        session = record.sessionId or source.stem
        ref = record.uuid or refs.of(record.type, words)
        if not words or (session, ref) in seen or record.message.get("model") == "<synthetic>":
            return
        seen.add((session, ref))
        if session not in sessions:
            sessions[session] = Conversation(f"claude-code/{session}", titles.get(session) or titles.get(None))
        turn = {"speaker": _SPEAKERS[record.type], "text": words, "at": source.times.iso(record.timestamp), "ref": ref}
        yield from sessions[session].add(turn, where)

    yield from each_record(values_in(source.file), read_line)
    for conversation in sessions.values():
        yield from conversation.flush()
    if not sessions:
        yield Skip(None, "It has no dialogue with a person.")


def _titles(source: Source) -> dict[str | None, str]:
    """A title can come anywhere in the log, and the last one wins. A summary names no session."""
    titles: dict[str | None, str] = {}
    for value in values_in(source.file.without_progress()):
        if not isinstance(value, Skip) and isinstance(record := value[1], dict):
            title = record.get("aiTitle") or (record.get("type") == "summary" and record.get("summary"))
            if isinstance(title, str) and isinstance(session := record.get("sessionId"), str | None):
                titles[session] = title
    return titles
