"""The saved output of mem0's get_all."""

from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from pgrecall.access.scopes import user_scope
from pgrecall.errors import InvalidArgument
from pgrecall.transfer.formats.source import Source, each_record, shaped
from pgrecall.transfer.items import Found, statement
from pgrecall.transfer.json_values import values_in

_DEFAULT_LIMIT = 20
# What mem0 keeps beside a memory's metadata, and its users filter on.
_KEPT = ("agent_id", "app_id", "run_id", "actor_id", "role", "categories")


class _Memory(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    id: str | None = None
    memory: str = Field(min_length=1)
    user_id: str | None = None
    created_at: str | None = None
    updated_at: str | None = None
    expiration_date: str | None = None
    replaced_by: Any = None
    metadata: dict[str, Any] | None = None


def recognises(record: dict[str, Any]) -> bool:
    return isinstance(record.get("memory"), str)


def read(source: Source) -> Found:
    count = 0
    page: dict[str, Any] = {}

    def read_memory(where: str, record: dict[str, Any]) -> Found:
        nonlocal count
        count += 1
        item = shaped(_Memory, record)
        if item.replaced_by:
            raise InvalidArgument("mem0 has replaced it with another memory.")
        if (expiry := source.times.iso(item.expiration_date)) and datetime.fromisoformat(expiry) < datetime.now(UTC):
            raise InvalidArgument(f"It expired on {expiry[:10]}.")
        if source.per_user and not item.user_id and source.scope == "global":
            raise InvalidArgument("It has no user_id, and may be private. Name a --scope other than global for it.")
        # The id is taken as written: trimming it could give two users one scope.
        scope = user_scope(str(record["user_id"])) if source.per_user and item.user_id else None
        # mem0 writes "Is allergic to nuts", and keeps who that is in another field.
        words = f"{item.user_id}: {item.memory}" if item.user_id and not scope else item.memory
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
