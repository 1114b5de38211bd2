-- `seen` maps a scope's name to the last change that the caller has had.
CREATE FUNCTION whats_new(as_agent text, wanted_scope text, seen jsonb, at_most integer)
RETURNS TABLE (scope text, number bigint, id text, kind text, action text, source text, at timestamptz)
LANGUAGE plpgsql STABLE SET search_path = memory_private, pg_temp SET enable_seqscan = off AS $$
DECLARE
    scope_ids CONSTANT integer[] := readable_scopes(caller(as_agent), wanted_scope);
BEGIN
    RETURN QUERY
    SELECT s.name, c.number, c.public_id, c.kind::text, c.action, agent.name, c.at
    FROM scopes AS s, LATERAL (
        SELECT * FROM changes WHERE scope_id = s.id AND changes.number > coalesce((seen ->> s.name)::bigint, 0)
        ORDER BY changes.number LIMIT at_most) AS c
    JOIN agents AS agent ON agent.id = c.agent_id
    WHERE s.id = ANY (scope_ids)
    -- The running maximum keeps each scope in order even if the clock was once set back.
    ORDER BY max(c.at) OVER (PARTITION BY s.id ORDER BY c.number), s.name, c.number
    LIMIT at_most;
END $$;

CREATE FUNCTION last_changes(as_agent text, scope text) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = memory_private, pg_temp AS $$
DECLARE
    scope_ids CONSTANT integer[] := readable_scopes(caller(as_agent), scope);
BEGIN
    RETURN (SELECT coalesce(jsonb_object_agg(name, last_change), '{}') FROM scopes WHERE id = ANY (scope_ids));
END $$;
