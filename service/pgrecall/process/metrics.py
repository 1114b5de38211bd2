"""What each process counts for Prometheus. Labels come from fixed sets: never a scope, an agent or a caller's text."""

from prometheus_client import CollectorRegistry, Counter, Histogram, disable_created_metrics

# Several workers cannot report them, and the output should not depend on their number.
disable_created_metrics()  # type: ignore[no-untyped-call]

REGISTRY = CollectorRegistry()

REQUESTS = Counter(
    "pgrecall_requests",
    "Requests answered. The outcome is ok, or the error's code.",
    ["operation", "transport", "outcome"],
    registry=REGISTRY,
)
REQUEST_SECONDS = Histogram(
    "pgrecall_request_duration_seconds",
    "From a request's first line to the end of its reply.",
    ["operation"],
    buckets=(0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30),
    registry=REGISTRY,
)
TIMEOUTS = Counter(
    "pgrecall_database_timeouts",
    "Statements given up, by the limit that they met: statement, lock or pool.",
    ["limit"],
    registry=REGISTRY,
)
READS = Counter(
    "pgrecall_read_statements",
    "Statements that could go to the replica, by the server that answered: replica or primary.",
    ["server"],
    registry=REGISTRY,
)
MODEL_CALLS = Counter(
    "pgrecall_model_calls", "Calls to the chat model, by the judge or the distiller.", ["worker"], registry=REGISTRY
)
MODEL_TOKENS = Counter(
    "pgrecall_model_tokens", "The tokens of those calls: input or output.", ["worker", "direction"], registry=REGISTRY
)
