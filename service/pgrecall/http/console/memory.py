"""A memory's page, and its buttons that say whether it is lasting and that undo a decision."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import zip_longest

from markupsafe import escape

from pgrecall.errors import NotFound, PgrecallError
from pgrecall.http.console.matching import with_match_marked, words_in_html
from pgrecall.http.console.templating import url
from pgrecall.http.console.visit import Answer, Fields, Visit, action, page
from pgrecall.operations.contract.stored import StoredMemory
from pgrecall.operations.inspect_memory import Decision, InspectReply, inspect_memory
from pgrecall.operations.list_reads import list_reads
from pgrecall.operations.mark_lasting import mark_lasting
from pgrecall.operations.search.match_words import matching_words
from pgrecall.operations.undo_review import undo_review
from pgrecall.process import threads
from pgrecall.service import Caller
from pgrecall.text.differences import Piece, differences
from pgrecall.text.hidden import with_characters_revealed
from pgrecall.text.rendering import rendered
from pgrecall.text.unicode import storable

_MOST_SIMILAR = 3
_MOST_READERS = 1000
_LONGEST_QUERY = 2000
# Longer versions are compared on their own pages.
_SHORT = 300


@dataclass(frozen=True)
class Event:
    at: datetime
    version: StoredMemory | None = None
    is_first: bool = False
    changes: list[Piece] | None = None
    """From the version before. None if the two were not compared."""
    decision: Decision | None = None


@page("/memories/{id:str}")
async def show(visit: Visit, id: str) -> Answer:
    return await _page(visit, id)


@action("/memories/{id:str}/lasting")
async def mark(visit: Visit, id: str) -> Answer:
    is_lasting = visit.form.is_on("lasting")
    try:
        await mark_lasting(as_shown(visit), {"id": id, "lasting": is_lasting})
    except PgrecallError as error:
        return await _page(visit, id, error)
    return visit.redirect(memory_path(visit, id), "Marked as lasting." if is_lasting else "Marked as not lasting.")


@action("/memories/{id:str}/undo")
async def undo(visit: Visit, id: str) -> Answer:
    try:
        await undo_review(as_shown(visit), visit.form.given("id", "other", "relation", "request_id"))
    except PgrecallError as error:
        return await _page(visit, id, error)
    return visit.redirect(memory_path(visit, id), "Undone. The two are undecided again.")


async def _page(visit: Visit, memory_id: str, error: PgrecallError | None = None) -> Answer:
    memory = await inspected(visit, memory_id, **visit.query.given("cursor", "as_of", "timezone"))
    similar = await previews(visit, visit.query.all("similar")[:_MOST_SIMILAR])
    readers = {"id": memory.id, "each_agent_once": True, "limit": _MOST_READERS}
    body, is_source = await threads.CUTTING.run(_document, memory, visit.query)
    if body and visit.query.given("q"):
        body = await _with_query_marked(visit, memory.scope, body)
    return visit.render(
        "memory.html",
        error=error,
        memory=memory,
        body=body,
        is_source=is_source,
        timeline=await threads.CUTTING.run(_timeline, memory),
        similar=list(similar.values()),
        reads=await list_reads(visit.caller, readers) if visit.may_administer else None,
    )


def as_shown(visit: Visit) -> Caller:
    """The caller of a decision, which is refused if the memories on its form's page have changed since."""
    return replace(visit.caller, seen=visit.form.get("seen", "").replace("\0", "") or None)


def memory_path(visit: Visit, memory_id: str, rest: str = "") -> str:
    """It keeps an as-of view."""
    return url(f"/console/memories/{memory_id}{rest}", **visit.query.given("as_of", "timezone"))


def _document(memory: InspectReply, query: Fields) -> tuple[str | None, bool]:
    """A document as HTML, and whether that is its source."""
    if memory.kind != "document":
        return None, False
    html = None if query.get("view") == "source" else rendered(memory.text or "")
    body = str(escape(with_characters_revealed(memory.text or ""))) if html is None else html
    return body, html is None


async def _with_query_marked(visit: Visit, scope: str, html: str) -> str:
    query = storable(visit.query["q"])[:_LONGEST_QUERY]
    matching = await matching_words(visit.caller, scope, query, await threads.CUTTING.run(words_in_html, html))
    return await threads.CUTTING.run(with_match_marked, html, matching)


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
            memory = await inspect_memory(visit.caller, {"id": memory_id, "alone": True})
            found[memory_id] = StoredMemory.listed(memory.abridged().model_dump(by_alias=False))
    return found


def _timeline(memory: InspectReply) -> list[Event]:
    """Newest first. The version on show is in it even if it is older than those that the history lists."""
    versions = list(memory.history or ())
    events = [Event(decision.at, decision=decision) for decision in memory.decisions]
    for version, before in zip_longest(versions, versions[1:]):
        if version.id != memory.id:
            is_first = before is None and memory.versions == len(versions)
            changes = changes_between(before, version) if before and _is_short(before) and _is_short(version) else None
            events.append(Event(_began(version), version, is_first, changes))
        else:
            events.append(_own_event(memory))
    if versions and all(version.id != memory.id for version in versions):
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
