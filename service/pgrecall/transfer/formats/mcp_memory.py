"""The reference MCP memory server's graph. Its values coexist, so they become entries and not facts."""

from typing import Any

from pydantic import BaseModel, Field

from pgrecall.errors import InvalidArgument
from pgrecall.transfer.formats.source import Source, each_record, shaped
from pgrecall.transfer.items import Found, statement
from pgrecall.transfer.json_values import values_in

_VIA = "mcp-memory"


class _Entity(BaseModel):
    name: str = Field(min_length=1)
    entityType: str | None = None
    observations: list[str] | None = None


class _Relation(BaseModel):
    start: str = Field(alias="from")
    to: str
    relationType: str


def recognises(record: dict[str, Any]) -> bool:
    return record.get("type") in ("entity", "relation")


def read(source: Source) -> Found:
    return each_record(values_in(source.file), _read_line)


def _read_line(where: str, record: dict[str, Any]) -> Found:
    sentences = []
    if record.get("type") == "entity":
        entity = shaped(_Entity, record)
        name = f"{entity.name} ({entity.entityType})" if entity.entityType else entity.name
        sentences = [f"{name}: {seen}" for seen in entity.observations or () if seen.strip()] or [name]
    elif record.get("type") == "relation":
        relation = shaped(_Relation, record)
        sentences = [f"{relation.start} {relation.relationType.replace('_', ' ')} {relation.to}"]
    elif record.keys() & {"observations", "relationType"}:
        raise InvalidArgument("Its type is neither entity nor relation.")
    for sentence in sentences:
        yield statement(where, {"statement": sentence, "via": _VIA})
