"""Masks the fields of a memory, where one may be the label of another."""

from collections.abc import Mapping
from typing import Any

from pgrecall.text.secrets import CARD, MASK, kind_named, mask

# `role` and `content` are other names for a turn's speaker and text.
FREE_TEXT = (
    "statement",
    "subject",
    "predicate",
    "object",
    "via",
    "markdown",
    "title",
    "speaker",
    "role",
    "text",
    "content",
    "instructions",
)
# A shorter value may be an ordinary word elsewhere.
_SHORTEST_ECHO = 6
# Metadata that is nested deeper is refused.
_DEEPEST = 40


def mask_fields(fields: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, set[str]]]:
    """The new value of each field that held a secret, and the kinds that it held."""
    changed, kinds = {}, {}
    named = _secret_object(fields)
    for name in (*FREE_TEXT, "metadata"):
        if value := fields.get(name):
            found: set[str] = set()
            if named and name == "object":
                value, found = MASK, {named[1]}
            else:
                value = _masked(value, "", named if name in ("statement", "text", "metadata") else None, found)
            if found:
                changed[name], kinds[name] = value, found
    return changed, kinds


def _secret_object(fields: Mapping[str, Any]) -> tuple[str, str] | None:
    """A fact's object and its kind, if the predicate or the subject says that it is a secret."""
    subject, predicate, value = (fields.get(name) for name in ("subject", "predicate", "object"))
    if not (isinstance(predicate, str) and isinstance(value, str)):
        return None
    kind = kind_named(f"{subject} {predicate}", value)
    return (value.strip(), kind) if kind else None


def _masked(value: Any, name: str, known: tuple[str, str] | None, kinds: set[str], depth: int = 0) -> Any:
    if depth > _DEEPEST:
        return value
    if isinstance(value, dict):
        return {key: _masked(item, str(key), known, kinds, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_masked(item, name, known, kinds, depth + 1) for item in value]
    if type(value) is int and "card" in name.lower() and CARD in mask(str(value))[1]:
        kinds.add(CARD)
        return MASK
    if not isinstance(value, str):
        return value
    if name and (kind := kind_named(name, value)):
        kinds.add(kind)
        return MASK
    if value.isdigit() and name:  # Its key may say that it is an id.
        kinds |= (found := mask(f"{name[-40:]}: {value}")[1] & {CARD})
        return MASK if found else value
    if known and len(known[0]) >= _SHORTEST_ECHO and known[0] in value and known[0] not in MASK:
        value = value.replace(known[0], MASK)
        kinds.add(known[1])
    value, found = mask(value)
    kinds |= found
    return value
