"""How fast memory is imported, and what that does to a running service."""

import json
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from statistics import median, quantiles

from benchmarks.conversations import Haystack
from benchmarks.deployment import CACHE, Client, Deployment, Mem0, embedder
from benchmarks.speed.measures import Row
from benchmarks.speed.timing import Call

_FILE = CACHE / "turns.jsonl"
_MEM0_SAMPLE = 500


def alone(deployment: Deployment, haystacks: list[Haystack], peer: Mem0 | None) -> list[Row]:
    turns = [turn for haystack in haystacks for turn in haystack.turns()]
    began = time.perf_counter()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(embedder().embed, ([turn["text"] for turn in turns[half::2]] for half in (0, 1))))
    rates = {"the embedder alone, on two threads": len(turns) / (time.perf_counter() - began)}
    rates["`pgrecall import`"] = _import(deployment, haystacks)
    if peer:
        sample = [{key: turn[key] for key in ("ref", "speaker", "text")} for turn in turns[::10][:_MEM0_SAMPLE]]
        rates["mem0"] = len(sample) / peer.ask("add", scope=uuid.uuid4().hex, turns=sample)["seconds"]
    return [{"": name, "turns a second": rate} for name, rate in rates.items()]


def while_searched(deployment: Deployment, haystacks: list[Haystack], search: Call, queries: list[str]) -> Row:
    with ThreadPoolExecutor(1) as pool:
        loading, waits = pool.submit(_import, deployment, haystacks), []
        for number in count():
            began = time.perf_counter()
            search(queries[number % len(queries)])
            waits.append(1000 * (time.perf_counter() - began))
            time.sleep(0.05)
            if loading.done():
                break
    during = {"search p50": median(waits), "search p95": quantiles(waits, n=20)[-1]}
    return {"": "`pgrecall import`, while searched", "turns a second": loading.result(), **during}


def peak_memory(client: Client, haystacks: list[Haystack]) -> list[Row]:
    """The service's, in MB: so far, and then after one call that is near the limit of 8 MiB."""
    rows: list[Row] = [{"after": "searches and an import", "MB": client.peak_megabytes()}]
    words = " ".join(turn["text"] for haystack in haystacks[:30] for turn in haystack.turns() if turn["text"].isascii())
    turns = [{"speaker": "user", "text": words[3800 * number : 3800 * (number + 1)]} for number in range(2000)]
    client.call("save_conversation", scope="project:largest-call", path="chat", turns=turns)
    client.call("erase_scope", scope="project:largest-call")
    return [*rows, {"after": "the largest request", "MB": client.peak_megabytes()}]


def _import(deployment: Deployment, haystacks: list[Haystack]) -> float:
    """Turns a second, from the command's start until all are searchable by meaning."""
    lines = [
        json.dumps({"path": f"{haystack.scope}/{path}", **turn}, default=str)
        for haystack in haystacks
        for path, turns in haystack.sessions.items()
        for turn in turns
    ]
    _FILE.write_text("\n".join(lines))
    began = time.perf_counter()
    deployment.run("import", str(_FILE), "--scope", f"project:import-{uuid.uuid4().hex[:8]}", "--json")
    return len(lines) / (time.perf_counter() - began)
