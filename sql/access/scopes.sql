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

CREATE FUNCTION is_prefix(pattern text) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN right(pattern, 1) = '*';

-- A scope's name, or the start of one followed by *.
CREATE FUNCTION scope_pattern(written text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE WHEN trim(written) = '*' THEN '*'
            -- A prefix is spelled as the name that one more character would make of it.
            WHEN is_prefix(written) THEN left(scope_name(left(written, -1) || '_'), -1) || '*'
            ELSE scope_name(written) END;

CREATE FUNCTION scopes_under(pattern text) RETURNS SETOF scopes LANGUAGE sql STABLE AS $$
    SELECT * FROM scopes
    WHERE name COLLATE "C" BETWEEN rtrim(pattern, '*') AND replace(pattern, '*', chr(1114111)) OFFSET 0
$$;

-- The scopes behind a read's `scope`. A prefix stands for those under it that the agent may read. Rights are checked by
-- name, before any lookup, so the answer is the same whether or not a scope exists.
CREATE FUNCTION readable_scopes(agent agents, scope text) RETURNS integer[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    wanted text;
    readable text[];
    scope_ids integer[] := '{}';
BEGIN
    IF coalesce(scope, '') = '' THEN
        PERFORM refuse(400, 'scope: name one, a prefix such as user:*, a comma list, or * for all that you may read.');
    END IF;
    FOR wanted IN SELECT scope_pattern(written) FROM string_to_table(scope, ',') AS written LOOP
        IF may(agent, 'read', wanted) THEN
            readable := ARRAY[wanted];
        ELSE
            -- Who may read a pattern may read what it covers, so `may` is not asked about each of many users' scopes.
            readable := ARRAY(
                SELECT pattern FROM (SELECT agent.only_scope UNION SELECT pattern FROM grants WHERE agent_id = agent.id
                                     UNION SELECT jsonb_array_elements_text(agent.only_rights -> 'read')) AS held (pattern)
                WHERE covers(wanted, pattern) AND may(agent, 'read', pattern));
            PERFORM require(agent, 'read', wanted) WHERE readable = '{}' AND wanted <> '*';
        END IF;
        scope_ids := scope_ids || ARRAY(SELECT id FROM unnest(readable) AS pattern, scopes_under(pattern));
    END LOOP;
    RETURN ARRAY(SELECT DISTINCT unnest(scope_ids) ORDER BY 1);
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
