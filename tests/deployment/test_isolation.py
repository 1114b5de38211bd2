"""Busy neighbours hold up nobody else, and an idle service leaves the database alone."""

import asyncio
import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, aclosing

import pytest

from pgrecall.database import activity, schema, write_queue
from pgrecall.errors import DatabaseUnavailable
from pgrecall.jobs.text_rebuild import queue_text_rebuild, text_rebuild_backlog
from pgrecall.operations.remember import remember
from pgrecall.operations.search_memory import search_memory
from pgrecall.process import threads
from pgrecall.service import Service
from pgrecall.settings import Settings
from tests.support.deployment import PATIENT, eventually
from tests.support.observing import scope_locked

WRITERS = 12
WAITING = "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"


@pytest.fixture(scope="module")
def deployment(migrated_database):
    with migrated_database() as shared:
        shared.sql(f"ALTER DATABASE {shared.sql('SELECT current_database()')[0][0]} SET lock_timeout = '5min'")
        yield shared


@pytest.fixture(scope="module")
def service(deployment):
    with deployment.serve(embedding="none", pool_size=4) as running:
        yield running


def in_process(deployment, act, **settings):
    async def run():
        configured = Settings(database_url=deployment.url, **PATIENT, **settings)
        async with aclosing(Service(configured, deployment.url)) as service, asyncio.timeout(300):
            await service.warm_up()
            await act(service, await service.caller_named("operator"))

    asyncio.run(run())


async def until(condition):
    await asyncio.to_thread(eventually, condition)


def assert_answered_or_told_to_retry(writes):
    for response in (write.result() for write in writes):
        assert response.status_code == 200 or "nothing was changed" in response.json()["message"], response.text


@pytest.mark.parametrize("operation", ["remember", "retire_memory", "erase_memory"])
def test_waiters_on_one_scope_hold_one_connection(deployment, service, ada, operation):
    saved = [ada.entry(f"Parcel {number} arrived.") for number in range(WRITERS)]
    sent = [{"statement": "It rains."} if operation == "remember" else {"id": each["id"]} for each in saved]
    quiet = ada.within(f"{ada.scope}-quiet")
    with ThreadPoolExecutor(WRITERS) as callers, scope_locked(deployment.url, ada.scope) as waiting:
        writes = [callers.submit(ada.send, operation, **arguments) for arguments in sent]
        eventually(waiting)
        quiet.call("retire_memory", id=quiet.entry("The kayak is red.")["id"])
        assert ada.word_hits("parcel") and service.http.get("/readyz").status_code == 200
        assert len(deployment.sql(WAITING)) == 1
    assert_answered_or_told_to_retry(writes)


def test_writers_of_many_scopes_leave_connections_for_reads(deployment, service, ada):
    writers = [ada.within(f"{ada.scope}-{number}") for number in range(WRITERS)]
    with ThreadPoolExecutor(WRITERS) as callers, ExitStack() as locks:
        for writer in writers:
            writer.entry("The kayak is red.")
            locks.enter_context(scope_locked(deployment.url, writer.scope))
        writes = [callers.submit(writer.send, "remember", statement="It rains.") for writer in writers]
        eventually(lambda: len(deployment.sql(WAITING)) >= 3)
        assert writers[0].word_hits("kayak") and service.http.get("/readyz").status_code == 200
        assert len(deployment.sql(WAITING)) == 3
    assert_answered_or_told_to_retry(writes)


@pytest.mark.parametrize(("suffix", "cause"), [("", "Earlier writes to this scope"), ("-b", "PGRECALL_POOL_SIZE")])
def test_a_write_that_waits_too_long_for_its_turn_is_told_why(deployment, scope, monkeypatch, suffix, cause):
    monkeypatch.setattr(write_queue._Gate, "LONGEST_STALL", 0.01)

    async def act(service, caller):
        await remember(caller, {"statement": "The kayak is red.", "scope": scope})
        with scope_locked(deployment.url, scope) as waiting:
            first = asyncio.create_task(remember(caller, {"statement": "It rains.", "scope": scope}))
            await until(waiting)
            with pytest.raises(DatabaseUnavailable, match=cause):
                await remember(caller, {"statement": "It snows.", "scope": scope + suffix})
        await first
        assert (await remember(caller, {"statement": "It snows.", "scope": scope + suffix})).action == "store"

    in_process(deployment, act, embedding="none", pool_size=2)


def test_an_idle_service_stops_polling_and_a_request_has_it_take_up_queued_work(
    empty_database, scope, monkeypatch, caplog
):
    deployment = empty_database  # On the module's database, its service would do the work.
    schema.migrate(deployment.url)
    caplog.set_level(logging.INFO, activity.__name__)

    async def act(service, caller):
        await remember(caller, {"statement": "The kayak is red.", "scope": scope})
        await queue_text_rebuild(service.database, caller.name, scope, restart=True)
        monkeypatch.setattr(activity, "_IDLE_AFTER_SECONDS", 0)
        async with service.indexing():
            await until(lambda: "Idle" in caplog.text)
            assert await text_rebuild_backlog(service.database) == 1
            monkeypatch.undo()
            await service.caller_named("operator")
            await until(lambda: deployment.sql("SELECT memory_private.text_rebuild_backlog()") == [(0,)])

    in_process(deployment, act, embedding="none")


def test_a_search_is_answered_while_every_thread_for_writes_is_busy(empty_database):
    schema.migrate(empty_database.url)

    async def act(service, caller):
        assert (await remember(caller, {"statement": "Our puppy chewed through the sofa."})).indexed
        release = threading.Event()
        runners = (threads.PASSAGES.run, threads.CUTTING.run)
        busy = asyncio.gather(*(run(release.wait) for run in runners for _ in range(threads.CORES + 1)))
        try:
            writing = asyncio.create_task(remember(caller, {"statement": "Taxes are due."}))
            await until(lambda: empty_database.sql("SELECT 1 FROM memory_private.pending_embeddings"))
            assert "puppy" in (await search_memory(caller, {"query": "dog"})).as_dict()["hits"][0]["text"]
            assert not writing.done()
        finally:
            release.set()
        await busy
        assert (await writing).indexed

    in_process(empty_database, act)
