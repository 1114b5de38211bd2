-- Agents' keys. The database only ever sees their hashes.

-- Who a request's caller is. It also reports the live model, which is how every process follows a switch.
-- `name` is what the request's other calls pass to `caller`.
CREATE FUNCTION authenticate(presented_hash bytea, trusted_name text)
RETURNS TABLE (
    name text, agent_name text, only_scope text,
    may_write boolean, may_erase boolean, may_read_global boolean, live_model_id integer, default_scope text)
LANGUAGE plpgsql STABLE AS $$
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
    -- Each call clears more than it adds.
    DELETE FROM agent_keys WHERE id = ANY (ARRAY(
        SELECT id FROM agent_keys WHERE expires_at < now() - interval '30 days' LIMIT 100 FOR UPDATE SKIP LOCKED));
    RETURN key_id;
END $$;

CREATE FUNCTION issue_key(
    as_agent text, agent_name text, new_hash bytea, narrowed_to text DEFAULT NULL, expiry timestamptz DEFAULT NULL)
RETURNS text LANGUAGE sql
RETURN store_key(managed_agent(as_agent, agent_name), new_hash, narrowed_to, expiry);

-- The scopes that each key names: the one that it is narrowed to, and a consent's.
CREATE VIEW key_scopes AS
SELECT id, agent_id, created_at, scope FROM agent_keys
UNION ALL
SELECT id, agent_id, created_at, pattern FROM consent_scopes JOIN agent_keys ON id = key_id WHERE NOT is_prefix(pattern);

CREATE FUNCTION list_keys(as_agent text, agent_name text, narrowed_to text, after text, at_most integer)
RETURNS TABLE (
    id text, agent text, scope text, created_at timestamptz, expires_at timestamptz, expired boolean,
    client text, read text[], write text[], erase boolean)
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    PERFORM require_admin(as_agent);
    RETURN QUERY
    SELECT k.id, agents.name, k.scope, k.created_at, k.expires_at, coalesce(k.expires_at <= now(), false),
           c.client_name, given.reads, given.writes, c.may_erase
    FROM agent_keys AS k JOIN agents ON agents.id = k.agent_id LEFT JOIN consents AS c ON c.key_id = k.id,
         LATERAL (SELECT array_agg(pattern ORDER BY pattern) FILTER (WHERE NOT may_write) AS reads,
                         array_agg(pattern ORDER BY pattern) FILTER (WHERE may_write) AS writes
                  FROM consent_scopes WHERE key_id = k.id) AS given
    WHERE (agent_name IS NULL OR agents.name = agent_name)
      AND (narrowed_to IS NULL OR k.id = ANY (ARRAY(SELECT named.id FROM key_scopes AS named WHERE named.scope = narrowed_to)))
      AND k.id > coalesce(after, '')
    ORDER BY k.id LIMIT at_most;
END $$;

CREATE FUNCTION revoke_key(as_agent text, key_id text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM require_admin(as_agent);
    DELETE FROM agent_keys WHERE id = key_id;
    IF NOT FOUND THEN
        PERFORM refuse(404, 'No key has that id. It may have been revoked already. See `pgrecall key list`.');
    END IF;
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
