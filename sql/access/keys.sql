-- Agents' keys. The database only ever sees their hashes.

-- Who a request's caller is. `name` is what the request's other calls pass to `caller`. The live model is here because
-- that is how every process follows a switch.
CREATE TYPE standing AS (
    name text, agent_name text, only_scope text,
    may_write boolean, may_erase boolean, may_read_global boolean, live_model_id integer, default_scope text);

CREATE FUNCTION authenticate(presented_hash bytea, trusted_name text) RETURNS SETOF standing LANGUAGE plpgsql STABLE AS $$
DECLARE
    key agent_keys;
BEGIN
    SELECT * INTO key FROM agent_keys WHERE key_hash = presented_hash AND coalesce(expires_at, 'infinity') > now();
    IF key.purpose = 'consent' THEN
        RETURN QUERY SELECT * FROM authenticate_consent(key);
        RETURN;
    END IF;
    RETURN QUERY
    SELECT concat_ws(' in ', agent.name, key.scope), agent.name, key.scope,
           writer.writes, writer.writes AND (agent.is_admin OR agent.may_erase),
           coalesce(key.scope, 'global') = 'global' AND may(agent, 'read', 'global'), (SELECT id FROM models WHERE state = 'live'),
           NULL::text
    FROM agents AS agent,
         LATERAL (SELECT agent.is_admin OR EXISTS (
             SELECT FROM grants
             WHERE agent_id = agent.id AND grants.may_write AND (key.scope IS NULL OR covers(pattern, key.scope))
         ) AS writes) AS writer
    WHERE (agent.id = key.agent_id OR agent.name = trusted_name) AND agent.revoked_at IS NULL;
END $$;

-- A service that knows a caller from an earlier request puts this in the read's own statement, and so saves a round trip.
-- `presumed` is the row that `authenticate` gave then. On a refusal, the service authenticates afresh and starts again.
CREATE FUNCTION require_standing(presented_hash bytea, trusted_name text, presumed text) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF presumed IS DISTINCT FROM (SELECT standing::text FROM authenticate(presented_hash, trusted_name) AS standing) THEN
        PERFORM refuse(401, 'The key, its rights or the live model have changed since its last request.');
    END IF;
    RETURN true;
END $$;

-- Returns its id.
CREATE FUNCTION store_key(
    agent integer, new_hash bytea, narrowed_to text, expiry timestamptz, made_for text DEFAULT NULL, parent text DEFAULT NULL)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    key_id CONSTANT text := new_public_id();
BEGIN
    IF expiry <= now() THEN
        PERFORM refuse(400, 'expires_at: that time has passed. Give a later one, or none for a key that lasts.');
    END IF;
    INSERT INTO agent_keys (id, agent_id, key_hash, scope, expires_at, purpose, parent_id)
    VALUES (key_id, agent, new_hash, narrowed_to, expiry, made_for, parent);
    -- Each call clears more than it adds. A link's key stays while a consent that was given with it does.
    DELETE FROM agent_keys WHERE id = ANY (ARRAY(
        SELECT id FROM agent_keys AS k
        WHERE expires_at < now() - interval '30 days' AND NOT EXISTS (SELECT FROM agent_keys WHERE parent_id = k.id OFFSET 0)
        LIMIT 100 FOR UPDATE SKIP LOCKED));
    RETURN key_id;
END $$;

CREATE FUNCTION issue_key(
    as_agent text, agent_name text, new_hash bytea,
    narrowed_to text DEFAULT NULL, expiry timestamptz DEFAULT NULL, labelled text DEFAULT NULL)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    agent CONSTANT integer := managed_agent(as_agent, agent_name);
    key_id text;
BEGIN
    IF narrowed_to IS NOT NULL AND NOT may(caller(agent_name), 'read', narrowed_to) THEN
        -- The server logs this, so it does not name the scope, which may be a user's.
        PERFORM refuse(400, format('scope: %s may not read that scope, so the key could do nothing. '
                                   'Check its spelling, or grant it to the agent first.', agent_name));
    END IF;
    key_id := store_key(agent, new_hash, narrowed_to, expiry);
    UPDATE agent_keys SET label = labelled WHERE id = key_id AND labelled IS NOT NULL;
    RETURN key_id;
END $$;

-- It never waits: a key that is locked is being revoked or refreshed.
CREATE FUNCTION note_key_uses(hashes bytea[]) RETURNS void LANGUAGE sql
BEGIN ATOMIC
    UPDATE agent_keys SET last_used_at = now() WHERE id = ANY (ARRAY(
        SELECT id FROM agent_keys WHERE key_hash = ANY (hashes) AND coalesce(expires_at, 'infinity') > now()
        FOR NO KEY UPDATE SKIP LOCKED));
