"""Kills services, indexers and Postgres under load, and checks what is left. docs/benchmarks.md has the method."""

import argparse
import random
import statistics
import sys
import time
from collections import Counter

from benchmarks.deployment import CACHE
from benchmarks.faults.drill import drill
from benchmarks.faults.load import TOLERATED
from benchmarks.tables import print_table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=180, help="how long to keep breaking things")
    options = parser.parse_args()
    CACHE.mkdir(parents=True, exist_ok=True)
    done: Counter[str] = Counter()
    with (CACHE / "faults.log").open("w") as log, drill(log) as target:
        faults = {
            "service killed": target.kill_service,
            "indexer killed": target.kill_indexer,
            "Postgres crashed": target.crash_postgres,
        }
        with target.load.running():
            end = time.monotonic() + options.seconds
            while time.monotonic() < end:
                for name in random.sample(list(faults), len(faults)):
                    time.sleep(random.uniform(0, 2))
                    faults[name]()
                    done[name] += 1
        found = target.findings()

    print_table("Faults", [dict(sorted(done.items()))])
    afterwards = {
        "writes acknowledged": found.acknowledged,
        "lost": found.lost,
        "stored twice": found.doubled,
        "passages without a vector": found.without_vector,
        "index caught up (s)": found.seconds_to_catch_up,
    }
    print_table("Afterwards", [afterwards])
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
    if found.lost or found.doubled or found.without_vector or set(found.seconds_by_outcome) - {"ok", *TOLERATED}:
        sys.exit(f"A promise was broken. The services' log is {log.name}.")


if __name__ == "__main__":
    main()
