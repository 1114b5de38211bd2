"""Masks memories that are already stored. sql/write/mask_memories.sql saves them."""

from datetime import date
from typing import Any

from pgrecall.database.calls import as_jsonb
from pgrecall.process import threads
from pgrecall.service import Caller
from pgrecall.text.cutting import StoredText, passages_of
from pgrecall.text.markdown import parse_document
from pgrecall.text.secret_fields import mask_fields
from pgrecall.text.secrets import masked


class Masked(StoredText):
    """A stored memory as it should be, and the kinds of secret that it holds."""

    id: str
    scope: str
    secrets: list[str]


def with_secrets(stored: list[dict[str, Any]]) -> list[Masked]:
    found = ((texts, *mask_fields(texts)) for texts in stored)
    return [
        Masked(**texts | changed, secrets=sorted(set().union(*kinds.values())))
        for texts, changed, kinds in found
        if changed
    ]


async def save_masked(caller: Caller, memory: Masked) -> bool:
    """False if it has changed since it was read."""
    parameters = as_jsonb(await threads.CUTTING.run(_parameters, memory))
    database = caller.service.database.writing_to(memory.scope)
    return bool(await database.call("mask_memory", caller.name, parameters))


def _parameters(memory: Masked) -> dict[str, Any]:
    parameters = memory.model_dump()
    if memory.kind == "document":
        title = parse_document(memory.path or "", memory.text or "", day=memory.session_date or date.min).title
        parameters["title"] = masked(title)
    return parameters | {"passages": None if memory.kind == "conversation" else passages_of(memory)}
