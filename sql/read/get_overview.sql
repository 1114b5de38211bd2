-- A page of the scopes that hold memory, largest first, and each agent's changes on the last few days, in UTC.
CREATE FUNCTION get_overview(as_agent text, scope text, days integer, skipped integer, at_most integer) RETURNS jsonb
LANGUAGE plpgsql STABLE SET timezone = 'UTC' AS $$
DECLARE
    scope_ids CONSTANT integer[] := readable_scopes(caller(as_agent), scope);
    since CONSTANT date := current_date - days + 1;
BEGIN
    RETURN jsonb_build_object(
        'first_day', since,
        'scopes', ARRAY(
            SELECT jsonb_build_object(
                'scope', name, 'passages', passage_count, 'changes', last_change,
                'changed_at', (SELECT at FROM changes WHERE (scope_id, number) = (page.id, page.last_change)))
            FROM (SELECT id, name, passage_count, last_change FROM scopes
                  WHERE id = ANY (scope_ids) AND passage_count + history_count > 0
                  ORDER BY passage_count DESC, name OFFSET skipped LIMIT at_most) AS page
            ORDER BY passage_count DESC, name),
        'activity', ARRAY(
            SELECT jsonb_build_object('day', day, 'source', agents.name, 'changes', made)
            FROM (SELECT day, agent_id, sum(made) AS made FROM daily_changes
                  WHERE scope_id = ANY (scope_ids) AND day BETWEEN since AND current_date GROUP BY day, agent_id) AS daily
            JOIN agents ON agents.id = agent_id
            ORDER BY day, agents.name));
END $$;
