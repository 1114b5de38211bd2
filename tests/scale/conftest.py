"""One database with a large scope, a small one, 9,000 passages in two others, and 3,000 scopes of one turn."""

import numpy as np
import psycopg
import pytest
from pgvector import HalfVector
from pgvector.psycopg import register_vector

from pgrecall.models.local import LocalEmbedder
from tests.support.deployment import eventually

TOPICS = ["kayak", "invoice", "puppy", "ferry", "garden", "laptop", "concert", "recipe"]
SIZES = {"project:small": 100, "project:large": 6000} | {f"project:other-{n}": 4400 for n in range(2)}

# Twenty turns a day. One turn in eight is on each topic, and each has a number of its own.
_FILL = """
    SELECT memory_private.save_conversation('operator', %(scope)s, jsonb_build_object(
        'path', 'chat', 'turns', jsonb_agg(jsonb_build_object(
        'speaker', 'Sam', 'text', words, 'at', day, 'session_date', day,
        'passages', jsonb_build_array(jsonb_build_object('text', words))) ORDER BY n)))
    FROM generate_series(0, %(size)s - 1) AS n,
         format('%%s parcel p%%s', (%(topics)s::text[])[n %% 8 + 1], n) AS words,
         LATERAL (SELECT date '2025-01-01' + n / 20 AS day) AS said
"""
_TINY_SCOPES = """
    SELECT memory_private.save_conversation('operator', 'project:tiny-' || n, '{"path": "chat", "turns":
        [{"speaker": "Sam", "text": "ferry", "session_date": "2025-01-01", "passages": [{"text": "ferry"}]}]}')
    FROM generate_series(1, 3000) AS n
"""
_FACTS = """
    SELECT memory_private.remember('operator', 'project:other-0', jsonb_build_object(
        'subject', 'kayak ' || n / 5, 'predicate', 'colour', 'object', 'shade ' || n, 'session_date', '2025-01-01',
        'passages', '[{"text": "kayak colour"}]'::jsonb))
    FROM generate_series(1, 300) AS n
"""


def scatter_vectors(url):
    """Embedding all these would take minutes, so each gets its topic's real vector plus noise."""
    centres = dict(zip(TOPICS, LocalEmbedder("Xenova/all-MiniLM-L6-v2").embed(TOPICS), strict=True))
    chance = np.random.default_rng(0)
    # Real vectors vary in few directions; noise in all 384 would leave no structure for a graph to follow.
    directions = chance.normal(size=(16, 384)) / 80
    with psycopg.connect(url, options="-c search_path=memory_private,public") as connection:
        register_vector(connection)
        jobs = connection.execute(
            "DELETE FROM pending_embeddings AS j USING passages AS p"
            " WHERE (j.scope_id, j.group_id, j.position) = (p.scope_id, p.group_id, p.position)"
            " RETURNING j.scope_id, model_id, j.group_id, j.position, split_part(text, ' ', 1)"
        ).fetchall()
        columns = "scope_id, model_id, group_id, position, partition, embedding"
        with connection.cursor().copy(f"COPY embeddings ({columns}) FROM STDIN (FORMAT BINARY)") as copy:
            copy.set_types(["int4", "int4", "int8", "int4", "text", "halfvec"])
            for *key, topic in sorted(jobs):
                vector = centres[topic] + chance.normal(size=16) @ directions
                copy.write_row([*key, "notes", HalfVector(vector / np.linalg.norm(vector))])


@pytest.fixture(scope="module")
def crowded(migrated_database):
    with migrated_database() as deployment:
        deployment.run("status")  # Gives the database its model.
        for scope, size in SIZES.items():
            deployment.sql(_FILL, {"scope": scope, "size": size, "topics": TOPICS})
        deployment.sql(_TINY_SCOPES)
        deployment.sql(_FACTS)
        scatter_vectors(deployment.url)
        # Reading every turn for what is lasting would take minutes too.
        deployment.sql("UPDATE memory_private.jobs SET due_at = now() + '1 day' WHERE kind = 'lasting'")
        with deployment.serve() as service, deployment.serve() as other:  # Both link the graph.
            linked = "SELECT count(*) FROM memory_private.embeddings WHERE linked"
            eventually(lambda: deployment.sql(linked) == [(SIZES["project:large"],)], seconds=300)
            deployment.sql("VACUUM ANALYZE")
            yield service
            assert "Unexpected" not in (output := service.output() + other.output()), output
