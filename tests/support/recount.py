"""Counts from the rows themselves what the database keeps counts of."""

import psycopg

# One statement, so that both sides see the same rows and the same clock.
DIFFERENCES = """
    SELECT scope_id, kind::text, sum(step) FROM (
        SELECT scope_id, kind, step FROM memory_private.count_steps WHERE at <= statement_timestamp()
        UNION ALL
        SELECT scope_id, kind, -1 FROM memory_private.timeline LEFT JOIN memory_private.facts USING (scope_id, id)
        WHERE holds @> statement_timestamp() AND (kind <> 'fact' OR object IS NOT NULL)) AS both_sides
    GROUP BY 1, 2 HAVING sum(step) <> 0
    UNION ALL
    SELECT scope_id, 'the cached timeline of ' || id, 1
    FROM memory_private.timeline AS t LEFT JOIN memory_private.timeline_cache AS c USING (scope_id, id)
    WHERE (t.holds, t.retired) IS DISTINCT FROM (c.holds, c.retired)
       OR t.erased_at IS NULL AND t.unreplaced <> c.unreplaced
       OR EXISTS (SELECT FROM memory_private.passages AS p
                  WHERE (p.scope_id, p.memory_id) = (t.scope_id, t.id) AND p.holds <> t.holds)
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
