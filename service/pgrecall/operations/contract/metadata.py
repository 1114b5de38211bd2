"""An application's own fields, and the filter on them. sql/base/where.sql says what a filter means."""

import json
import sys
from decimal import Decimal
from typing import Annotated, Any

from pydantic import BeforeValidator, Field
from pydantic_core import PydanticCustomError, from_json

from pgrecall.operations.contract.arguments import KIB, require_storable
from pgrecall.operations.contract.lines import one_line
from pgrecall.text.hidden import revealed

Fields = dict[str, Any]

_MOST_BYTES = 16 * KIB
_DEEPEST = 32
# From here on a float is written with an exponent, which Postgres spells out.
_WHOLE_FLOATS = 1e16


def written(fields: Fields) -> str:
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":"))


def metadata_line(fields: Fields | None) -> str | None:
    """For a reply in text."""
    return f"Metadata: {one_line(revealed(written(fields)))}" if fields else None


def _checked(sent: object) -> object:
    """Some clients send an object as a string of JSON."""
    fields = from_json(sent) if isinstance(sent, str) and sent.lstrip().startswith("{") else sent
    if not isinstance(fields, dict):
        raise ValueError("must be a JSON object")
    fields = _as_stored(fields, ())
    if len(written(fields).encode()) > _MOST_BYTES:
        raise PydanticCustomError("too_many_bytes", "is larger than the limit of 16 KiB")
    return fields


def _as_stored(value: object, place: tuple[str | int, ...]) -> Any:
    """As jsonb will give it back."""
    if len(place) > _DEEPEST:
        raise ValueError(f"may be nested at most {_DEEPEST} deep")
    if isinstance(value, dict):
        return {_as_stored(key, place): _as_stored(item, (*place, key)) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_stored(item, (*place, index)) for index, item in enumerate(value)]
    try:
        return _scalar(value)
    except ValueError as error:
        steps = "".join(f"[{step}]" if isinstance(step, int) else f".{step[:80]}" for step in place)
        raise ValueError(f"{steps.removeprefix('.') or 'a key'} {error}") from None


def _scalar(value: object) -> object:
    require_storable(value)
    if isinstance(value, Decimal):  # As the importer reads a fraction.
        value = float(value)
    if isinstance(value, int | float) and not abs(value) <= sys.float_info.max:
        raise ValueError("must be a finite number that fits a 64-bit float")
    return int(Decimal(repr(value))) if isinstance(value, float) and abs(value) >= _WHOLE_FLOATS else value


Metadata = Annotated[
    Fields | None,
    BeforeValidator(_checked),
    Field(description="Your own fields: a JSON object of up to 16 KiB, which reads return and `where` filters on."),
]
Where = Annotated[
    Fields | None,
    BeforeValidator(_checked),
    Field(
        description='Only memory whose metadata matches, as in {"team": "web", "size": {"$gte": 3}}. '
        "Operators: $eq $ne $gt $gte $lt $lte $in $nin $contains $exists; $and $or $not."
    ),
]
