-- What a proposal would set besides its words. NULL if nothing.
CREATE FUNCTION terms_of(in_scope integer, proposal bigint) RETURNS jsonb LANGUAGE sql STABLE
RETURN (SELECT nullif(jsonb_strip_nulls(jsonb_build_object(
                   'at', nullif(m.at, m.saved_at), 'expires_at', m.expires_at, 'add', m.is_added, 'lasting', m.lasting,
                   'statement', (SELECT left(statement, 400) FROM facts WHERE (scope_id, id) = (in_scope, m.id)),
                   'paths', left(nullif(array_to_string(given_paths(in_scope, m.id), ', '), ''), 400),
                   'metadata', left(metadata_at(in_scope, m.id)::text, 400),
                   'also_replaces', (SELECT nullif(count(*) - 1, 0) FROM links
                                     WHERE (scope_id, newer_id, relation) = (in_scope, m.id, 'proposes')))), '{}')
        FROM memory_at(in_scope, proposal) AS m WHERE is_unsaved_proposal(m));

-- Open proposals and requests to forget, then conflicts, the latest first, and then open pairs, the likeliest first. The cursor is the last item's two ids.
CREATE FUNCTION list_reviews(as_agent text, scope text, after_newer text, after_older text, at_most integer)
RETURNS SETOF jsonb LANGUAGE plpgsql STABLE AS $$
DECLARE
    agent CONSTANT agents := caller(as_agent);
    scope_ids CONSTANT integer[] := readable_scopes(agent, scope);
    newer_start CONSTANT bigint := coalesce(page_start(agent, after_newer), 9223372036854775807);
    older_start CONSTANT bigint := coalesce(page_start(agent, after_older), 0);
    -- These rank above any confidence.
    conflict_rank CONSTANT real := 2;
    proposal_rank CONSTANT real := 3;
    rank_start CONSTANT real := coalesce(CASE WHEN after_newer IS NULL THEN proposal_rank END, (
        SELECT proposal_rank FROM memories AS newer, links AS link, memory_at(link.scope_id, link.older_id) AS older,
                                  memory_at(link.scope_id, older_start) AS listed
        WHERE newer.public_id = after_newer AND (link.scope_id, newer_id) = (newer.scope_id, newer_start) AND relation IN ('proposes', 'forgets')
          AND older.series_id = listed.series_id LIMIT 1), (
        SELECT confidence FROM memories AS newer, similar_pairs AS pair
        WHERE public_id = after_newer AND (pair.scope_id, newer_id, older_id) = (newer.scope_id, newer_start, older_start)
          AND likeness IS NOT NULL), conflict_rank);
BEGIN
    RETURN QUERY
    SELECT jsonb_build_object('type', type, 'scope', its.name, 'relation', relation, 'confidence', CASE type WHEN 'similar' THEN rank END,
                              'may_decide', nullif(may(agent, 'write', its.name) AND CASE
                                  WHEN owner_id IS NOT NULL THEN may_overrule(agent.id, owner_id)
                                  ELSE type <> 'conflict' OR may_settle(agent, scope_id, newer_id) END, true),
                              'proposed', nullif(owner_id IS NOT NULL, false), 'pinned_by', (SELECT name FROM agents WHERE id = owner_id),
                              'terms', CASE WHEN owner_id IS NOT NULL THEN terms_of(scope_id, newer_id) END,
                              'older', summary_of(scope_id, older_id), 'newer', summary_of(scope_id, newer_id))
    FROM (SELECT review.* FROM unnest(scope_ids) AS in_scope, LATERAL (
              (SELECT 'similar' AS type, scope_id, newer_id, older_id, relation, confidence AS rank, NULL::integer AS owner_id
               FROM similar_pairs
               WHERE scope_id = in_scope AND likeness IS NOT NULL AND (confidence, newer_id, older_id) < (rank_start, newer_start, older_start)
                 AND is_open(scope_id, newer_id, older_id)
               ORDER BY confidence DESC, newer_id DESC, older_id DESC LIMIT at_most)
              UNION ALL
              (SELECT DISTINCT 'conflict', scope_id, newer_id, current_id, NULL, proposal_rank, owner_id FROM proposals AS p
               WHERE scope_id = in_scope AND p.is_open AND rank_start = proposal_rank AND (newer_id, current_id) < (newer_start, older_start)
               ORDER BY newer_id DESC, current_id DESC LIMIT at_most)
              UNION ALL
              (SELECT 'forget', scope_id, newer_id, older_id, NULL, proposal_rank, NULL FROM link_periods AS link
               WHERE (scope_id, relation) = (in_scope, 'forgets') AND undone_at IS NULL
                 AND rank_start = proposal_rank AND (newer_id, older_id) < (newer_start, older_start)
                 AND NOT EXISTS (SELECT FROM unnest(ARRAY[newer_id, older_id]) AS side, memory_at(in_scope, side)
                                 WHERE num_nonnulls(erased_at, retired_at) > 0)
               ORDER BY newer_id DESC, older_id DESC LIMIT at_most)
              UNION ALL
              (SELECT 'conflict', c.scope_id, newer_id, older_id, NULL, conflict_rank, NULL FROM timeline_cache AS t, LATERAL (
                   SELECT * FROM conflicts WHERE (scope_id, newer_id) = (in_scope, t.id) OFFSET 0) AS c
               WHERE t.scope_id = in_scope AND t.disputed IS NOT NULL AND upper_inf(t.disputed)
                 AND (conflict_rank, newer_id, older_id) < (rank_start, newer_start, older_start) AND closed_at IS NULL AND NOT lapsed
                 AND EXISTS (SELECT FROM facts WHERE (scope_id, id) = (in_scope, t.id) OFFSET 0)
               ORDER BY t.id DESC LIMIT at_most)) AS review
          ORDER BY rank DESC, newer_id DESC, older_id DESC LIMIT at_most) AS page,
         LATERAL (SELECT name FROM scopes WHERE id = scope_id) AS its
    ORDER BY rank DESC, newer_id DESC, older_id DESC;
END $$;
