"""Two services on one database, under load, and the three ways of breaking them."""

import asyncio
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, aclosing, contextmanager
from dataclasses import dataclass
from typing import IO

import httpx
import psycopg

from benchmarks.faults.load import Load, wait_until
from benchmarks.faults.postgres import Postgres, postgres
from pgrecall import agents
from pgrecall.database import schema
from pgrecall.service import Service
from pgrecall.settings import Settings

# The service whose last word on a connection was a claim, and whose lease from that claim is still open.
_EMBEDDING = """
    SELECT application_name FROM pg_stat_activity
    WHERE state = 'idle' AND query LIKE 'SELECT * FROM memory_private.claim_jobs%' AND EXISTS (
        SELECT FROM memory_private.pending_embeddings
        WHERE due_at - interval '15 s' BETWEEN query_start - interval '20 ms' AND state_change)
"""
_PENDING = "SELECT count(*) FROM memory_private.pending_embeddings"
_WITHOUT_VECTOR = """
    SELECT count(*)
    FROM memory_private.passages LEFT JOIN memory_private.embeddings USING (scope_id, group_id, position)
    WHERE embedding IS NULL
"""


@dataclass(frozen=True)
class Findings:
    acknowledged: int
    lost: int
    doubled: int
    without_vector: int
    seconds_to_catch_up: float
    seconds_by_outcome: dict[str, list[float]]


class _Process:
    def __init__(self, url: str, name: str, log: IO[str]) -> None:
        inherited = {key: value for key, value in os.environ.items() if not key.startswith("PGRECALL_")}
        self._process = subprocess.Popen(
            [sys.executable, "-m", "pgrecall", "serve", "--port", "0"],
            env={**inherited, "PGRECALL_DATABASE_URL": f"{url}&application_name={name}"},
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
        )

    def await_ready(self) -> None:
        assert self._process.stdout
        announced = re.search(r"http://127\.0\.0\.1:\d+", self._process.stdout.readline())
        assert announced, "the service did not start"
        self.address = announced[0]
        httpx.get(f"{self.address}/readyz", timeout=60, trust_env=False).raise_for_status()

    def kill(self) -> None:
        with self._process:
            self._process.kill()


class Drill:
    """Each fault returns once it is mended and every agent writes again."""

    def __init__(self, server: Postgres, log: IO[str], cleanup: ExitStack) -> None:
        self._server, self._log, self._cleanup = server, log, cleanup
        keys = asyncio.run(_add_agents(server.url))
        self._services = {name: self._start(name) for name in ("first", "second")}
        for service in self._services.values():
            service.await_ready()
        self.load = Load(keys, [service.address for service in self._services.values()])

    def kill_service(self) -> None:
        self._replace(next(iter(self._services)))

    def kill_indexer(self) -> None:
        """An indexer runs in each service, so this kills the one that is in the middle of a batch."""
        with psycopg.connect(self._server.url, autocommit=True) as watcher:
            (name,) = wait_until(lambda: watcher.execute(_EMBEDDING).fetchone(), "an indexer took a batch")
            self._replace(name)

    def crash_postgres(self) -> None:
        self._server.crash()
        time.sleep(0.5)
        self._server.start()
        self.load.await_writes()

    def findings(self) -> Findings:
        """Call it once the load has stopped. Nothing here prompts the indexers."""
        began = time.monotonic()
        with psycopg.connect(self._server.url, autocommit=True) as watcher:
            wait_until(lambda: watcher.execute(_PENDING).fetchone() == (0,), "the index caught up")
        return Findings(
            seconds_to_catch_up=time.monotonic() - began,
            acknowledged=sum(len(agent.writes) for agent in self.load.agents),
            **self.load.audit(),
            without_vector=self._server.sql(_WITHOUT_VECTOR)[0][0],
            seconds_by_outcome=self.load.seconds(),
        )

    def _replace(self, name: str) -> None:
        victim = self._services.pop(name)
        victim.kill()
        self.load.addresses.remove(victim.address)
        successor = self._services[name] = self._start(name)
        successor.await_ready()
        self.load.addresses.append(successor.address)
        self.load.await_writes()

    def _start(self, name: str) -> _Process:
        service = _Process(self._server.url, name, self._log)
        self._cleanup.callback(service.kill)
        return service


@contextmanager
def drill(log: IO[str]) -> Iterator[Drill]:
    with postgres() as server, ExitStack() as cleanup:
        schema.migrate(server.url)
        yield Drill(server, log, cleanup)


async def _add_agents(url: str) -> dict[str, str]:
    async with aclosing(Service(Settings(database_url=url), url)) as service:
        names = ("ada", "bob", "cy", "di")
        return {name: await agents.add_agent(service.database, name, writes=[f"project:{name}"]) for name in names}
