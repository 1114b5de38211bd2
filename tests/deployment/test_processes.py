"""Several workers, time limits and stopping."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from pgrecall.database import schema
from tests.support.deployment import eventually, new_database
from tests.support.observing import log_lines, logged, metric, scope_locked


@pytest.fixture(scope="module")
def deployment(cluster_url):
    with new_database(cluster_url) as shared:
        schema.migrate(shared.url)
        shared.settings["embedding"] = "none"
        yield shared


def refuses_connections(service):
    try:
        httpx.get(f"{service.address}/healthz", trust_env=False)
    except httpx.TransportError as error:
        return isinstance(error, httpx.ConnectError)
    return False


def new_worker(service, agent, known):
    """Calls over new connections until another process answers."""

    def another():
        headers = {"Authorization": f"Bearer {agent.key}", "Connection": "close"}
        pid = logged(service, service.http.post("/v1/memory_status", headers=headers))["pid"]
        return pid not in known and pid

    return eventually(another)


def test_workers_share_their_counts_are_replaced_and_stop_together(deployment, scope):
    with deployment.serve("--workers", "2") as service, ThreadPoolExecutor(1) as threads:
        ada = service.agent(scope)
        first = new_worker(service, ada, [])
        os.kill(first, signal.SIGSTOP)  # So that the other must answer.
        try:
            second = new_worker(service, ada, [first])
        finally:
            os.kill(first, signal.SIGKILL)
        third = new_worker(service, ada, [first, second])
        answered = sum(line.get("operation") == "memory_status" for line in log_lines(service))
        assert {metric(service, "pgrecall_requests_total", operation="memory_status") for _ in range(4)} == {answered}

        ada.entry("The kayak is red.")
        with scope_locked(deployment.url, scope) as waiting:
            saving = threads.submit(ada.entry, "The kayak is blue.")
            eventually(waiting)
            service.process.terminate()
            eventually(lambda: refuses_connections(service))
        assert (saving.result()["action"], service.process.wait()) == ("store", 0)
        for worker in (second, third):
            with pytest.raises(ProcessLookupError):
                os.kill(worker, 0)


def test_stopping_finishes_what_it_can_and_cancels_the_rest_with_a_503(deployment, scope):
    with deployment.serve(shutdown_timeout=3) as service, ThreadPoolExecutor(2) as threads:
        ada = service.agent(scope, writes=[f"{scope}*"])
        stuck = ada.within(f"{scope}-stuck")
        for agent in (ada, stuck):
            agent.entry("The kayak is red.")
        with scope_locked(deployment.url, stuck.scope) as stuck_waiting:
            with scope_locked(deployment.url, ada.scope) as waiting:
                saving, doomed = (threads.submit(agent.send, "remember", statement="Blue.") for agent in (ada, stuck))
                eventually(lambda: waiting() and stuck_waiting())
                service.process.terminate()
                eventually(lambda: refuses_connections(service))
            assert saving.result().status_code == 200
            assert (doomed.result().status_code, doomed.result().json()["error"]) == (503, "database-unavailable")
            assert service.process.wait() == 0
            eventually(lambda: not stuck_waiting())
        assert "Traceback" not in service.output()


def test_a_large_write_outlasts_the_statement_timeout_but_not_the_operators_lock_timeout(deployment, scope):
    url = f"{deployment.url} options='-c lock_timeout=3100ms'"
    with deployment.serve(database_url=url, statement_timeout=3, log_format="text", metrics_key="sesame") as service:
        ada = service.agent(scope, writes=[f"{scope}*"])
        ada.entry("The kayak is red.")
        with scope_locked(deployment.url, scope):
            response = ada.send("save_note", path="long", markdown="kayak " * 200_000)
            assert (response.status_code, "lock_timeout" in response.json()["message"]) == (503, True)
            assert len(ada.word_hits("kayak")) == 1
            ada.within(f"{scope}-other").entry("The paddle is green.")
        assert f"WARNING [{response.headers['X-Request-ID']}] save_note by {ada.name}: database-un" in service.output()
        assert metric(service, "pgrecall_database_timeouts_total", key="sesame", limit="lock") == 1
        for headers in ({}, {"Authorization": f"Bearer {ada.key}"}):
            assert service.http.get("/metrics", headers=headers).status_code == 401
