"""The reference MCP memory server's graph. Its values coexist, so they become entries and not facts."""

from typing import Any

from pydantic import BaseModel, Field

from pgrecall.errors import InvalidArgument
from pgrecall.transfer.formats.source import Source, each_record, shaped
from pgrecall.transfer.items import Found, statement

_VIA = "mcp-memory"
_LISTS = {"entities": "entity", "relations": "relation"}


class _Graph(BaseModel):
    entities: list[Any] | None = None
    relations: list[Any] | None = None


class _Entity(BaseModel):
    name: str = Field(min_length=1)
    entityType: str | None = None
    observations: list[str] | None = None


class _Relation(BaseModel):
    start: str = Field(alias="from")
    to: str
    relationType: str


def recognises(record: dict[str, Any]) -> bool:
    return _kind(record) is not None


def read(source: Source) -> Found:
    return source.each_record(_read_line)


def _kind(record: dict[str, Any]) -> str | None:
    """The server's file gives each line a type. What its tools return, such as read_graph, has none."""
    if "type" in record:
        return record["type"] if record["type"] in ("entity", "relation") else None
    if record.keys() == _Entity.model_fields.keys():
        return "entity"
    if record.keys() == {"from", "to", "relationType"}:
        return "relation"
    return "graph" if record and record.keys() <= _LISTS.keys() else None


def _read_line(where: str, record: dict[str, Any]) -> Found:
    sentences, kind = [], _kind(record)
    if kind == "graph":
        for name, listed in shaped(_Graph, record):
            each = _LISTS[name]
            members = (
                (f"{where}, {each} {number}", member | {"type": each} if isinstance(member, dict) else member)
                for number, member in enumerate(listed or (), 1)
            )
            yield from each_record(members, _read_line)
    elif kind == "entity":
        entity = shaped(_Entity, record)
        name = f"{entity.name} ({entity.entityType})" if entity.entityType else entity.name
        sentences = [f"{name}: {seen}" for seen in entity.observations or () if seen.strip()] or [name]
    elif kind == "relation":
        relation = shaped(_Relation, record)
        sentences = [f"{relation.start} {relation.relationType.replace('_', ' ')} {relation.to}"]
    elif record.keys() & {"observations", "relationType"}:
        raise InvalidArgument("Its type is neither entity nor relation.")
    for sentence in sentences:
        yield statement(where, {"statement": sentence, "via": _VIA})
