-- Loads an export: each memory with its own id, writer and times, in its order of saving. Only what was
-- said is in the file, and the rest is derived here as it is for any write.

-- The fields of an export's line that name other memories or could clash. It `follows` an id in its series.
CREATE TYPE exported AS (
    id text, kind kind, series text, follows text, source text, saved_at timestamptz, retired_at timestamptz, erased_at timestamptz,
    path text, subject text, predicate text, ref text, corrects text, conflict jsonb, origins jsonb,
    distilled_from text[]
);

-- An export of version 1 may hold works_at and worksAt as two facts. Those are merged, as the upgrade merges stored
-- ones, so only values under the very same spelling stand in a line's way.
CREATE FUNCTION is_spelled_as(m memories, line exported) RETURNS boolean LANGUAGE sql STABLE
RETURN EXISTS (SELECT FROM facts WHERE (scope_id, id) = (m.scope_id, m.id)
                                   AND (fold(subject), fold(predicate)) = (fold(line.subject), fold(line.predicate)));

-- The series that a line joins, or NULL if it opens one.
CREATE FUNCTION series_for(in_scope integer, line exported) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    named CONSTANT bigint := (memory_with(in_scope, line.series)).series_id;
    by_key CONSTANT bigint := CASE WHEN line.subject IS NOT NULL THEN fact_series(in_scope, line.subject, line.predicate) END;
BEGIN
    -- The values that it follows were all erased, so their key was not known until now.
    IF named <> by_key THEN
        UPDATE memories SET series_id = least(named, by_key) WHERE (scope_id, series_id) = (in_scope, greatest(named, by_key));
        UPDATE pins SET series_id = least(named, by_key) WHERE (scope_id, series_id) = (in_scope, greatest(named, by_key));
        PERFORM refresh_timeline(in_scope, ARRAY(SELECT id FROM memories WHERE (scope_id, series_id) = (in_scope, least(named, by_key))));
    END IF;
    RETURN least(named, by_key);
END $$;

-- Why a line cannot join what is here: `unchanged` if it has, `erased` if it had, and NULL if it can. In a dry run the
-- lines before it were not stored, so their absence means nothing.
CREATE FUNCTION why_not_imported(scope text, line exported, restore_erased boolean, dry_run boolean)
RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    in_scope CONSTANT integer := (SELECT id FROM scopes WHERE name = scope);
    same CONSTANT memories := (SELECT m FROM memories AS m WHERE public_id = line.id);
    series CONSTANT bigint := coalesce(same.series_id, (memory_with(in_scope, line.series)).series_id);
    before CONSTANT memories := memory_with(in_scope, line.follows);
