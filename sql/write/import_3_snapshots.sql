-- Loads an export: each memory with its own id, writer and times, in its order of saving. Only what was
-- said is in the file, and the rest is derived here as it is for any write.

-- A line of an export, with the passages that the service cut and the id that it `follows` in its series.
CALL declare_type('exported', $$
    id text, kind kind, series text, follows text, source text, at timestamptz, saved_at timestamptz,
    session_date date, retired_at timestamptz, erased_at timestamptz,
    path text, title text, text text, subject text, predicate text, object text, via text, speaker text, ref text,
    gap integer, corrects text, conflict jsonb, imported jsonb, pieces jsonb
$$);

CREATE OR REPLACE FUNCTION memory_with(in_scope integer, wanted text) RETURNS memories LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT m FROM memories AS m WHERE public_id = wanted AND scope_id = in_scope);
END $$;

-- Why a line cannot join what is here: `unchanged` if it has, and NULL if it can. In a dry run the lines
-- before it were not stored, so their absence means nothing.
CREATE OR REPLACE FUNCTION obstacle(in_scope integer, line exported, dry_run boolean)
RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    same CONSTANT memories := (SELECT m FROM memories AS m WHERE public_id = line.id);
    series CONSTANT bigint := (memory_with(in_scope, line.series)).id;
    before CONSTANT memories := memory_with(in_scope, line.follows);
BEGIN
    RETURN CASE
        WHEN same.id IS NOT NULL THEN CASE
            WHEN same.scope_id IS DISTINCT FROM in_scope THEN 'Its id is in use in another scope.'
            WHEN same.erased_at IS NOT NULL AND line.erased_at IS NULL THEN 'It was erased here, which is final.'
            WHEN same.erased_at IS NULL AND line.erased_at IS NOT NULL
            THEN 'It is erased in the export, but not here. Use erase_memory.'
            WHEN (same.retired_at IS NULL) <> (line.retired_at IS NULL)
            THEN 'It is retired in only one of the two places, and stays as it is here.'
            ELSE 'unchanged' END
        WHEN NOT dry_run AND EXISTS (
            SELECT FROM unnest(ARRAY[line.follows, line.corrects, line.conflict ->> 'replaced']) AS needed
            WHERE needed IS NOT NULL AND (memory_with(in_scope, needed)).id IS NULL)
        THEN 'It builds on a memory that was not imported.'
        WHEN before.series_id <> series
          OR before.kind <> line.kind AND (before.kind, line.kind) <> ('conversation', 'turn')
        THEN 'Its series is of another kind.'
        WHEN before.id < (SELECT max(id) FROM memories WHERE (scope_id, series_id) = (in_scope, series))
        THEN 'Other versions or turns have been saved here in its place.'
        WHEN line.kind = 'turn' AND line.erased_at IS NULL AND (memory_with(in_scope, line.series)).erased_at IS NOT NULL
        THEN 'Its conversation was erased here, which is final.'
        WHEN EXISTS (SELECT FROM paths WHERE (scope_id, path) = (in_scope, line.path) AND series_id IS DISTINCT FROM series)
        THEN 'Its path holds another note here.'
        WHEN line.subject IS NOT NULL AND fact_series(in_scope, line.subject, line.predicate) <> coalesce(series, 0)
        THEN 'Its subject and predicate have other values here.'
        WHEN EXISTS (SELECT FROM turns WHERE (scope_id, conversation_id, ref) = (in_scope, series, line.ref))
        THEN 'Its ref names another turn here.'
    END;
END $$;

CREATE OR REPLACE FUNCTION add_exported(in_scope integer, line exported) RETURNS memories LANGUAGE plpgsql AS $$
DECLARE
    new_id CONSTANT bigint := nextval('memories_id_seq');
    m memories;
