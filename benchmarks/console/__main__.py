"""Times each of the console's pages at 100,000 memories, and what the read log adds to a search."""

import argparse
import re
import statistics
import sys
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

import httpx

from benchmarks.console.corpus import LARGE, SMALL, THINGS, build
from benchmarks.deployment import Client, Deployment
from benchmarks.tables import print_table

_QUESTION = "Who rolled back the billing service?"
_FIRST = "SELECT public_id FROM memories WHERE scope_id = %s AND kind = %s ORDER BY id LIMIT 1"
_WITHOUT_LOG = """
import runpy
from pgrecall.access.read_log import ReadLog
ReadLog.note = lambda *_: None
runpy.run_module("pgrecall", run_name="__main__")
"""
_SEARCHES_A_ROUND = 20


def _pages(deployment: Deployment) -> dict[str, str]:
    entry, fact, note, chat = (
        deployment.value(_FIRST, deployment.scope_id(LARGE), kind)
        for kind in ("entry", "fact", "document", "conversation")
    )
    as_of = datetime.now(UTC).date() - timedelta(45)
    return {
        "overview": "",
        "browsing": "/memories",
        "browsing one scope's notes": f"/memories?scope={LARGE}&kind=document",
        "browsing as of a day": f"/memories?scope={LARGE}&as_of={as_of}",
        "browsing the retired": f"/memories?scope={LARGE}&retired=true",
        "searching by meaning": f"/memories?q={_QUESTION}",
        "searching as of a day": f"/memories?q={_QUESTION}&as_of={as_of}",
        "searching by words": "/memories?q=billing outage&mode=words",
        "searching by words, one of them in most memories": f"/memories?q={_QUESTION}&mode=words",
        "an entry that 10,000 reads showed": f"/memories/{entry}",
        "a fact": f"/memories/{fact}",
        "a note": f"/memories/{note}",
        "a conversation": f"/memories/{chat}",
        "adding": "/new",
        "correcting": f"/memories/{entry}/correct",
        "review": "/review",
        "admin": "/admin",
        "keys": "/admin/keys",
        "reads": "/reads",
        "reads of a scope and agent": f"/reads?scope={LARGE}&agent=bench",
        "reads of that entry": f"/reads?id={entry}",
    }


def _time_pages(client: Client, pages: dict[str, str], calls: int) -> Iterator[dict[str, object]]:
    with httpx.Client(base_url=f"http://127.0.0.1:{client.port}", trust_env=False, timeout=60) as browser:
        (token,) = re.findall(r'name="csrf_token" value="(\w+)"', browser.get("/console/sign-in").text)
        browser.post("/console/sign-in", data={"csrf_token": token, "key": client.key})
        for label, path in pages.items():
            responses = [browser.get(f"/console{path}") for _ in range(calls + 1)][1:]
            if failed := {response.status_code for response in responses} - {200}:
                yield {"Page": label, "p50, ms": f"answered {min(failed)}"}
            else:
                times = [response.elapsed.total_seconds() * 1000 for response in responses]
                yield {"Page": label, "p50, ms": statistics.median(times), "slowest": max(times)}


def _round(client: Client, operation: str) -> float:
    """Milliseconds a search. The round ends with list_reads, so that writing its reads is counted."""
    began = time.perf_counter()
    for n in range(_SEARCHES_A_ROUND):
        client.post(operation, scope=SMALL, query=f"Who paused the {THINGS[n % len(THINGS)]} service?")
    client.post("list_reads", limit=1)
    return (time.perf_counter() - began) * 1000 / _SEARCHES_A_ROUND


def _time_the_log(without: Client, logged: Client, rounds: int) -> Iterator[dict[str, object]]:
    """In the small scope, where a search is quickest and the log's share largest."""
    for operation in ("search_memory", "search_text"):
        times: dict[Client, list[float]] = {without: [], logged: []}
        for n in range(rounds + 1):
            for client in (without, logged) if n % 2 else (logged, without):
                times[client].append(_round(client, operation))
        before, after = times[without][1:], times[logged][1:]
        yield {
            "Search": f"`{operation}`",
            "without, ms": statistics.median(before),
            "with, ms": statistics.median(after),
            "added": f"{statistics.median(b / a for a, b in zip(before, after, strict=True)) - 1:.1%}",
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=15, help="of each page; 0 skips the pages")
    parser.add_argument("--rounds", type=int, default=15, help="of searches with and without the log; 0 skips them")
    options = parser.parse_args()
    with Deployment("console") as deployment:
        began = time.perf_counter()
        build(deployment)
        print(f"Ready in {time.perf_counter() - began:.0f} s.", file=sys.stderr)
        with deployment.serve() as client:
            if options.calls:
                print_table("Pages", list(_time_pages(client, _pages(deployment), options.calls)))
            if options.rounds:
                deployment.program = ["-c", _WITHOUT_LOG]
                with deployment.serve() as without:
                    print_table("The read log's cost", list(_time_the_log(without, client, options.rounds)))


if __name__ == "__main__":
    main()
