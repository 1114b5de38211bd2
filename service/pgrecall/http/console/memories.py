"""Searching, and browsing when there is no query."""

from dataclasses import dataclass
from typing import Any

from litestar import Response

from pgrecall.errors import InvalidArgument, PgrecallError
from pgrecall.http.console.finding import agents_text, explained, listing_of, matching_rows, search_of
from pgrecall.http.console.visit import Visit, page
from pgrecall.operations.list_memories import list_memories
from pgrecall.operations.search.hits import Hit, stored_text, turns_of
from pgrecall.operations.search.rows import best_of
from pgrecall.operations.search_memory import SearchRefusal

# Counting judges each memory's validity, so a page stops early.
_MOST_COUNTED = 1000


@dataclass(frozen=True)
class Result:
    hit: Hit
    ids: list[str]
    """What ticking it selects. Of a conversation, those are the turns that are shown."""
    turns: list[tuple[str, str]]
    text: str


@page("/memories")
async def memories(visit: Visit) -> Response[Any]:
    try:
        if visit.query.get("mode", "") not in ("", "meaning", "words"):
            raise InvalidArgument("mode: must be meaning or words.", field="mode")
        if visit.query.given("q"):
            return await _search(visit, by_words=visit.query.get("mode") == "words")
        sent = listing_of(visit.query) | visit.query.given("cursor") | {"count_up_to": _MOST_COUNTED + 1}
        return visit.render("browse.html", listing=await list_memories(visit.caller, sent), most=_MOST_COUNTED)
    except PgrecallError as error:
        return visit.render("memories.html", error=error)


async def _search(visit: Visit, *, by_words: bool, no_model: bool = False) -> Response[Any]:
    operation, sent = search_of(visit.query, by_words=by_words)
    found = await explained(visit.caller, operation, sent)
    if isinstance(found, SearchRefusal):
        return await _search(visit, by_words=True, no_model=True)
    matches = [hit for hit in found.hits if hit.reason != "evidence"]
    return visit.render(
        "search.html",
        found=found,
        results=[_result(hit) for hit in sorted(matches, key=lambda hit: -(hit.score or 0))],
        operation=operation.name,
        agent_text=await agents_text(visit.caller, operation, sent, found),
        by_words=by_words,
        no_model=no_model,
    )


def _result(hit: Hit) -> Result:
    if hit.kind != "conversation":
        return Result(hit, [hit.id], [], (hit.statement or "") if hit.kind == "fact" else stored_text(hit.rows))
    rows = list(matching_rows(hit)) or [best_of(hit.rows)]
    return Result(hit, list(dict.fromkeys(row.id for row in rows)), list(turns_of(rows)), "")


ROUTES = (memories,)
