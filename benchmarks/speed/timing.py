"""Times several things side by side."""

import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from statistics import median, quantiles
from typing import NamedTuple

Call = Callable[[str], object]
_ROUNDS = 4


class Latency(NamedTuple):
    p50: float
    p95: float


def latencies(calls: Mapping[str, Call], queries: Sequence[str]) -> dict[str, Latency]:
    """In milliseconds, warm. The calls take turns in short rounds, so that a noisy moment hits them alike."""
    taken: dict[str, list[float]] = {name: [] for name in calls}
    for call in calls.values():
        for query in queries:
            call(query)
    for start in range(_ROUNDS):
        for name, call in calls.items():
            for query in queries[start::_ROUNDS]:
                began = time.perf_counter()
                call(query)
                taken[name].append(1000 * (time.perf_counter() - began))
    return {name: Latency(median(times), quantiles(times, n=20)[-1]) for name, times in taken.items()}


def per_second(calls: Sequence[Call], queries: Sequence[str], seconds: float) -> float:
    """Each call runs in a loop on its own thread. Any error ends the benchmark."""
    deadline = time.monotonic() + seconds

    def loop(number: int) -> int:
        done = 0
        while time.monotonic() < deadline:
            calls[number](queries[(number * 37 + done) % len(queries)])
            done += 1
        return done

    with ThreadPoolExecutor(len(calls)) as pool:
        return sum(pool.map(loop, range(len(calls)))) / seconds
