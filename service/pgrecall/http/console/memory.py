"""A memory's page."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import zip_longest
from typing import Any

from litestar import Response

from pgrecall.errors import NotFound
from pgrecall.http.console.visit import Visit, page
from pgrecall.operations.contract.pairs import Ruling
from pgrecall.operations.contract.stored import StoredMemory
from pgrecall.operations.inspect_memory import InspectReply, inspect_memory
from pgrecall.operations.list_reads import list_reads
from pgrecall.process import threads
from pgrecall.text.differences import Piece, differences
from pgrecall.text.hidden import with_characters_revealed
from pgrecall.text.rendering import rendered

_MOST_SIMILAR = 3
_READS_FETCHED = 100
# Longer versions are compared on their own pages.
_SHORT = 300


@dataclass(frozen=True)
class Event:
    at: datetime
    version: StoredMemory | None = None
    is_first: bool = False
    changes: list[Piece] | None = None
    """From the version before. None if the two were not compared."""
    ruling: Ruling | None = None


@page("/memories/{id:str}")
async def show(visit: Visit, id: str) -> Response[Any]:
    memory = await inspected(visit, id, **visit.query.given("cursor"))
    similar = visit.query.all("similar")[:_MOST_SIMILAR]
    ruled = [each for ruling in memory.rulings or () for each in (ruling.id, ruling.other) if each != memory.id]
    others = await previews(visit, [*similar, *ruled])
    is_rendered = memory.kind == "document" and visit.query.get("view") != "source"
    return visit.render(
        "memory.html",
        memory=memory,
        html=await threads.CUTTING.run(rendered, memory.text or "") if is_rendered else None,
        timeline=await threads.CUTTING.run(_timeline, memory),
        others=others,
        similar=[others[each] for each in similar if each in others],
        reads=await list_reads(visit.caller, {"id": id, "limit": _READS_FETCHED}) if visit.may_administer else None,
    )


async def inspected(visit: Visit, memory_id: str, **paging: object) -> InspectReply:
    try:
        return await inspect_memory(visit.caller, {"id": memory_id, **paging})
    except NotFound:
        raise NotFound(
            "No memory has this id. It may have been erased, or be in a scope that you cannot read."
        ) from None


def changes_between(old: StoredMemory, new: StoredMemory) -> list[Piece]:
    return differences(with_characters_revealed(_words(old)), with_characters_revealed(_words(new)))


async def previews(visit: Visit, ids: list[str]) -> dict[str, StoredMemory]:
    """Of those that still exist, retired or not."""
    found = {}
    for memory_id in dict.fromkeys(ids):
        with suppress(NotFound):
            memory = await inspect_memory(visit.caller, {"id": memory_id, "limit": 1})
            found[memory_id] = StoredMemory.listed(memory.abridged().model_dump(by_alias=False))
    return found


def _timeline(memory: InspectReply) -> list[Event]:
    """Newest first. The version on show is in it even if it is older than those that the history lists."""
    versions = list(memory.history or ())
    if not versions:
        return []
    events = [Event(ruling.at, ruling=ruling) for ruling in memory.rulings or ()]
    for version, before in zip_longest(versions, versions[1:]):
        if version.id != memory.id:
            is_first = before is None and memory.versions == len(versions)
            changes = changes_between(before, version) if before and _is_short(before) and _is_short(version) else None
            events.append(Event(_began(version), version, is_first, changes))
        else:
            events.append(_own_event(memory))
    if all(version.id != memory.id for version in versions):
        events.append(_own_event(memory))
    return sorted(events, key=lambda event: event.at, reverse=True)


def _own_event(memory: InspectReply) -> Event:
    changes = changes_between(memory.previous, memory) if memory.previous else None
    return Event(_began(memory), memory, memory.previous is None, changes)


def _began(version: StoredMemory) -> datetime:
    """A fact's values follow each other by when they became true, and other versions by when they were saved."""
    began = version.at if version.kind == "fact" else version.saved_at
    assert began
    return began


def _words(version: StoredMemory) -> str:
    return (version.object if version.kind == "fact" else version.text) or ""


def _is_short(version: StoredMemory) -> bool:
    return (version.kind == "fact" or not version.preview) and len(_words(version)) <= _SHORT


ROUTES = (show,)
