-- A page of the scopes that hold memory, largest first, and each agent's changes on the last few days, in UTC.
CREATE FUNCTION get_overview(as_agent text, scope text, days integer, skipped integer, at_most integer) RETURNS jsonb
-- The planner cannot tell how few days there are, and would sort every change to group them.
LANGUAGE plpgsql STABLE SET search_path = memory_private, pg_temp SET jit = off SET enable_sort = off
SET timezone = 'UTC' AS $$
DECLARE
    scope_ids CONSTANT integer[] := readable_scopes(caller(as_agent), scope);
    since CONSTANT timestamptz := current_date - days + 1;
    until CONSTANT timestamptz := current_date + 1;
BEGIN
    RETURN jsonb_build_object(
        'first_day', since::date,
        'scopes', ARRAY(
            SELECT jsonb_build_object(
                'scope', name, 'passages', passage_count, 'changes', last_change,
                'changed_at', (SELECT at FROM changes WHERE (scope_id, number) = (page.id, page.last_change)))
            FROM (SELECT * FROM unnest(scope_ids) AS id JOIN scopes USING (id) WHERE passage_count + history_count > 0
                  ORDER BY passage_count DESC, name OFFSET skipped LIMIT at_most) AS page
            ORDER BY passage_count DESC, name),
        'activity', ARRAY(
            SELECT jsonb_build_object('day', day::date, 'source', agents.name, 'changes', made)
            FROM (SELECT date_bin('1 day', at, since) AS day, agent_id, count(*) AS made
                  FROM unnest(scope_ids) AS scope_id JOIN changes USING (scope_id)
                  WHERE at >= since AND at < until
                  GROUP BY 1, 2) AS daily
            JOIN agents ON agents.id = agent_id
            ORDER BY day, agents.name));
END $$;
