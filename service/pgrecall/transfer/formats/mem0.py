"""The saved output of mem0's get_all."""

from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from pgrecall.errors import InvalidArgument
from pgrecall.transfer.formats.source import Source, each_record, shaped
from pgrecall.transfer.items import Found, statement
from pgrecall.transfer.json_values import values_in


class _Memory(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    id: str | None = None
    memory: str = Field(min_length=1)
    user_id: str | None = None
    created_at: str | None = None
    updated_at: str | None = None
    expiration_date: str | None = None
    replaced_by: Any = None


def recognises(record: dict[str, Any]) -> bool:
    return isinstance(record.get("memory"), str)


def read(source: Source) -> Found:
    def read_memory(where: str, record: dict[str, Any]) -> Found:
        item = shaped(_Memory, record)
        if item.replaced_by:
            raise InvalidArgument("mem0 has replaced it with another memory.")
        if (expiry := source.times.iso(item.expiration_date)) and datetime.fromisoformat(expiry) < datetime.now(UTC):
            raise InvalidArgument(f"It expired on {expiry[:10]}.")
        # mem0 writes "Is allergic to nuts", and keeps who that is in another field.
        words = f"{item.user_id}: {item.memory}" if item.user_id else item.memory
        arguments = {"statement": words, "at": source.times.iso(item.updated_at or item.created_at), "via": "mem0"}
        yield statement(where, arguments, origin=item.id and f"mem0:{item.id}")

    return each_record(values_in(source.file), read_memory)
