"""Kills services, workers and Postgres under load, and checks what is left. README.md has the method."""

import argparse
import multiprocessing
import statistics
import sys
import time
from collections import Counter
from itertools import cycle, islice

from benchmarks.deployment import CACHE
from benchmarks.faults.drill import ANY_MOMENT, drill
from benchmarks.faults.moments import MOMENTS
from benchmarks.tables import print_table

_PAIRS = [(victim, moment) for moment in (ANY_MOMENT, *MOMENTS) for victim in ("service", "Postgres")]
_ROUND = [*_PAIRS[:13], ("worker", ANY_MOMENT), *_PAIRS[13:]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=500, help=f"a round of every kind is {len(_ROUND)}")
    options = parser.parse_args()
    multiprocessing.set_forkserver_preload(["benchmarks.faults.preloaded"])
    CACHE.mkdir(parents=True, exist_ok=True)
    log, began = CACHE / "faults.log", time.monotonic()
    kills: Counter[tuple[str, str]] = Counter()
    with drill(log) as target:
        target.enlarge()
        ways = {"service": target.kill_service, "worker": target.kill_worker, "Postgres": target.crash_postgres}
        with target.load.running(pause=0.3):
            for number, (victim, moment) in enumerate(islice(cycle(_ROUND), options.kills), start=1):
                ways[victim](moment)
                kills[victim, moment] += 1
                print(f"{time.monotonic() - began:5.1f} s  {number}: {victim}, in {moment}", file=sys.stderr)
        found = target.findings()

    by_moment = [
        {"killed in": moment, **{victim: kills[victim, moment] for victim in ways}} for moment in (ANY_MOMENT, *MOMENTS)
    ]
    print_table(f"{kills.total()} kills, checked in {time.monotonic() - began:.0f} s in all", by_moment)
    print_table("Meanwhile", [found.done | {"queues drained in (s)": found.seconds_to_drain}])
    print_table("Afterwards", [{"check": name, "found": count} for name, count in found.broken.items()])
    calls = [
        {
            "outcome": name,
            "calls": len(took),
            "median (ms)": statistics.median(took) * 1000,
            "slowest (ms)": max(took) * 1000,
        }
        for name, took in found.seconds_by_outcome.items()
    ]
    print_table("What callers saw", calls)
    if any(found.broken.values()):
        sys.exit(f"A promise was broken. Left over: {found.left_over or 'none'}. The log is {log}.")


if __name__ == "__main__":
    main()
