-- get_context with no query: the latest facts and entries. They take seats in turn, so that a tight budget
-- leaves some of each.
CREATE FUNCTION overview(as_agent text, scope text, given_filters jsonb, at_most integer)
RETURNS SETOF hit_row LANGUAGE plpgsql STABLE SET search_path = memory_private, pg_temp
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
DECLARE
    filters CONSTANT filters := read_filters(as_agent, scope, given_filters);
    reads_history CONSTANT boolean := filters.include_history OR filters.as_of IS NOT NULL;
    few CONSTANT memory_key[] := few_memories(filters);
    matches CONSTANT match[] := ARRAY(
        WITH latest AS (
            SELECT p, (p).kind,
                   row_number() OVER (PARTITION BY (p).kind
                                      ORDER BY is_historical(p, filters), (p).session_date DESC, (p).group_id DESC) AS turn
            FROM unnest(filters.scope_ids) AS in_scope, unnest('{fact,entry}'::kind[]) AS wanted, LATERAL (
                SELECT p FROM (
                    (SELECT m.id FROM unnest(few) AS key, memory_at(key.scope_id, key.id) AS m
                     WHERE (key.scope_id, m.kind) = (in_scope, wanted) ORDER BY m.session_date DESC, m.id DESC)
                    UNION ALL
                    (SELECT id FROM memories
                     WHERE few IS NULL AND reads_history AND (scope_id, kind) = (in_scope, wanted) AND kind IN ('fact', 'entry')
                       AND session_date <= coalesce(filters.as_of::date + 2, 'infinity')
                     ORDER BY session_date DESC, id DESC)
                    UNION ALL
                    -- This passes over what is superseded, outdated or expired, however much there is.
                    (SELECT id FROM current_periods
                     WHERE few IS NULL AND NOT reads_history AND (scope_id, kind) = (in_scope, wanted) AND kind IN ('fact', 'entry')
                       AND statement_timestamp() <@ tstzrange(since, until)
                     ORDER BY session_date DESC, id DESC)) AS m, passage_at(in_scope, m.id, 1) AS p
                WHERE may_show(p, filters) AND (NOT p.has_relations OR (with_repeats(p, filters))[1] = m.id)
                LIMIT at_most) AS shown
        )
        SELECT as_match(p, NULL, 'recent') FROM latest ORDER BY turn, kind LIMIT at_most);
BEGIN
    RETURN QUERY
    SELECT * FROM hit_rows(seats_in_order(matches, filters), filters, by_date => true, facts_first => true, explain => false);
END $$;

-- What leads every briefing: current pinned memory, last pinned first, and the corrections of pinned documents.
-- A document takes a seat for each of its first `most_passages` passages.
CREATE FUNCTION pinned_hits(as_agent text, scope text, given_filters jsonb, at_most integer, most_passages integer)
RETURNS SETOF hit_row LANGUAGE plpgsql STABLE SET search_path = memory_private, pg_temp
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
DECLARE
    filters CONSTANT filters := read_filters(as_agent, scope, given_filters || '{"include_history": false}');
    matches match[];
BEGIN
    IF NOT EXISTS (SELECT FROM pins WHERE scope_id = ANY (filters.scope_ids)) THEN
        RETURN;
    END IF;
    matches := ARRAY(
        WITH pinned AS MATERIALIZED (
            SELECT opening, row_number() OVER (ORDER BY saved_at DESC, (opening).group_id DESC) AS place
            FROM unnest(filters.scope_ids) AS in_scope, LATERAL (
                SELECT opening, pin.saved_at
                FROM pins AS pin, pin_in_force(in_scope, pin.series_id, filters.as_of) AS last,
                     head_of(in_scope, pin.series_id, filters.as_of) AS head, passage_at(in_scope, head.id, 1) AS opening
                WHERE pin.scope_id = in_scope AND pin.pinned AND last.saved_at = pin.saved_at AND may_show(opening, filters)
                ORDER BY pin.saved_at DESC LIMIT at_most) AS shown
            ORDER BY place LIMIT at_most
        ), share AS (
            -- Documents share the passages, as they will the budget.
            SELECT most_passages / greatest(count(*), 1) + 2 AS passages FROM pinned WHERE (opening).kind = 'document'
        ), parts AS (
            SELECT DISTINCT ON ((p).group_id, (p).position) p, reason, place, step FROM pinned, LATERAL (
                SELECT fix AS p, 'correction' AS reason, 0 AS step
                FROM unnest(correction_ids((opening).scope_id, (opening).memory_id, filters)) AS id,
                     passage_at((opening).scope_id, id, 1) AS fix
                WHERE (opening).kind = 'document' AND (opening).has_relations AND may_show(fix, filters)
                UNION ALL
                SELECT own, 'pinned', own.position FROM passages AS own
                WHERE (own.scope_id, own.group_id) = ((opening).scope_id, (opening).group_id)
                  AND own.position <= CASE (opening).kind WHEN 'document' THEN (SELECT passages FROM share) ELSE 1 END) AS part
            ORDER BY (p).group_id, (p).position, place
        )
        SELECT as_match(p, NULL, reason) FROM parts ORDER BY place, step);
    RETURN QUERY
    SELECT * FROM hit_rows(seats_in_order(matches, filters), filters, by_date => false, facts_first => false, explain => false);
END $$;
