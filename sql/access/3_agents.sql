-- The command line acts as this agent unless told otherwise. It has no key.
INSERT INTO agents (name, is_admin)
SELECT 'operator', true WHERE NOT EXISTS (SELECT FROM agents WHERE name = 'operator');

-- A request's first call. It also reports the live model, which is how every process follows a switch.
CREATE OR REPLACE FUNCTION authenticate(presented_hash bytea, trusted_name text)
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

CREATE OR REPLACE FUNCTION add_agent(
    agent_name text, new_hash bytea, reads text[], writes text[], erases boolean, admin boolean)
RETURNS void LANGUAGE plpgsql SET search_path = memory_private, pg_temp AS $$
DECLARE
    added integer;
BEGIN
    INSERT INTO agents (name, key_hash, may_erase, is_admin) VALUES (agent_name, new_hash, erases, admin)
    ON CONFLICT (name) DO NOTHING RETURNING id INTO added;
    IF NOT FOUND THEN
        PERFORM refuse(409, format('The agent %s already exists. Choose another name.', agent_name));
    END IF;
    INSERT INTO grants (agent_id, pattern, may_write)
    SELECT DISTINCT added, pattern, pattern = ANY (writes) FROM unnest(reads || writes) AS pattern;
END $$;

CREATE OR REPLACE FUNCTION rotate_key(agent_name text, new_hash bytea)
RETURNS void LANGUAGE plpgsql SET search_path = memory_private, pg_temp AS $$
BEGIN
    UPDATE agents SET key_hash = new_hash, revoked_at = NULL WHERE name = agent_name;
    IF NOT FOUND THEN
        PERFORM refuse(404, format('There is no agent %s. See `pgrecall agent list`.', agent_name));
    END IF;
END $$;
