-- Who may do what. The API and analysts both come through these functions.

CREATE FUNCTION covers(pattern text, scope_name text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN pattern = scope_name OR (right(pattern, 1) = '*' AND starts_with(scope_name, left(pattern, -1)));

-- The one rule. An act is read, write or erase in a scope, or administer in `*`, which no narrowed key reaches.
CREATE FUNCTION may(agent agents, act text, scope_name text) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF agent.only_scope IS NOT NULL AND agent.only_scope IS DISTINCT FROM scope_name THEN
        RETURN false;
    ELSIF agent.only_rights IS NOT NULL THEN
        IF NOT EXISTS (SELECT FROM jsonb_array_elements_text(agent.only_rights -> act) AS pattern WHERE covers(pattern, scope_name)) THEN
            RETURN false;
        END IF;
    END IF;
    RETURN agent.is_admin OR (act IN ('read', 'write') OR act = 'erase' AND agent.may_erase) AND EXISTS (
        SELECT FROM grants
        WHERE agent_id = agent.id AND covers(pattern, scope_name) AND (may_write OR act = 'read'));
END $$;

CREATE FUNCTION require(agent agents, act text, scope_name text) RETURNS void
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF NOT may(agent, act, scope_name) THEN
        -- The server logs these, beyond the reach of erasure.
        IF agent.only_rights IS NOT NULL THEN
            PERFORM refuse(403, format('This connection may not %s that scope. Name one that it was given. A search of * covers them all.', act),
                           '{"field": "scope"}');
        ELSIF agent.only_scope <> scope_name THEN
            PERFORM refuse(403, format('This key is narrowed to another scope, and may %s nothing outside it. Name its own.', act),
                           '{"field": "scope"}');
        END IF;
        scope_name := regexp_replace(scope_name, '^user:.*', 'that user''s scope');
        PERFORM refuse(403, format('The agent %s may not %s %s. An operator can allow it with `pgrecall agent grant`.',
                                   agent.name, act, scope_name));
    END IF;
END $$;

-- The agent that an analyst reads as: the role's own, or else that of a role whose rights it inherits.
CREATE FUNCTION agent_of(role name) RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    names CONSTANT text[] := coalesce(
        (SELECT array_agg(agent) FROM mapped_roles WHERE role_name = role),
        (SELECT array_agg(DISTINCT agent) FROM mapped_roles WHERE pg_has_role(role, role_id, 'USAGE')));
BEGIN
    IF names IS NULL THEN
        PERFORM refuse(403, format('The role %I does not read as an agent. See `pgrecall analyst add`.', role));
    ELSIF cardinality(names) > 1 THEN
        PERFORM refuse(403, format('The role %I belongs to roles of several agents. Choose one with SET ROLE.', role));
    END IF;
    RETURN names[1];
END $$;

-- The agent that a call acts as. It is an argument, not a setting, so nothing carries over on a pooled
-- connection. Only a role that could already change agents' keys may choose one.
-- `ada in project:x`, as `authenticate` names a narrowed key, is ada in that scope alone.
-- `ada for {...}`, as it names a consent, is ada with at most those rights.
CREATE FUNCTION caller(as_agent text) RETURNS agents LANGUAGE plpgsql STABLE AS $$
DECLARE
    -- current_user is the definer by now.
    calling_role CONSTANT name := coalesce(nullif(current_setting('role'), 'none'), session_user);
    only_rights CONSTANT jsonb := substring(as_agent FROM '^[^ ]+ for (.*)');
    only_scope CONSTANT text := coalesce(substring(as_agent FROM '^[^ ]+ in (.*)'), only_rights ->> 'scope');
    agent agents;
BEGIN
    IF NOT has_table_privilege(calling_role, 'memory_private.agents', 'UPDATE') THEN
        IF as_agent <> agent_of(calling_role) THEN
            PERFORM refuse(403, format('The role %I may not act as another agent. Leave out as_agent.', calling_role));
        END IF;
        as_agent := agent_of(calling_role);
    END IF;
    IF only_scope IS NOT NULL OR only_rights IS NOT NULL THEN
        as_agent := split_part(as_agent, ' ', 1);
    END IF;
    SELECT * INTO agent FROM agents WHERE name = coalesce(as_agent, 'operator') AND revoked_at IS NULL;
    IF NOT FOUND THEN
        PERFORM refuse(401, format('There is no agent %s, or it was revoked. See `pgrecall agent list`.', as_agent));
    END IF;
    agent.only_scope := only_scope;
    agent.only_rights := only_rights;
    RETURN agent;
END $$;

CREATE FUNCTION require_admin(as_agent text, deed text DEFAULT 'manage agents and keys') RETURNS void
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF NOT may(caller(as_agent), 'administer', '*') THEN
        PERFORM refuse(403, format('Only an admin may %s, and only with a key that is not narrowed to a scope.', deed));
    END IF;
END $$;

-- Where `may` allows an act, as the fewest scopes and prefixes. Of two patterns that overlap, one covers the other, so
-- every answer is among the patterns that the agent or its key names.
CREATE FUNCTION reach(agent agents, act text) RETURNS text[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        WITH allowed AS MATERIALIZED (
            SELECT pattern
            FROM (SELECT pattern FROM grants WHERE agent_id = agent.id AND agent.only_scope IS NULL
                  UNION SELECT coalesce(agent.only_scope, '*')
                  UNION SELECT jsonb_array_elements_text(agent.only_rights -> act)) AS named
            WHERE may(agent, act, pattern))
        SELECT pattern FROM allowed AS this
        WHERE NOT EXISTS (SELECT FROM allowed AS wider
                          WHERE is_prefix(wider.pattern) AND wider.pattern <> this.pattern AND covers(wider.pattern, this.pattern))
        ORDER BY pattern);
END $$;
