-- Every write is one call: begin_write, the work, finish_write. The saving operations take their arguments as one
-- jsonb object, `sent`, and each is stored in the column of its name.
--
-- begin_write updates the scope's row, which lines up that scope's writers. With sixteen writers of
-- back-dated values, stored ranges under an exclusion constraint failed 64 of 162 writes, 40 by deadlock;
-- an advisory lock per fact deadlocked batches; no lock stored retries twice. This lost none.

CREATE TYPE write AS (
    scope_id integer, writer_id integer, now timestamptz,
    -- Digests of its request_id, and of what was sent with it.
    request bytea, content bytea,
    -- Set if this request was answered before.
    earlier_outcome jsonb
);

-- Set for this transaction, it holds through any pooler. An operator's own limit stands.
CREATE FUNCTION limit_lock_waits() RETURNS text LANGUAGE sql
RETURN CASE current_setting('lock_timeout') WHEN '0' THEN set_config('lock_timeout', '10s', true) END;

CREATE FUNCTION request_digest_of(agent agents, operation text, request_id text) RETURNS bytea LANGUAGE sql STABLE
RETURN sha256(convert_to(agent.id || ' ' || operation || ' ' || request_id, 'UTF8'));

CREATE FUNCTION begin_write(
    agent agents, act text, scope text, operation text, request_id text, content text DEFAULT '')
RETURNS write LANGUAGE plpgsql AS $$
DECLARE
    wanted CONSTANT text := scope_name(scope);
    retention CONSTANT interval := '30 days';
    write write;
    earlier requests;
BEGIN
    PERFORM require(agent, act, wanted);
    PERFORM limit_lock_waits();
    UPDATE scopes SET last_change = last_change WHERE name = wanted RETURNING id INTO write.scope_id;
    IF NOT FOUND THEN
        write.scope_id := add_scope(wanted);
    END IF;
    -- Erasing a user revokes the keys that are narrowed to them, perhaps while this write waited.
    IF agent.only_scope IS NOT NULL OR agent.only_rights -> 'write' ? wanted THEN
        PERFORM refuse(401, 'That key has just been revoked, so nothing was saved.')
        WHERE NOT EXISTS (SELECT FROM key_scopes AS key WHERE (key.scope, key.agent_id) = (wanted, agent.id));
    END IF;
    -- Read under the lock. now() is when the wait began, and would misorder writers.
    write.now := clock_timestamp();
    write.writer_id := agent.id;
    IF request_id IS NULL THEN
        RETURN write;
    END IF;

    write.request := request_digest_of(agent, operation, request_id);
    write.content := sha256(write.request || convert_to(content, 'UTF8'));
    SELECT * INTO earlier FROM requests WHERE (scope_id, digest) = (write.scope_id, write.request);
    IF NOT FOUND AND was_erased(ARRAY[request_mark(wanted, write.request)], write.now - retention) THEN
        PERFORM refuse(409, 'That request_id was used before, and what it saved has been erased, so nothing was saved.');
    ELSIF earlier.saved_at < write.now - retention THEN
        DELETE FROM requests WHERE (scope_id, digest) = (write.scope_id, write.request);
    ELSIF earlier.content <> write.content THEN
        PERFORM refuse(409, 'That request_id was already used with other arguments, so nothing was done. Send a new one.');
    ELSE
        write.earlier_outcome := earlier.outcome;
    END IF;
    -- Each request clears more than it adds.
    DELETE FROM requests WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM requests WHERE scope_id = write.scope_id AND saved_at < write.now - retention LIMIT 100));
    RETURN write;
END $$;

-- For a write that names a memory. If its user was erased while it waited, the memory is gone, and so is the scope.
CREATE FUNCTION begin_write(
    agent agents, act text, in_scope integer, operation text, request_id text, content text DEFAULT '')
RETURNS write LANGUAGE plpgsql AS $$
DECLARE
    scope CONSTANT text := (SELECT name FROM scopes WHERE id = in_scope);
    write write;
BEGIN
    IF scope IS NOT NULL THEN
        write := begin_write(agent, act, scope, operation, request_id, content);
    END IF;
    IF write.scope_id IS DISTINCT FROM in_scope THEN
        PERFORM refuse_unknown_id();
    END IF;
    RETURN write;
END $$;

