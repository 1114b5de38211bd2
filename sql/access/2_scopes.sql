CREATE OR REPLACE FUNCTION scope_name(written text) RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    name CONSTANT text := regexp_replace(lower(trim(written) COLLATE "C"), '^scope:', 'project:');
BEGIN
    IF name !~ '^(global|project:[a-z0-9._-]{1,64})$' OR name = 'project:global' THEN
        PERFORM refuse(400, 'A scope is global or project:<slug>.');
    END IF;
    RETURN name;
END $$;

-- The scopes behind a read's `scope`. Rights are checked by name, before any lookup, so the answer is
-- the same whether or not a scope exists.
CREATE OR REPLACE FUNCTION readable_scopes(agent agents, scope text) RETURNS integer[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    names text[];
BEGIN
    IF scope = '*' THEN
        RETURN ARRAY(SELECT id FROM scopes WHERE may(agent, 'read', name) ORDER BY id);
    END IF;
    names := ARRAY(SELECT scope_name(written) FROM string_to_table(scope, ',') AS written);
    PERFORM require(agent, 'read', name) FROM unnest(names) AS name;
    RETURN ARRAY(SELECT id FROM scopes WHERE name = ANY (names) ORDER BY id);
END $$;
