-- The command line acts as this agent unless told otherwise. Its only keys are those behind the console's links.
INSERT INTO agents (name, is_admin)
SELECT 'operator', true WHERE NOT EXISTS (SELECT FROM agents WHERE name = 'operator');

-- Locks an agent that the caller is about to change.
CREATE FUNCTION managed_agent(as_agent text, agent_name text) RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    agent agents;
BEGIN
    PERFORM require_admin(as_agent);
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
    agent_name text, reads text[], writes text[], drops text[], erases boolean, admin boolean, as_agent text DEFAULT NULL)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    agent CONSTANT integer := managed_agent(as_agent, agent_name);
    not_held CONSTANT text := (
        SELECT min(dropped) FROM unnest(drops) AS dropped
        WHERE NOT EXISTS (SELECT FROM grants WHERE (agent_id, pattern) = (agent, dropped)));
BEGIN
    -- Silence would let an operator believe that a scope under a wider pattern was closed.
    IF not_held IS NOT NULL THEN
        PERFORM refuse(404, format('drop: %s has no grant spelled %s. See `pgrecall agent list`.', agent_name, not_held));
    END IF;
    UPDATE agents SET may_erase = coalesce(erases, may_erase), is_admin = coalesce(admin, is_admin) WHERE id = agent;
    DELETE FROM grants WHERE agent_id = agent AND pattern = ANY (drops);
    INSERT INTO grants (agent_id, pattern, may_write)
    SELECT DISTINCT agent, pattern, pattern = ANY (writes) FROM unnest(reads || writes) AS pattern
    ON CONFLICT (agent_id, pattern) DO UPDATE SET may_write = grants.may_write OR excluded.may_write;
END $$;

-- After a change of rights: each way in which it does less than its author probably meant. Rights only add up, so a
-- grant to read closes nothing, and neither does dropping a grant that lies under another.
CREATE FUNCTION unmet_grants(agent_name text, reads text[], writes text[], drops text[], erases boolean) RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    agent CONSTANT agents := caller(agent_name);
BEGIN
    IF agent.is_admin THEN
        RETURN ARRAY(SELECT format('%s is an admin, so it may do anything, anywhere, whatever it is granted.', agent_name)
                     WHERE reads || writes || drops <> '{}' OR NOT erases);
    END IF;
    RETURN ARRAY(
        SELECT format('%s may still %s %s, because it is granted %s. Drop that to stop it.',
                      agent_name, CASE WHEN wider.may_write THEN 'write' ELSE 'read' END, asked, wider.patterns)
        FROM (SELECT unnest(reads) UNION (SELECT unnest(drops) EXCEPT SELECT unnest(writes))) AS named (asked), LATERAL (
            SELECT may_write, string_agg(pattern, ' and ' ORDER BY pattern COLLATE "C") AS patterns FROM grants
            WHERE agent_id = agent.id AND covers(pattern, asked) AND (may_write OR asked <> ALL (reads))
            GROUP BY may_write ORDER BY may_write DESC LIMIT 1) AS wider
        ORDER BY asked
    ) || ARRAY(SELECT format('%s may erase only where it may write, which is nowhere.', agent_name)
               WHERE erases AND reach(agent, 'write') = '{}');
END $$;

CREATE FUNCTION add_agent(
    agent_name text, new_hash bytea, reads text[], writes text[], erases boolean, admin boolean, as_agent text DEFAULT NULL)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM require_admin(as_agent);
    INSERT INTO agents (name) VALUES (agent_name) ON CONFLICT (name) DO NOTHING;
    IF NOT FOUND THEN
        PERFORM refuse(409, format('The agent %s already exists. `pgrecall key issue` gives it another key.', agent_name));
    END IF;
    PERFORM grant_rights(agent_name, reads, writes, '{}', erases, admin, as_agent);
    PERFORM issue_key(as_agent, agent_name, new_hash);
END $$;

CREATE VIEW agent_rights AS
SELECT name,
       ARRAY(SELECT pattern FROM grants WHERE agent_id = agents.id AND NOT may_write ORDER BY 1) AS read,
       ARRAY(SELECT pattern FROM grants WHERE agent_id = agents.id AND may_write ORDER BY 1) AS write,
       may_erase AS erase, is_admin AS admin, revoked_at IS NOT NULL AS revoked
FROM agents;

-- All of them, or the one wanted.
CREATE FUNCTION list_agents(as_agent text, wanted text) RETURNS SETOF agent_rights LANGUAGE plpgsql STABLE AS $$
BEGIN
    PERFORM require_admin(as_agent);
    RETURN QUERY SELECT * FROM agent_rights WHERE wanted IS NULL OR name = wanted ORDER BY name;
END $$;
