"""A scope of 100,000 memories and a month of reads. 500 are saved through the API, and their rows are copied."""

import random
import time
from datetime import UTC, date, datetime, timedelta
from itertools import product

import numpy as np

from benchmarks.deployment import Client, Deployment
from benchmarks.speed.corpus import build_graphs
from pgrecall.models.embedder import as_halfvec

SMALL, LARGE = "project:small", "project:large"
THINGS = ["billing", "search", "checkout", "gateway", "mailer", "scheduler", "ledger", "importer", "archive", "portal"]
_PEOPLE = ["Priya", "Tomas", "Amara", "Jonas", "Mei", "Rafael", "Ines", "Kofi"]
_DEEDS = ["deployed", "rolled back", "profiled", "documented", "audited", "rewrote", "load-tested", "paused"]
_REASONS = ["after a timeout", "before the launch", "for a customer", "to cut costs", "during the outage", "by mistake"]
_PREDICATES = ["owner", "reviewer", "on_call", "architect", "tester"]
_COPIES, _READS = 200, 100_000

# Each copy's ids are shifted by a million, and it gets its own subjects, paths and wording.
_IDS = ("id", "series_id", "group_id", "memory_id", "conversation_id", "newer_id", "older_id")
_SUBJECT, _STATEMENT = "subject || ' ' || copy", "statement || ' #' || copy"
_CHANGED = {name: f"{name} + copy * 1000000::bigint" for name in (*_IDS, "original_group", "first_group")} | {
    "group_ids": "ARRAY(SELECT unnest(group_ids) + copy * 1000000::bigint)",
    "scope_id": "%(large)s",
    "public_id": "left(md5(public_id || copy), 20)",
    "subject": _SUBJECT,
    "subject_key": f"subject_key_of({_SUBJECT})",
    "statement": _STATEMENT,
    "repeat_key": f"repeat_key_of({_STATEMENT})",
    "path": "copy || '/' || path",
    "number": "number + copy * (SELECT last_change FROM scopes WHERE id = %(small)s)",
    "linked": "true",
    "embedding": """l2_normalize(embedding + (
        SELECT vector FROM noise WHERE noise.id = hashtext(concat_ws(' ', copy, group_id, position)) & 4095))""",
}
_CHANGED_IN = {"changes": {"at": "at - (%(copies)s - 1 - copy) * interval '3 hours'"}}
_TABLES = (
    *("memories", "facts", "entries", "documents", "turns", "paths", "links", "similar_pairs", "changes"),
    *("passages", "posting_blocks", "embeddings"),
)
_COLUMNS = "SELECT attname FROM pg_attribute WHERE attrelid = %s::regclass AND attnum > 0 AND NOT attisdropped"
_NEW_SCOPE = """
    INSERT INTO scopes (name, last_change, passage_count, history_count, term_count)
    SELECT %(name)s, n * last_change, n * passage_count, n * history_count, n * term_count
    FROM scopes, CAST(%(copies)s AS bigint) AS n WHERE id = %(small)s RETURNING id
"""
_VOCABULARY = """
    INSERT INTO vocabulary (scope_id, term, document_frequency)
    SELECT %(large)s, term, %(copies)s * document_frequency FROM vocabulary WHERE scope_id = %(small)s
"""
_DAILY_CHANGES = """
    INSERT INTO daily_changes
    SELECT scope_id, (at AT TIME ZONE 'UTC')::date, agent_id, count(*) FROM changes WHERE scope_id = %(large)s
    GROUP BY 1, 2, 3
"""
_TIMELINE = "SELECT FROM cache_timeline(%(large)s, unerased_in(%(large)s))"
# Each read showed 20 neighbours, and one in ten the scope's first memory too.
_LOG = """
    INSERT INTO reads (at, nonce, scope_id, agent_id, operation, memory_ids)
    SELECT now() - (%(reads)s - n) * interval '20 seconds', n, %(large)s, agent, 'search_memory',
           ids[1 : (n %% 10 = 0)::integer]
           || ARRAY(SELECT unnest(ids[2 + n %% 470 : 21 + n %% 470]) + n %% %(copies)s * 1000000::bigint)
    FROM generate_series(1, %(reads)s) AS n,
         (SELECT array_agg(id ORDER BY id) AS ids, min(writer_id) AS agent FROM memories
          WHERE scope_id = %(small)s) AS s
"""


