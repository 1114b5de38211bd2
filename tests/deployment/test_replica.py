import asyncio
from contextlib import contextmanager

import pytest

from benchmarks.faults.postgres import postgres
from pgrecall.database import schema
from pgrecall.operations.catalogue import OPERATIONS
from pgrecall.service import Service
from pgrecall.settings import Settings
from tests.support.client import texts
from tests.support.deployment import Deployment, eventually
from tests.support.observing import metric

READS = "pgrecall_read_statements_total"


@pytest.fixture(scope="module")
def primary():
    with postgres() as started:
        schema.migrate(started.url)
        yield started


@pytest.fixture(scope="module")
def replica(primary):
    with postgres(replica_of=primary) as started:
        yield started


@pytest.fixture(scope="module")
def service(primary, replica):
    with Deployment(primary.url).serve(read_database_url=replica.url, read_max_lag=3600) as running:
        yield running
        assert "Unexpected" not in running.output(), running.output()


@pytest.fixture
def caught_up(primary, replica, service):
    def wait():
        ((flushed,),) = primary.sql("SELECT pg_current_wal_flush_lsn()")
        eventually(lambda: replica.sql("SELECT pg_last_wal_replay_lsn() >= %s", flushed)[0][0])
        eventually(lambda: metric(service, "pgrecall_replica_in_use"))

    return wait


@contextmanager
def paused(replica):
    replica.sql("SELECT pg_wal_replay_pause()")
    try:
        eventually(lambda: replica.sql("SELECT pg_get_wal_replay_pause_state()") == [("paused",)])
        yield
    finally:
        replica.sql("SELECT pg_wal_replay_resume()")


def test_the_replica_answers_every_read_a_search_of_a_graph_included(primary, service, caught_up):
    reader = service.agent("project:demo")
    reader.chat("chats/standup", "Mira: I keep my kayak in the garage.")
    # A graph, which only a large scope gets by itself, makes a search set pgvector's settings.
    primary.sql("""
        SET search_path = memory_private, public;
        DO $$ DECLARE graph graphs; BEGIN
            INSERT INTO graphs SELECT DISTINCT model_id, scope_id, partition FROM embeddings RETURNING * INTO graph;
            EXECUTE graph_definition(graph);
            UPDATE embeddings SET linked = true;
        END $$""")
    caught_up()
    eventually(lambda: reader.hits("boat") and metric(service, READS, server="replica"))
    on_primary = metric(service, READS, server="primary")
    for operation in (operation for operation in OPERATIONS if operation.right == "read"):
        on_replica = metric(service, READS, server="replica")
        assert reader.post(operation.name, operation.example).json()["ok"], operation.name
        assert metric(service, READS, server="replica") > on_replica, operation.name
    assert metric(service, READS, server="primary") == on_primary
    logged = service.agent(reader.scope, admin=True).call("list_reads", agent=reader.name)["items"]
    assert {"search_memory", "read_memory"} <= {read["operation"] for read in logged}


def test_a_read_may_be_stale_but_a_new_agent_or_id_is_never_refused(replica, service, caught_up, ada):
    ada.entry("The kayak is red.")
    caught_up()
    with paused(replica):
        saved = ada.entry("The kayak is blue.")
        assert len(ada.word_hits("kayak")) == 1
        assert ada.call("read_memory", id=saved["id"])["id"] == saved["id"]
        assert len(service.agent(ada.scope).word_hits("kayak")) == 2
    eventually(lambda: len(ada.word_hits("kayak")) == 2)


def test_a_revoked_key_stops_at_once(primary, replica, caught_up, ada):
    caught_up()
    with paused(replica):
        primary.sql("SELECT memory_private.replace_key(%s, NULL)", ada.name)
        ada.refused(401, "search_text", query="kayak")


def test_reads_leave_a_replica_that_falls_behind_and_come_back(primary, replica):
    with Deployment(primary.url).serve(read_database_url=replica.url, read_max_lag=1, embedding="none") as strict:
        ada = strict.agent("project:lag")
        eventually(lambda: replica.sql("SELECT FROM memory_private.agents WHERE name = %s", ada.name))
        eventually(lambda: metric(strict, "pgrecall_replica_in_use"))
        with paused(replica):
            ada.entry("The kayak is red.")
            eventually(lambda: ada.word_hits("kayak"))
            assert metric(strict, "pgrecall_replica_lag_seconds") > 1
            eventually(lambda: "PGRECALL_READ_MAX_LAG" in strict.output())
        eventually(lambda: metric(strict, "pgrecall_replica_in_use"))


def test_no_read_fails_while_the_replica_is_down(replica, service, caught_up, ada):
    ada.entry("The kayak is red.")
    caught_up()
    replica.crash()
    try:
        assert all("red" in texts(ada.hits("kayak"))[0] for _ in range(3))
        assert service.http.get("/readyz").status_code == 200
        assert not metric(service, "pgrecall_replica_in_use")
    finally:
        replica.start()
    caught_up()


def test_a_server_that_is_no_replica_is_not_used_and_the_log_says_why(primary, caplog):
    async def serve_until_it_complains():
        service = Service(
            Settings(database_url=primary.url, read_database_url=primary.url, embedding="none"), primary.url
        )
        async with service.serving():
            while not caplog.text:
                await asyncio.sleep(0.02)
        await service.aclose()
        return service.replica.usable

    assert not asyncio.run(serve_until_it_complains())
    assert "does not name a streaming replica" in caplog.text
