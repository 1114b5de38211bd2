-- Erasing whole scopes, and erasing again what a restored backup has brought back.

CREATE FUNCTION unerased_in(in_scope integer) RETURNS bigint[] LANGUAGE sql STABLE
RETURN ARRAY(SELECT id FROM memories WHERE scope_id = in_scope AND erased_at IS NULL);

CREATE FUNCTION erase_whole(write write) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    scope CONSTANT scopes := (SELECT scopes FROM scopes WHERE id = write.scope_id);
BEGIN
    PERFORM forget_reads(scope.id, NULL);
    DELETE FROM links WHERE scope_id = scope.id;
    PERFORM erase(write, unerased_in(scope.id));
    IF is_user(scope.name) THEN
        -- A user's id is personal too, so the scope itself goes, with its feed, its requests and its devices' keys.
        PERFORM add_marks(ARRAY[user_mark(scope.name), id_mark(scope.alias)]
                          || ARRAY(SELECT request_mark(scope.name, digest) FROM requests WHERE scope_id = scope.id), write.now);
        DELETE FROM scopes WHERE id = scope.id;
        DELETE FROM agent_keys WHERE id = ANY (ARRAY(SELECT id FROM key_scopes AS key WHERE key.scope = scope.name));
    ELSE
        UPDATE scopes SET (chosen, earlier_languages) = (NULL, DEFAULT) WHERE id = scope.id;
        PERFORM apply_settings(scope.id);
        DELETE FROM jobs WHERE scope_id = scope.id;
    END IF;
END $$;

-- A write makes its scope before it knows that all of it stays erased. That must not bring back an erased user's id.
CREATE FUNCTION drop_if_unused(in_scope integer) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM scopes WHERE id = in_scope AND is_user(name) AND last_change = 0 AND chosen IS NULL
                         AND NOT EXISTS (SELECT FROM memories WHERE scope_id = in_scope);
END $$;

CREATE FUNCTION tally_under(pattern text) RETURNS jsonb LANGUAGE sql STABLE
RETURN (SELECT jsonb_build_object('erased', count(*), 'counts', by_kind(array_agg(kind)),
                                  'scopes', CASE WHEN is_prefix(pattern) THEN (SELECT count(*) FROM scopes_under(pattern)) END)
        FROM scopes_under(pattern) AS s, LATERAL (SELECT kind FROM memories WHERE scope_id = s.id AND erased_at IS NULL OFFSET 0) AS m);

CREATE FUNCTION erase_scope(as_agent text, scope text, dry_run boolean, request_id text) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    agent CONSTANT agents := caller(as_agent);
    pattern CONSTANT text := scope_pattern(scope);
    -- A user's scope cannot remember the request that deletes it, and a prefix has no row.
    is_remembered CONSTANT boolean := NOT (is_user(pattern) OR is_prefix(pattern));
    request CONSTANT bytea := request_mark(pattern, request_digest_of(agent, 'erase_scope', request_id));
    write write;
    erased jsonb;
BEGIN
    IF pattern = '*' THEN
        PERFORM refuse(400, 'scope: * is refused, because it would erase everything. Name a scope, or a prefix such as user:*.');
    END IF;
    PERFORM require(agent, 'erase', pattern);
    IF dry_run THEN
        RETURN tally_under(pattern);
    ELSIF is_prefix(pattern) THEN
        PERFORM lock_scopes_under(pattern);
    ELSE
        write := begin_write(agent, 'erase', pattern, 'erase_scope', CASE WHEN is_remembered THEN request_id END);
    END IF;
    IF write.earlier_outcome IS NOT NULL THEN
        RETURN write.earlier_outcome;
    ELSIF was_erased(ARRAY[request], now() - interval '30 days') THEN
        PERFORM drop_if_unused(write.scope_id);
        RETURN tally(NULL, '{}');
    END IF;

    erased := tally_under(pattern);
    PERFORM erase_whole(begin_write(agent, 'erase', id, 'erase_scope', NULL)) FROM scopes_under(pattern);
    -- A device may have a key before its user has a scope.
    DELETE FROM agent_keys WHERE id = ANY (ARRAY(
        SELECT id FROM key_scopes AS key
        WHERE is_user(key.scope) AND key.scope ~>=~ rtrim(pattern, '*') AND key.scope ~<=~ replace(pattern, '*', chr(1114111))));
    PERFORM add_marks(ARRAY[request], now()) WHERE request_id IS NOT NULL AND NOT is_remembered;
    RETURN finish_write(write, erased);
END $$;

-- What the record says was erased, and what was distilled from it after the restore.
CREATE FUNCTION marked_in(in_scope integer) RETURNS bigint[] LANGUAGE sql STABLE AS $$
    WITH marked AS MATERIALIZED (
        SELECT id, (SELECT until FROM erasures WHERE mark = id_mark(public_id)) FROM memories WHERE scope_id = in_scope AND erased_at IS NULL
    )
    SELECT ARRAY(
        SELECT id FROM marked WHERE until IS NOT NULL
        UNION
        SELECT made.id FROM marked JOIN distilled_from AS d ON (d.scope_id, d.turn_id) = (in_scope, marked.id), memory_at(in_scope, d.memory_id) AS made
        WHERE made.saved_at > until)
$$;

-- Erases again, in the first scope after `after_scope` that needs it. Returns NULL at the end.
CREATE FUNCTION apply_erasures(as_agent text, after_scope integer) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    scope scopes;
    user_erased_at timestamptz;
    erasing bigint[];
    write write;
BEGIN
    PERFORM require_admin(as_agent, 'apply a record of erasures');
    LOOP
        SELECT * INTO scope FROM scopes WHERE id > coalesce(scope.id, after_scope) ORDER BY id LIMIT 1;
        EXIT WHEN NOT FOUND;
        user_erased_at := (SELECT until FROM erasures WHERE mark = id_mark(scope.alias));
        CONTINUE WHEN user_erased_at IS NULL AND marked_in(scope.id) = '{}';
        write := begin_write(caller(as_agent), 'erase', scope.id, 'erase_scope', NULL);
        -- A user may have returned since, and an export of what they said then must still load.
        write.now := coalesce(user_erased_at, write.now);
        erasing := CASE WHEN user_erased_at IS NULL THEN marked_in(scope.id) ELSE unerased_in(scope.id) END;
        PERFORM CASE WHEN user_erased_at IS NULL THEN erase(write, erasing) ELSE erase_whole(write) END;
        RETURN jsonb_build_object('scope_id', scope.id, 'erased', cardinality(erasing));
    END LOOP;
    -- The backup may have a device's key, and not yet its user's scope.
    DELETE FROM agent_keys WHERE id = ANY (ARRAY(
        SELECT id FROM key_scopes AS key WHERE is_user(key.scope) AND was_erased(ARRAY[user_mark(key.scope)], key.created_at)));
    RETURN NULL;
END $$;