END;

-- The scopes that each key names: the one that it is narrowed to, and a consent's.
CREATE VIEW key_scopes AS
SELECT id, agent_id, created_at, scope FROM agent_keys
UNION ALL
SELECT id, agent_id, created_at, pattern FROM consent_scopes JOIN agent_keys ON id = key_id WHERE NOT is_prefix(pattern);

-- What a key may do now. `read` is where it may only read.
CREATE FUNCTION key_rights(key agent_keys, OUT read text[], OUT write text[], OUT erase boolean, OUT admin boolean)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    agent agents := (SELECT agents FROM agents WHERE id = key.agent_id);
BEGIN
    agent.only_scope := key.scope;
    IF key.expires_at <= now() THEN
        agent.only_rights := '{}';
    ELSIF key.purpose = 'consent' THEN
        agent.only_rights := coalesce((SELECT consented_rights(key) FROM standing_consents WHERE key_id = key.id), '{}');
    END IF;
    read := ARRAY(SELECT pattern FROM unnest(reach(agent, 'read')) AS pattern WHERE NOT may(agent, 'write', pattern));
    write := reach(agent, 'write');
    erase := reach(agent, 'erase') <> '{}';
    admin := may(agent, 'administer', '*');
END $$;

CREATE VIEW key_details AS
SELECT k.id, agents.name AS agent, k.scope, k.created_at, k.expires_at, coalesce(k.expires_at <= now(), false) AS expired,
       CASE k.purpose WHEN 'link' THEN 'a link to the console' ELSE k.label END AS label, k.last_used_at,
       c.client_name AS client, (SELECT name FROM agents WHERE id = c.approver_id) AS approved_by, rights.*
FROM agent_keys AS k JOIN agents ON agents.id = k.agent_id LEFT JOIN consents AS c ON c.key_id = k.id, key_rights(k) AS rights;

CREATE FUNCTION list_keys(as_agent text, agent_name text, narrowed_to text, after text, at_most integer)
RETURNS SETOF key_details LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    PERFORM require_admin(as_agent);
    RETURN QUERY
    SELECT * FROM key_details WHERE id = ANY (ARRAY(
        SELECT k.id FROM agent_keys AS k JOIN agents ON agents.id = k.agent_id
        WHERE (agent_name IS NULL OR agents.name = agent_name)
          AND (narrowed_to IS NULL OR k.id = ANY (ARRAY(SELECT named.id FROM key_scopes AS named WHERE named.scope = narrowed_to)))
          AND k.id > coalesce(after, '')
        ORDER BY k.id LIMIT at_most))
    ORDER BY id;
END $$;

-- An admin may revoke any key, and anyone a consent that they gave.
CREATE FUNCTION require_revocable(as_agent text, key_id text) RETURNS void LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM consents_given_by(caller(as_agent)) AS given WHERE given = key_id) THEN
        PERFORM require_admin(as_agent);
    END IF;
    IF NOT EXISTS (SELECT FROM agent_keys WHERE id = key_id) THEN
        PERFORM refuse(404, 'No key has that id. It may have been revoked already. See `pgrecall key list`.');
    END IF;
END $$;

-- What revoke_key would stop: the key, and then the consents that were given with it.
CREATE FUNCTION keys_ending_with(as_agent text, key_id text) RETURNS SETOF key_details LANGUAGE plpgsql STABLE AS $$
BEGIN
    PERFORM require_revocable(as_agent, key_id);
    RETURN QUERY
    SELECT * FROM key_details WHERE id = ANY (key_id || ARRAY(SELECT id FROM agent_keys WHERE parent_id = key_id))
    ORDER BY id <> key_id, id;
END $$;

CREATE FUNCTION revoke_key(as_agent text, key_id text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM require_revocable(as_agent, key_id);
    DELETE FROM agent_keys WHERE id = key_id;
END $$;

-- Stops all of an agent's keys. With no new one, it revokes the agent. What it saved stays, under its name.
CREATE FUNCTION replace_key(agent_name text, new_hash bytea, as_agent text DEFAULT NULL) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    agent CONSTANT integer := managed_agent(as_agent, agent_name);
BEGIN
    DELETE FROM agent_keys WHERE agent_id = agent;
    IF new_hash IS NULL THEN
        UPDATE agents SET revoked_at = now() WHERE id = agent;
    ELSE
        PERFORM issue_key(as_agent, agent_name, new_hash);
    END IF;
END $$;
