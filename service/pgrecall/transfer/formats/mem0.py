"""The saved output of mem0's get_all."""

import re
from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_snake

from pgrecall.errors import InvalidArgument
from pgrecall.transfer.formats.source import Source, each_record, shaped, user_id_in
from pgrecall.transfer.items import Found, statement
from pgrecall.transfer.json_values import values_in

_DEFAULT_LIMIT = 20
# What mem0 keeps beside a memory's metadata, and its users filter on.
_KEPT = ("agent_id", "app_id", "run_id", "actor_id", "role", "attributed_to", "categories")


class _Memory(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    id: str | None = None
    memory: str = Field(min_length=1)
    created_at: str | None = None
    updated_at: str | None = None
    expiration_date: str | None = None
    replaced_by: Any = None
    metadata: dict[str, Any] | None = None


def recognises(record: dict[str, Any]) -> bool:
    return isinstance(record.get("memory"), str)


def read(source: Source) -> Found:
    source.require_apart(user_id_in)
    count = 0
    page: dict[str, Any] = {}

    def read_memory(where: str, record: dict[str, Any]) -> Found:
        nonlocal count
        count += 1
        # mem0's JavaScript client writes userId and createdAt.
        record = {to_snake(name): value for name, value in record.items() if value is not None}
        item, user = shaped(_Memory, record), user_id_in(record)
        if item.replaced_by:
            raise InvalidArgument("mem0 has replaced it with another memory.")
        if (expiry := _expiry(source, item.expiration_date)) and datetime.fromisoformat(expiry) < datetime.now(UTC):
            raise InvalidArgument(f"It expired on {expiry[:10]}.")
        scope = source.scope_of(user)
        # mem0 writes "Is allergic to nuts", and keeps who that is in another field.
        words = f"{user.strip()}: {item.memory}" if user and not scope else item.memory
        metadata = {name: record[name] for name in _KEPT if record.get(name)} | (item.metadata or {})
        at = source.times.iso(item.updated_at or item.created_at)
        arguments = {"statement": words, "at": at, "expires_at": expiry, "metadata": metadata or None, "via": "mem0"}
        yield statement(where, arguments, scope, origin=item.id and f"mem0:{item.id}")

    yield from each_record(values_in(source.file, page.update), read_memory)
    if isinstance(relations := page.get("relations"), list):
        source.left_out["graph relations"] += len(relations)
    if page.get("next"):
        source.warnings.append("It is one page of mem0's get_all, and there are more. Save and import each page.")
    elif count == _DEFAULT_LIMIT and "count" not in page:
        source.warnings.append(
            f"It holds {count} memories, which is all that mem0's get_all gives by default. "
            "If there are more, call it with a higher top_k (limit in older releases)."
        )


def _expiry(source: Source, written: str | None) -> str | None:
    """In mem0, a memory holds through the day of its expiration_date."""
    expiry = source.times.iso(written)
    if expiry and written and not re.search(r":|\d{9}", written):
        return source.times.iso(f"{expiry[:10]}T23:59:59.999999")
    return expiry
