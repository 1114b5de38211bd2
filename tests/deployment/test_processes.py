"""Several workers, time limits and stopping."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.support.deployment import eventually
from tests.support.observing import log_lines, logged, metric, scope_locked


@pytest.fixture(scope="module")
def deployment(migrated_database):
    with migrated_database() as shared:
        shared.sql(f"ALTER DATABASE {shared.sql('SELECT current_database()')[0][0]} SET lock_timeout = '5min'")
        shared.settings["embedding"] = "none"
        yield shared


def refuses_connections(service):
    try:
        httpx.get(f"{service.address}/healthz", trust_env=False)
    except httpx.TransportError as error:
        return isinstance(error, httpx.ConnectError)
    return False


def new_worker(service, agent, known, **limit):
    """Calls over new connections until another process answers."""

    def another():
        headers = {"Authorization": f"Bearer {agent.key}", "Connection": "close"}
        pid = logged(service, service.http.post("/v1/memory_status", headers=headers))["pid"]
        return pid not in known and pid

    return eventually(another, **limit)


def assert_stopping_finishes_a_write(service, ada, threads):
    ada.entry("The kayak is red.")
    with scope_locked(service.deployment.url, ada.scope) as waiting:
        saving = threads.submit(ada.entry, "The kayak is blue.")
        eventually(waiting)
        service.process.terminate()
        eventually(lambda: refuses_connections(service))
    assert (saving.result()["action"], service.process.wait()) == ("store", 0)


def test_workers_share_their_counts_are_replaced_and_stop_together(deployment, scope):
    with deployment.serve("--workers", "2", shutdown_timeout=300) as service, ThreadPoolExecutor(1) as threads:
        ada = service.agent(scope)
        first = new_worker(service, ada, [])
        os.kill(first, signal.SIGSTOP)  # So that the other must answer.
        try:
            second = new_worker(service, ada, [first])
            time.sleep(1)  # So that it dies with the supervisor's ping unanswered.
        finally:
            os.kill(first, signal.SIGKILL)
        third = new_worker(service, ada, [first, second], seconds=55)  # Before that ping would time out.
        answered = sum(line.get("operation") == "memory_status" for line in log_lines(service))
        assert {metric(service, "pgrecall_requests_total", operation="memory_status") for _ in range(4)} == {answered}

        assert_stopping_finishes_a_write(service, ada, threads)
        for worker in (second, third):
            with pytest.raises(ProcessLookupError):
                os.kill(worker, 0)


def test_stopping_finishes_the_open_requests(deployment, scope, monkeypatch):
    monkeypatch.setattr(deployment, "forks", False)
    with deployment.serve(shutdown_timeout=300) as service, ThreadPoolExecutor(1) as threads:
        ada = service.agent(scope)
        assert_stopping_finishes_a_write(service, ada, threads)


def test_stopping_cancels_what_outlasts_its_limit_with_a_503(deployment, scope):
    with deployment.serve(shutdown_timeout=1) as service, ThreadPoolExecutor(1) as threads:
        ada = service.agent(scope)
        ada.entry("The kayak is red.")
        with scope_locked(deployment.url, scope) as waiting:
            doomed = threads.submit(ada.send, "remember", statement="The kayak is blue.")
            eventually(waiting)
            service.process.terminate()
            assert (doomed.result().status_code, doomed.result().json()["error"]) == (503, "database-unavailable")
            assert service.process.wait() == 0
            eventually(lambda: not waiting())
        assert "Traceback" not in service.output()


def test_a_large_write_outlasts_the_statement_timeout_but_not_the_operators_lock_timeout(deployment, scope):
    url = f"{deployment.url} options='-c lock_timeout=3100ms'"
    with deployment.serve(database_url=url, statement_timeout=3, log_format="text", metrics_key="sesame") as service:
        ada = service.agent(scope)
        deployment.sql("INSERT INTO memory_private.scopes (name) VALUES (%s)", [scope])
        with scope_locked(deployment.url, scope):
            # Large as sent, but quick to cut and to parse.
            response = ada.send("save_note", path="long", markdown="kayak" + "\t" * 2_000_000)
            assert (response.status_code, "lock_timeout" in response.json()["message"]) == (503, True)
        line = f"WARNING [{response.headers['X-Request-ID']}] save_note by {ada.name}: database-un"
        assert eventually(lambda: line in service.output())  # A request is logged after it is answered.
        assert metric(service, "pgrecall_database_timeouts_total", key="sesame", limit="lock") == 1
        for headers in ({}, {"Authorization": f"Bearer {ada.key}"}):
            assert service.http.get("/metrics", headers=headers).status_code == 401
