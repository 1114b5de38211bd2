-- Open pairs and conflicts, those of the most recently saved memory first. The cursor is the last item's two ids.
CREATE FUNCTION list_reviews(as_agent text, scope text, after_newer text, after_older text, at_most integer)
RETURNS SETOF jsonb LANGUAGE plpgsql STABLE AS $$
DECLARE
    agent CONSTANT agents := caller(as_agent);
    scope_ids CONSTANT integer[] := readable_scopes(agent, scope);
    newer_start CONSTANT bigint := coalesce(page_start(agent, after_newer), 9223372036854775807);
    older_start CONSTANT bigint := coalesce(page_start(agent, after_older), 0);
BEGIN
    RETURN QUERY
    SELECT jsonb_build_object('type', type, 'scope', its.name,
                              'may_decide', nullif(may(agent, 'write', its.name)
                                                   AND (type = 'similar' OR may_settle(agent, scope_id, newer_id)), true),
                              'older', summary_of(scope_id, older_id), 'newer', summary_of(scope_id, newer_id))
    FROM (SELECT review.* FROM unnest(scope_ids) AS in_scope, LATERAL (
              (SELECT 'similar' AS type, scope_id, newer_id, older_id FROM similar_pairs
               WHERE scope_id = in_scope AND (newer_id, older_id) < (newer_start, older_start)
                 AND is_open(scope_id, newer_id, older_id)
               ORDER BY newer_id DESC, older_id DESC LIMIT at_most)
              UNION ALL
              (SELECT 'conflict', c.scope_id, newer_id, older_id FROM timeline_cache AS t, LATERAL (
                   SELECT * FROM conflicts WHERE (scope_id, newer_id) = (in_scope, t.id) OFFSET 0) AS c
               WHERE t.scope_id = in_scope AND t.disputed IS NOT NULL AND upper_inf(t.disputed)
                 AND (newer_id, older_id) < (newer_start, older_start) AND closed_at IS NULL AND NOT lapsed
                 AND EXISTS (SELECT FROM facts WHERE (scope_id, id) = (in_scope, t.id) OFFSET 0)
               ORDER BY t.id DESC LIMIT at_most)) AS review
          ORDER BY newer_id DESC, older_id DESC LIMIT at_most) AS page,
         LATERAL (SELECT name FROM scopes WHERE id = scope_id) AS its
    ORDER BY newer_id DESC, older_id DESC;
END $$;
