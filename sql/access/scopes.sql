CREATE FUNCTION is_user(scope_name text) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN starts_with(scope_name, 'user:');

CREATE FUNCTION scope_name(written text) RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    name CONSTANT text := regexp_replace(lower(trim(written) COLLATE "C"), '^scope:', 'project:');
    user_id text;
BEGIN
    IF is_user(name) THEN
        user_id := replace(replace(substr(ltrim(written), 6), '%2c', '%2C'), '%2a', '%2A');
        IF length(regexp_replace(user_id, '%2[5AC]', '_', 'g')) NOT BETWEEN 1 AND 200
           OR user_id ~ '[,*\u0001-\u001f\u007f-\u009f]|%(?!2[5AC])|^ | $' THEN
            PERFORM refuse(400, 'In user:<id>, an id is 1-200 printable characters with no space at either end. '
                                'Write a comma in it as %2C, * as %2A and % as %25, and encode nothing else.');
        END IF;
        RETURN 'user:' || user_id;
    ELSIF name !~ '^(global|project:[a-z0-9._-]{1,64})$' OR name = 'project:global' THEN
        PERFORM refuse(400, 'A scope is global, project:<slug> or user:<id>.');
    END IF;
    RETURN name;
END $$;

-- The scopes behind a read's `scope`. Rights are checked by name, before any lookup, so the answer is
-- the same whether or not a scope exists.
CREATE FUNCTION readable_scopes(agent agents, scope text) RETURNS integer[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    names text[];
BEGIN
    IF scope = '*' AND agent.only_scope IS NOT NULL THEN  -- Spares a test of every other user's scope.
        RETURN ARRAY(SELECT id FROM scopes WHERE name = agent.only_scope AND may(agent, 'read', name));
    ELSIF scope = '*' THEN
        -- Who may read a pattern may read what it covers, so `may` is not asked about each of many users' scopes.
        names := ARRAY(SELECT pattern FROM (SELECT '*' UNION SELECT pattern FROM grants WHERE agent_id = agent.id) AS held (pattern)
                       WHERE may(agent, 'read', pattern));
        RETURN ARRAY(SELECT DISTINCT id FROM scopes JOIN unnest(names) AS pattern ON covers(pattern, name) ORDER BY id);
    ELSIF coalesce(scope, '') = '' THEN
        PERFORM refuse(400, 'scope: name one, a comma list, or * for all that you may read.');
    END IF;
    names := ARRAY(SELECT scope_name(written) FROM string_to_table(scope, ',') AS written);
    PERFORM require(agent, 'read', name) FROM unnest(names) AS name;
    RETURN ARRAY(SELECT id FROM scopes WHERE name = ANY (names) ORDER BY id);
END $$;

CREATE FUNCTION refuse_unknown_id() RETURNS void LANGUAGE sql
RETURN refuse(404, 'Nothing that you may read has that id. It may have been retired or erased.');

-- An id in a scope that the agent may not read is refused exactly like one that never existed.
CREATE FUNCTION readable_memory(agent agents, wanted text) RETURNS memories LANGUAGE plpgsql STABLE AS $$
DECLARE
    memory memories;
BEGIN
    SELECT m.* INTO memory FROM memories AS m JOIN scopes ON scopes.id = m.scope_id
    WHERE m.public_id = wanted AND may(agent, 'read', scopes.name);
    IF NOT FOUND THEN
        PERFORM refuse_unknown_id();
    END IF;
    RETURN memory;
END $$;

-- The id that begins so, among those that the agent may read. If there is none, it is returned as it came.
CREATE FUNCTION whole_id(as_agent text, beginning text) RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    agent CONSTANT agents := caller(as_agent);
    ids CONSTANT text[] := ARRAY(
        SELECT public_id FROM memories AS m
        WHERE public_id >= beginning AND public_id < beginning || 'g'
          AND may(agent, 'read', (SELECT name FROM scopes WHERE id = m.scope_id))
        ORDER BY public_id LIMIT 5);
BEGIN
    IF cardinality(ids) > 1 THEN
        PERFORM refuse(400, format('Several ids begin with %s: %s. Give the whole one.', beginning, array_to_string(ids, ', ')));
    END IF;
    RETURN coalesce(ids[1], beginning);
END $$;
