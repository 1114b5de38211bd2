"""Measures whether what is outdated is found and marked, through the HTTP API. docs/benchmarks.md has the method."""

import argparse
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.currency import histories, scores
from benchmarks.currency.histories import History
from benchmarks.currency.replay import Replay, agents
from benchmarks.currency.timing import time_remember
from benchmarks.deployment import Deployment
from benchmarks.tables import print_table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenarios", type=Path, help="a held-out scenario, or a folder of them")
    parser.add_argument("--sediment", type=Path, help="the folder with memories.jsonl and temporal.jsonl")
    parser.add_argument("--factconsolidation", type=Path, help="single_hop.json")
    parser.add_argument("--tuning", action="store_true", help="run only the tuning scenarios")
    parser.add_argument("--no-model", action="store_true", help="serve with no model, and ask through get_context")
    parser.add_argument("--timing", type=int, nargs="*", metavar="SIZE", help="only time remember (1000 and 100000)")
    options = parser.parse_args()
    if options.timing is not None:
        time_remember(options.timing or [1_000, 100_000])
        return

    sets, public = {"tuning": list(histories.scenarios(histories.TUNING))}, []
    if not options.tuning:
        if options.scenarios:
            sets["held out"] = list(histories.scenarios(options.scenarios))
            if not sets["held out"]:
                parser.error(f"{options.scenarios} holds no .json files")
        if options.sediment:
            public.append(histories.sediment(options.sediment))
        if options.factconsolidation:
            public += histories.fact_consolidation(options.factconsolidation)

    # Apart, or a run with the model would first embed all that was saved without one.
    name, settings = ("currency-no-model", {"embedding": "none"}) if options.no_model else ("currency", {})
    with Deployment(name) as deployment, deployment.serve(**settings) as client:
        clients = agents(deployment, client)
        new = partial(Replay, deployment=deployment, clients=clients, has_model=not options.no_model)
        on_scenarios(new, sets, with_replies=not options.no_model)
        if public:
            on_public_data(new, public)


def on_scenarios(new: Callable[[History], Replay], sets: dict[str, list[History]], *, with_replies: bool) -> None:
    columns = {}
    with ThreadPoolExecutor(3) as pool:
        for name, scenarios in sets.items():
            imported = pool.map(Replay.import_shuffled, map(new, scenarios))
            plain = pool.map(Replay.remember, map(new, scenarios))
            ruled = pool.map(partial(Replay.remember, ruling=True), map(new, scenarios))
            unruled = list(plain)
            columns[name] = scores.of_scenarios(unruled, list(ruled), list(imported))
            if with_replies:
                columns[name] |= scores.of_replies(unruled)
    rows = [{"": row} | {name: column[row] for name, column in columns.items()} for row in columns["tuning"]]
    print_table("Scenarios", rows)


def on_public_data(new: Callable[[History], Replay], public: list[History]) -> None:
    rows = [
        {
            "": replay.history.name,
            "the outdated memory is offered": scores.outdated_offered([replay]),
            "the best hit is stale and unmarked": scores.stale_and_unmarked([replay]),
        }
        for replay in (new(history).remember() for history in public)
    ]
    print_table("Public data", rows)


main()
