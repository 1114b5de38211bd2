CREATE FUNCTION feed_key(scope scopes) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN is_user(scope.name) THEN scope.alias ELSE scope.name END;

-- A place in a scope's feed is a change's number and a checksum of its time, as in 12:5f3a9c01. After a restore the
-- numbers are used again, and the checksum tells the changes apart. Releases up to 0.2.0 gave out only the number.
CREATE FUNCTION feed_place(change changes) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN change.number || ':' || left(md5(timestamptz_send(change.at)), 8);

CREATE FUNCTION number_at(place text) RETURNS bigint LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN coalesce(split_part(place, ':', 1)::bigint, 0);

CREATE FUNCTION require_known_places(agent agents, scope_ids integer[], seen jsonb) RETURNS void LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF EXISTS (
        SELECT FROM scopes AS s, jsonb_extract_path_text(seen, feed_key(s)) AS place
        WHERE s.id = ANY (scope_ids) AND number_at(place) > 0 AND NOT EXISTS (
            SELECT FROM changes AS c
            WHERE (c.scope_id, c.number) = (s.id, number_at(place)) AND place IN (feed_place(c), c.number::text) OFFSET 0)
        UNION ALL
        -- Only a user's scope is ever deleted, so any other that is missing was made after the backup.
        SELECT FROM jsonb_object_keys(seen) AS key
        WHERE CASE WHEN key ~ '^(global|project:)' AND NOT EXISTS (SELECT FROM scopes WHERE name = key OFFSET 0)
                   THEN may(agent, 'read', key) END)
    THEN
        PERFORM refuse(400, 'cursor: it has seen changes that this database does not have, so the database was restored '
                            'from an earlier backup, or is another one. Start again with none, or with `now`.');
    END IF;
END $$;

-- `seen` maps a scope's feed_key to the place of the last change that the caller has had.
CREATE FUNCTION whats_new(as_agent text, wanted_scope text, seen jsonb, at_most integer)
RETURNS TABLE (scope text, key text, place text, id text, kind text, action text, source text, at timestamptz)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    reader CONSTANT agents := caller(as_agent);
    scope_ids CONSTANT integer[] := readable_scopes(reader, wanted_scope);
BEGIN
    PERFORM require_known_places(reader, scope_ids, seen);
    RETURN QUERY
    SELECT s.name, feed_key(s), c.place, c.public_id, c.kind::text, c.action, agent.name, c.at
    FROM scopes AS s, LATERAL (
        SELECT *, feed_place(changes) AS place FROM changes WHERE scope_id = s.id AND number > number_at(seen ->> feed_key(s))
        ORDER BY number LIMIT at_most) AS c
    JOIN agents AS agent ON agent.id = c.agent_id
    WHERE s.id = ANY (scope_ids)
    -- The running maximum keeps each scope in order even if the clock was once set back.
    ORDER BY max(c.at) OVER (PARTITION BY s.id ORDER BY c.number), s.name, c.number
    LIMIT at_most;
END $$;

CREATE FUNCTION last_changes(as_agent text, scope text) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
DECLARE
    scope_ids CONSTANT integer[] := readable_scopes(caller(as_agent), scope);
BEGIN
    RETURN (SELECT coalesce(jsonb_object_agg(feed_key(s), last.place), '{}')
            FROM scopes AS s, LATERAL (
                SELECT feed_place(changes) AS place FROM changes WHERE (scope_id, number) = (s.id, s.last_change) LIMIT 1) AS last
            WHERE s.id = ANY (scope_ids));
END $$;

-- A scope that is left out is later read from its beginning, so no change is skipped.
CREATE FUNCTION readable_part(agent agents, seen jsonb) RETURNS jsonb LANGUAGE sql STABLE
RETURN (SELECT coalesce(jsonb_object_agg(feed_key(s), seen -> feed_key(s)), '{}') FROM scopes AS s
        WHERE seen ? feed_key(s) AND may(agent, 'read', name));

-- Stores a position that is too long for a cursor to carry, and returns its id. The id is random, so it tells nothing.
-- An agent keeps the 5,000 that it used last. Any that has been unused for 90 days may go.
CREATE FUNCTION save_feed_position(as_agent text, seen jsonb) RETURNS text LANGUAGE plpgsql AS $$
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

CREATE FUNCTION load_feed_position(as_agent text, wanted_id text) RETURNS jsonb LANGUAGE plpgsql AS $$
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
