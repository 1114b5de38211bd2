"""Times every operation through REST, at 100,000 passages beside the same at 1,000."""

import time
from collections import defaultdict
from collections.abc import Sequence
from statistics import median
from typing import Any

from benchmarks.deployment import Client
from benchmarks.speed.corpus import SIZES
from benchmarks.speed.measures import Row


class _Round:
    """Calls each operation in one scope, and erases what it saved."""

    def __init__(self, client: Client, rival: Client, scope: str) -> None:
        self._client, self._rival, self._scope = client, rival, scope
        self.taken: dict[str, list[float]] = defaultdict(list)

    def run(self, query: str, said: Sequence[str]) -> None:
        here = {"scope": self._scope}
        cursor = self._client.call("whats_new", **here, cursor="now")["nextCursor"]
        older = self._client.call("remember", **here, statement=said[0])["id"]
        newer = self._timed("remember", **here, statement=said[1])["id"]
        self._rival.call("remember", **here, subject="boat", predicate="berth", object="north pier")
        fact = self._timed("remember", "of a fact", **here, subject="boat", predicate="berth", object=query)["id"]
        batch = self._timed("remember_many", "of 10", **here, items=[{"statement": text} for text in said[2:12]])
        note = self._timed("save_note", "of 1 KB", **here, path="timed.md", markdown=" ".join(said)[:1000])["id"]
        turns = [{"speaker": speaker, "text": text} for speaker, text in zip(("Ana", "Bo"), said[12:], strict=False)]
        chat = self._timed("save_conversation", "of 2 turns", **here, path="timed", turns=turns)["id"]
        self._timed("settle_conflict", id=fact, keep="current")
        self._timed("relate_memories", id=newer, other=older, relation="replaces")
        self._timed("undo_review", id=newer, other=older)
        for operation in ("pin_memory", "retire_memory", "restore_memory", "read_memory", "inspect_memory"):
            self._timed(operation, id=newer)
        while self._client.call("memory_status", **here)["index"]["stale"]:
            time.sleep(0.02)

        for operation in ("search_memory", "search_text", "get_context", "recall_unasked"):
            self._timed(operation, **here, query=query)
        self._timed("get_context", "with no query", **here)
        self._timed("recall_for_files", **here, files=["src/boat.py"])
        self._timed("retrieve_memory", **here, subject="boat")
        self._timed("whats_new", **here, cursor=cursor)
        for operation in ("list_memories", "list_reviews", "list_rules", "memory_status", "configure_scope"):
            self._timed(operation, **here)
        self._timed("forget_topic", "to list", **here, topic="adoption agencies")
        self._timed("change_memories", "to list", **here, action="retire", words="adoption agencies")
        self._timed("erase_scope", "to count", **here, dry_run=True)

        self._timed("erase_memory", id=newer)
        saved = [older, fact, note, chat, *(result["id"] for result in batch["results"])]
        self._client.call("erase_memory", ids=list(dict.fromkeys(saved)), all_versions=True)

    def _timed(self, operation: str, detail: str = "", **arguments: object) -> Any:
        began = time.perf_counter()
        reply = self._client.call(operation, **arguments)
        self.taken[f"`{operation}` {detail}".strip()].append(1000 * (time.perf_counter() - began))
        return reply


def rows(client: Client, queries: Sequence[str], sentences: Sequence[str]) -> list[Row]:
    """The first round warms up. Each has its own `sentences`, since what was erased is not saved again."""
    name = f"rival-{time.time_ns()}"
    rival = Client(client.port, client.call("add_agent", name=name, write=["project:*"])["key"], client.pid)
    small, large = (_Round(client, rival, SIZES[size]) for size in (1_000, 100_000))
    for number, query in enumerate(queries):
        for each in (small, large):
            each.run(query, sentences[14 * number :][:14])
    times = {name: (median(small.taken[name][1:]), median(large.taken[name][1:])) for name in small.taken}
    return [{"": name, "1,000": few, "100,000": many, "ratio": many / few} for name, (few, many) in times.items()]
