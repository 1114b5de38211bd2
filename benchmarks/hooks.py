"""Measures what a hook recalls unasked, and how long it takes. docs/benchmarks.md has the method."""

import argparse
import json
import resource
import subprocess
import sys
import time
import uuid
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, median

from benchmarks.currency import histories
from benchmarks.currency.histories import History
from benchmarks.deployment import CACHE, Client, Deployment
from benchmarks.tables import print_table
from pgrecall.coding_agents.dialogue import cleaned
from pgrecall.coding_agents.recall import query_in

OFF_TOPIC = Path(__file__).with_name("hook_prompts.txt").read_text().splitlines()
_IN_A_TASK = "I'm tidying up the notes in docs/ this afternoon. {} Keep the diff small and don't commit yet."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenarios", type=Path, help="a held-out scenario, or a folder of them")
    parser.add_argument("--timing", type=int, metavar="RUNS", help="only time each event, this many times")
    options = parser.parse_args()
    sets = {"tuning": histories.TUNING} | ({"held out": options.scenarios} if options.scenarios else {})
    with Deployment("hooks") as deployment, deployment.serve() as client:
        if options.timing:
            saved = Saved(client, next(histories.scenarios(histories.TUNING)))
            print_table("Milliseconds", _times(deployment, client, saved, options.timing))
            return
        scores = {name: _scores([Saved(client, one) for one in histories.scenarios(sets[name])]) for name in sets}
        print_table("Recall", [{"": row} | {name: scores[name][row] for name in sets} for row in scores["tuning"]])


class Saved:
    def __init__(self, client: Client, history: History) -> None:
        self.client, self.history, self.scope = client, history, f"project:{uuid.uuid4().hex}"
        self._keys = {client.call("remember", scope=self.scope, **w.content)["id"]: w.key for w in history.writes}
        while client.call("memory_status", scope=self.scope)["index"]["stale"]:
            time.sleep(0.1)

    def recalled(self, prompt: str) -> list[str]:
        query = query_in(cleaned(prompt))
        ids = self.client.call("recall_unasked", scope=self.scope, query=query)["ids"] if query else []
        return [self._keys[memory] for memory in ids]

    def is_relevant(self, prompt: str) -> bool:
        return bool(self.client.call("search_memory", scope=self.scope, query=prompt)["relevance"]["relevant"])


def _scores(scenarios: Sequence[Saved]) -> dict[str, object]:
    def share(outcomes: list[bool]) -> str:
        return f"{sum(outcomes)} of {len(outcomes)}"

    asked = [(saved, question) for saved in scenarios for question in saved.history.questions]
    plain = [(saved.recalled(q.query), q.current) for saved, q in asked if q.current]
    in_task = [(saved.recalled(_IN_A_TASK.format(q.query)), q.current) for saved, q in asked if q.current]
    longer = [_IN_A_TASK.format(prompt) for prompt in OFF_TOPIC]
    return {
        "a question gets its answer": share([not set(got).isdisjoint(wanted) for got, wanted in plain]),
        "inside a longer prompt": share([not set(got).isdisjoint(wanted) for got, wanted in in_task]),
        "memories shown": fmean(len(got) for got, _ in plain if got),
        "no answer on file, yet shown": share([bool(saved.recalled(q.query)) for saved, q in asked if not q.current]),
        "off topic, yet shown": share([bool(saved.recalled(prompt)) for saved in scenarios for prompt in OFF_TOPIC]),
        "and inside a longer prompt": share([bool(s.recalled(prompt)) for s in scenarios for prompt in longer]),
        "which search_memory calls relevant": share([s.is_relevant(prompt) for s in scenarios for prompt in OFF_TOPIC]),
    }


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
            text = _IN_A_TASK.format(questions[run % len(questions)])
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
