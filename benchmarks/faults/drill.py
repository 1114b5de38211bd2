"""Services on one database, under load, and the ways of breaking them."""

import random
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from benchmarks.faults import checks, moments
from benchmarks.faults.full_load import FullAgent
from benchmarks.faults.load import TOLERATED, Load
from benchmarks.faults.models import Models
from benchmarks.faults.postgres import Postgres, postgres
from benchmarks.faults.services import Process, add_agent, as_operator
from pgrecall.access.identity import OPERATOR
from pgrecall.database import schema
from pgrecall.jobs.text_rebuild import queue_text_rebuild
from pgrecall.service import Service
from pgrecall.settings import PAIR_MODEL

ANY_MOMENT = "any moment"


@dataclass(frozen=True)
class Findings:
    done: dict[str, int]
    broken: dict[str, int]
    """How often each promise was broken."""
    left_over: dict[str, int]
    """Which queues did not drain, and which tables outlasted erasure."""
    seconds_to_drain: float
    seconds_by_outcome: dict[str, list[float]]


class Drill:
    """Each kill returns once every agent writes again."""

    def __init__(self, server: Postgres, models: Models, log: IO[str], cleanup: ExitStack) -> None:
        self._server, self._log = server, log
        self._settings = models.settings() | {"log_level": "warning", "embedding_timeout": "60"}
        # Loading the pair model would slow each restart. Without it, the same jobs go by wording.
        self._settings["pair_model"] = "none"
        self._services: dict[str, Process] = {}
        self._starting: list[Process] = []
        self._done: Counter[str] = Counter()
        keys = {name: add_agent(server.url, name) for name in ("ada", "bob", "cy", "di")}
        self.load = Load(keys, [], partial(FullAgent, admin_key=add_agent(server.url, "root", admin=True)))
        self.agents = [agent for agent in self.load.agents if isinstance(agent, FullAgent)]
        cleanup.callback(self._stop)
        for service in [self._start(f"{moments.HELD}{number}") for number in (1, 2)]:
            self._admit(service)

    def enlarge(self) -> None:
        """Adds two workers that have the pair model, races with erasure, and a scope with an HNSW graph."""
        self._admit(self._start("supervisor", workers="2", pair_model=PAIR_MODEL))
        for agent in self.agents:
            agent.races_a_round = 1
        self.agents[0].fill_large_scope()

    def kill_service(self, moment: str) -> None:
        """A statement that was held goes on and commits, with no one left to hear of it.

        Its successor starts during the kills that follow, and gets calls from the next kill of a service.
        """
        while self._starting:
            self._admit(self._starting.pop())
        with self._at(moment) as name:
            victim = self._services.pop(name)
            victim.kill()
        self.load.addresses.remove(victim.address)
        self._starting.append(self._start(name))
        self._recover()

    def kill_worker(self, moment: str) -> None:
        with self._at(moment):
            self._services["supervisor"].kill_worker()
        self._recover()

    def crash_postgres(self, moment: str) -> None:
        with self._at(moment):
            self._server.crash()
        self._server.start()
        self._recover()

    def findings(self, seconds_to_drain: float = 120) -> Findings:
        """Call it once the load has stopped. It ends by erasing everything."""
        server, began = self._server, time.monotonic()
        undrained = checks.undrained(server, seconds_to_drain)
        took = time.monotonic() - began
        writes = [write for agent in self.load.agents for write in agent.writes]
        erased = {marker for write in writes if write.erased for marker in write.markers}
        done = {
            "writes acknowledged": len(writes),
            "of them erased": sum(write.erased for write in writes),
            "races": sum(agent.races for agent in self.agents),
            "rulings": checks.count(server, "rulings"),
            "memories distilled": checks.count(server, "distilled_from"),
            **{name: checks.count(server, rows) for name, rows in checks.JOBS_DONE.items()},
            **self._done,
            "graphs": checks.count(server, "graphs"),
        }
        seconds_by_outcome = self.load.seconds()
        broken = self.load.audit(server.url) | {
            "erased, and in a table": len(erased & checks.markers_in_tables(server)),
            **{name: checks.count(server, rows) for name, rows in checks.JOBS_BOTCHED.items()},
            "jobs left in a queue": sum(undrained.values()),
            "missing or wrong vectors": checks.wrong_vectors(server),
            "miscounted scopes": checks.miscounted_scopes(server),
            "rows that outlast erasure": (outlasting := checks.rows_that_outlast_erasure(server)).total(),
            "other replies": sum(len(v) for name, v in seconds_by_outcome.items() if name not in {"ok", *TOLERATED}),
            "unexpected errors": Path(self._log.name).read_text().count("Unexpected"),
            "deadlocks": (server.home / "postgres.log").read_text().count("deadlock detected"),
        }
        return Findings(done, broken, undrained | outlasting, took, seconds_by_outcome)

    def _at(self, moment: str) -> AbstractContextManager[str]:
        if moment == ANY_MOMENT:
            time.sleep(random.uniform(0, 0.3))
            return nullcontext(f"{moments.HELD}{random.randint(1, 2)}")
        prompts = {"a text rebuild": self._rebuild_text, "a model rebuild": self._rebuild_model}
        return moments.held_in(self._server, moment, prompts.get(moment, lambda: None))

    def _rebuild_text(self) -> None:
        """As `pgrecall reindex --text` begins it. The services do the work."""
        scope = random.choice(self.load.agents).scope
        if not checks.count(self._server, "jobs WHERE kind = 'rebuild_text' AND due_at IS NOT NULL"):
            as_operator(self._server.url, lambda it: queue_text_rebuild(it.database, OPERATOR, scope, restart=True))
            self._done["text rebuilds"] += 1

    def _rebuild_model(self) -> None:
        async def add(service: Service) -> None:
            assert service.embedders.configured
            await service.embedders.add(service.embedders.configured)

        if not checks.count(self._server, "models WHERE state IN ('new', 'building')"):
            self._done["model rebuilds"] += 1
            model = f"model{self._done['model rebuilds']}"
            as_operator(self._server.url, add, **self._settings | {"embedding_model": model})

    def _recover(self) -> None:
        checks.end_leases(self._server)
        self.load.await_writes()

    def _start(self, name: str, **settings: str) -> Process:
        url = f"{self._server.url}&application_name={name}"
        self._services[name] = Process(url, self._log, **self._settings | settings)
        return self._services[name]

    def _admit(self, service: Process) -> None:
        service.await_ready()
        self.load.addresses.append(service.address)

    def _stop(self) -> None:
        for service in self._services.values():
            service.kill()
        self._log.write((self._server.home / "postgres.log").read_text())


@contextmanager
def drill(log_path: Path) -> Iterator[Drill]:
    """The log gets the services' warnings, and then Postgres's log."""
    log_path.write_text("")
    with log_path.open("a") as log, postgres() as server, Models() as models, ExitStack() as cleanup:
        # What a killed process wrote is safe with the system, and each recovery would sync a thousand files.
        server.sql("ALTER SYSTEM SET fsync = off")
        server.sql("SELECT pg_reload_conf()")
        schema.migrate(server.url)
        moments.install(server)
        server.sql(checks.PAIR_LEDGER)
        yield Drill(server, models, log, cleanup)
