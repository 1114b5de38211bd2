"""Times reads with `where` and `path_prefix` beside the same with none: `python -m benchmarks.speed.filters`.

The entries are made-up words around eight topics, and each has its topic's real vector plus noise."""

import json
from typing import Any

import numpy as np

from benchmarks.deployment import Client, Deployment, KeptVectors
from benchmarks.speed.corpus import build_graphs
from benchmarks.speed.timing import Call, latencies
from benchmarks.tables import print_table
from pgrecall.models.embedder import as_halfvec

_SCOPE, _SIZE, _BATCH = "project:tagged", 100_000, 2000
_TOPICS = ["kayak", "invoice", "puppy", "ferry", "garden", "laptop", "concert", "recipe"]
_FILTERS: dict[str, dict[str, Any]] = {
    "none": {},
    "one, by value": {"where": {"number": 77}},
    "one, by range": {"where": {"number": {"$lt": 1}}},
    "one, by $ne": {"where": {"app": {"$ne": "shop"}}},
    "one, by path": {"path_prefix": "rare/"},
    "100": {"where": {"thousandth": 7}},
    "1,000": {"where": {"hundredth": 7}},
    "5,000": {"where": {"hundredth": {"$in": [1, 2, 3, 4, 5]}}},
    "half": {"where": {"team": "web"}},
}
_FILL = """
    WITH made AS MATERIALIZED (
        SELECT nextval('memories_id_seq') AS id, n, date '2025-01-01' + n / 300 AS day,
               (%(topics)s::text[])[n %% 8 + 1] || (
                   SELECT string_agg(' w' || floor(20000 ^ random()), '') FROM generate_series(n, n + 9)) AS words
        FROM generate_series(%(first)s::integer, %(last)s) AS n
    ), new_memories AS (
        INSERT INTO memories (scope_id, id, public_id, kind, series_id, writer_id, at, saved_at, session_date)
        SELECT %(scope)s, id, new_public_id(), 'entry', id, (SELECT id FROM agents WHERE name = 'bench'), day, day, day
        FROM made
    ), new_entries AS (
        INSERT INTO entries (scope_id, id, statement, repeat_key)
        SELECT %(scope)s, id, words, repeat_key_of(words) FROM made
    ), new_metadata AS (
        INSERT INTO metadata SELECT %(scope)s, id, jsonb_build_object(
            'app', 'shop', 'number', n, 'thousandth', n %% 1000, 'hundredth', n / 8 %% 100,
            'team', CASE n / 8 %% 2 WHEN 0 THEN 'web' ELSE 'app' END) FROM made
    )
    SELECT min(id) FROM made
"""
_INDEX = """
    SELECT refresh_timeline(%(scope)s, array_agg(id), array_agg(
        (id, jsonb_build_array(jsonb_build_object('text', statement)), 0)::split_memory ORDER BY id))
    FROM entries WHERE scope_id = %(scope)s AND id >= %(first)s
"""
_EMBED = """
    WITH job AS (DELETE FROM pending_embeddings RETURNING *)
    INSERT INTO embeddings (scope_id, model_id, group_id, position, partition, linked, embedding)
    SELECT scope_id, model_id, group_id, position, 'notes', true, l2_normalize(topic.vector + noise.vector)
    FROM job JOIN passages USING (scope_id, group_id, position)
    JOIN unnest(%s::text[], %s::halfvec[]) AS topic (word, vector) ON word = split_part(text, ' ', 1)
    JOIN unnest(%s::halfvec[]) WITH ORDINALITY AS noise (vector) ON ordinality = group_id / 8 %% 12500 + 1
"""


def main() -> None:
    with Deployment("filters") as deployment:
        if not deployment.scope_id(_SCOPE):
            _fill(deployment)
        queries = [f"{topic} w{7 + 40 * number} w{900 + number}" for number, topic in enumerate(_TOPICS)]
        rows: dict[str, dict[str, object]] = {name: {"passing": name} for name in _FILTERS}
        with deployment.serve() as client:
            client.call("save_note", scope=_SCOPE, path="rare/kayak.md", markdown="Mend the kayak.")
            for operation in ("search_memory", "search_text", "get_context", "list_memories"):
                calls = {name: _read(client, operation, filters) for name, filters in _FILTERS.items()}
                for name, taken in latencies(calls, queries).items():
                    rows[name][operation] = taken.p50
    print_table(f"Median milliseconds among {_SIZE:,} entries", list(rows.values()))


def _read(client: Client, operation: str, filters: dict[str, Any]) -> Call:
    def call(query: str) -> None:
        asked = {"query": query} if operation.startswith("search") else {}
        reply = client.call(operation, scope=_SCOPE, **asked, **filters)
        assert operation != "search_memory" or reply["hits"], json.dumps(filters)

    return call


def _fill(deployment: Deployment) -> None:
    scope = deployment.value("INSERT INTO scopes (name) VALUES (%s) RETURNING id", _SCOPE)
    deployment.sql.execute("SET enable_seqscan = off; SET jit = off")
    for first in range(0, _SIZE, _BATCH):
        batch = {"scope": scope, "topics": _TOPICS, "first": first, "last": first + _BATCH - 1}
        ((first_id,),) = deployment.sql.execute(_FILL, batch)
        deployment.sql.execute(_INDEX, {"scope": scope, "first": first_id})
    deployment.drop_comparisons()
    deployment.sql.execute("RESET enable_seqscan; ANALYZE")
    chance = np.random.default_rng(0)
    noise = chance.normal(size=(12_500, 16)) @ (chance.normal(size=(16, 384)) / 80)
    vectors = [list(map(as_halfvec, each)) for each in (KeptVectors().of(_TOPICS), noise)]
    deployment.sql.execute(_EMBED, [_TOPICS, *vectors])
    build_graphs(deployment)


if __name__ == "__main__":
    main()
