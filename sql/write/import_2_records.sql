-- The ordinary writes, made safe to repeat: a record that was imported before is left alone, even if an
-- agent has since replaced or retired it. Each returns `added`, `updated` or `unchanged` as its outcome.

CREATE FUNCTION import_document(agent agents, scope text, write write, its_origin bytea, sent jsonb)
RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    series CONSTANT bigint := series_at(write, sent ->> 'path', 'document');
    came_back CONSTANT boolean := set_pruned(write, series, its_origin, '{}');
    saved jsonb;
BEGIN
    IF sent ->> 'markdown' IS DISTINCT FROM (
        SELECT markdown FROM documents
        WHERE (scope_id, id) = (write.scope_id, (SELECT max(id) FROM imported_in(write.scope_id, series, its_origin))))
    THEN
        saved := save_note(agent.name, scope, sent);
    END IF;
    -- A version that was already there is somebody else's, and pruning must not take it.
    IF saved ->> 'action' <> 'nochange' THEN
        PERFORM mark_imported(write, its_origin, ARRAY[(saved #>> '{memory_ids,0}')::bigint]);
    END IF;
    RETURN jsonb_build_object('outcome', CASE
        WHEN came_back OR saved ->> 'action' = 'store' THEN 'added'
        WHEN saved ->> 'action' = 'supersede' THEN 'updated'
        ELSE 'unchanged' END);
END $$;

CREATE FUNCTION unspaced(words text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN regexp_replace(normalize(words, NFKC), '\s+', '', 'g');

-- `refs` names every turn that the origin still has, if it is a file that people edit.
CREATE FUNCTION import_conversation(agent agents, scope text, write write, its_origin bytea, sent jsonb)
RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    series CONSTANT bigint := series_at(write, sent ->> 'path', 'conversation');
    came_back boolean := false;
    edited boolean := false;
    new_turns jsonb;
    clashes jsonb;
    saved jsonb;
BEGIN
    IF jsonb_typeof(sent -> 'refs') = 'array' THEN
        -- Its file may come back in a folder that has moved.
        PERFORM set_pruned(write, series, origin, ARRAY(
            SELECT id FROM imported_in(write.scope_id, series, origin) WHERE kind = 'turn' AND retired_at IS NOT NULL))
        FROM imported WHERE (scope_id, id) = (write.scope_id, series) AND pruned;
        came_back := FOUND;
        edited := set_pruned(write, series, its_origin, ARRAY(
            SELECT id FROM imported_in(write.scope_id, series, its_origin) JOIN turns USING (scope_id, id)
            WHERE ref NOT IN (SELECT jsonb_array_elements_text(sent -> 'refs'))));
    END IF;

    -- One turn whose text has changed must not hold back the new ones.
    SELECT coalesce(jsonb_agg(turn ORDER BY place) FILTER (WHERE known.text IS NULL), '[]'),
           jsonb_agg(turn -> 'ref') FILTER (WHERE known.text <> turn ->> 'text'
                                              AND unspaced(known.text) <> unspaced(turn ->> 'text'))
    INTO new_turns, clashes
    FROM jsonb_array_elements(sent -> 'turns') WITH ORDINALITY AS listed (turn, place)
    LEFT JOIN LATERAL (SELECT text FROM turns WHERE (scope_id, conversation_id, ref) = (write.scope_id, series, turn ->> 'ref')
                       LIMIT 1) AS known ON true;
    saved := save_conversation(agent.name, scope, sent || jsonb_build_object('turns', new_turns));
    PERFORM mark_imported(write, its_origin, ARRAY(
        SELECT jsonb_array_elements_text(saved -> 'memory_ids')::bigint WHERE (saved ->> 'added')::integer > 0
        UNION ALL
        SELECT id FROM memories WHERE public_id = saved ->> 'id' AND series IS NULL));
    RETURN jsonb_build_object('turns', saved -> 'added', 'clashes', clashes, 'outcome', CASE
        WHEN series IS NULL OR came_back THEN 'added'
        WHEN edited OR saved ->> 'action' <> 'nochange' THEN 'updated'
        ELSE 'unchanged' END);
END $$;

-- A value is a repeat if it is the last that its origin gave for that time. One that a later line of the
-- same file replaces, marked `replaced_in_file`, is a repeat if its origin ever gave it.
CREATE FUNCTION import_fact(write write, its_origin bytea, sent jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    stated_at CONSTANT timestamptz := sent ->> 'at';
    series CONSTANT bigint := fact_series(write.scope_id, sent ->> 'subject', sent ->> 'predicate');
    saved jsonb;
BEGIN
    IF NOT EXISTS (
        SELECT FROM (SELECT scope_id, id FROM imported_in(write.scope_id, series, its_origin)
                     WHERE kind = 'fact' AND at = coalesce(stated_at, saved_at)
                       -- For the index.
                       AND at BETWEEN coalesce(stated_at, '-infinity') AND coalesce(stated_at, 'infinity')
                     ORDER BY at DESC, id DESC LIMIT CASE WHEN NOT (sent -> 'replaced_in_file')::boolean THEN 1 END) AS given
        JOIN facts USING (scope_id, id)
        WHERE (object, statement) IS NOT DISTINCT FROM (sent ->> 'object', sent ->> 'statement'))
    THEN
        saved := remember_fact(write, sent);
        PERFORM mark_imported(write, its_origin, ARRAY(SELECT jsonb_array_elements_text(saved -> 'memory_ids')::bigint));
    END IF;
    RETURN jsonb_build_object('outcome', CASE coalesce(saved ->> 'action', 'nochange')
        WHEN 'nochange' THEN 'unchanged' WHEN 'supersede' THEN 'updated' ELSE 'added' END);
END $$;

-- An entry's origin is one record with an id of its own, so other words from it are a rewording.
CREATE FUNCTION import_entry(write write, its_origin bytea, sent jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    words CONSTANT text := sent ->> 'statement';
    stated_at CONSTANT timestamptz := sent ->> 'at';
    reworded text;
    saved jsonb;
BEGIN
    IF NOT EXISTS (
        SELECT FROM entries AS e, memory_at(e.scope_id, e.id) AS m
        WHERE (e.scope_id, md5(e.statement), e.statement) = (write.scope_id, md5(words), words)
          AND (stated_at IS NULL OR stated_at = m.at))
    THEN
        SELECT newest.public_id INTO reworded
        FROM imported AS mark, memory_at(mark.scope_id, mark.id) AS m, latest_version(m.scope_id, m.series_id) AS newest
        WHERE (mark.scope_id, mark.origin) = (write.scope_id, its_origin) AND m.kind = 'entry' AND newest.erased_at IS NULL
        ORDER BY newest.id DESC LIMIT 1;
        saved := remember_entry(write, sent || jsonb_build_object('replaces', reworded));
        PERFORM mark_imported(write, its_origin, ARRAY[(saved #>> '{memory_ids,0}')::bigint]);
    END IF;
    RETURN jsonb_build_object('outcome', CASE saved ->> 'action'
        WHEN 'store' THEN 'added' WHEN 'supersede' THEN 'updated' ELSE 'unchanged' END);
END $$;

-- A dry run makes the real write and rolls it back, so it cannot disagree with one.
CREATE FUNCTION import_record(as_agent text, scope text, origin text, sent jsonb, dry_run boolean)
RETURNS jsonb LANGUAGE plpgsql SET search_path = memory_private, pg_temp
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    agent CONSTANT agents := caller(as_agent);
    its_origin CONSTANT bytea := origin_digest(agent, origin);
    write write;
    result jsonb;
BEGIN
    IF dry_run THEN
        BEGIN
            result := import_record(as_agent, scope, origin, sent, false);
            RAISE SQLSTATE 'PR200';
        EXCEPTION WHEN SQLSTATE 'PR200' THEN
            RETURN result;
        END;
    END IF;
    write := begin_write(agent, 'write', scope, 'import', NULL);
    RETURN CASE
        WHEN sent ? 'markdown' THEN import_document(agent, scope, write, its_origin, sent)
        WHEN sent ? 'turns' THEN import_conversation(agent, scope, write, its_origin, sent)
        WHEN sent ->> 'subject' IS NOT NULL THEN import_fact(write, its_origin, sent)
        ELSE import_entry(write, its_origin, sent) END;
END $$;

-- A batch is refused before it is read, even if it turns out to hold nothing to save.
CREATE FUNCTION require_write(as_agent text, scope text) RETURNS void
LANGUAGE sql STABLE SET search_path = memory_private, pg_temp
RETURN require(caller(as_agent), 'write', scope_name(scope));
