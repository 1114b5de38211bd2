"""Measures how soon a write can be read from a replica, alone and under load. README.md has the method."""

import os
import statistics
import time
from contextlib import ExitStack
from pathlib import Path

import httpx
import psycopg

from benchmarks.faults.load import Load, wait_until
from benchmarks.faults.postgres import Postgres, postgres
from benchmarks.faults.services import Process, add_agent
from benchmarks.tables import print_table
from pgrecall.database import schema

WRITES = 300


def replay_delays(primary: Postgres, replica: Postgres) -> dict[str, object]:
    """From a write's commit until the replica has replayed it, asking without pause."""
    delays = []
    with (
        psycopg.connect(primary.url, autocommit=True) as writer,
        psycopg.connect(replica.url, autocommit=True) as reader,
    ):
        for _ in range(WRITES):
            ((position,),) = writer.execute("SELECT pg_logical_emit_message(true, 'lag', '')")
            committed = time.perf_counter()
            while reader.execute("SELECT pg_last_wal_replay_lsn() < %s", [position]).fetchone() == (True,):
                pass
            delays.append((time.perf_counter() - committed) * 1000)
            time.sleep(0.01)
    return {
        "median (ms)": statistics.median(delays),
        "p99 (ms)": statistics.quantiles(delays, n=100)[-1],
        "slowest (ms)": max(delays),
    }


def stale_searches(http: httpx.Client, label: str) -> dict[str, object]:
    """How often a search misses what its agent saved in the call before."""
    missed = 0
    for number in range(WRITES):
        marker = f"{label}x{number}x"
        http.post("/v1/remember", json={"scope": "project:probe", "statement": marker}).raise_for_status()
        missed += not http.post("/v1/search_text", json={"scope": "project:probe", "query": marker}).json()["hits"]
    return {"next search missed it": f"{missed} of {WRITES}"}


def main() -> None:
    with ExitStack() as cleanup:
        primary = cleanup.enter_context(postgres())
        schema.migrate(primary.url)
        keys = {name: add_agent(primary.url, name) for name in ("probe", "ada", "bob", "cy", "di")}
        replica = cleanup.enter_context(postgres(replica_of=primary))
        service = Process(primary.url, cleanup.enter_context(Path(os.devnull).open("w")), read_database_url=replica.url)
        cleanup.callback(service.kill)
        service.await_ready()
        headers = {"Authorization": f"Bearer {keys.pop('probe')}"}
        http = cleanup.enter_context(httpx.Client(base_url=service.address, headers=headers, trust_env=False))
        wait_until(lambda: "pgrecall_replica_in_use 1" in http.get("/metrics").text, "the replica was in use")

        rows = [{"load": "none", **replay_delays(primary, replica), **stale_searches(http, "alone")}]
        with Load(keys, [service.address]).running():
            rows.append({"load": "four agents", **replay_delays(primary, replica), **stale_searches(http, "crowd")})
        print_table("Replica lag", rows)
        print(*(line for line in http.get("/metrics").text.splitlines() if line.startswith("pgrecall_read")), sep="\n")


if __name__ == "__main__":
    main()
