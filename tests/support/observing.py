"""A running service's metrics and log, and a way to keep a request waiting."""

import json
from contextlib import contextmanager

import psycopg
from prometheus_client.parser import text_string_to_metric_families

from .deployment import eventually


def metric(service, name, key="any", **labels):
    """The sum of the samples that have these labels. Each scrape opens a connection, so any worker may answer."""
    response = service.http.get("/metrics", headers={"Authorization": f"Bearer {key}", "Connection": "close"})
    assert response.status_code == 200, response.text
    samples = (sample for family in text_string_to_metric_families(response.text) for sample in family.samples)
    return sum(sample.value for sample in samples if sample.name == name and labels.items() <= sample.labels.items())


def log_lines(service):
    return [json.loads(line) for line in service.output().split("\n")[:-1] if line.startswith("{")]


def logged(service, response):
    wanted = response.headers["X-Request-ID"]
    return eventually(lambda: [line for line in log_lines(service) if line.get("request_id") == wanted])[-1]


def blocked_by(holder):
    """How many statements wait for a lock that this connection holds."""
    waiting = "SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid))"
    return holder.execute(waiting).rowcount


@contextmanager
def scope_locked(url, scope):
    """Holds the lock that each write to the scope takes. Yields a count of the statements that wait for it."""
    with psycopg.connect(url) as holder:
        assert holder.execute("SELECT FROM memory_private.scopes WHERE name = %s FOR NO KEY UPDATE", [scope]).rowcount
        yield lambda: blocked_by(holder)
