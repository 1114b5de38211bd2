-- Loads an export: each memory with its own id, writer and times, in its order of saving. Only what was
-- said is in the file, and the rest is derived here as it is for any write.

-- The fields of an export's line that name other memories or could clash. It `follows` an id in its series.
CREATE TYPE exported AS (
    id text, kind kind, series text, follows text, source text, retired_at timestamptz, erased_at timestamptz,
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
        UPDATE conflicts SET series_id = least(named, by_key) WHERE (scope_id, series_id) = (in_scope, greatest(named, by_key));
        UPDATE pins SET series_id = least(named, by_key) WHERE (scope_id, series_id) = (in_scope, greatest(named, by_key));
    END IF;
    RETURN least(named, by_key);
END $$;

-- Why a line cannot join what is here: `unchanged` if it has, and NULL if it can. In a dry run the lines
-- before it were not stored, so their absence means nothing.
CREATE FUNCTION why_not_imported(in_scope integer, line exported, dry_run boolean)
RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    same CONSTANT memories := (SELECT m FROM memories AS m WHERE public_id = line.id);
    series CONSTANT bigint := (memory_with(in_scope, line.series)).series_id;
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
            SELECT FROM unnest(ARRAY[line.follows, line.corrects, line.conflict ->> 'replaced'] || line.distilled_from) AS needed
            WHERE needed IS NOT NULL AND (memory_with(in_scope, needed)).id IS NULL)
        THEN 'It builds on a memory that was not imported.'
        WHEN EXISTS (SELECT FROM unnest(line.distilled_from) AS source, memory_with(in_scope, source) AS turn
                     WHERE turn.erased_at IS NOT NULL OR turn.kind <> 'turn')
        THEN 'It was distilled from something that is erased here, or is no turn.'
        WHEN before.series_id <> series
          OR before.kind <> line.kind AND (before.kind, line.kind) <> ('conversation', 'turn')
        THEN 'Its series is of another kind.'
        WHEN EXISTS (SELECT FROM memories AS m WHERE (scope_id, series_id) = (in_scope, series) AND id > before.id
                                                 AND (kind <> 'fact' OR is_spelled_as(m, line)))
        THEN 'Other versions or turns have been saved here in its place.'
        WHEN line.kind = 'turn' AND line.erased_at IS NULL AND (memory_with(in_scope, line.series)).erased_at IS NOT NULL
        THEN 'Its conversation was erased here, which is final.'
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

CREATE FUNCTION add_exported(in_scope integer, line exported, sent jsonb) RETURNS memories LANGUAGE plpgsql AS $$
DECLARE
    m memories := jsonb_populate_record(NULL::memories, sent - 'id');
BEGIN
    m.scope_id := in_scope;
    m.id := nextval('memories_id_seq');
    m.public_id := line.id;
    m.series_id := coalesce(series_for(in_scope, line), m.id);
    m.writer_id := (SELECT id FROM agents WHERE name = line.source);
    INSERT INTO memories VALUES (m.*);
    IF m.erased_at IS NULL THEN
        PERFORM add_content(m, sent || jsonb_build_object(
            CASE m.kind WHEN 'document' THEN 'markdown' ELSE 'statement' END, sent -> 'text'));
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
    INSERT INTO distilled_from (scope_id, memory_id, turn_id)
    SELECT DISTINCT in_scope, m.id, (memory_with(in_scope, source)).id FROM unnest(line.distilled_from) AS source;
    PERFORM add_source(m, decode(origin, 'hex'), dated, owned, is_last, pruned)
    FROM jsonb_to_recordset(line.origins) AS source (origin text, dated boolean, owned boolean, is_last boolean, pruned boolean);
    RETURN m;
END $$;