CREATE FUNCTION add_content(m memories, sent jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    columns CONSTANT jsonb := sent - '{passages,turns}'::text[] || jsonb_build_object('scope_id', m.scope_id, 'id', m.id);
    fact facts;
    entry entries;
    turn turns;
BEGIN
    CASE m.kind
    WHEN 'fact' THEN
        fact := jsonb_populate_record(NULL::facts, columns);
        fact.subject_key := subject_key_of(fact.subject);
        fact.predicate_key := predicate_key_of(fact.predicate);
        INSERT INTO facts VALUES (fact.*);
    WHEN 'entry' THEN
        entry := jsonb_populate_record(NULL::entries, columns);
        entry.repeat_key := repeat_key_of(entry.statement);
        INSERT INTO entries VALUES (entry.*);
    WHEN 'turn' THEN
        turn := jsonb_populate_record(NULL::turns, columns);
        turn.conversation_id := m.series_id;
        -- A turn that was given no time took the time of saving.
        turn.digest := turn_digest(turn.speaker, turn.text, nullif(m.at, m.saved_at));
        INSERT INTO turns VALUES (turn.*);
    ELSE
        INSERT INTO paths (scope_id, series_id, path, kind, title)
        VALUES (m.scope_id, m.series_id, sent ->> 'path', m.kind, CASE m.kind WHEN 'conversation' THEN sent ->> 'title' END)
        ON CONFLICT (scope_id, series_id) DO NOTHING;
        INSERT INTO documents SELECT * FROM jsonb_populate_record(NULL::documents, columns) WHERE m.kind = 'document';
    END CASE;
    PERFORM add_metadata(m.scope_id, m.id, sent);
END $$;

-- Undoes a write that has taken its scope past max_passages. What is distilled from turns that fitted has been paid for, and is kept.
CREATE FUNCTION require_room(write write) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM refuse(413, format('This scope may hold %s passages (max_passages), history included, and this would make %s, so '
                               'nothing was saved. Erase some memory, or raise the limit with configure_scope.',
                               max_passages, passage_count + history_count))
    FROM scopes WHERE id = write.scope_id AND passage_count + history_count > max_passages AND NOT is_worker(write.writer_id);
END $$;

-- Stores a memory with its content and passages. A NULL series opens a new one, and a NULL `at` is now.
CREATE FUNCTION add_memory(write write, of_kind kind, series bigint, sent jsonb) RETURNS memories LANGUAGE plpgsql AS $$
DECLARE
    m memories := jsonb_populate_record(NULL::memories, sent);
BEGIN
    m.scope_id := write.scope_id;
    m.id := nextval('memories_id_seq');
    m.public_id := new_public_id();
    m.kind := of_kind;
    m.series_id := coalesce(series, m.id);
    m.writer_id := write.writer_id;
    m.at := coalesce(m.at, write.now);
    m.saved_at := write.now;
    INSERT INTO memories VALUES (m.*);
    PERFORM add_content(m, sent);
    PERFORM refresh_timeline(m.scope_id, ARRAY[m.id], ARRAY(SELECT (m.id, sent -> 'passages', 0)::split_memory WHERE sent ? 'passages'));
    PERFORM require_room(write);
    RETURN m;
END $$;

-- Links each of `newer_ids` to the memory at the same place in `older_ids`.
CREATE FUNCTION add_links(write write, newer_ids bigint[], older_ids bigint[], of_relation text, counts_from timestamptz)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO links (scope_id, newer_id, older_id, relation, writer_id, at, saved_at)
    SELECT write.scope_id, newer, older, of_relation, write.writer_id, counts_from, write.now
    FROM unnest(newer_ids, older_ids) AS pair (newer, older)
    ON CONFLICT DO NOTHING;
    IF FOUND THEN
        PERFORM refresh_timeline(write.scope_id, newer_ids || older_ids);
    END IF;
END $$;

CREATE FUNCTION record_changes(write write, action text, memory_ids bigint[])
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    WITH counter AS (
        UPDATE scopes SET last_change = last_change + cardinality(memory_ids) WHERE id = write.scope_id
        RETURNING last_change - cardinality(memory_ids) AS before
    ), daily AS (
        INSERT INTO daily_changes (scope_id, day, agent_id, made)
        SELECT write.scope_id, (write.now AT TIME ZONE 'UTC')::date, write.writer_id, cardinality(memory_ids)
        WHERE memory_ids <> '{}'
        ON CONFLICT (scope_id, day, agent_id) DO UPDATE SET made = daily_changes.made + excluded.made
    )
    INSERT INTO changes (scope_id, number, public_id, kind, action, agent_id, at)
    SELECT write.scope_id, counter.before + changed.place, m.public_id, m.kind, action, write.writer_id, write.now
    FROM counter, unnest(memory_ids) WITH ORDINALITY AS changed (id, place),
         memory_at(write.scope_id, changed.id) AS m;
END $$;

-- `memory_ids` tells the service which passages to embed before it answers.
CREATE FUNCTION outcome(saved memories, action text, closed_id text DEFAULT NULL)
RETURNS jsonb LANGUAGE sql STABLE
RETURN jsonb_build_object('id', saved.public_id, 'kind', saved.kind, 'action', action, 'closed_id', closed_id,
                          'scope_id', saved.scope_id, 'memory_ids', array_remove(ARRAY[saved.id], NULL));

CREATE FUNCTION finish_write(write write, result jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
BEGIN
    IF write.request IS NOT NULL THEN
        INSERT INTO requests (scope_id, digest, content, outcome, saved_at)
        VALUES (write.scope_id, write.request, write.content, result, write.now);
    END IF;
    RETURN result;
END $$;

CREATE FUNCTION require_current(if_current text, current_id text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF if_current <> coalesce(current_id, 'none') THEN
        PERFORM refuse(409, format('if_current does not hold: %s. Read it again before you save.',
                                   coalesce('the current version is ' || current_id, 'nothing is current')),
                       jsonb_build_object('currentId', current_id));
    END IF;
END $$;

-- The series at a path, or NULL if the path is free.
CREATE FUNCTION series_at(write write, wanted text, of_kind kind) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    taken paths;
BEGIN
    SELECT * INTO taken FROM path_at(write.scope_id, wanted);
    IF taken.kind <> of_kind THEN
        PERFORM refuse(409, format('That path holds a %s, and a path holds one kind. Choose another for this %s.',
                                   taken.kind, of_kind));
    END IF;
    RETURN taken.series_id;
END $$;