BEGIN
    INSERT INTO memories (scope_id, id, public_id, kind, series_id, writer_id, at, saved_at, session_date,
                          retired_at, erased_at)
    VALUES (in_scope, new_id, line.id, line.kind, coalesce((memory_with(in_scope, line.series)).id, new_id),
            (SELECT id FROM agents WHERE name = line.source), line.at, line.saved_at, line.session_date,
            line.retired_at, line.erased_at)
    RETURNING * INTO m;

    CASE WHEN m.erased_at IS NOT NULL OR m.kind = 'conversation' THEN NULL;
    WHEN m.kind = 'fact' THEN
        INSERT INTO facts (scope_id, id, subject, predicate, object, statement, via, subject_key, predicate_key)
        VALUES (in_scope, m.id, line.subject, line.predicate, line.object, line.text, line.via,
                fold_key(line.subject), fold_key(line.predicate));
    WHEN m.kind = 'entry' THEN
        INSERT INTO entries (scope_id, id, statement, via) VALUES (in_scope, m.id, line.text, line.via);
    WHEN m.kind = 'document' THEN
        INSERT INTO documents (scope_id, id, title, markdown) VALUES (in_scope, m.id, line.title, line.text);
    WHEN m.kind = 'turn' THEN
        -- A turn that was given no time took the time of saving.
        INSERT INTO turns (scope_id, id, conversation_id, speaker, text, ref, digest)
        VALUES (in_scope, m.id, m.series_id, line.speaker, line.text, line.ref,
                turn_digest(line.speaker, line.text, nullif(m.at, m.saved_at)));
    END CASE;

    IF line.path IS NOT NULL THEN
        INSERT INTO paths (scope_id, series_id, path, kind, title)
        VALUES (in_scope, m.series_id, line.path, m.kind, CASE m.kind WHEN 'conversation' THEN line.title END)
        ON CONFLICT DO NOTHING;
    END IF;
    IF line.corrects IS NOT NULL THEN
        INSERT INTO corrections (scope_id, series_id, corrected_id)
        VALUES (in_scope, m.series_id, (memory_with(in_scope, line.corrects)).id) ON CONFLICT DO NOTHING;
    END IF;
    IF line.conflict IS NOT NULL THEN
        INSERT INTO conflicts (scope_id, series_id, fact_id, replaced_id, settled_at)
        VALUES (in_scope, m.series_id, m.id, (memory_with(in_scope, line.conflict ->> 'replaced')).id,
                (line.conflict ->> 'settled_at')::timestamptz);
    END IF;
    INSERT INTO imported (scope_id, id, origin, pruned)
    SELECT in_scope, m.id, decode(origin, 'hex'), pruned
    FROM jsonb_to_recordset(line.imported) AS mark (origin text, pruned boolean) ON CONFLICT DO NOTHING;
    RETURN m;
END $$;

-- Erased turns leave a gap among their day's passages, which ranking and hits both see. Blank passages
-- hold that place until the turn after it is in.
CREATE OR REPLACE FUNCTION split_exported(m memories, line exported) RETURNS SETOF split_memory
LANGUAGE sql STABLE AS $$
    WITH that_day AS NOT MATERIALIZED (
        SELECT * FROM memories
        WHERE (scope_id, series_id, session_date) = (m.scope_id, m.series_id, m.session_date)
          AND kind = 'turn' AND m.kind = 'turn'
    ), opener AS (
        SELECT coalesce((SELECT id FROM that_day ORDER BY id LIMIT 1), m.id) AS id
    )
    SELECT erased.id, opener.id, NULL, (SELECT jsonb_agg('{"text": ""}'::jsonb) FROM generate_series(1, line.gap))
    FROM opener, (SELECT id FROM that_day WHERE line.gap > 0 AND erased_at IS NOT NULL ORDER BY id DESC LIMIT 1) AS erased
    UNION ALL
    SELECT m.id, opener.id, line.speaker, line.pieces FROM opener
$$;

