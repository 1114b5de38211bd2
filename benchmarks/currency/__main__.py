"""Measures whether what is outdated is found and marked, through the HTTP API. README.md has the method."""

import argparse
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.currency import histories, scores
from benchmarks.currency.distilling import measure_distilling
from benchmarks.currency.dump import dump_errors
from benchmarks.currency.histories import History
from benchmarks.currency.replay import Replay, agents
from benchmarks.currency.timing import time_remember
from benchmarks.deployment import Deployment
from benchmarks.tables import print_table

SCENARIOS = ("scenarios", "held-out-scenarios")
REPOSITORIES = ("repositories", "held-out-repositories")
PUBLIC = "public"

NewReplay = Callable[[History], Replay]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenarios", type=Path, help="a held-out scenario, or a folder of them")
    parser.add_argument("--repositories", type=Path, help="a held-out repository's history, or a folder of them")
    parser.add_argument("--sediment", type=Path, help="the folder with memories.jsonl and temporal.jsonl")
    parser.add_argument("--factconsolidation", type=Path, help="single_hop.json")
    sets_help = ", ".join([*SCENARIOS, *REPOSITORIES, PUBLIC])
    parser.add_argument("--only", nargs="+", metavar="NAME", help=f"{sets_help}, or a file's name without .json")
    parser.add_argument("--quick", action="store_true", help="do not load the scenarios again, ruled on and imported")
    parser.add_argument("--dump", type=Path, metavar="FILE", help="write out each error made with nobody ruling")
    parser.add_argument("--no-model", action="store_true", help="serve with no model, and ask through get_context")
    parser.add_argument("--timing", type=int, nargs="*", metavar="SIZE", help="only time remember (1000 and 100000)")
    parser.add_argument("--users", type=Path, help="only distil an end user's chats, or a folder of them")
    options = parser.parse_args()
    if options.users:
        measure_distilling(options.users, options.dump)
        return
    if options.timing is not None:
        time_remember(options.timing or [1_000, 100_000])
        return

    for path in (options.scenarios, options.repositories):
        if path and not (path.is_file() or any(path.glob("*.json"))):
            parser.error(f"{path} holds no .json files")
    sets = load(options)
    if options.only:
        known = [*sets, *(history.name for loaded in sets.values() for history in loaded)]
        if unknown := set(options.only).difference(known):
            parser.error(f"--only takes {', '.join(known)}, and not {', '.join(sorted(unknown))}")
        sets = only(sets, set(options.only))
    public = sets.pop(PUBLIC, [])

    # Apart, or a run with the model would first embed all that was saved without one.
    name, settings = ("currency-no-model", {"embedding": "none"}) if options.no_model else ("currency", {})
    with Deployment(name) as deployment, deployment.serve(**settings) as client:
        clients = agents(deployment, client)
        new = partial(Replay, deployment=deployment, clients=clients, has_model=not options.no_model)
        unruled = {name: play(Replay.remember, map(new, loaded)) for name, loaded in sets.items()}
        if unruled:
            with_nobody_ruling(unruled)
        if options.dump:
            dump_errors([replay for replays in unruled.values() for replay in replays], options.dump)
        scenarios = {name: replays for name, replays in unruled.items() if name in SCENARIOS}
        if scenarios and not options.quick:
            on_scenarios(new, scenarios, with_replies=not options.no_model)
        if public:
            on_public_data(new, public)


def load(options: argparse.Namespace) -> dict[str, list[History]]:
    sets = {}
    for names, read, paths in (
        (SCENARIOS, histories.scenarios, (histories.TUNING, options.scenarios)),
        (REPOSITORIES, histories.repositories, (histories.TUNING_REPOSITORIES, options.repositories)),
    ):
        sets |= {name: list(read(path)) for name, path in zip(names, paths, strict=True) if path}
    public = [histories.sediment(options.sediment)] if options.sediment else []
    if options.factconsolidation:
        public += histories.fact_consolidation(options.factconsolidation)
    return sets | ({PUBLIC: public} if public else {})


def only(sets: dict[str, list[History]], wanted: set[str]) -> dict[str, list[History]]:
    kept = {name: [history for history in loaded if wanted & {name, history.name}] for name, loaded in sets.items()}
    return {name: loaded for name, loaded in kept.items() if loaded}


def play(how: Callable[[Replay], Replay], replays: Iterable[Replay]) -> list[Replay]:
    with ThreadPoolExecutor(3) as pool:
        return list(pool.map(how, replays))


def with_nobody_ruling(unruled: dict[str, list[Replay]]) -> None:
    """Each repository has a column, and so has each set of several."""
    columns = {}
    for name, replays in unruled.items():
        if name in REPOSITORIES:
            columns |= {replay.history.name: scores.with_nobody_ruling([replay]) for replay in replays}
        if name in SCENARIOS or len(replays) > 1:
            columns[name] = scores.with_nobody_ruling(replays)
    print_columns("Nobody ruling", columns)


def on_scenarios(new: NewReplay, unruled: dict[str, list[Replay]], *, with_replies: bool) -> None:
    columns = {}
    for name, plain in unruled.items():
        scenarios = [replay.history for replay in plain]
        ruled = play(partial(Replay.remember, ruling=True), map(new, scenarios))
        columns[name] = scores.of_scenarios(plain, ruled, play(Replay.import_shuffled, map(new, scenarios)))
        if with_replies:
            columns[name] |= scores.of_replies(plain)
    print_columns("Scenarios", columns)


def on_public_data(new: NewReplay, public: list[History]) -> None:
    rows = [
        {
            "": replay.history.name,
            "the outdated memory is offered": scores.outdated_offered([replay]),
            "the best hit is stale and unmarked": scores.stale_and_unmarked([replay]),
        }
        for replay in (new(history).remember() for history in public)
    ]
    print_table("Public data", rows)


def print_columns(title: str, columns: dict[str, dict[str, str]]) -> None:
    rows = next(iter(columns.values()))
    print_table(title, [{"": row} | {name: column[row] for name, column in columns.items()} for row in rows])


main()
