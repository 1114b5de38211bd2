"""What the tables must hold once the load has stopped. Each check counts what is wrong."""

import json
from collections import Counter
from contextlib import suppress

import numpy as np

from benchmarks.faults.load import MARKER, RULE, wait_until
from benchmarks.faults.models import vector_of
from benchmarks.faults.postgres import Postgres
from pgrecall.access.identity import OPERATOR
from tests.support.recount import DIFFERENCES

# What is left to do in each queue.
_QUEUES = {
    "embeddings": "pending_embeddings",
    "comparisons": "jobs WHERE kind = 'compare'",
    "classifications": "jobs WHERE kind = 'classify'",
    "lasting guesses": "jobs WHERE kind = 'lasting'",
    "text rebuilds": "jobs WHERE kind = 'rebuild_text' AND due_at IS NOT NULL",
    "changes of language": "scopes WHERE earlier_languages <> '{}'",
    "model rebuild": "models WHERE state <> 'live'",
    "graphs": "embeddings JOIN graphs USING (scope_id, model_id, partition) WHERE NOT linked",
    "judge": "jobs WHERE kind = 'judge'",
    "distiller": "jobs WHERE kind = 'distil' AND due_at IS NOT NULL",
    "expiry": "jobs WHERE kind = 'expire_turns' AND due_at < now() + '1 hour'",
}
# The longest that each may wait for a process that has died.
_LEASES = {"pending_embeddings": "15 s", "jobs": "4 min"}
_VECTORS = """
    SELECT models.spec ->> 'name', embedded_text(p), e.embedding::text, e.partition = p.partition
    FROM passages AS p JOIN models ON state = 'live'
    LEFT JOIN embeddings AS e
           ON (e.scope_id, e.group_id, e.position, e.model_id) = (p.scope_id, p.group_id, p.position, models.id)
    WHERE p.original_group IS NULL
"""
_MISCOUNTED = f"""
    scopes WHERE (passage_count, history_count, term_count) <> (
        SELECT count(*) FILTER (WHERE partition IN ('notes', 'facts')),
               count(*) FILTER (WHERE partition IN ('history', 'aliases')),
               coalesce(sum(length) FILTER (WHERE partition IN ('notes', 'facts')), 0)
        FROM passages WHERE scope_id = scopes.id)
    OR id IN (SELECT scope_id FROM ({DIFFERENCES}) AS wrong)
"""
# A row for each time that a pair is queued, and one for each result. They commit or roll back with the job.
PAIR_LEDGER = """
    CREATE TABLE public.pair_ledger (newer_id bigint, older_id bigint, owed integer);
    CREATE FUNCTION public.note_pair() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
        IF TG_OP = 'INSERT' THEN
            INSERT INTO public.pair_ledger VALUES (NEW.memory_id, NEW.other_id, 1);
        ELSE
            INSERT INTO public.pair_ledger VALUES (OLD.newer_id, OLD.older_id, -1);
        END IF;
        RETURN NULL;
    END $$;
    CREATE TRIGGER note_pair AFTER INSERT ON jobs FOR EACH ROW
    WHEN (NEW.kind = 'classify') EXECUTE FUNCTION public.note_pair();
    CREATE TRIGGER note_pair AFTER UPDATE OF confidence OR DELETE ON similar_pairs FOR EACH ROW
    WHEN (current_query() ~ 'finish_classification') EXECUTE FUNCTION public.note_pair();
"""
_RULES = f"passages AS p WHERE starts_with(text_of(p), '{RULE}')"
# What the classifier and retention did, and what they must not have left.
JOBS_DONE = {"pairs classified": "pair_ledger WHERE owed < 0", "rules saved": _RULES}
JOBS_BOTCHED = {
    "pairs not classified just once": """
        (SELECT FROM pair_ledger GROUP BY newer_id, older_id
         HAVING sum(owed) < 0 OR sum(owed) > 0 AND ARRAY[newer_id, older_id] <@ ARRAY(
             SELECT id FROM memories WHERE erased_at IS NULL)
         UNION ALL
         SELECT FROM similar_pairs WHERE confidence IS NULL) AS pairs
    """,
    "pairs of what is erased": """
        similar_pairs AS pair JOIN memories AS m ON m.scope_id = pair.scope_id AND id IN (newer_id, older_id)
        WHERE erased_at IS NOT NULL
    """,
    "rules not found lasting just once": f"""
        {_RULES} AND 1 <> (
            SELECT count(*) FROM lasting_guesses
            WHERE (scope_id, group_id, position, coalesce(start, 0)) = (p.scope_id, p.group_id, p.position, 0))
    """,
    "erased twice in the feed": """
        (SELECT FROM changes WHERE action = 'erase' GROUP BY scope_id, public_id HAVING count(*) > 1) AS twice
    """,
}
# They say nothing that was saved, and outlast an erasure.
_WITHOUT_CONTENT = {
    "memories",
    "changes",
    "daily_changes",
    "requests",
    "graphs",
    "queue_sizes",
    "timeline_cache",
    "model_calls",
}


def end_leases(server: Postgres) -> None:
    """Spares the wait for a dead process's jobs. One that a living process holds may then be done twice."""
    for table, lease in _LEASES.items():
        server.sql(f"""
            UPDATE {table} SET due_at = now() WHERE ctid = ANY (ARRAY(
                SELECT ctid FROM {table} WHERE due_at BETWEEN now() AND now() + '{lease}' FOR UPDATE SKIP LOCKED))
        """)


def undrained(server: Postgres, seconds: float) -> dict[str, int]:
    """Waits for the queues to drain, and returns those that did not."""

    def left() -> dict[str, int]:
        # In one snapshot, since finishing one job may queue another.
        (counts,) = server.sql("SELECT " + ", ".join(f"(SELECT count(*) FROM {rows})" for rows in _QUEUES.values()))
        return {queue: count for queue, count in zip(_QUEUES, counts, strict=True) if count}

    def drained() -> bool:
        end_leases(server)
        server.sql("UPDATE models SET state_since = state_since - interval '1 min' WHERE state = 'replaced'")
        return not left()

    with suppress(TimeoutError):
        wait_until(drained, "the queues drained", seconds, every=0.5)
    return left()


def wrong_vectors(server: Postgres) -> int:
    """Passages that lack the live model's vector of their text, in their own partition."""
    return sum(
        not in_place or bool(np.dot(json.loads(stored), vector_of(model, text)) < 0.99)
        for model, text, stored, in_place in server.sql(_VECTORS)
    )


def miscounted_scopes(server: Postgres) -> int:
    return count(server, _MISCOUNTED)


def markers_in_tables(server: Postgres) -> set[str]:
    return {
        marker
        for (table,) in server.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'memory_private'")
        for ((marker,),) in server.sql(
            f"SELECT DISTINCT regexp_matches(whole::text, %s, 'g') FROM {table} AS whole", MARKER.pattern
        )
    }


def rows_that_outlast_erasure(server: Postgres) -> Counter[str]:
    """Erases every scope. A posting or a term's count that was out of step is left over, however it is stored."""
    for (scope,) in server.sql("SELECT name FROM scopes"):
        server.sql("SELECT erase_scope(%s, %s, false, NULL)", OPERATOR, scope)
    scoped = server.sql("""
        SELECT relname FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
        WHERE (relnamespace, relkind, attname) = ('memory_private'::regnamespace, 'r', 'scope_id')
    """)
    return +Counter({table: count(server, table) for (table,) in scoped if table not in _WITHOUT_CONTENT})


def count(server: Postgres, rows: str) -> int:
    return int(server.sql(f"SELECT count(*) FROM {rows}")[0][0])