CREATE OR REPLACE FUNCTION index_exported(in_scope integer, added bigint[], split split_memory[])
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    touched_series CONSTANT bigint[] := ARRAY(
        SELECT DISTINCT m.series_id FROM unnest(added) AS new_id, memory_at(in_scope, new_id) AS m WHERE m.kind <> 'turn');
    touched CONSTANT bigint[] := ARRAY(
        SELECT unnest(added) UNION SELECT id FROM memories WHERE scope_id = in_scope AND series_id = ANY (touched_series));
BEGIN
    PERFORM add_passages(in_scope, split);
    PERFORM drop_passages(in_scope, ARRAY(
        SELECT m.id FROM unnest(split) AS s, memory_at(in_scope, s.memory_id) AS m WHERE m.erased_at IS NOT NULL));
    PERFORM refresh_passages(in_scope, touched);
    UPDATE passages SET amended = true
    WHERE scope_id = in_scope AND NOT amended AND memory_id = ANY (ARRAY(
        SELECT corrected_id FROM corrections WHERE scope_id = in_scope AND series_id = ANY (touched_series)
        UNION ALL
        SELECT m.id FROM unnest(touched) AS some_id, memory_at(in_scope, some_id) AS m
        WHERE m.kind = 'entry' AND m.id < (SELECT max(id) FROM memories WHERE (scope_id, series_id) = (in_scope, m.series_id))));
END $$;

-- Returns each line's obstacle, in order. It is for admins, because a line names its own writer.
CREATE OR REPLACE FUNCTION import_snapshot(as_agent text, scope text, writers jsonb, lines jsonb, dry_run boolean)
RETURNS text[] LANGUAGE plpgsql SET search_path = memory_private, pg_temp
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    agent CONSTANT agents := caller(as_agent);
    write write;
    line exported;
    m memories;
    obstacles text[] := '{}';
    added bigint[] := '{}';
    split split_memory[] := '{}';
BEGIN
    IF NOT agent.is_admin THEN
        PERFORM refuse(403, 'Only an admin may import an export, because it says who wrote each thing.');
    ELSIF dry_run THEN
        RETURN ARRAY(SELECT obstacle((SELECT id FROM scopes WHERE name = scope_name(scope)), each_line, true)
                     FROM jsonb_populate_recordset(NULL::exported, lines) AS each_line);
    END IF;
    write := begin_write(agent, 'write', scope, 'import', NULL);
    -- They get no key and no rights.
    INSERT INTO agents (name, revoked_at)
    SELECT name, revoked_at FROM jsonb_to_recordset(writers) AS writer (name text, revoked_at timestamptz)
    WHERE NOT EXISTS (SELECT FROM agents WHERE agents.name = writer.name) ON CONFLICT DO NOTHING;

    FOR line IN SELECT * FROM jsonb_populate_recordset(NULL::exported, lines) LOOP
        obstacles := array_append(obstacles, obstacle(write.scope_id, line, false));
        IF obstacles[cardinality(obstacles)] IS NULL THEN
            m := add_exported(write.scope_id, line);
            added := added || m.id;
            split := split || ARRAY(SELECT s FROM split_exported(m, line) AS s WHERE m.erased_at IS NULL);
        END IF;
    END LOOP;
    PERFORM index_exported(write.scope_id, added, split);

    -- As in any write, a conversation stands for its turns.
    PERFORM record_changes(write, 'store', ARRAY(
        SELECT v.id FROM unnest(added) AS new_id, validity_at(write.scope_id, new_id) AS v
        WHERE v.kind <> 'turn' AND v.erased_at IS NULL AND NOT v.retired ORDER BY 1));
    PERFORM record_changes(write, 'append', ARRAY(
        SELECT DISTINCT v.series_id FROM unnest(added) AS new_id, validity_at(write.scope_id, new_id) AS v
        WHERE v.kind = 'turn' AND v.erased_at IS NULL AND NOT v.retired AND v.series_id <> ALL (added) ORDER BY 1));
    RETURN obstacles;
END $$;
