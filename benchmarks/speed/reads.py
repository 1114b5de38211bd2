"""Times each kind of read at 100,000 passages beside the same at 1,000."""

from collections.abc import Sequence
from functools import partial

from benchmarks.conversations import Haystack
from benchmarks.deployment import Client, Deployment
from benchmarks.speed.corpus import FACTS, SIZES
from benchmarks.speed.measures import Row
from benchmarks.speed.timing import latencies

_DAY_AT = """
    SELECT percentile_disc(%s::float8) WITHIN GROUP (ORDER BY session_date)::text FROM passages WHERE scope_id = %s
"""
Read = tuple[str, dict[str, object]]


def _of_chat(deployment: Deployment, scope: str, first: Haystack) -> dict[str, Read]:
    def day(share: float) -> str:
        return str(deployment.value(_DAY_AT, share, deployment.scope_id(scope)))

    filters: dict[str, dict[str, object]] = {
        "`writer`, passing all": {"writer": "bench"},
        "`as_of`, passing half": {"as_of": day(0.5)},
        "`since`, passing a tenth": {"since": day(0.9)},
        "`until`, passing a hundredth": {"until": day(0.01)},
        "`path_prefix`, passing 419": {"path_prefix": f"{first.scope}/"},
        "`kind`, passing none": {"kind": "entry"},
    }
    return {
        **{f"`search_memory` with {name}": ("search_memory", sent) for name, sent in filters.items()},
        "`search_text`": ("search_text", {}),
        "`search_text` with `as_of`, passing half": ("search_text", {"as_of": day(0.5)}),
        "`get_context` with a query": ("get_context", {}),
        "`get_context`": ("get_context", {"query": None}),
        "`memory_status`": ("memory_status", {"query": None}),
    }


_OF_FACTS: dict[str, Read] = {
    "`search_memory` of facts": ("search_memory", {}),
    "`search_memory` of facts, `as_of` an earlier month": ("search_memory", {"as_of": "2025-04-15"}),
    "`get_context` of facts": ("get_context", {"query": None}),
    "`memory_status` of facts": ("memory_status", {"query": None}),
}


def _send(client: Client, scope: str, read: Read, query: str) -> None:
    operation, sent = read
    arguments = {"query": query, "scope": scope} | sent
    client.post(operation, **{name: value for name, value in arguments.items() if value is not None})


def _side_by_side(client: Client, reads: dict[str, dict[str, Read]], queries: Sequence[str]) -> list[Row]:
    small, large = reads
    rows: list[Row] = []
    for name in reads[small]:
        taken = latencies({scope: partial(_send, client, scope, reads[scope][name]) for scope in reads}, queries)
        times = {"1,000": taken[small].p50, "100,000": taken[large].p50}
        rows.append({"": name, **times, "ratio": times["100,000"] / times["1,000"]})
    return rows


def of_chat(client: Client, deployment: Deployment, first: Haystack, queries: Sequence[str]) -> list[Row]:
    reads = {SIZES[size]: _of_chat(deployment, SIZES[size], first) for size in (1_000, 100_000)}
    return _side_by_side(client, reads, queries)


def of_facts(client: Client, questions: Sequence[str]) -> list[Row]:
    return _side_by_side(client, dict.fromkeys(FACTS.values(), _OF_FACTS), questions)
