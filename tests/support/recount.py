"""Counts from the rows themselves what the database keeps counts of."""

import psycopg

# One statement, so that both sides see the same rows and the same clock.
DIFFERENCES = """
    SELECT scope_id, kind::text, sum(step) FROM (
        SELECT scope_id, kind, step FROM memory_private.count_steps WHERE at <= statement_timestamp()
        UNION ALL
        SELECT scope_id, kind, -1 FROM memory_private.validity LEFT JOIN memory_private.facts USING (scope_id, id)
        WHERE current AND erased_at IS NULL AND (kind <> 'fact' OR object IS NOT NULL)) AS both_sides
    GROUP BY 1, 2 HAVING sum(step) <> 0
    UNION ALL
    SELECT scope_id, 'the period of ' || id, sum(found) FROM (
        SELECT scope_id, id, 1 AS found FROM memory_private.current_periods
        WHERE statement_timestamp() <@ tstzrange(since, until)
        UNION ALL
        SELECT scope_id, id, -1 FROM memory_private.validity WHERE current AND erased_at IS NULL) AS both_sides
    GROUP BY 1, 2 HAVING sum(found) <> 0
    UNION ALL
    SELECT scope_id, 'changes by ' || agent_id, sum(made) FROM (
        SELECT scope_id, agent_id, made FROM memory_private.daily_changes
        UNION ALL
        SELECT scope_id, agent_id, -1 FROM memory_private.changes) AS both_sides
    GROUP BY 1, 2 HAVING sum(made) <> 0
    UNION ALL
    SELECT scope_id, 'jobs for ' || model_id, sum(jobs) FROM (
        SELECT scope_id, model_id, jobs FROM memory_private.queue_sizes
        UNION ALL
        SELECT scope_id, model_id, -1 FROM memory_private.pending_embeddings) AS both_sides
    GROUP BY 1, 2 HAVING sum(jobs) <> 0
"""


def miscounted(deployment):
    """Each count that is wrong, and by how much."""
    with psycopg.connect(deployment.url, options="-c jit=off") as connection:
        return connection.execute(DIFFERENCES).fetchall()
