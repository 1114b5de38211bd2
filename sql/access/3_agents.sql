-- The command line acts as this agent unless told otherwise. It has no key.
INSERT INTO agents (name, is_admin)
SELECT 'operator', true WHERE NOT EXISTS (SELECT FROM agents WHERE name = 'operator');

-- A request's first call. It also reports the live model, which is how every process follows a switch.
CREATE FUNCTION authenticate(presented_hash bytea, trusted_name text)
RETURNS TABLE (name text, may_write boolean, may_erase boolean, live_model_id integer)
LANGUAGE plpgsql STABLE SET search_path = memory_private, pg_temp AS $$
BEGIN
    RETURN QUERY
    SELECT agent.name, writer.writes, writer.writes AND (agent.is_admin OR agent.may_erase),
           (SELECT id FROM models WHERE state = 'live')
    FROM agents AS agent,
         LATERAL (SELECT agent.is_admin OR EXISTS (
             SELECT FROM grants WHERE agent_id = agent.id AND grants.may_write) AS writes) AS writer
    WHERE (agent.key_hash = presented_hash OR agent.name = trusted_name) AND agent.revoked_at IS NULL;
END $$;

CREATE FUNCTION agent_named(agent_name text) RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    agent agents;
BEGIN
    SELECT * INTO agent FROM agents WHERE name = agent_name FOR NO KEY UPDATE;
    IF NOT FOUND THEN
        PERFORM refuse(404, format('There is no agent %s. See `pgrecall agent list`.', agent_name));
    ELSIF agent.revoked_at IS NOT NULL THEN
        PERFORM refuse(409, format('The agent %s was revoked, which is final. Add one with a new name.', agent_name));
    ELSIF agent_name = 'operator' THEN
        PERFORM refuse(409, 'operator is the command line''s own agent, and cannot be changed.');
    END IF;
    RETURN agent.id;
END $$;

-- Takes away `drops`, then adds the rest. A NULL flag stays as it is.
CREATE FUNCTION grant_rights(
    agent_name text, reads text[], writes text[], drops text[], erases boolean, admin boolean)
RETURNS void LANGUAGE plpgsql SET search_path = memory_private, pg_temp AS $$
DECLARE
    agent CONSTANT integer := agent_named(agent_name);
    not_held CONSTANT text := (
        SELECT min(dropped) FROM unnest(drops) AS dropped
        WHERE NOT EXISTS (SELECT FROM grants WHERE (agent_id, pattern) = (agent, dropped)));
BEGIN
    -- Silence would let an operator believe that a scope under a wider pattern was closed.
    IF not_held IS NOT NULL THEN
        PERFORM refuse(404, format('%s has no grant spelled %s. See `pgrecall agent list`.', agent_name, not_held));
    END IF;
    UPDATE agents SET may_erase = coalesce(erases, may_erase), is_admin = coalesce(admin, is_admin) WHERE id = agent;
    DELETE FROM grants WHERE agent_id = agent AND pattern = ANY (drops);
    INSERT INTO grants (agent_id, pattern, may_write)
    SELECT DISTINCT agent, pattern, pattern = ANY (writes) FROM unnest(reads || writes) AS pattern
    ON CONFLICT (agent_id, pattern) DO UPDATE SET may_write = grants.may_write OR excluded.may_write;
END $$;

CREATE FUNCTION add_agent(
    agent_name text, new_hash bytea, reads text[], writes text[], erases boolean, admin boolean)
RETURNS void LANGUAGE plpgsql SET search_path = memory_private, pg_temp AS $$
BEGIN
    INSERT INTO agents (name, key_hash) VALUES (agent_name, new_hash) ON CONFLICT (name) DO NOTHING;
    IF NOT FOUND THEN
        PERFORM refuse(409, format('The agent %s already exists. `pgrecall agent rotate` gives it a new key.', agent_name));
    END IF;
    PERFORM grant_rights(agent_name, reads, writes, '{}', erases, admin);
END $$;

-- With no new key, it revokes the agent. What it saved stays, under its name.
CREATE FUNCTION replace_key(agent_name text, new_hash bytea)
RETURNS void LANGUAGE plpgsql SET search_path = memory_private, pg_temp AS $$
DECLARE
    agent CONSTANT integer := agent_named(agent_name);
BEGIN
    UPDATE agents SET key_hash = new_hash, revoked_at = CASE WHEN new_hash IS NULL THEN now() END WHERE id = agent;
END $$;

CREATE VIEW agent_rights AS
SELECT name,
       ARRAY(SELECT pattern FROM grants WHERE agent_id = agents.id AND NOT may_write ORDER BY 1) AS read,
       ARRAY(SELECT pattern FROM grants WHERE agent_id = agents.id AND may_write ORDER BY 1) AS write,
       may_erase AS erase, is_admin AS admin, revoked_at IS NOT NULL AS revoked
FROM agents;
