"""Reads a chat message as a turn: OpenAI's, Anthropic's, LangChain's or that of Vercel's AI SDK."""

import re
from collections import Counter
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

from pydantic import BaseModel, ConfigDict

_OURS = ("speaker", "text", "at", "ref", "prompt_id")
# LangChain gives a type, or a class's name, in place of a role.
_ROLES = {"human": "user", "ai": "assistant", "system": "system", "tool": "tool", "function": "function"}
_TEXT_PARTS = ("text", "input_text", "output_text", "refusal")
# Fields that hold something besides what was said, which the reply counts.
_COUNTED = {
    "audio",
    "experimental_attachments",
    "function_call",
    "images",
    "invalid_tool_calls",
    "metadata",
    "reasoning",
    "reasoning_content",
    "toolInvocations",
    "tool_calls",
}
# Fields that only describe the message, or repeat part of it.
_IGNORED = {
    "additional_kwargs",
    "annotations",
    "cache_control",
    "experimental_providerMetadata",
    "parsed",
    "phase",
    "providerOptions",
    "provider_specific_fields",
    "reasoning_details",
    "response_metadata",
    "revisionId",
    "status",
    "thinking_blocks",
    "tool_call_id",
}


class ChatMessage(BaseModel):
    """A message as OpenAI's or Anthropic's SDK, LangChain or Vercel's AI SDK gives it, with its other fields.
    Its text is saved, and the reply's `leftOut` counts the rest."""

    model_config = ConfigDict(use_attribute_docstrings=True, defer_build=True)

    role: str | None = None
    """The speaker. With none, give `type`."""
    type: str | None = None
    """LangChain's `human` or `ai`, or the kind of an item that is no message, such as `function_call`."""
    content: str | list[Any] | None = None
    """Text, or parts."""
    parts: list[Any] | None = None
    name: str | None = None
    """The speaker, if the role is `user`."""
    id: str | int | list[str] | None = None
    """A message with the same id and text is not added twice."""
    at: str | None = None
    """When it was said (ISO 8601). Default: now."""
    ref: str | None = None
    """Your own id for the turn, unique in its conversation."""


@dataclass
class Reading:
    fields: dict[str, Any]
    """A turn's arguments. What was not understood is still here, to be refused."""
    message_id: str | None = None
    left_out: Counter[str] = field(default_factory=Counter)

    def leave_out(self, kind: object, count: int = 1) -> None:
        self.left_out[kind if isinstance(kind, str) and re.fullmatch(r"[\w.-]{1,64}", kind) else "other"] += count

    def give(self, ours: str, theirs: str, value: object) -> None:
        if value not in (None, ""):
            if self.fields.get(ours) not in (None, "", value):
                raise ValueError(f"{theirs} is another name for {ours}. Give one of them")
            self.fields[ours] = value


def read_message(sent: object) -> Reading | None:
    """None if it is no kind of message."""
    if (message := _unwrapped(sent)) is None:
        return None
    reading = Reading(message)
    role, is_ours = message.pop("role", None), bool(message.get("speaker"))
    kind = None if is_ours else message.pop("type", None)
    if isinstance(kind, str) and not role:
        role = _ROLES.get(re.sub(r"message(chunk)?$", "", kind.lower()))
        if not role and (kind != "message" and "text" not in message) and not isinstance(message.get("content"), str):
            # An item of OpenAI's Responses, such as a tool's call or its output.
            reading.leave_out(kind)
            reading.fields = {"speaker": "tool"}
            return reading
    # A misspelt `content` must not pass for a field that some SDK has added.
    is_from_sdk = bool(kind) and "content" in message
    text = _text_of(message.pop("content", None), reading)
    if not is_ours:
        if message.get("parts"):  # Vercel's older messages have the same text in both.
            text = _text_of(message["parts"], reading) or text
        name = message.pop("name", None)
        role = name if role == "user" and isinstance(name, str) and name.strip() else role
        text = text or message.get("refusal") or _transcript(message.get("audio"))
        if created := message.pop("createdAt", None):
            message.setdefault("at", created)
        if type(message_id := message.pop("id", None)) in (str, int) and str(message_id).isprintable():
            reading.message_id = str(message_id)[:200]
        _drop_other_fields(reading, is_from_sdk=is_from_sdk)
    reading.give("speaker", "role", role)
    reading.give("text", "content", text)
    return reading


def _unwrapped(sent: object) -> dict[str, Any] | None:
    """LangChain also has pairs, and two ways to serialise a message."""
    match sent:
        case [str(role), str(content)]:
            return {"role": _ROLES.get(role, role), "content": content}
        case {"lc": _, "id": [*_, str(class_name)], "kwargs": dict(fields)}:
            return {"type": class_name} | fields
        case {"type": str(kind), "data": dict(fields), **rest} if not rest:
            return {"type": kind} | fields
    return dict(sent) if isinstance(sent, dict) else None


def _text_of(content: object, reading: Reading) -> object:
    """A tool's result or a model's reasoning may hold text too, which the speaker did not say."""
    if not isinstance(content, list):
        return content
    texts = []
    for part in content:
        match part:
            case str():
                texts.append(part)
            case {"type": kind} if kind in _TEXT_PARTS:
                if not isinstance(words := part.get("refusal" if kind == "refusal" else "text"), str):
                    raise ValueError(f"A part of the type {kind} lacks its text")
                texts.append(words)
            case {"type": "step-start"}:
                pass
            case {"type": kind}:
                reading.leave_out(kind)
            case _:
                raise ValueError("Each part must be a string, or an object with a type")
    return "\n".join(filter(str.strip, texts))


def _transcript(audio: object) -> object:
    return audio.get("transcript") if isinstance(audio, dict) else None


def _drop_other_fields(reading: Reading, *, is_from_sdk: bool) -> None:
    """SDKs keep gaining fields. An unknown one passes if it is empty, or the message has a type and is not misspelt."""
    for name, value in list(reading.fields.items()):
        if name in _OURS:
            continue
        is_empty = value in (None, "", [], {})
        if name in _COUNTED and not is_empty:
            reading.leave_out(name, len(value) if isinstance(value, list) else 1)
        is_known = name in _COUNTED or name in _IGNORED or name in ("parts", "refusal")
        if is_known or is_empty or (is_from_sdk and not get_close_matches(name[:80], _OURS, cutoff=0.75)):
            del reading.fields[name]
