-- OAuth's grants. They are called consents here, because `grants` holds agents' rights.
-- A consent is a key whose hash changes at each refresh, so whatever ends a key ends it.

-- Those that may be used. Only an admin may act as another agent, so such a consent lapses if its approver is one no
-- longer. An admin agent has none, because it overrules others' pins whichever key it holds.
CREATE VIEW standing_consents AS
SELECT c.*, agent.name AS agent_name
FROM consents AS c
JOIN agent_keys AS k ON k.id = c.key_id
JOIN agents AS agent ON agent.id = k.agent_id
JOIN agents AS approver ON approver.id = c.approver_id
WHERE k.expires_at > now() AND NOT agent.is_admin AND agent.revoked_at IS NULL
  AND (approver.id = agent.id OR approver.is_admin AND approver.revoked_at IS NULL);

-- A lapsed consent must not return when the change is reversed. Both directions delete, which also catches one that
-- was being given during the first change.
CREATE FUNCTION end_lapsed_consents() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM memory_private.agent_keys AS k USING memory_private.consents AS c
    WHERE c.key_id = k.id AND NEW.id IN (k.agent_id, c.approver_id);
    RETURN NULL;
END $$;

CREATE TRIGGER end_lapsed_consents AFTER UPDATE OF is_admin ON agents FOR EACH ROW
WHEN (NEW.is_admin <> OLD.is_admin) EXECUTE FUNCTION end_lapsed_consents();

-- The most that a consent allows, as `only_rights` holds it.
CREATE FUNCTION consented_rights(key agent_keys) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
DECLARE
    reads CONSTANT text[] := ARRAY(SELECT pattern FROM consent_scopes WHERE key_id = key.id ORDER BY 1);
    writes CONSTANT text[] := ARRAY(SELECT pattern FROM consent_scopes WHERE key_id = key.id AND may_write ORDER BY 1);
    erases CONSTANT boolean := (SELECT may_erase FROM consents WHERE key_id = key.id);
BEGIN
    RETURN jsonb_build_object('read', reads, 'write', writes, 'erase', CASE WHEN erases THEN writes ELSE '{}' END, 'scope', key.scope);
END $$;

-- What `authenticate` says of an access token.
CREATE FUNCTION authenticate_consent(key agent_keys) RETURNS SETOF standing LANGUAGE plpgsql STABLE AS $$
DECLARE
    rights CONSTANT jsonb := consented_rights(key);
    reads CONSTANT text[] := ARRAY(SELECT jsonb_array_elements_text(rights -> 'read'));
    writes CONSTANT text[] := ARRAY(SELECT jsonb_array_elements_text(rights -> 'write'));
    evident CONSTANT text[] := coalesce(nullif(writes, '{}'), array_remove(reads, 'global'));
BEGIN
    RETURN QUERY
    SELECT limited.name, agent.name, key.scope, writer.may_write, writer.may_write AND consent.may_erase AND agent.may_erase,
           may(agent, 'read', 'global'), (SELECT id FROM models WHERE state = 'live'),
           CASE WHEN cardinality(evident) = 1 AND NOT is_prefix(evident[1]) THEN evident[1] END
    FROM (SELECT * FROM standing_consents WHERE key_id = key.id AND token_expires_at > now() OFFSET 0) AS consent,
         concat(consent.agent_name, ' for ', rights) AS limited (name), caller(limited.name) AS agent,
         LATERAL (SELECT EXISTS (SELECT FROM unnest(writes || ARRAY(SELECT pattern FROM grants WHERE agent_id = agent.id)) AS pattern
                                 WHERE may(agent, 'write', pattern)) AS may_write OFFSET 0) AS writer;
END $$;

-- The latest that a consent given with this key may end. A link's key lasts hours, but whoever made it can reach the
-- database, so only revoking it ends the consent.
CREATE FUNCTION limit_on_consents(given_with agent_keys) RETURNS timestamptz LANGUAGE sql IMMUTABLE
RETURN CASE WHEN given_with.purpose IS DISTINCT FROM 'link' THEN given_with.expires_at END;

-- Like `require`, in the words of the consent form, which has a field for each act.
CREATE FUNCTION require_to_give(agent agents, act text, patterns text[], advice text) RETURNS void
LANGUAGE plpgsql STABLE AS $$
BEGIN
    -- The server logs this, beyond the reach of erasure, so it names no user's scope.
    PERFORM refuse(403, CASE WHEN agent.only_scope <> pattern THEN 'Your key is narrowed to one scope. Name only that one.'
                             ELSE format('The agent %s may not %s %s. %s', agent.name, act,
                                         regexp_replace(pattern, '^user:.*', 'that user''s scope'), advice) END,
                   jsonb_build_object('field', act))
    FROM unnest(patterns) AS pattern WHERE NOT may(agent, act, pattern);
END $$;

-- The person who is signed in approves a client. Its code lasts five minutes. An admin may name a new agent.
CREATE FUNCTION give_consent(
    sign_in_hash bytea, wanted text, reads text[], writes text[], erases boolean,
    client bytea, named text, audience text, redirect text, challenge text, code bytea)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    as_agent CONSTANT text := (SELECT name FROM signed_in(sign_in_hash));
    own agent_keys;
    approver agents;
    agent agents;
    advice text := 'Leave that out, or ask an admin for the right.';
    new_id text;
