-- get_context with no query: the latest facts and entries. They take seats in turn, two facts to an
-- entry, so that a tight budget leaves some of each.
CREATE OR REPLACE FUNCTION overview(
    as_agent text, scope text, as_of timestamptz, include_history boolean, at_most integer)
RETURNS SETOF memory.hit_line LANGUAGE plpgsql STABLE
SET search_path = memory_private, pg_temp SET enable_seqscan = off AS $$
DECLARE
    lens CONSTANT lens := lens_for(as_agent, scope, as_of, include_history);
    seats seat[];
BEGIN
    seats := ARRAY(
        WITH latest AS (
            SELECT shown.*, row_number() OVER (PARTITION BY shown.kind ORDER BY historical, session_date DESC, group_id DESC)
                            * CASE shown.kind WHEN 'fact' THEN 1 ELSE 2 END AS turn
            FROM unnest(lens.scope_ids) AS in_scope, unnest('{fact,entry}'::kind[]) AS wanted, LATERAL (
                SELECT p.*, is_historical(p, lens) AS historical
                FROM memories AS m, passage_at(m.scope_id, m.id, 1) AS p
                WHERE (m.scope_id, m.kind) = (in_scope, wanted) AND m.kind IN ('fact', 'entry') AND may_show(p, lens)
                ORDER BY m.session_date DESC, m.id DESC LIMIT at_most) AS shown
        )
        SELECT (row_number() OVER (ORDER BY turn, kind), scope_id, group_id, 1, memory_id, kind, NULL, NULL, 'recent',
                NULL, false, CASE WHEN amended THEN correction_ids(scope_id, memory_id, lens) END)::seat
        FROM latest ORDER BY turn, kind LIMIT at_most);
    RETURN QUERY SELECT * FROM hit_lines(seats, lens, by_date => true, facts_first => true, explain => false);
END $$;
