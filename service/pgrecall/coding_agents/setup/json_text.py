"""Writes a changed value back into JSON text. What did not change keeps its spelling and layout."""

import json
import re
from typing import Any, NamedTuple

_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"\s*")
_COLON = re.compile(r"\s*:\s*")
_STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\])*"?)|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)


class _Member(NamedTuple):
    key: str | int
    value: Any
    space: str
    """What stands between it and the bracket or comma before it."""
    label: str
    """Its key and colon, in an object."""
    text: str


def without_comments(text: str) -> str:
    """They become spaces, so that lines and columns stay."""
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or re.sub(r".", " ", found[0]), text)


def rewritten(text: str, new: Any) -> str:
    indented = re.search(r"^[ \t]+(?=\S)", text, re.MULTILINE)
    old = text.strip() or "{}"
    before, _, after = text.partition(old) if text.strip() else ("", "", "\n")
    return before + _value(old, new, "\n", indented[0] if indented else "  ") + after


def _value(text: str, new: Any, space: str, step: str) -> str:
    old = json.loads(text)
    if old == new:
        return text
    if not (old and new and type(old) is type(new) and isinstance(old, dict | list)):
        return _fresh(new, space, step)
    members = _members(text)
    space = members[-1].space

    def kept(member: _Member, value: Any) -> str:
        return member.space + member.label + _value(member.text, value, member.space, step)

    if isinstance(old, dict):
        # Of a repeated key, only the last counts.
        parts = [kept(m, new[m.key] if m.value == old[m.key] else m.value) for m in members if m.key in new]
        parts += [f"{space}{json.dumps(key)}: {_fresh(new[key], space, step)}" for key in new if key not in old]
    else:
        parts = []
        for index, value in enumerate(new):
            alike = [m for m in members if m.value == value] or [
                m for m in members[index : index + 1] if m.value not in new
            ]
            parts.append(kept(alike[0], value) if alike else space + _fresh(value, space, step))
    return text[0] + ",".join(parts) + text[len(text[:-1].rstrip()) :]


def _fresh(value: Any, space: str, step: str) -> str:
    """On lines of its own, unless its neighbours share theirs."""
    _, newline, margin = space.rpartition("\n")
    return json.dumps(value, ensure_ascii=False, indent=step if newline else None).replace("\n", "\n" + margin)


def _members(text: str) -> list[_Member]:
    """Of an object or an array that is valid and not empty."""

    def after(pattern: re.Pattern[str], position: int) -> int:
        found = pattern.match(text, position)
        assert found
        return found.end()

    members: list[_Member] = []
    separator = 0
    while separator < len(text) - 1:
        key = len(members)
        start = value_start = after(_SPACE, separator + 1)
        if text[0] == "{":
            key, key_end = _DECODER.raw_decode(text, start)
            value_start = after(_COLON, key_end)
        value, end = _DECODER.raw_decode(text, value_start)
        members.append(_Member(key, value, text[separator + 1 : start], text[start:value_start], text[value_start:end]))
        separator = after(_SPACE, end)
    return members
