"""LangGraph's filters. The service narrows by what `where` can say, and `matches` has the last word."""

import operator
import re
from collections.abc import Mapping
from typing import Any

_ORDERINGS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


def as_where(wanted: Mapping[str, Any]) -> dict[str, Any] | None:
    """Lets through at least what matches. `where` differs on arrays, nulls and missing keys, so those are left out."""
    where = {}
    for key, condition in wanted.items():
        tests = {
            name: value
            for name, value in _tests(condition).items()
            if (name == "$eq" and isinstance(value, str | int | float)) or (name in _ORDERINGS and _ordered(value))
        }
        if tests and re.fullmatch(r"\w+", key):
            where[key] = tests
    return where or None


def matches(value: Any, condition: Any) -> bool:
    if isinstance(condition, Mapping) and not _has_operators(condition):
        return isinstance(value, Mapping) and all(matches(value.get(key), each) for key, each in condition.items())
    if isinstance(condition, list | tuple):
        return isinstance(value, list) and len(value) == len(condition) and all(map(matches, value, condition))
    return all(_holds(value, name, other) for name, other in _tests(condition).items())


def _has_operators(condition: Any) -> bool:
    return isinstance(condition, Mapping) and any(key.startswith("$") for key in condition)


def _tests(condition: Any) -> Mapping[str, Any]:
    tests: Mapping[str, Any] = condition if _has_operators(condition) else {"$eq": condition}
    if unknown := tests.keys() - {"$eq", "$ne", *_ORDERINGS}:
        raise ValueError(f"{min(unknown)} is not an operator. Use $eq, $ne, $gt, $gte, $lt or $lte.")
    return tests


def _ordered(value: Any) -> bool:
    return isinstance(value, str | int | float) and not isinstance(value, bool)


def _holds(value: Any, name: str, other: Any) -> bool:
    if name not in _ORDERINGS:
        return bool(value == other) == (name == "$eq")
    comparable = _ordered(value) and _ordered(other) and isinstance(value, str) == isinstance(other, str)
    return comparable and bool(_ORDERINGS[name](value, other))
