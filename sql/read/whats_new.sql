CREATE FUNCTION feed_key(scope scopes) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN is_user(scope.name) THEN scope.alias ELSE scope.name END;

-- `seen` maps a scope's feed_key to the last change that the caller has had.
CREATE FUNCTION whats_new(as_agent text, wanted_scope text, seen jsonb, at_most integer)
RETURNS TABLE (scope text, key text, number bigint, id text, kind text, action text, source text, at timestamptz)
LANGUAGE plpgsql STABLE SET search_path = memory_private, pg_temp SET enable_seqscan = off AS $$
DECLARE
    scope_ids CONSTANT integer[] := readable_scopes(caller(as_agent), wanted_scope);
BEGIN
    RETURN QUERY
    SELECT s.name, feed_key(s), c.number, c.public_id, c.kind::text, c.action, agent.name, c.at
    FROM scopes AS s, LATERAL (
        SELECT * FROM changes WHERE scope_id = s.id AND changes.number > coalesce((seen ->> feed_key(s))::bigint, 0)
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
    RETURN (SELECT coalesce(jsonb_object_agg(feed_key(scopes), last_change), '{}') FROM scopes WHERE id = ANY (scope_ids));
END $$;

-- Stores a position that is too long for a cursor to carry, and returns its id. The id is random, so it tells nothing.
-- An agent keeps the 5,000 that it used last. Any that has been unused for 90 days may go.
CREATE FUNCTION save_feed_position(as_agent text, seen jsonb) RETURNS text
LANGUAGE plpgsql SET search_path = memory_private, pg_temp AS $$
DECLARE
    agent CONSTANT agents := caller(as_agent);
    readable CONSTANT jsonb := readable_part(agent, seen);
    saved_id text;
BEGIN
    -- One scope's position fits in a cursor. So a device never stores one, and cannot push out its agent's.
    IF agent.only_scope IS NOT NULL THEN
        PERFORM refuse(400, 'cursor: it covers scopes that this narrowed key does not. Start again with none, or with `now`.');
    END IF;
    INSERT INTO feed_positions (id, agent_id, digest, seen)
    VALUES (new_public_id(), agent.id, sha256(convert_to(readable::text, 'UTF8')), readable)
    ON CONFLICT (agent_id, digest) DO UPDATE SET used_at = now() RETURNING id INTO saved_id;
    DELETE FROM feed_positions WHERE id IN (
        SELECT id FROM feed_positions
        WHERE used_at < now() - interval '91 days'
           OR id IN (SELECT id FROM feed_positions WHERE agent_id = agent.id ORDER BY used_at DESC OFFSET 5000)
        FOR UPDATE SKIP LOCKED);
    RETURN saved_id;
END $$;

CREATE FUNCTION load_feed_position(as_agent text, wanted_id text) RETURNS jsonb
LANGUAGE plpgsql SET search_path = memory_private, pg_temp AS $$
DECLARE
    agent CONSTANT agents := caller(as_agent);
    stored CONSTANT jsonb := (SELECT seen FROM feed_positions WHERE id = wanted_id);
BEGIN
    IF stored IS NULL THEN
        PERFORM refuse(400, 'cursor: it has expired, or is from another database. Start again with none, or with `now`.');
    END IF;
    -- Noted once an hour, so that polling seldom writes.
    UPDATE feed_positions SET used_at = now() WHERE id = wanted_id AND used_at < now() - interval '1 hour';
    RETURN readable_part(agent, stored);
END $$;

-- A scope that is left out is later read from its beginning, so no change is skipped.
CREATE FUNCTION readable_part(agent agents, seen jsonb) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT coalesce(jsonb_object_agg(feed_key(s), seen -> feed_key(s)), '{}') FROM scopes AS s
            WHERE seen ? feed_key(s) AND may(agent, 'read', name));
END $$;
