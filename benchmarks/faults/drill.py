"""Two services on one database, under load, and the three ways of breaking them."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import IO

import psycopg

from benchmarks.faults.load import Load, wait_until
from benchmarks.faults.postgres import Postgres, postgres
from benchmarks.faults.services import Process, add_agents
from pgrecall.database import schema

# Tells the drill which service has just claimed a batch.
_ANNOUNCE_CLAIMS = """
    CREATE FUNCTION announce_claim() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
        PERFORM pg_notify('claims', current_setting('application_name'));
        RETURN NULL;
    END $$;
    CREATE TRIGGER announce_claim AFTER UPDATE OF due_at ON memory_private.pending_embeddings
    FOR EACH ROW WHEN (NEW.due_at > now()) EXECUTE FUNCTION announce_claim()
"""
_PENDING = "SELECT count(*) FROM memory_private.pending_embeddings"
_WITHOUT_VECTOR = """
    SELECT count(*)
    FROM memory_private.passages LEFT JOIN memory_private.embeddings USING (scope_id, group_id, position)
    WHERE embedding IS NULL AND original_group IS NULL
"""


@dataclass(frozen=True)
class Findings:
    acknowledged: int
    lost: int
    doubled: int
    without_vector: int
    seconds_to_catch_up: float
    seconds_by_outcome: dict[str, list[float]]


class Drill:
    """Each fault returns once it is mended and every agent writes again."""

    def __init__(self, server: Postgres, log: IO[str], cleanup: ExitStack) -> None:
        self._server, self._log, self._cleanup = server, log, cleanup
        keys = asyncio.run(add_agents(server.url, "ada", "bob", "cy", "di"))
        self._services = {name: self._start(name) for name in ("first", "second")}
        for service in self._services.values():
            service.await_ready()
        self.load = Load(keys, [service.address for service in self._services.values()])

    def kill_service(self) -> None:
        self._replace(next(iter(self._services)))

    def kill_indexer(self) -> None:
        """An indexer runs in each service, so this kills the one that is in the middle of a batch."""
        with psycopg.connect(self._server.url, autocommit=True) as watcher:
            watcher.execute("LISTEN claims")
            claim, *_ = watcher.notifies(timeout=300, stop_after=1)
        self._replace(claim.payload)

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

    def _start(self, name: str) -> Process:
        service = Process(f"{self._server.url}&application_name={name}", self._log)
        self._cleanup.callback(service.kill)
        return service


@contextmanager
def drill(log: IO[str]) -> Iterator[Drill]:
    with postgres() as server, ExitStack() as cleanup:
        schema.migrate(server.url)
        server.sql(_ANNOUNCE_CLAIMS)
        yield Drill(server, log, cleanup)
