"""Reads and searches. Each is measured warm."""

from itertools import islice, product

from benchmarks.growth import data
from benchmarks.growth.cases import Action, Bench, case, warmed

_STOP_WORDS = ["the", "of", "and", "to", "in", "we", "that", "for", "on", "with"]


def _over_versions(operation: str, **arguments: object) -> None:
    @case("reads", f"{operation} with {{}} versions", 100)
    def _(bench: Bench, size: int) -> Action:
        first = bench.versions(size)[0]
        return warmed(bench.later(operation, **({"id": first} if operation == "read_memory" else arguments)))


def _over_scopes(operation: str) -> None:
    @case("scopes", f"{operation} over {{}} scopes", 100)
    def _(bench: Bench, size: int) -> Action:
        scopes = [f"{bench.scope}-{number}" for number in range(size)]
        for scope in scopes:
            bench.call("remember", statement="The kayak is red.", scope=scope)
        return warmed(bench.later(operation, scope=",".join(scopes)))


def _over_turns(operation: str) -> None:
    @case("searches", f"{operation} of {{}} turns", 100)
    def _(bench: Bench, size: int) -> Action:
        bench.call("save_conversation", path="chat", turns=data.turns(size))
        bench.await_index()
        return warmed(bench.later(operation, query="Who moved the kayak to the harbour?"))


_over_versions("memory_status")
_over_versions("list_memories")
_over_versions("read_memory")
_over_versions("retrieve_memory", subject="kayak")
_over_scopes("whats_new")
_over_scopes("memory_status")
_over_turns("search_memory")
_over_turns("search_text")
_over_turns("get_context")


@case("reads", "read_memory of a {} KB note", 100)
def _note(bench: Bench, size: int) -> Action:
    saved = bench.call("save_note", path="note.md", markdown=data.note(size))
    return warmed(bench.later("read_memory", id=saved["id"]))


@case("reads", "search_text for {} quoted phrases", 10)
def _phrases(bench: Bench, size: int) -> Action:
    bench.call("save_conversation", path="chat", turns=data.turns(2000))
    phrases = (f'"{first} {second}"' for first, second in islice(product(_STOP_WORDS, repeat=2), size))
    return warmed(bench.later("search_text", query=" ".join(phrases)))
