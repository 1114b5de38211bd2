"""Finds what a person typed in a Claude Code log, which much else imitates and surrounds."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from pgrecall.coding_agents.prompts import BARE_COMMAND, CLAUDE_CONTEXT, CLAUDE_TAG, claude_wrappers, typed
from pgrecall.transfer.formats.source import blocks, text_blocks

_MENTION = re.compile(rf"<(?:{CLAUDE_TAG})>")
_SENT_MID_TURN = re.compile(
    r"\s*The user sent (?:the following message|a new message while you were working):\n(.*?)"
    r"(?:\n\n(?:Please address this message|IMPORTANT: After completing)[^\n]*)?\s*\Z",
    re.DOTALL,
)
_REFUSAL = re.compile(
    r"(?:The user doesn't want to|Permission for this tool use was denied).*?"
    r"(?:the user said|reason for the rejection):(.*?)(?:\n\nNote: The user's next message[^\n]*)?\s*\Z",
    re.DOTALL,
)
_ANSWERS = re.compile(
    r"(?:User has answered your question\S{0,3}|Your questions have been answered): "
    r"(.+?)(?:\. You can now continue.*)?\Z",
    re.DOTALL,
)
_WAITING_AT_MOST = 100


def typed_in(record: dict[str, Any], content: object) -> Iterator[tuple[str, str]]:
    """Each text with a suffix for the record's ref. Release 0.1.0 stored only the one whose suffix is empty."""
    text = text_blocks(content)
    if words := typed("claude", text, fields_of(record)):
        # That release cut the message at a mention, and a ref cannot take other text.
        yield "/whole" if _MENTION.search(for_ref(text)) else "", words
    tagged = {
        tag: found[0].removeprefix(f"<{tag}>").removesuffix(f"</{tag}>").strip()
        for found in claude_wrappers(text)
        if (tag := found[1] or found[2])
    }
    if arguments := tagged.get("command-args"):
        yield "/command", f"{tagged.get('command-name', '')} {arguments}".strip()
    if command := tagged.get("bash-input"):
        yield "/shell", f"! {command}"
    if sent := _SENT_MID_TURN.match(tagged.get("system-reminder", "")):
        yield "/mid-turn", sent[1].strip()
    for number, result in enumerate(blocks(content, "tool_result"), 1):
        if reply := _reply_in(result, record.get("toolUseResult")):
            yield f"/reply-{number}", reply


def for_ref(text: str) -> str:
    """What refs are made from. It must not follow changes to `typed`, or a log's turns would be imported again."""
    return re.sub(CLAUDE_CONTEXT, "", text).strip()


def _reply_in(result: dict[str, Any], details: object) -> str | None:
    """Answers to the model's questions, and the reason for refusing a tool, are logged as that tool's result."""
    text = typed("claude", text_blocks(result.get("content")))
    if result.get("is_error"):
        if text.startswith("The user doesn't want to") and "Questions asked:" in text:
            asked = text.partition("Questions asked:")[2].strip()
            return asked if "Answer:" in asked else None
        return refusal[1].strip() if (refusal := _REFUSAL.match(text)) else None
    if answers := _ANSWERS.match(text):
        return answers[1]
    if isinstance(details, dict) and "questions" in details and isinstance(given := details.get("answers"), dict):
        return ", ".join(f'"{question}"="{answer}"' for question, answer in given.items())
    return None


def queued_in(record: dict[str, Any]) -> str:
    """What was sent while the model worked, if the record is the queue's or an attachment that delivers from it."""
    content = record.get("content") if record.get("type") == "queue-operation" else _delivery(record).get("prompt")
    words = "\n\n".join(text for _, text in typed_in(record, content))
    return "" if re.fullmatch(BARE_COMMAND, words) else words


def fields_of(record: dict[str, Any]) -> dict[str, Any]:
    """Where it may say who sent it. Background tasks and other agents use the queue too."""
    return _delivery(record) or record


def _delivery(record: dict[str, Any]) -> dict[str, Any]:
    attachment = record.get("attachment")
    return attachment if isinstance(attachment, dict) and attachment.get("type") == "queued_command" else {}


@dataclass
class _Queued:
    words: str
    place: int
    steps: set[str]


@dataclass
class Queue:
    """A queued message is logged up to three times: as it enters, as it leaves, and as the model gets it."""

    undelivered: set[int] = field(default_factory=set)
    """The places of the records that alone hold their message."""
    _recent: dict[str, deque[_Queued]] = field(
        default_factory=lambda: defaultdict(lambda: deque(maxlen=_WAITING_AT_MOST))
    )

    def follow(self, place: int, record: dict[str, Any]) -> None:
        recent = self._recent[str(record.get("sessionId"))]
        if record.get("type") == "user" and isinstance(message := record.get("message"), dict):
            self._deliver(recent, "\n".join(text for _, text in typed_in(record, message.get("content"))))
        elif not (words := queued_in(record)):
            return
        elif _delivery(record):
            if not self._deliver(recent, words):
                recent.append(_Queued(words, place, {"delivered"}))
        else:
            step = "entered" if record.get("operation") == "enqueue" else "left"
            same = (each for each in reversed(recent) if each.words == words and step not in each.steps)
            if step == "left" and (known := next(same, None)):
                known.steps.add(step)
            else:
                recent.append(_Queued(words, place, {step}))
                self.undelivered.add(place)

    def _deliver(self, recent: deque[_Queued], words: str) -> bool:
        """Messages that waited together can arrive as the lines of one."""
        found: set[str] = set()
        lines = f"\n{words}\n"
        for each in reversed(recent):
            if "delivered" in each.steps or each.words in found:
                continue
            if f"\n{each.words}\n" in lines or words == f"! {each.words}":
                found.add(each.words)
                each.steps.add("delivered")
                self.undelivered.discard(each.place)
        return bool(found)
