"""Searches of a quiet scope, idle and while others are written."""

import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median, quantiles
from threading import Event

from benchmarks.growth import data
from benchmarks.growth.cases import Bench

_WRITERS = 8
_SECONDS = 15


def isolation(bench: Bench) -> dict[str, object]:
    bench.entries(1)
    bench.await_index()
    done = Event()

    def search_for(seconds: float) -> list[float]:
        taken: list[float] = []
        deadline = time.perf_counter() + seconds
        while (began := time.perf_counter()) < deadline:
            bench.call("search_memory", query=data.sentence(("query", len(taken))))
            taken.append(1000 * (time.perf_counter() - began))
        return taken

    def write(number: int) -> int:
        client, saved = bench.client.another(), 0
        while not done.is_set():
            markdown = data.note(20, (number, saved))
            client.post("save_note", scope=f"{bench.scope}-{number}", path=f"{saved}.md", markdown=markdown)
            saved += 1
        return saved

    search_for(1)
    idle = median(search_for(2))
    with ThreadPoolExecutor(_WRITERS) as writers:
        saved = writers.map(write, range(_WRITERS))
        try:
            busy = search_for(_SECONDS)
        finally:
            done.set()
    return {
        "idle median, ms": idle,
        "busy median": median(busy),
        "p95": quantiles(busy, n=20, method="inclusive")[-1],
        "slowest": max(busy),
        "slowest / idle median": max(busy) / idle,
        "searches": len(busy),
        "notes saved": sum(saved),
    }
