"""What a URL of /console/memories asks for, as calls of the operations."""

from collections.abc import Iterator
from typing import Any

from pgrecall.http.console.visit import Fields
from pgrecall.operations.contract.budget import DEFAULT_MAX_TOKENS, Budget, replies_in_text
from pgrecall.operations.contract.filters import Filters
from pgrecall.operations.contract.operation import Operation
from pgrecall.operations.search.hits import Hit
from pgrecall.operations.search.rows import HitRow
from pgrecall.operations.search_memory import SearchRefusal, SearchReply, search_memory
from pgrecall.operations.search_text import TextReply, search_text
from pgrecall.service import Caller

# A page is bounded by its number of items. Counting its tokens would only slow it.
UNBUDGETED = {"max_tokens": 10**9}
# Other rows are only brought along: a match's neighbours, its correction, or a newer memory.
_OWN_MATCH = {"semantic", "keyword", "semantic+keyword", "date"}


def filters_of(query: Fields) -> dict[str, Any]:
    return {"scope": "*"} | query.given(*Filters.model_fields) | {"kind": ",".join(query.all("kind"))}


def selection_of(query: Fields) -> dict[str, Any]:
    """For a list, and for an action on all that match."""
    return filters_of(query) | query.given("retired") | {"words": query.get("q")}


def search_of(query: Fields, *, by_words: bool) -> tuple[Operation[Any, Any], dict[str, Any]]:
    """The call that an agent would make."""
    sent = filters_of(query) | {"query": query["q"]} | query.given("top_k")
    return (search_text, sent) if by_words else (search_memory, sent | query.given("include_weak"))


async def explained(
    caller: Caller, operation: Operation[Any, Any], sent: dict[str, Any]
) -> SearchReply | TextReply | SearchRefusal:
    """The same search, whole and with its reasons."""
    if operation is search_text:
        return await search_text(caller, sent | UNBUDGETED)
    return await search_memory(caller, sent | UNBUDGETED | {"explain": True})


async def agents_text(
    caller: Caller, operation: Operation[Any, Any], sent: dict[str, Any], found: SearchReply | TextReply
) -> str:
    """What `format: "text"` gives. It takes a second search only if an agent's budget would cut the first."""
    bare = found.model_copy(update={"hits": [hit.model_copy(update={"score_parts": None}) for hit in found.hits]})
    with replies_in_text():
        if Budget.of(DEFAULT_MAX_TOKENS).holds(bare):
            return bare.as_text()
        return str((await operation(caller, sent)).as_text())


def matching_rows(hit: Hit) -> Iterator[HitRow]:
    return (row for row in hit.rows if row.reason in _OWN_MATCH)