def build(deployment: Deployment) -> None:
    if not deployment.scope_id(LARGE):
        with deployment.serve() as client:
            _save(client)
        _copy(deployment)
    build_graphs(deployment)


def _save(client: Client) -> None:
    """250 entries, 150 values of 50 facts, 16 notes, and 4 conversations of 20 turns."""
    chance = random.Random(0)
    client.call("erase_scope", scope=SMALL)
    other = Client(
        client.port, client.call("add_agent", name=f"other-{time.time():.0f}", write=["*"])["key"], client.pid
    )

    def sentence() -> str:
        person, deed, thing, reason = map(chance.choice, (_PEOPLE, _DEEDS, THINGS, _REASONS))
        return f"{person} {deed} the {thing} service {reason}, in ticket {chance.randrange(10_000)}."

    def day(days_ago: int) -> date:
        return datetime.now(UTC).date() - timedelta(days_ago)

    for writer in (client, client, client, other, other):
        items = [{"statement": sentence(), "at": day(chance.randrange(1, 300))} for _ in range(50)]
        writer.call("remember_many", scope=SMALL, items=items)
    for turn, writer in enumerate((client, client, other)):
        facts = [
            {"subject": thing, "predicate": predicate, "object": _PEOPLE[(n + turn) % 8], "at": day(90 - 30 * turn)}
            for n, (thing, predicate) in enumerate(product(THINGS, _PREDICATES))
        ]
        writer.call("remember_many", scope=SMALL, items=facts)
    for n in range(16):
        sections = "\n\n".join(f"## {reason}\n\n{sentence()} {sentence()}" for reason in _REASONS[:3])
        client.call("save_note", scope=SMALL, path=f"notes/{n}.md", markdown=f"# Runbook {n}\n\n{sections}")
    for n in range(4):
        turns = [{"speaker": _PEOPLE[turn % 2], "text": sentence()} for turn in range(20)]
        client.call("save_conversation", scope=SMALL, path=f"chats/{n}", turns=turns)
    while client.call("memory_status", scope=SMALL)["index"]["stale"]:
        time.sleep(0.5)


def _copy(deployment: Deployment) -> None:
    sql, noise = deployment.sql, np.random.default_rng(0).normal(scale=0.02, size=(4096, 384))
    given = {"name": LARGE, "small": deployment.scope_id(SMALL), "copies": _COPIES, "reads": _READS}
    with sql.transaction():
        sql.execute("SET LOCAL session_replication_role = replica")  # Skips the foreign keys' checks.
        sql.execute("SET LOCAL enable_seqscan = off; SET LOCAL jit = off")
        sql.execute("CREATE TEMPORARY TABLE noise (id integer PRIMARY KEY, vector halfvec) ON COMMIT DROP")
        sql.cursor().executemany("INSERT INTO noise VALUES (%s, %s)", list(enumerate(map(as_halfvec, noise))))
        ((given["large"],),) = sql.execute(_NEW_SCOPE, given).fetchall()
        for table in _TABLES:
            changed = _CHANGED | _CHANGED_IN.get(table, {})
            values = ", ".join(changed.get(name, f"t.{name}") for (name,) in sql.execute(_COLUMNS, [table]).fetchall())
            sql.execute(
                f"INSERT INTO {table} SELECT {values} FROM generate_series(0, %(copies)s - 1) AS copy,"
                f" LATERAL (SELECT * FROM {table} WHERE scope_id = %(small)s) AS t",
                given,
            )
        sql.execute("ANALYZE")  # Or the timeline is planned for a scope with no rows.
        for statement in (_VOCABULARY, _DAILY_CHANGES, _TIMELINE, _LOG):
            sql.execute(statement, given)
        sql.execute("SELECT setval('memories_id_seq', (SELECT max(id) FROM memories))")