BEGIN
    SELECT k.* INTO own FROM agent_keys AS k JOIN sign_ins ON key_id = k.id WHERE token_hash = sign_in_hash FOR KEY SHARE OF k;
    PERFORM refuse(401, 'You are no longer signed in, so nothing was allowed.') WHERE as_agent IS NULL OR own.id IS NULL;
    approver := caller(as_agent);
    IF wanted <> approver.name THEN
        PERFORM require_admin(as_agent, 'connect a client as another agent');
        advice := 'Type a new name under “Acts as the agent”, or first give this one the right on the page Agents.';
        INSERT INTO agents (name) VALUES (wanted) ON CONFLICT (name) DO NOTHING;
        IF FOUND THEN
            PERFORM grant_rights(wanted, reads, writes, '{}', erases, false, as_agent);
        END IF;
    END IF;
    SELECT * INTO agent FROM agents WHERE name = wanted;
    IF agent.is_admin OR agent.revoked_at IS NOT NULL OR is_worker(agent.id) THEN
        PERFORM refuse(403, format('%s is an admin, is revoked or is one of pgrecall''s own, so no client may act as it. '
                                   'An admin can name a new agent here.', wanted), '{"field": "agent"}');
    END IF;
    agent.only_scope := own.scope;
    PERFORM require_to_give(agent, 'read', reads, advice);
    PERFORM require_to_give(agent, 'write', writes, advice);
    PERFORM require_to_give(agent, 'erase', writes, advice) WHERE erases;

    new_id := store_key(agent.id, code || code, own.scope, least(now() + interval '5 minutes', limit_on_consents(own)), 'consent', own.id);
    INSERT INTO consents (key_id, approver_id, may_erase, client_hash, client_name, resource, redirect_uri, code_challenge, code_hash)
    VALUES (new_id, approver.id, erases AND writes <> '{}', client, named, audience, redirect, challenge, code);
    INSERT INTO consent_scopes (key_id, pattern, may_write)
    SELECT DISTINCT new_id, pattern, pattern = ANY (writes) FROM unnest(reads || writes) AS pattern;
END $$;

-- Many users' devices may share an agent, so a narrowed key has only those that were given in its scope.
CREATE FUNCTION consents_given_by(person agents) RETURNS SETOF text LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT key_id FROM consents JOIN agent_keys ON id = key_id
    WHERE approver_id = person.id AND person.only_rights IS NULL AND (person.only_scope IS NULL OR scope = person.only_scope);
END;

-- An admin sees them all.
CREATE FUNCTION list_consents(as_agent text, after text, at_most integer) RETURNS SETOF key_details LANGUAGE plpgsql STABLE AS $$
DECLARE
    person CONSTANT agents := caller(as_agent);
    sees_all CONSTANT boolean := may(person, 'administer', '*');
BEGIN
    RETURN QUERY
    SELECT * FROM key_details WHERE id = ANY (ARRAY(
        SELECT key_id FROM consents
        WHERE key_id > coalesce(after, '') AND (sees_all OR key_id = ANY (ARRAY(SELECT consents_given_by(person))))
        ORDER BY key_id LIMIT at_most))
    ORDER BY id;
END $$;

-- By one of the three hashes. A spent code or refresh token is found too.
CREATE FUNCTION find_consent(client bytea, audience text, code bytea, family bytea, access bytea)
RETURNS TABLE (key_id text, redirect_uri text, code_challenge text) LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT key_id, redirect_uri, code_challenge FROM consents
    WHERE (client_hash, resource) = (client, audience)
      AND (code_hash = code OR family_hash = family OR key_id = (SELECT id FROM agent_keys WHERE key_hash = access));
END;

CREATE FUNCTION end_consent(consent text) RETURNS void LANGUAGE sql
BEGIN ATOMIC
    DELETE FROM agent_keys WHERE id = consent AND purpose = 'consent';
END;

-- Spends a refresh token, or with none the code, and returns the seconds that the new access token lasts.
-- Spending either twice means that two parties hold it, so the consent ends. NULL is a refusal: an error would undo that.
CREATE FUNCTION renew_consent(consent text, spent bytea, access bytea, family bytea, refresh bytea) RETURNS integer
LANGUAGE plpgsql AS $$
DECLARE
    parent text;
    ends timestamptz;
    token_ends timestamptz;
BEGIN
    SELECT parent_id INTO parent FROM agent_keys WHERE id = consent FOR UPDATE;
    IF NOT EXISTS (SELECT FROM standing_consents WHERE key_id = consent AND refresh_hash IS NOT DISTINCT FROM spent) THEN
        PERFORM end_consent(consent);
        RETURN NULL;
    END IF;
    ends := least(now() + interval '30 days', (SELECT limit_on_consents(k) FROM agent_keys AS k WHERE id = parent));
    token_ends := least(now() + interval '1 hour', ends);
    UPDATE agent_keys SET (key_hash, expires_at) = (access, ends) WHERE id = consent;
    UPDATE consents SET (family_hash, refresh_hash, token_expires_at) = (family, refresh, token_ends) WHERE key_id = consent;
    RETURN ceil(extract(epoch FROM token_ends - now()));
END $$;
