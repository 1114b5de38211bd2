"""Times `remember` among current facts and entries, each of which a new one could be compared with."""

import json
import uuid
from collections.abc import Iterator, Sequence
from itertools import cycle, islice

from benchmarks.currency.histories import TUNING, scenarios
from benchmarks.deployment import Client, Deployment, embed_with_noise
from benchmarks.speed.corpus import build_graphs
from benchmarks.speed.timing import Call, latencies
from benchmarks.tables import print_table
from pgrecall.database.calls import as_jsonb
from pgrecall.operations.remember import RememberArguments, statement_parameters

_CALLS = 60


def time_remember(sizes: Sequence[int]) -> None:
    writes = [write.content for history in scenarios(TUNING) for write in history.writes]
    kinds = {"fact": [w for w in writes if "subject" in w], "entry": [w for w in writes if "subject" not in w]}
    with Deployment("currency-timing") as deployment:
        for size in sizes:
            _fill(deployment, f"project:{size}", list(islice(cycle(writes), size)))
        build_graphs(deployment)
        with deployment.serve() as client:
            saved: list[str] = []
            taken = {
                kind: latencies(
                    {f"{size}": _remember(client, f"project:{size}", saved) for size in sizes},
                    [json.dumps(content) for content in contents[:_CALLS]],
                )
                for kind, contents in kinds.items()
            }
            for memory in saved:  # So that the next run finds the same sizes.
                client.call("erase_memory", id=memory)
    rows = [
        {"memories": size}
        | {f"{kind} {name}": value for kind in kinds for name, value in taken[kind][f"{size}"]._asdict().items()}
        for size in sizes
    ]
    print_table("`remember`, in milliseconds", rows)


def _remember(client: Client, scope: str, saved: list[str]) -> Call:
    def call(content: str) -> None:
        saved.append(client.call("remember", scope=scope, **_labelled(json.loads(content), uuid.uuid4().hex[:8]))["id"])

    return call


def _labelled(content: dict[str, str], label: str) -> dict[str, str]:
    """The label makes it a memory of its own, which supersedes nothing."""
    lead = "subject" if "subject" in content else "statement"
    return {name: text for name, text in content.items() if name != "at"} | {lead: f"{label}; {content[lead]}"}


def _fill(deployment: Deployment, scope: str, contents: Sequence[dict[str, str]]) -> None:
    """Each copy gets the real vector of its text without the label, plus noise."""
    labels = (f"team{number}" for number in range(len(contents)))
    done = deployment.value("SELECT passage_count FROM scopes WHERE name = %s", scope) or 0
    left = islice(map(_labelled, contents, labels), done, None)
    for batch in _batches(left):
        sent = [[scope, as_jsonb(statement_parameters(RememberArguments(**content)))] for content in batch]
        with deployment.sql.transaction():
            deployment.sql.cursor().executemany("SELECT remember('bench', %s, %s)", sent)
    embed_with_noise(deployment, lambda text: text.partition("; ")[2])
    deployment.drop_comparisons()


def _batches(contents: Iterator[dict[str, str]]) -> Iterator[list[dict[str, str]]]:
    while batch := list(islice(contents, 50)):
        yield batch
