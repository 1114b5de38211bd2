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

-- One scope's open proposals and requests to forget, which have rank 3, and its conflicts, which have rank 2. A pair's rank
-- is its confidence.
CREATE FUNCTION open_disputes(in_scope integer, with_answered boolean)
RETURNS TABLE (type text, newer_id bigint, older_id bigint, rank real, owner_id integer, is_answered boolean) LANGUAGE sql STABLE AS $$
    SELECT DISTINCT 'conflict', newer_id, current_id, 3::real, owner_id, false FROM proposals AS p WHERE scope_id = in_scope AND p.is_open
    UNION ALL
    SELECT 'forget', newer_id, older_id, 3, NULL, false FROM link_periods
    WHERE (scope_id, relation) = (in_scope, 'forgets') AND undone_at IS NULL
      AND NOT EXISTS (SELECT FROM unnest(ARRAY[newer_id, older_id]) AS side, memory_at(in_scope, side)
                      WHERE num_nonnulls(erased_at, retired_at) > 0)
    UNION ALL
    SELECT 'conflict', newer_id, older_id, 2, NULL, false FROM timeline_cache AS t, LATERAL (
        SELECT * FROM conflicts WHERE (scope_id, newer_id) = (in_scope, t.id) OFFSET 0) AS c
    WHERE t.scope_id = in_scope AND t.disputed IS NOT NULL AND upper_inf(t.disputed) AND closed_at IS NULL AND NOT lapsed
      AND EXISTS (SELECT FROM facts WHERE (scope_id, id) = (in_scope, t.id) OFFSET 0)
    UNION ALL
    SELECT 'conflict', c.newer_id, c.older_id, 2, NULL, true
    FROM (SELECT DISTINCT m.series_id FROM links, memory_at(in_scope, newer_id) AS m
          WHERE with_answered AND (links.scope_id, relation) = (in_scope, 'answers')) AS fact,
         answered_conflict(in_scope, fact.series_id, statement_timestamp()) AS c
$$;

-- For a conflict whose newer value is no longer the fact's: what holds today, or that nothing does.
CREATE FUNCTION what_holds_instead(in_scope integer, value bigint) RETURNS SETOF bigint LANGUAGE sql STABLE AS $$
    SELECT id FROM with_successors(in_scope, value, statement_timestamp()) AS id
    WHERE NOT holds(in_scope, value, statement_timestamp()) AND holds(in_scope, id, statement_timestamp())
    ORDER BY id DESC LIMIT 1
$$;

-- By rank, and then the latest first. The cursor is the last item's two ids.
CREATE FUNCTION list_reviews(
    as_agent text, scope text, after_newer text, after_older text, at_most integer, with_answered boolean, only_pairs boolean)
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
                              'older', summary_of(scope_id, older_id), 'newer', summary_of(scope_id, newer_id),
                              'answered', nullif(is_answered, false), 'current', summary_of(scope_id, today.id),
                              'ended', CASE WHEN rank = conflict_rank AND today.id IS NULL THEN (
                                  SELECT nullif(end_of(holds) <= statement_timestamp(), false) FROM cached(page.scope_id, newer_id)) END,
                              'seen', mark_of(scope_id, ARRAY[newer_id, older_id, today.id]))
    FROM (SELECT in_scope AS scope_id, review.* FROM unnest(scope_ids) AS in_scope, LATERAL (
              (SELECT 'similar' AS type, newer_id, older_id, confidence AS rank, NULL::integer AS owner_id, false AS is_answered, relation
               FROM similar_pairs
               WHERE scope_id = in_scope AND likeness IS NOT NULL AND (confidence, newer_id, older_id) < (rank_start, newer_start, older_start)
                 AND NOT dismissed AND is_open(scope_id, newer_id, older_id)
               ORDER BY confidence DESC, newer_id DESC, older_id DESC LIMIT at_most)
              UNION ALL
              SELECT *, NULL FROM open_disputes(in_scope, with_answered)
              WHERE NOT only_pairs AND rank_start >= conflict_rank AND (rank, newer_id, older_id) < (rank_start, newer_start, older_start)) AS review
          ORDER BY rank DESC, newer_id DESC, older_id DESC LIMIT at_most) AS page,
         LATERAL (SELECT name FROM scopes WHERE id = scope_id) AS its,
         LATERAL (SELECT CASE WHEN rank = conflict_rank THEN (SELECT what_holds_instead(scope_id, newer_id)) END AS id OFFSET 0) AS today
    ORDER BY rank DESC, newer_id DESC, older_id DESC;
END $$;

-- Whether a pair is open takes a lookup, so those are counted only up to `at_most`.
CREATE FUNCTION count_reviews(as_agent text, scope text, at_most integer) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
DECLARE
    scope_ids CONSTANT integer[] := readable_scopes(caller(as_agent), scope);
BEGIN
    RETURN (
        SELECT jsonb_build_object(
            'disputes', (SELECT count(*) FROM unnest(scope_ids) AS in_scope, open_disputes(in_scope, true)),
            'pairs', sum(counted) FILTER (WHERE NOT is_dismissed), 'dismissed', sum(counted) FILTER (WHERE is_dismissed))
        FROM unnest(ARRAY[false, true]) AS is_dismissed, LATERAL (
            SELECT count(*) AS counted FROM (
                SELECT FROM similar_pairs
                WHERE scope_id = ANY (scope_ids) AND likeness IS NOT NULL AND confidence IS NOT NULL AND dismissed = is_dismissed
                  AND is_open(scope_id, newer_id, older_id) LIMIT at_most) AS open) AS each);
END $$;
