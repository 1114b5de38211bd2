-- Who is signed in to the console. A sign-in has no rights of its own: it stands for a key, and ends with it.

-- False if the key does not work.
CREATE FUNCTION open_sign_in(presented_hash bytea, new_hash bytea, as_link boolean, lifetime interval) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
    -- Each call clears more than it adds.
    DELETE FROM sign_ins WHERE token_hash = ANY (ARRAY(
        SELECT token_hash FROM sign_ins WHERE expires_at < now() LIMIT 100 FOR UPDATE SKIP LOCKED));
    INSERT INTO sign_ins (token_hash, key_id, is_link, expires_at)
    SELECT new_hash, id, as_link, now() + lifetime FROM agent_keys
    WHERE key_hash = presented_hash AND EXISTS (SELECT FROM authenticate(presented_hash, NULL)) FOR KEY SHARE;
    RETURN FOUND;
END $$;

-- The link's row becomes the browser's, so of two that follow it only one is signed in.
CREATE FUNCTION follow_link(link_hash bytea, new_hash bytea, lifetime interval) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    UPDATE sign_ins SET token_hash = new_hash, is_link = false, expires_at = now() + lifetime
    WHERE token_hash = link_hash AND is_link AND expires_at > now();
    RETURN FOUND;
END $$;

CREATE FUNCTION signed_in(presented_hash bytea)
RETURNS TABLE (
    name text, agent_name text, only_scope text,
    may_write boolean, may_erase boolean, may_read_global boolean, live_model_id integer, default_scope text,
    may_administer boolean, writes_in text[], erases_in text[], key_hash bytea)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT a.*, may(agent, 'administer', '*'), reach(agent, 'write'), reach(agent, 'erase'), k.key_hash
    FROM sign_ins AS s JOIN agent_keys AS k ON k.id = s.key_id, authenticate(k.key_hash, NULL) AS a, caller(a.name) AS agent
    WHERE s.token_hash = presented_hash AND NOT s.is_link AND s.expires_at > now();
END;

CREATE FUNCTION close_sign_in(presented_hash bytea) RETURNS void LANGUAGE sql
BEGIN ATOMIC
    DELETE FROM sign_ins WHERE token_hash = presented_hash;
END;

-- For whoever can already reach the database. Unlike issue_key, it serves the operator too.
CREATE FUNCTION issue_console_key(agent_name text, new_hash bytea, lifetime interval) RETURNS void LANGUAGE sql
BEGIN ATOMIC
    SELECT store_key((caller(agent_name)).id, new_hash, NULL, now() + lifetime, 'link');
END;
