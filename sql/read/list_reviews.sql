-- Open conflicts, the latest first, and then open pairs, the likeliest first. The cursor is the last item's two ids.
CREATE FUNCTION list_reviews(as_agent text, scope text, after_newer text, after_older text, at_most integer)
RETURNS SETOF jsonb LANGUAGE plpgsql STABLE AS $$
DECLARE
    agent CONSTANT agents := caller(as_agent);
    scope_ids CONSTANT integer[] := readable_scopes(agent, scope);
    newer_start CONSTANT bigint := coalesce(page_start(agent, after_newer), 9223372036854775807);
    older_start CONSTANT bigint := coalesce(page_start(agent, after_older), 0);
    -- A conflict ranks above any confidence.
    conflict_rank CONSTANT real := 2;
    rank_start CONSTANT real := coalesce((
        SELECT confidence FROM memories AS newer, similar_pairs AS pair
        WHERE public_id = after_newer AND (pair.scope_id, newer_id, older_id) = (newer.scope_id, newer_start, older_start)
          AND likeness IS NOT NULL), conflict_rank);
BEGIN
    RETURN QUERY
    SELECT jsonb_build_object('type', type, 'scope', its.name, 'relation', relation, 'confidence', nullif(rank, conflict_rank),
                              'may_decide', nullif(may(agent, 'write', its.name)
                                                   AND (type = 'similar' OR may_settle(agent, scope_id, newer_id)), true),
                              'older', summary_of(scope_id, older_id), 'newer', summary_of(scope_id, newer_id))
    FROM (SELECT review.* FROM unnest(scope_ids) AS in_scope, LATERAL (
              (SELECT 'similar' AS type, scope_id, newer_id, older_id, relation, confidence AS rank FROM similar_pairs
               WHERE scope_id = in_scope AND likeness IS NOT NULL AND (confidence, newer_id, older_id) < (rank_start, newer_start, older_start)
                 AND is_open(scope_id, newer_id, older_id)
               ORDER BY confidence DESC, newer_id DESC, older_id DESC LIMIT at_most)
              UNION ALL
              (SELECT 'conflict', c.scope_id, newer_id, older_id, NULL, conflict_rank FROM timeline_cache AS t, LATERAL (
                   SELECT * FROM conflicts WHERE (scope_id, newer_id) = (in_scope, t.id) OFFSET 0) AS c
               WHERE t.scope_id = in_scope AND t.disputed IS NOT NULL AND upper_inf(t.disputed) AND rank_start = conflict_rank
                 AND (newer_id, older_id) < (newer_start, older_start) AND closed_at IS NULL AND NOT lapsed
                 AND EXISTS (SELECT FROM facts WHERE (scope_id, id) = (in_scope, t.id) OFFSET 0)
               ORDER BY t.id DESC LIMIT at_most)) AS review
          ORDER BY rank DESC, newer_id DESC, older_id DESC LIMIT at_most) AS page,
         LATERAL (SELECT name FROM scopes WHERE id = scope_id) AS its
    ORDER BY rank DESC, newer_id DESC, older_id DESC;
END $$;
