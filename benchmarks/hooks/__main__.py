"""Measures what a hook recalls unasked, and how long it takes. README.md has the method."""

import argparse
import json
import resource
import subprocess
import sys
import time
import uuid
from pathlib import Path
from statistics import median

from benchmarks.currency import histories
from benchmarks.deployment import CACHE, Client, Deployment
from benchmarks.hooks import scores
from benchmarks.hooks.saved import Saved
from benchmarks.tables import print_table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenarios", type=Path, help="a folder of held-out scenarios")
    parser.add_argument("--repositories", type=Path, help="a folder of held-out NAME.json, and any NAME-docs.tar.gz")
    parser.add_argument("--timing", type=int, metavar="RUNS", help="only time each event, this many times")
    options = parser.parse_args()
    with Deployment("hooks") as deployment, deployment.serve() as client:
        if options.timing:
            saved = Saved(client, next(histories.scenarios(histories.TUNING)))
            print_table("Milliseconds", _times(deployment, client, saved, options.timing))
            return
        for title, load, score, folders in (
            ("Scenarios", histories.scenarios, scores.of_scenarios, (histories.TUNING, options.scenarios)),
            (
                "Repositories",
                histories.repositories,
                scores.of_repositories,
                (histories.TUNING_REPOSITORIES, options.repositories),
            ),
        ):
            columns = {
                name: score([Saved(client, history, _docs(folder, history.name)) for history in load(folder)])
                for name, folder in zip(("tuning", "held out"), folders, strict=True)
                if folder
            }
            print_table(
                title, [{"": row} | {name: columns[name][row] for name in columns} for row in columns["tuning"]]
            )


def _docs(folder: Path, name: str) -> Path | None:
    return next(folder.glob(f"{name}-docs.tar.gz"), None)


def _times(deployment: Deployment, client: Client, saved: Saved, runs: int) -> list[dict[str, object]]:
    state = (CACHE / "hooks-state").resolve()
    local = deployment.environment | {"XDG_STATE_HOME": str(state), "PGRECALL_AGENT": "bench"}
    local["PGRECALL_HOOK_TIMEOUT"] = "300"
    team = local | {"PGRECALL_URL": f"http://127.0.0.1:{client.port}", "PGRECALL_KEY": client.key}
    hook = ["-m", "pgrecall", "hook", "claude", "--scope", saved.scope, "--capture"]
    questions = [question.query for question in saved.history.questions]

    def timed(name: str, environment: dict[str, str], event: str) -> dict[str, object]:
        hooks, bares = [], []
        for run in range(runs + 1):
            text = scores.IN_A_TASK.format(questions[run % len(questions)])
            sent = {"hook_event_name": event, "session_id": uuid.uuid4().hex}
            hooks.append(_run(hook, environment, json.dumps(sent | {"prompt": text, "last_assistant_message": text})))
            bares.append(_run(["-c", "pass"], environment))
        for file in state.rglob("*.json"):  # A failure is quick.
            outcome = json.loads(file.read_bytes())
            file.unlink()
            assert outcome["ok"], outcome
        (wall, cpu), (bare, bare_cpu) = (map(median, zip(*each[1:], strict=True)) for each in (hooks, bares))
        times = {"first": hooks[0][0], "p50": wall, "a bare Python": bare, "times that": wall / bare}
        return {"": name, **times, "its CPU": cpu, "a bare Python's": bare_cpu}

    return [
        timed(f"{event}, {name}", environment, event)
        for name, environment in (("by URL", team), ("local service", local))
        for event in ("SessionStart", "UserPromptSubmit", "Stop")
    ]


def _run(arguments: list[str], environment: dict[str, str], stdin: str = "") -> tuple[float, float]:
    """Milliseconds on the clock, and of the process's CPU."""
    began, cpu_before = time.perf_counter(), _childrens_cpu()
    subprocess.run([sys.executable, *arguments], input=stdin.encode(), env=environment, capture_output=True, check=True)
    return (time.perf_counter() - began) * 1000, (_childrens_cpu() - cpu_before) * 1000


def _childrens_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    main()
