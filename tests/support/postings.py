"""The word index as rows, and where it disagrees with the passages that it is derived from."""

POSTINGS = """(
    SELECT scope_id, partition, term, p.* FROM memory_private.posting_blocks AS b, memory_private.postings_in(b) AS p
)"""

_MISMATCHED = f"""
    WITH read AS (SELECT id AS scope_id FROM memory_private.scopes WHERE name LIKE %s), held AS (
        SELECT scope_id, partition, term, group_id, position, frequency, length, kind = 'turn' AS is_turn
        FROM memory_private.passages JOIN read USING (scope_id), unnest(terms, frequencies) AS tally (term, frequency)
    ), due AS (
        SELECT * FROM held WHERE frequency > 0
    ), stored AS (
        SELECT * FROM {POSTINGS} AS postings JOIN read USING (scope_id)
    )
    SELECT term FROM ((TABLE due EXCEPT ALL TABLE stored) UNION ALL (TABLE stored EXCEPT ALL TABLE due)) AS differing
    UNION ALL
    SELECT term FROM (SELECT scope_id, term, count(*) FROM held WHERE partition IN ('notes', 'facts')
                      GROUP BY 1, 2) AS counted
    FULL JOIN (memory_private.vocabulary JOIN read USING (scope_id)) USING (scope_id, term)
    WHERE count IS DISTINCT FROM document_frequency
"""


def mismatched_terms(deployment, scope="%"):
    return deployment.sql(_MISMATCHED, [scope])
