from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from benchmarks.faults.load import Load
from benchmarks.faults.postgres import postgres
from tests.support import pgbouncer
from tests.support.client import Client
from tests.support.deployment import Deployment, eventually
from tests.support.observing import metric, scope_locked

pytestmark = pytest.mark.skipif(not pgbouncer.PROGRAM, reason="PgBouncer is not installed. .ci/run installs it.")


@pytest.fixture(scope="module")
def server():
    with postgres() as started:
        yield started


@pytest.fixture(scope="module")
def pooler(server):
    started = pgbouncer.PgBouncer(server)
    started.start()
    yield started
    started.kill()


@pytest.fixture(scope="module")
def migrated(server, pooler):
    """By three migrators at once, which all wait at the gate before any may pass."""
    pooled = Deployment(pooler.url)
    with ThreadPoolExecutor(3) as threads:
        with psycopg.connect(server.url) as gate:
            gate.execute("SELECT pg_advisory_xact_lock(hashtext('pgrecall migrate'))")
            migrators = [threads.submit(pooled.run, "migrate") for _ in range(3)]
            # The third waits in the pooler, which has two connections.
            eventually(lambda: len(server.sql("SELECT FROM pg_locks WHERE NOT granted")) == 2)
        return [migrator.result().stdout for migrator in migrators]


@pytest.fixture(scope="module")
def service(pooler, migrated):
    with Deployment(pooler.url).serve() as running:
        yield running
        assert "Unexpected" not in running.output(), running.output()


def test_three_migrators_at_once_make_one_clean_upgrade(server, migrated, service):
    assert all("up to date" in said for said in migrated)
    assert server.sql("SELECT count(*) FROM memory_private.alembic_version") == [(1,)]
    assert server.sql("SELECT FROM pg_locks WHERE locktype = 'advisory'") == []
    assert service.http.get("/readyz").status_code == 200


def test_the_service_recovers_from_restarts_under_load_and_no_identity_carries_over(server, pooler, service):
    keys = {name: service.deployment.add_agent(name, writes=[f"project:{name}"]) for name in ("ada", "bob", "cy")}
    load = Load(keys, [service.address])
    with load.running(pause=0.2):
        load.await_writes()
        pooler.kill()
        eventually(lambda: "503 database-unavailable" in load.seconds())
        pooler.start()
        load.await_writes()
        server.run("pg_ctl", "restart", f"--log={server.home}/postgres.log")
    assert set(load.seconds()) == {"ok", "503 database-unavailable"}
    assert not any(load.audit(server.url).values())


def test_a_statement_past_its_time_is_cancelled_in_postgres_but_erasing_has_no_limit(server, pooler, ada):
    other = ada.within(f"{ada.scope}-other")
    for agent in (ada, other):
        agent.entry("The kayak is red.")
    with Deployment(pooler.url).serve(statement_timeout=3, embedding="none") as hasty, ThreadPoolExecutor(1) as threads:
        caller = Client(hasty.http, ada.name, ada.key, ada.scope)
        with scope_locked(server.url, ada.scope) as erasure_waits, scope_locked(server.url, other.scope) as write_waits:
            erasing = threads.submit(caller.call, "erase_scope")
            eventually(erasure_waits)
            refusal = caller.refused(503, "remember", statement="The kayak is blue.", scope=other.scope)
            assert "PGRECALL_STATEMENT_TIMEOUT" in refusal["message"]
            eventually(lambda: not write_waits())
            assert not erasing.done()
        assert erasing.result()["erased"] == 1
        assert metric(hasty, "pgrecall_database_timeouts_total", limit="statement") == 1
    assert (len(ada.word_hits("kayak")), len(other.word_hits("kayak"))) == (0, 1)


def test_a_write_sets_its_lock_timeout_for_its_own_transaction_only(pooler, service, ada):
    ada.entry("The kayak is red.")
    with psycopg.connect(pooler.url) as pooled:
        pooled.execute("SELECT memory_private.erase_scope(%s, %s, false, NULL)", [ada.name, ada.scope])
        assert pooled.execute("SHOW lock_timeout").fetchone() == ("10s",)
        pooled.commit()
        assert pooled.execute("SHOW lock_timeout").fetchone() == ("0",)
