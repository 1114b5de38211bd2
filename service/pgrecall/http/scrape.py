"""`GET /metrics`: what the processes counted, and what the database says now."""

import hmac
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any

from litestar import Request, Response, get
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from sqlalchemy import text

from pgrecall.errors import DatabaseUnavailable, Unauthenticated
from pgrecall.http.guards import bearer_key
from pgrecall.process import metrics
from pgrecall.service import Service

_SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
_PENDING = text("""
    SELECT (SELECT count(*) FROM memory_private.pending_embeddings),
           count(*) FILTER (WHERE kind = 'judge'), count(*) FILTER (WHERE kind = 'distil')
    FROM memory_private.jobs WHERE kind IN ('judge', 'distil') AND due_at IS NOT NULL
""")
_SECONDS_FOR_THE_DATABASE = 2


@contextmanager
def shared_counts() -> Iterator[None]:
    """Processes started within count in files, so that any of them can report for all."""
    with TemporaryDirectory(prefix="pgrecall-metrics-") as folder:
        os.environ[_SHARED_FOLDER] = folder
        yield


@get("/metrics")
async def route(request: Request[Any, Any, Any]) -> Response[bytes]:
    service: Service = request.app.state.service
    # Not an agent's key: that could not be checked while the database is down, when metrics matter most.
    key = service.settings.metrics_key
    if key and not hmac.compare_digest(bearer_key(request).encode(), key.get_secret_value().encode()):
        raise Unauthenticated("Send PGRECALL_METRICS_KEY as `Authorization: Bearer KEY`.")
    counted = MultiProcessCollector(None) if _SHARED_FOLDER in os.environ else metrics.REGISTRY  # type: ignore[no-untyped-call]
    families = [*counted.collect(), *await _gauges(service)]
    text_format = generate_latest(SimpleNamespace(collect=lambda: families))
    return Response(text_format, headers={"Content-Type": CONTENT_TYPE_PLAIN_0_0_4})


async def _gauges(service: Service) -> list[Metric]:
    service.activity.note()  # The replica's lag is known only while it is polled.
    gauges: list[Metric] = []
    answered = False
    with suppress(DatabaseUnavailable):
        ((pending, pairs, conversations),) = await service.database.within(_SECONDS_FOR_THE_DATABASE).rows(_PENDING)
        answered = True
        gauges.append(GaugeMetricFamily("pgrecall_pending_embeddings", "Passages that await a vector.", pending))
        backlog = GaugeMetricFamily("pgrecall_model_backlog", "Pairs or conversations to read.", labels=["worker"])
        backlog.add_metric(["judge"], pairs)
        backlog.add_metric(["distiller"], conversations)
        gauges.append(backlog)
    gauges.append(GaugeMetricFamily("pgrecall_database_up", "Whether the database answered this scrape.", answered))
    if replica := service.replica:
        gauges += [
            GaugeMetricFamily("pgrecall_replica_in_use", "Whether reads go to the replica.", replica.usable),
            GaugeMetricFamily("pgrecall_replica_lag_seconds", "The most that the replica is behind.", replica.lag),
        ]
    return gauges