BEGIN
    RETURN CASE
        WHEN same.id IS NOT NULL AND same.scope_id IS DISTINCT FROM in_scope THEN 'Its id is in use in another scope.'
        WHEN NOT restore_erased AND same.id IS NULL AND was_erased(ARRAY[user_mark(scope)], line.saved_at) THEN 'erased'
        WHEN NOT restore_erased AND line.erased_at IS NULL AND was_erased(ARRAY[id_mark(line.id)], NULL) THEN 'erased'
        WHEN same.id IS NOT NULL AND (same.erased_at IS NULL OR line.erased_at IS NOT NULL) THEN CASE
            WHEN same.erased_at IS NULL AND line.erased_at IS NOT NULL
            THEN 'It is erased in the export, but not here. Use erase_memory.'
            WHEN (same.retired_at IS NULL) <> (line.retired_at IS NULL)
            THEN 'It is retired in only one of the two places, and stays as it is here.'
            ELSE 'unchanged' END
        WHEN NOT dry_run AND EXISTS (
            SELECT FROM unnest(ARRAY[line.follows, line.corrects, line.conflict ->> 'replaced'] || line.distilled_from) AS needed
            WHERE needed IS NOT NULL AND (memory_with(in_scope, needed)).id IS NULL)
        THEN 'It builds on a memory that was not imported.'
        WHEN EXISTS (SELECT FROM unnest(line.distilled_from) AS source, memory_with(in_scope, source) AS turn
                     WHERE turn.erased_at IS NOT NULL AND NOT restore_erased OR turn.kind <> 'turn')
        THEN 'It was distilled from something that is erased here, or is no turn.'
        WHEN before.series_id <> series
          OR before.kind <> line.kind AND (before.kind, line.kind) <> ('conversation', 'turn')
        THEN 'Its series is of another kind.'
        WHEN EXISTS (SELECT FROM memories AS m WHERE (scope_id, series_id) = (in_scope, series) AND id > before.id AND same.id IS NULL
                                                 AND (kind <> 'fact' OR is_spelled_as(m, line)))
        THEN 'Other versions or turns have been saved here in its place.'
        WHEN line.kind = 'turn' AND line.erased_at IS NULL AND (memory_with(in_scope, line.series)).erased_at IS NOT NULL
         AND NOT (dry_run AND restore_erased)
        THEN 'Its conversation was erased here.'
        WHEN EXISTS (SELECT FROM paths WHERE (scope_id, path) = (in_scope, line.path) AND series_id IS DISTINCT FROM series)
        THEN 'Its path holds another note here.'
        WHEN line.subject IS NOT NULL AND fact_series(in_scope, line.subject, line.predicate) <> coalesce(series, 0)
         AND EXISTS (SELECT FROM memories AS m WHERE is_spelled_as(m, line)
                        AND (scope_id, series_id) = (in_scope, fact_series(in_scope, line.subject, line.predicate)))
        THEN 'Its subject and predicate have other values here.'
        WHEN EXISTS (SELECT FROM turns WHERE (scope_id, conversation_id, ref) = (in_scope, series, line.ref))
        THEN 'Its ref names another turn here.'
    END;
END $$;

