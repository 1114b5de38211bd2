-- get_context with no query: the latest facts and entries. They take seats in turn, two facts to an
-- entry, so that a tight budget leaves some of each.
CREATE FUNCTION overview(as_agent text, scope text, given_filters jsonb, at_most integer)
RETURNS SETOF hit_row LANGUAGE plpgsql STABLE
SET search_path = memory_private, pg_temp SET enable_seqscan = off AS $$
DECLARE
    filters CONSTANT filters := read_filters(as_agent, scope, given_filters);
    matches CONSTANT match[] := ARRAY(
        WITH latest AS (
            SELECT p, (p).kind,
                   row_number() OVER (PARTITION BY (p).kind
                                      ORDER BY is_historical(p, filters), (p).session_date DESC, (p).group_id DESC)
                   * CASE (p).kind WHEN 'fact' THEN 1 ELSE 2 END AS turn
            FROM unnest(filters.scope_ids) AS in_scope, unnest('{fact,entry}'::kind[]) AS wanted, LATERAL (
                SELECT p FROM memories AS m, passage_at(m.scope_id, m.id, 1) AS p
                WHERE (m.scope_id, m.kind) = (in_scope, wanted) AND m.kind IN ('fact', 'entry') AND may_show(p, filters)
                  AND (NOT p.has_relations OR (with_repeats(p, filters))[1] = m.id)
                ORDER BY m.session_date DESC, m.id DESC LIMIT at_most) AS shown
        )
        SELECT as_match(p, NULL, 'recent') FROM latest ORDER BY turn, kind LIMIT at_most);
BEGIN
    RETURN QUERY
    SELECT * FROM hit_rows(seats_in_order(matches, filters), filters, by_date => true, facts_first => true, explain => false);
END $$;
