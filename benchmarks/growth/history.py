"""Long histories of one statement: the writes that build them, and each read of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partial

from benchmarks.growth.cases import Action, Bench, case, warmed

_QUERY = "Who checks the harbour crane?"
_BEGAN = datetime(2010, 1, 1, tzinfo=UTC)

# Saves the link with this number after the one with this id, and returns its own id.
_Link = Callable[[Bench, int, str | None], str]


def _say(bench: Bench, crew: int, number: int, **arguments: object) -> str:
    statement = f"The harbour crane is checked by crew {crew}."
    return str(bench.call("remember", statement=statement, at=_BEGAN + timedelta(days=number), **arguments)["id"])


def _rewording(bench: Bench, number: int, before: str | None) -> str:
    return _say(bench, number, number, replaces=before)


def _ruled(relation: str, bench: Bench, number: int, before: str | None) -> str:
    saved = _say(bench, number, number)
    if before:
        bench.call("relate_memories", id=saved, other=before, relation=relation)
    return saved


def _repeat(bench: Bench, number: int, _: str | None) -> str:
    return _say(bench, 0, number)


def _flip(bench: Bench, number: int, _: str | None) -> str:
    value = {"subject": "harbour crane", "predicate": "checked_by", "object": f"crew {number % 2}"}
    return str(bench.call("remember", **value, at=_BEGAN + timedelta(days=number))["id"])


@dataclass
class _Chain:
    scope: str
    first: str
    last: str
    length: int
    as_of: datetime
    """When half of it held."""


def _build(bench: Bench, link: _Link, length: int, by_ruling: bool) -> _Chain:
    """A pinned chain, beside one other memory on its topic."""
    bench.call("remember", statement="The harbour crane was painted yellow after the storm.", at=_BEGAN)
    first = link(bench, 0, None)
    bench.call("pin_memory", id=first)
    chain = _Chain(bench.scope, first, first, length, _BEGAN + timedelta(days=length // 2))
    for number in range(1, length):
        chain.last = link(bench, number, chain.last)
        if by_ruling and number == length // 2:  # A ruling counts from when it was made.
            chain.as_of = datetime.now(UTC)
    bench.await_index()
    return chain


def _shape(name: str, link: _Link, usual_length: int, *, by_ruling: bool = False, of_fact: bool = False) -> None:
    # The cases of a shape share its chains, which take far longer to build than to read.
    chains: dict[int, _Chain] = {}

    def built(bench: Bench, length: int) -> tuple[Bench, _Chain]:
        if length not in chains:
            chains[length] = _build(bench, link, length, by_ruling)
        return replace(bench, scope=chains[length].scope), chains[length]

    def read(title: str, operation: str, arguments: Callable[[_Chain], dict[str, object]]) -> None:
        @case("history", f"{{}} {name}: {title}", usual_length)
        def _(bench: Bench, length: int) -> Action:
            bench, chain = built(bench, length)
            return warmed(bench.later(operation, **arguments(chain)))

    read("search_memory", "search_memory", lambda _: {"query": _QUERY})
    read("search_memory as_of", "search_memory", lambda chain: {"query": _QUERY, "as_of": chain.as_of})
    read("search_text", "search_text", lambda _: {"query": _QUERY})
    read("the briefing", "get_context", lambda _: {})
    read("the briefing as_of", "get_context", lambda chain: {"as_of": chain.as_of})
    read("the hook", "recall_unasked", lambda _: {"query": _QUERY})
    read("read_memory of the first", "read_memory", lambda chain: {"id": chain.first})
    if of_fact:
        read("retrieve_memory", "retrieve_memory", lambda _: {"subject": "harbour crane"})
        read("its history", "retrieve_memory", lambda _: {"subject": "harbour crane", "include_history": True})

    @case("history", f"{{}} {name}: ten more", usual_length)
    def _(bench: Bench, length: int) -> Action:
        bench, chain = built(bench, length)

        def lengthen() -> None:
            for _ in range(10):
                chain.last = link(bench, chain.length, chain.last)
                chain.length += 1

        return lengthen


_shape("rewordings", _rewording, 50)
_shape("`replaces` rulings", partial(_ruled, "replaces"), 50, by_ruling=True)
_shape("`repeats` rulings", partial(_ruled, "repeats"), 50, by_ruling=True)
_shape("identical repeats", _repeat, 50)
_shape("flips of a fact", _flip, 200, of_fact=True)