-- A turn shares its conversation's metadata if it has the same, or gives none, as in exports before version 3. One that is
-- restored before a turn that does not share does not either.
CREATE FUNCTION add_turn_metadata(turn memories, given jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    shared CONSTANT jsonb := coalesce(metadata_at(turn.scope_id, turn.series_id), '{}');
BEGIN
    IF given <> shared OR metadata_at(turn.scope_id, (
        SELECT id FROM turn_ids(turn.scope_id, turn.series_id) AS id WHERE id > turn.id ORDER BY id LIMIT 1)) IS NOT NULL
    THEN
        PERFORM unshare_metadata(turn.scope_id, turn.series_id, turn.id);
        INSERT INTO metadata (scope_id, id, fields) VALUES (turn.scope_id, turn.id, coalesce(given, shared));
    END IF;
END $$;

-- A line that is being restored fills the row that its erasure left.
CREATE FUNCTION add_exported(in_scope integer, line exported, sent jsonb) RETURNS memories LANGUAGE plpgsql AS $$
DECLARE
    m memories := jsonb_populate_record(NULL::memories, sent - 'id');
BEGIN
    m.scope_id := in_scope;
    m.id := nextval('memories_id_seq');
    m.public_id := line.id;
    m.series_id := coalesce(series_for(in_scope, line), m.id);
    m.writer_id := (SELECT id FROM agents WHERE name = line.source);
    INSERT INTO memories VALUES (m.*)
    ON CONFLICT (public_id) DO UPDATE SET (erased_at, lasting) = (NULL, m.lasting) RETURNING * INTO m;
    IF m.erased_at IS NOT NULL THEN
        PERFORM add_marks(ARRAY[id_mark(line.id)], m.erased_at);
    ELSE
        DELETE FROM erasures WHERE mark = id_mark(line.id);
        IF m.kind = 'turn' THEN
            PERFORM add_content(m, sent - 'metadata'), add_turn_metadata(m, sent -> 'metadata');
        ELSE
            PERFORM add_content(m, sent || jsonb_build_object(
                CASE m.kind WHEN 'document' THEN 'markdown' ELSE 'statement' END, sent -> 'text'));
        END IF;
    END IF;

    INSERT INTO links (scope_id, newer_id, older_id, relation, writer_id, at, saved_at)
    SELECT in_scope, m.id, (memory_with(in_scope, older)).id, relation, m.writer_id, m.at, m.saved_at
    FROM (VALUES (line.corrects, 'corrects'), (line.conflict ->> 'replaced', 'conflicts')) AS link (older, relation)
    WHERE older IS NOT NULL ON CONFLICT DO NOTHING;
    INSERT INTO distilled_from (scope_id, memory_id, turn_id)
    SELECT DISTINCT in_scope, m.id, (memory_with(in_scope, source)).id FROM unnest(line.distilled_from) AS source
    WHERE m.erased_at IS NULL;
    PERFORM add_source(m, decode(origin, 'hex'), dated, owned, is_last, pruned)
    FROM jsonb_to_recordset(line.origins) AS source (origin text, dated boolean, owned boolean, is_last boolean, pruned boolean);
    RETURN m;
END $$;

-- Indexes a restored turn that has later ones on its day, or else returns false. Those later turns are
-- indexed again if they have taken its positions, as they do when the erased turn was the last.
CREATE FUNCTION index_between(m memories, restored split_memory) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    day CONSTANT bigint := (SELECT * FROM opening_turn(m.scope_id, m.series_id, m.session_date));
    next CONSTANT passages := (
        SELECT p FROM memories AS turn, LATERAL (SELECT * FROM passages WHERE (scope_id, memory_id) = (m.scope_id, turn.id) AND is_first OFFSET 0) AS p
        WHERE (turn.scope_id, turn.series_id, turn.session_date, turn.kind) = (m.scope_id, m.series_id, m.session_date, 'turn')
          AND turn.id > m.id AND turn.erased_at IS NULL ORDER BY turn.id LIMIT 1);
    moved split_memory[] := '{}';
BEGIN
    IF next.memory_id IS NULL THEN
        RETURN false;
    END IF;
    IF gap_before(m.scope_id, next.memory_id) < coalesce(restored.gap, 0) + jsonb_array_length(restored.passages) THEN
        moved := ARRAY(
            SELECT (memory_id, jsonb_agg(jsonb_strip_nulls(jsonb_build_object('text', text, 'context', context, 'dates', dates)) ORDER BY position),
                    CASE WHEN memory_id <> next.memory_id THEN gap_before(m.scope_id, memory_id) END)::split_memory
            FROM passages WHERE (scope_id, group_id) = (m.scope_id, day) AND position >= next.position GROUP BY memory_id);
        PERFORM drop_passages(m.scope_id, ARRAY(SELECT memory_id FROM unnest(moved)));
    END IF;
    PERFORM refresh_timeline(m.scope_id, ARRAY[m.id], restored || moved);
    RETURN true;
END $$;

-- Adds the rulings and the answers to conflicts that are not here yet, and whose two sides are.
CREATE FUNCTION add_exported_links(write write, lines jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    added links[];
    link links;
BEGIN
    WITH stored AS (
        INSERT INTO links (scope_id, newer_id, older_id, relation, writer_id, at, saved_at)
        SELECT write.scope_id, newer.id, older.id,
               CASE WHEN r.relation = 'replaces' AND older.kind = 'turn' THEN 'corrects' ELSE r.relation END,
               coalesce((SELECT id FROM agents WHERE name = r.source), older.writer_id), r.at, r.saved_at
        FROM jsonb_array_elements(lines) AS line, LATERAL (
                 SELECT * FROM jsonb_to_recordset(line -> 'rulings')
                     AS (id text, other text, relation text, source text, at timestamptz, saved_at timestamptz)
                 UNION ALL
                 -- If it was settled instead, that ruling has this very key, and goes in first.
                 SELECT line ->> 'id', replaced, 'answers', NULL, settled_at, settled_at
                 FROM jsonb_to_record(line -> 'conflict') AS (replaced text, settled_at timestamptz) WHERE settled_at IS NOT NULL) AS r,
             memory_with(write.scope_id, r.id) AS newer, memory_with(write.scope_id, r.other) AS older
        WHERE newer.id <> older.id ORDER BY r.relation = 'answers'
        ON CONFLICT DO NOTHING RETURNING links AS new_link
    )
    SELECT array_agg(new_link) INTO added FROM stored;
    -- With those made here, they may close a circle in which nothing is current. The latest give way.
    FOR link IN SELECT * FROM unnest(added) WHERE relation = 'replaces' ORDER BY saved_at DESC LOOP
        IF is_in_circle(write.scope_id, link.older_id) AND is_in_circle(write.scope_id, link.newer_id) THEN
            DELETE FROM links WHERE (scope_id, newer_id, older_id, saved_at) = (write.scope_id, link.newer_id, link.older_id, link.saved_at);
            added := array_remove(added, link);
        END IF;
    END LOOP;
    IF cardinality(added) > 0 THEN
        PERFORM refresh_timeline(write.scope_id, ARRAY(SELECT unnest(ARRAY[newer_id, older_id]) FROM unnest(added)));
        PERFORM record_changes(write, 'relate', ARRAY(
            SELECT DISTINCT unnest(ARRAY[newer_id, older_id]) FROM unnest(added) WHERE relation <> 'answers' ORDER BY 1));
    END IF;
END $$;

-- Adds those that are not here yet. They keep their times, so a later pin or unpin made here still stands.
CREATE FUNCTION add_exported_pins(write write, lines jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    changed bigint[];
BEGIN
    WITH added AS (
        INSERT INTO pins (scope_id, series_id, pinned, writer_id, at, saved_at)
        SELECT write.scope_id, m.series_id, pin.pinned, (SELECT id FROM agents WHERE name = pin.source), pin.at, pin.saved_at
        FROM jsonb_array_elements(lines) AS line,
             jsonb_to_recordset(line -> 'pins') AS pin (pinned boolean, source text, at timestamptz, saved_at timestamptz),
             memory_with(write.scope_id, line ->> 'id') AS m
        WHERE line ? 'pins' AND m.kind IN ('fact', 'entry', 'document') AND (m.erased_at IS NULL OR line ? 'erased_at')
        ON CONFLICT DO NOTHING RETURNING series_id
    )
    SELECT array_agg(DISTINCT series_id) INTO changed FROM added;
    PERFORM record_changes(write, CASE WHEN is_pinned(write.scope_id, series, NULL) THEN 'pin' ELSE 'unpin' END, ARRAY[series])
    FROM unnest(changed) AS series;
END $$;

-- Turns that were distilled there are not distilled here. The others are, if this scope distils.
CREATE FUNCTION add_exported_distillations(in_scope integer, lines jsonb, added bigint[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO jobs AS job (scope_id, kind, memory_id, due_at, done_through)
    SELECT in_scope, 'distil', m.series_id, NULL, max(m.id)
    FROM jsonb_array_elements(lines) AS line, memory_with(in_scope, line ->> 'id') AS m
    WHERE line @> '{"distilled": true}' AND m.kind = 'turn' AND m.erased_at IS NULL GROUP BY m.series_id
    ON CONFLICT ON CONSTRAINT jobs_pkey DO UPDATE SET done_through = greatest(job.done_through, excluded.done_through);
    PERFORM queue_distilling(in_scope, ARRAY(
        SELECT DISTINCT m.series_id FROM unnest(added) AS new_id, memory_at(in_scope, new_id) AS m
        WHERE m.kind = 'turn' AND m.erased_at IS NULL));
END $$;

-- As why_not_imported. An export's settings are for a scope that has no memory yet, and none chosen.
CREATE FUNCTION why_not_configured(scope text, settings jsonb, restore_erased boolean) RETURNS text LANGUAGE sql STABLE
RETURN CASE WHEN NOT restore_erased AND was_erased(ARRAY[user_mark(scope)], NULL) THEN 'erased'
            WHEN settings ? 'language' AND language_named(settings ->> 'language') IS NULL THEN 'This Postgres has no such language.'
            WHEN settings_for(scope) @> settings THEN 'unchanged'
            WHEN EXISTS (SELECT FROM scopes WHERE name = scope AND (chosen IS NOT NULL OR passage_count + history_count > 0))
            THEN 'The scope has other settings here, and keeps them. Use configure_scope.' END;

-- Returns why_not_configured if settings are given, and then why_not_imported for each line, in order. It is for admins,
-- because a line names its own writer.
CREATE FUNCTION import_snapshot(
    as_agent text, scope text, settings jsonb, writers jsonb, lines jsonb, restore_erased boolean, dry_run boolean)
RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    write write;
    sent jsonb;
    line exported;
    m memories;
    reason text;
    reasons text[] := '{}';
    added bigint[] := '{}';
    cut split_memory;
    split split_memory[] := '{}';
BEGIN
    PERFORM require_admin(as_agent, 'import an export, because it says who wrote each thing');
    scope := scope_name(scope);
    IF dry_run THEN
        RETURN ARRAY(SELECT why_not_configured(scope, settings, restore_erased) WHERE settings <> '{}')
            || ARRAY(SELECT why_not_imported(scope, each_line, restore_erased, true)
                     FROM jsonb_populate_recordset(NULL::exported, lines) AS each_line);
    END IF;
    write := begin_write(caller(as_agent), 'write', scope, 'import', NULL);
    IF settings <> '{}' THEN
        reasons := ARRAY[why_not_configured(scope, settings, restore_erased)];
        PERFORM choose_settings(write.scope_id, settings, '{}') WHERE reasons[1] IS NULL;
    END IF;
    DELETE FROM erasures WHERE restore_erased AND mark = user_mark(scope);
    -- They get no key and no rights.
    INSERT INTO agents (name, revoked_at)
    SELECT name, revoked_at FROM jsonb_to_recordset(writers) AS writer (name text, revoked_at timestamptz)
    WHERE NOT EXISTS (SELECT FROM agents WHERE agents.name = writer.name) ON CONFLICT DO NOTHING;

    FOR sent IN SELECT jsonb_array_elements(lines) LOOP
        line := jsonb_populate_record(NULL::exported, sent);
        reason := why_not_imported(scope, line, restore_erased, false);
        reasons := array_append(reasons, reason);
        -- It was erased before a backup that lacks it was restored. It takes its place without its words, or the value
        -- before it would be current.
        IF reason = 'erased' THEN
            line.erased_at := write.now;
            sent := sent - 'lasting' || jsonb_build_object('erased_at', write.now, 'passages', '[]'::jsonb);
            reason := why_not_imported(scope, line, restore_erased, false);
        END IF;
        IF reason IS NULL THEN
            m := add_exported(write.scope_id, line, sent);
            added := added || m.id;
            cut := (m.id, sent -> 'passages', (sent ->> 'gap')::integer);
            CONTINUE WHEN CASE WHEN restore_erased AND m.kind = 'turn' AND m.erased_at IS NULL THEN index_between(m, cut) END;
            split := split || cut;
        END IF;
    END LOOP;
    PERFORM refresh_timeline(write.scope_id, added, split);

    -- As in any write, a conversation stands for its turns.
    PERFORM record_changes(write, 'store', ARRAY(
        SELECT v.id FROM unnest(added) AS new_id, memory_at(write.scope_id, new_id) AS v, cached(write.scope_id, new_id) AS t
        WHERE v.kind <> 'turn' AND v.erased_at IS NULL AND NOT t.retired ORDER BY 1));
    PERFORM record_changes(write, 'append', ARRAY(
        SELECT DISTINCT v.series_id FROM unnest(added) AS new_id, memory_at(write.scope_id, new_id) AS v, cached(write.scope_id, new_id) AS t
        WHERE v.kind = 'turn' AND v.erased_at IS NULL AND NOT t.retired AND v.series_id <> ALL (added) ORDER BY 1));
    PERFORM add_exported_links(write, lines);
    PERFORM add_exported_pins(write, lines);
    PERFORM add_exported_distillations(write.scope_id, lines, added);
    PERFORM queue_expiry(write.scope_id);
    PERFORM drop_if_unused(write.scope_id);
    RETURN reasons;
END $$;
