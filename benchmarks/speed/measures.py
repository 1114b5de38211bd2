"""Each function measures one thing, and returns rows for a table."""

import threading
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from math import inf
from statistics import fmean

import psycopg

from benchmarks.conversations import Haystack, Question
from benchmarks.deployment import Client, Deployment, embedder
from benchmarks.speed.corpus import SIZES
from benchmarks.speed.timing import Call, per_second
from benchmarks.weights import changed_weights
from pgrecall.models.embedder import as_halfvec

Row = dict[str, object]

_BARE = "SELECT group_id, position FROM embeddings WHERE {rows} ORDER BY {key} <#> %s::halfvec LIMIT 50"
_FILTERS = "read_filters(NULL, %(scope)s, jsonb_build_object('as_of', %(as_of)s::text, 'since', %(since)s::text))"
_NEAREST = f"""
    SELECT c.group_id, c.position
    FROM models AS m,
         pool_by('meaning', %(partition)s, {_FILTERS}, (SELECT meaning_depth FROM weights),
                 query_vector => %(vector)s, model => m.id) AS c
    ORDER BY strength DESC LIMIT 50
"""
# Adding zero keeps the graph out of it.
_EXACT = f"""
    SELECT group_id, position FROM {_FILTERS} AS filters,
         passages AS p JOIN embeddings AS e USING (scope_id, group_id, position)
    WHERE scope_id = %(scope_id)s AND p.partition = %(partition)s AND may_match(p, filters)
    ORDER BY (embedding <#> %(vector)s::halfvec) + 0 LIMIT 50
"""


def search(client: Client, scope: str, **arguments: object) -> Call:
    return lambda query: client.post("search_memory", query=query, scope=scope, **arguments)


def floor(deployment: Deployment, scope: str, partition: str = "notes") -> Call:
    """Embeds the query in this process, and asks pgvector for the 50 nearest: by the graph, if the scope has one."""
    connection = psycopg.connect(deployment.url, autocommit=True, options="-c search_path=memory_private,public")
    connection.execute("SET hnsw.ef_search = 50; SET enable_seqscan = off")
    scope_id, model = deployment.scope_id(scope), deployment.value("SELECT id FROM leading_model")
    graphed = deployment.value(
        "SELECT EXISTS (SELECT FROM graphs WHERE (scope_id, partition) = (%s, %s))", scope_id, partition
    )
    rows = f"model_id = {model} AND scope_id = {scope_id} AND partition = '{partition}' AND linked = {graphed}"
    statement = _BARE.format(rows=rows, key="embedding::halfvec(384)" if graphed else "embedding").encode()
    return lambda query: connection.execute(statement, [as_halfvec(embedder().embed([query])[0])]).fetchall()


def vector_recall(deployment: Deployment, queries: Sequence[str], scope: str, partition: str, **filters: str) -> float:
    shares = []
    for query in queries:
        vector = as_halfvec(embedder().embed([query])[0])
        asked = {"vector": vector, "scope": scope, "scope_id": deployment.scope_id(scope), "partition": partition}
        found, exact = (
            set(deployment.sql.execute(statement, {"as_of": None, "since": None, **asked, **filters}, prepare=False))
            for statement in (_NEAREST, _EXACT)
        )
        shares.append(len(found & exact) / len(exact))
    return fmean(shares)


def cost_of_the_cap(client: Client, deployment: Deployment, haystacks: list[Haystack]) -> list[Row]:
    """These conversations are the scope's oldest, which is the worst case for a cap that keeps the newest."""

    def seats_of_evidence(haystack: Haystack, question: Question) -> list[float]:
        asked = {"query": question.text, "asked_at": question.asked_at, "explain": True, "max_tokens": 10**6}
        hits = client.call("search_memory", scope=SIZES[100_000], **asked)["hits"]
        own = (turn for hit in hits if hit["notePath"].startswith(f"{haystack.scope}/") for turn in hit["turns"])
        seats = {turn["ref"]: turn["seat"] for turn in own if turn["matched"]}
        return [seats.get(ref, inf) for ref in question.turns]

    rows: list[Row] = []
    for name, changes in (("capped", {}), ("every posting", {"scan_budget": 10**9})):
        with changed_weights(deployment.url, changes):
            found = [seats_of_evidence(haystack, question) for haystack in haystacks for question in haystack.questions]
        recall = {f"turn@{k}": 100 * fmean(fmean(seat <= k for seat in seats) for seats in found) for k in (10, 50)}
        rows.append({"": name, **recall})
    return rows


@contextmanager
def writers_running(client: Client, haystack: Haystack) -> Iterator[None]:
    """Two agents, each saving five turns a second."""
    stop = threading.Event()

    def write(own: Client) -> None:
        scope = f"project:writer-{uuid.uuid4().hex[:8]}"
        for turn in haystack.turns():
            own.call("save_conversation", scope=scope, path="chat", turns=[turn])
            if stop.wait(0.2):
                return

    with ThreadPoolExecutor(2) as pool:
        writers = [pool.submit(write, client.another()) for _ in range(2)]
        try:
            yield
        finally:
            stop.set()
        for writer in writers:
            writer.result()


def throughput(client: Client, deployment: Deployment, scope: str, queries: Sequence[str], busy: Haystack) -> list[Row]:
    loads = {"pgrecall": lambda: search(client.another(), scope), "floor": lambda: floor(deployment, scope)}
    rows: list[Row] = []
    with writers_running(client, busy):
        for name, connect in loads.items():
            calls = [connect() for _ in range(16)]
            per_second(calls, queries, 3)
            rows.append({"": name, "searches a second": per_second(calls, queries, 10)})
    return rows


def remember(client: Client, scope: str) -> Call:
    send = partial(client.post, "remember", scope=scope, predicate="owner")
    return lambda subject: send(subject=subject, object=uuid.uuid4().hex[:6])


def disk(deployment: Deployment) -> list[Row]:
    sizes = deployment.sql.execute("""
        SELECT relname, pg_total_relation_size(oid) / (SELECT count(*) FROM passages) FROM pg_class
        WHERE relkind = 'r' AND relnamespace = 'memory_private'::regnamespace ORDER BY 2 DESC
    """).fetchall()
    return [{table: size for table, size in sizes if size >= 10} | {"all": sum(size for _, size in sizes)}]


def time_in_sql(deployment: Deployment, scope: str, queries: Sequence[str]) -> dict[str, float]:
    """Milliseconds a search for each step that search_memory calls, by Postgres's own timing."""
    deployment.sql.execute("DISCARD PLANS")  # vector_recall plans the same functions under other settings.
    with deployment.sql.transaction():
        deployment.sql.execute("SET LOCAL track_functions = 'pl'")
        totals = []
        for _ in range(2):  # The first pass plans.
            for query in queries:
                vector = as_halfvec(embedder().embed([query])[0])
                deployment.sql.execute(
                    "SELECT count(*) FROM search_memory(NULL, %s, %s, %s, '{}')", [scope, query, vector]
                )
            totals.append(
                dict(deployment.sql.execute("SELECT funcname, total_time FROM pg_stat_xact_user_functions").fetchall())
            )
    steps = (
        "read_question",
        "candidates",
        "rank_matches",
        "assign_seats",
        "expand_sessions",
        "hit_rows",
        "search_hits",
    )
    return {step: (totals[1][step] - totals[0][step]) / len(queries) for step in steps}