-- Adds those that are not here yet, and whose two sides are.
CREATE FUNCTION add_exported_rulings(write write, lines jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    added rulings[];
    ruling rulings;
    ruled bigint[];
BEGIN
    WITH stored AS (
        INSERT INTO rulings (scope_id, memory_id, other_id, relation, writer_id, at, saved_at)
        SELECT write.scope_id, one.id, other.id, r.relation, (SELECT id FROM agents WHERE name = r.source), r.at, r.saved_at
        FROM jsonb_array_elements(lines) AS line,
             jsonb_to_recordset(line -> 'rulings')
                 AS r (id text, other text, relation text, source text, at timestamptz, saved_at timestamptz),
             memory_with(write.scope_id, r.id) AS one, memory_with(write.scope_id, r.other) AS other
        WHERE one.id <> other.id
        ON CONFLICT DO NOTHING RETURNING rulings AS r
    )
    SELECT array_agg(r) INTO added FROM stored;
    -- With those made here, they may close a circle in which nothing is current. The latest give way.
    FOR ruling IN SELECT * FROM unnest(added) WHERE relation = 'replaces' ORDER BY saved_at DESC LOOP
        IF is_in_circle(write.scope_id, ruling.other_id) AND is_in_circle(write.scope_id, ruling.memory_id) THEN
            DELETE FROM rulings WHERE (scope_id, memory_id, other_id, saved_at)
                                    = (write.scope_id, ruling.memory_id, ruling.other_id, ruling.saved_at);
            added := array_remove(added, ruling);
        END IF;
    END LOOP;
    SELECT array_agg(DISTINCT side) INTO ruled FROM unnest(added), unnest(ARRAY[memory_id, other_id]) AS side;
    IF ruled IS NOT NULL THEN
        -- A conflict that was here already follows its last ruling, unless it was answered after that.
        UPDATE conflicts AS c SET settled_at = (
            SELECT CASE WHEN relation = 'settles' THEN coalesce(c.settled_at, at) WHEN c.settled_at > saved_at THEN c.settled_at END
            FROM last_ruling(c.scope_id, c.fact_id, c.replaced_id, 'infinity'))
        WHERE scope_id = write.scope_id AND fact_id = ANY (ruled)
          AND EXISTS (SELECT FROM last_ruling(c.scope_id, c.fact_id, c.replaced_id, 'infinity'));
        PERFORM refresh_passages(write.scope_id, ruled);
        PERFORM record_changes(write, 'relate', ruled);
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

CREATE FUNCTION index_exported(in_scope integer, added bigint[], split split_memory[])
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    touched_series CONSTANT bigint[] := ARRAY(
        SELECT DISTINCT m.series_id FROM unnest(added) AS new_id, memory_at(in_scope, new_id) AS m WHERE m.kind <> 'turn');
BEGIN
    PERFORM recount(in_scope, added);
    PERFORM add_passages(in_scope, part) FROM in_indexing_order(in_scope, split) AS part;
    PERFORM refresh_passages(in_scope, ARRAY(
        SELECT id FROM memories WHERE scope_id = in_scope AND series_id = ANY (touched_series)
        UNION
        SELECT corrected_id FROM corrections WHERE scope_id = in_scope AND series_id = ANY (touched_series)));
END $$;

-- As why_not_imported. An export's language is for a scope that has no memory yet, and none chosen.
CREATE FUNCTION why_not_language(scope text, language_name text) RETURNS text LANGUAGE sql STABLE
RETURN CASE WHEN language_named(language_name) IS NULL THEN 'This Postgres has no such language.' ELSE (
    SELECT CASE WHEN language = language_named(language_name) THEN 'unchanged'
                WHEN language <> 'english' OR passage_count + history_count > 0
                THEN format('The scope is in %s here, and stays so. Use configure_scope.', language) END
    FROM scopes WHERE name = scope) END;

-- Returns why_not_language if a language is given, and then why_not_imported for each line, in order. It is for admins,
-- because a line names its own writer.
CREATE FUNCTION import_snapshot(as_agent text, scope text, language_name text, writers jsonb, lines jsonb, dry_run boolean)
RETURNS text[] LANGUAGE plpgsql SET search_path = memory_private, pg_temp
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    write write;
    sent jsonb;
    line exported;
    m memories;
    reasons text[] := '{}';
    added bigint[] := '{}';
    split split_memory[] := '{}';
BEGIN
    PERFORM require_admin(as_agent, 'import an export, because it says who wrote each thing');
    IF dry_run THEN
        RETURN ARRAY(SELECT why_not_language(scope_name(scope), language_name) WHERE language_name IS NOT NULL)
            || ARRAY(SELECT why_not_imported((SELECT id FROM scopes WHERE name = scope_name(scope)), each_line, true)
                     FROM jsonb_populate_recordset(NULL::exported, lines) AS each_line);
    END IF;
    write := begin_write(caller(as_agent), 'write', scope, 'import', NULL);
    IF language_name IS NOT NULL THEN
        reasons := ARRAY[why_not_language(scope_name(scope), language_name)];
        PERFORM set_language(write.scope_id, language_named(language_name)) WHERE reasons[1] IS NULL;
    END IF;
    -- They get no key and no rights.
    INSERT INTO agents (name, revoked_at)
    SELECT name, revoked_at FROM jsonb_to_recordset(writers) AS writer (name text, revoked_at timestamptz)
    WHERE NOT EXISTS (SELECT FROM agents WHERE agents.name = writer.name) ON CONFLICT DO NOTHING;

    FOR sent IN SELECT jsonb_array_elements(lines) LOOP
        line := jsonb_populate_record(NULL::exported, sent);
        reasons := array_append(reasons, why_not_imported(write.scope_id, line, false));
        IF reasons[cardinality(reasons)] IS NULL THEN
            m := add_exported(write.scope_id, line, sent);
            added := added || m.id;
            split := split || (m.id, sent -> 'passages', (sent ->> 'gap')::integer)::split_memory;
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
    PERFORM add_exported_rulings(write, lines);
    PERFORM add_exported_pins(write, lines);
    PERFORM add_exported_distillations(write.scope_id, lines, added);
    RETURN reasons;
END $$;
