"""Masks memories that are already stored. sql/write/mask_memories.sql saves them."""

from datetime import date
from typing import Any

from pydantic import BaseModel, ConfigDict

from pgrecall.database.calls import as_jsonb, private_call
from pgrecall.process import threads
from pgrecall.service import Caller
from pgrecall.text.secret_fields import mask_fields
from pgrecall.text.secrets import masked

_MASK_MEMORY = private_call("SELECT memory_private.mask_memory(:agent, :masked)")


class Masked(BaseModel):
    """A stored memory as it should be, and the kinds of secret that it holds."""

    model_config = ConfigDict(extra="allow", defer_build=True)

    id: str
    scope: str
    kind: str
    session_date: date | None
    path: str | None
    subject: str | None
    predicate: str | None
    object: str | None
    text: str | None
    title: str | None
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
    return bool(await database.value(_MASK_MEMORY, agent=caller.name, masked=parameters))


def _parameters(memory: Masked) -> dict[str, Any]:
    from pgrecall.text.cutting import passages_of  # Slow to load, and every command imports this module.
    from pgrecall.text.markdown import parse_document

    parameters = memory.model_dump()
    if memory.kind == "document":
        title = parse_document(memory.path or "", memory.text or "", day=memory.session_date or date.min).title
        parameters["title"] = masked(title)
    return parameters | {"passages": None if memory.kind == "conversation" else passages_of(memory)}
