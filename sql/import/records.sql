-- The ordinary writes, made safe to repeat. A record that is what its origin gave last is left alone, even if an agent
-- has since replaced or retired it; any other becomes current. So does one whose replacement was erased.
-- Each returns `added`, `updated` or `unchanged` as its outcome.

-- Its metadata and its expiry. A record that gives none repeats whatever the memory has.
CREATE FUNCTION repeats_details(m memories, sent jsonb) RETURNS boolean LANGUAGE sql STABLE
RETURN repeats_metadata(m.scope_id, m.id, sent)
   AND m.expires_at IS NOT DISTINCT FROM coalesce((sent ->> 'expires_at')::timestamptz, m.expires_at);

-- The version that replaced it has been erased, so nothing is current in its place.
CREATE FUNCTION is_replaced_by_erased(given memories) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN given.retired_at IS NULL
       AND coalesce((SELECT erased_at IS NOT NULL FROM latest_version(given.scope_id, given.series_id)), false);
END $$;

CREATE FUNCTION import_document(agent agents, scope text, write write, its_origin bytea, sent jsonb)
RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    series CONSTANT bigint := series_at(write, sent ->> 'path', 'document');
    came_back CONSTANT boolean := set_pruned(write, series, its_origin, '{}');
    marks CONSTANT bytea[] := ARRAY[its_origin, seen_by(its_origin), erased_origin()];
    given CONSTANT memories := (
        SELECT m FROM memories AS m WHERE (scope_id, series_id) = (write.scope_id, series) AND has_mark(m, VARIADIC marks)
        ORDER BY id DESC LIMIT 1);
    saved jsonb;
    saved_id bigint;
BEGIN
    IF sent ->> 'markdown' IS DISTINCT FROM (SELECT markdown FROM documents WHERE (scope_id, id) = (write.scope_id, given.id))
       OR NOT repeats_details(given, sent) OR is_replaced_by_erased(given)
       -- The same text has another date under --date-order.
       OR (sent ->> 'session_date')::date <> coalesce(given.session_date, 'infinity') AND has_mark(given, its_origin)
          AND given.id = (SELECT id FROM latest_version(write.scope_id, series))
    THEN
        saved := save_note(agent.name, scope, sent);
        saved_id := saved #>> '{memory_ids,0}';
        PERFORM mark_imported(write, CASE saved ->> 'action' WHEN 'nochange' THEN seen_by(its_origin) ELSE its_origin END,
                              ARRAY[saved_id]);
        -- An agent retired these, and they are no longer what the origin gave last.
        DELETE FROM imported WHERE scope_id = write.scope_id AND origin = ANY (marks) AND id = ANY (ARRAY(
            SELECT id FROM memories WHERE (scope_id, series_id) = (write.scope_id, series) AND id > saved_id));
    END IF;
    RETURN jsonb_build_object('outcome', CASE
        WHEN came_back OR saved ->> 'action' = 'store' THEN 'added'
        WHEN saved ->> 'action' = 'supersede' THEN 'updated'
        ELSE 'unchanged' END);
END $$;

-- `refs` names every turn that the origin still has, if it is a file that people edit.
CREATE FUNCTION import_conversation(agent agents, scope text, write write, its_origin bytea, sent jsonb)
RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    series CONSTANT bigint := series_at(write, sent ->> 'path', 'conversation');
    came_back boolean := false;
    may_copy CONSTANT boolean := coalesce((sent ->> 'may_copy')::boolean, false);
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

    -- One turn whose text has changed must not hold back the new ones. Nobody edits a coding agent's log, so there
    -- a change is no clash: it comes from what this release masks.
    SELECT coalesce(jsonb_agg(turn ORDER BY place) FILTER (WHERE known.text IS NULL), '[]'),
           jsonb_agg(turn -> 'ref') FILTER (WHERE known.text <> turn ->> 'text' AND sent ->> 'witness' IS NULL
                                              AND without_spaces(known.text) <> without_spaces(turn ->> 'text'))
    INTO new_turns, clashes
    FROM jsonb_array_elements(sent -> 'turns') WITH ORDINALITY AS listed (turn, place)
    LEFT JOIN LATERAL (SELECT text FROM turns WHERE (scope_id, conversation_id, ref) = (write.scope_id, series, turn ->> 'ref')
                       LIMIT 1) AS known ON true
    WHERE NOT (may_copy AND EXISTS (
        SELECT FROM turns
        WHERE (scope_id, digest) = (write.scope_id, turn_digest(turn ->> 'speaker', turn ->> 'text', (turn ->> 'at')::timestamptz))
          AND ref = turn ->> 'ref' OFFSET 0));
    IF sent ->> 'witness' = 'hook' THEN
        SELECT coalesce(jsonb_agg(turn || '{"captured": true}'), '[]') INTO new_turns
        FROM jsonb_array_elements(new_turns) AS turn WHERE is_new_from_hook(write.scope_id, series, turn);
    ELSIF sent ->> 'witness' = 'log' AND new_turns <> '[]' THEN
        new_turns := new_from_log(write.scope_id, series, new_turns);
    END IF;
    IF series IS NULL AND new_turns = '[]' THEN
        RETURN '{"outcome": "unchanged", "turns": 0}';
    END IF;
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

-- The origin gave this value for that time, or may have, if it is erased. No time is the time of saving.
CREATE FUNCTION was_given(value memories, its_origin bytea, stated_at timestamptz) RETURNS boolean LANGUAGE sql STABLE
RETURN value.at = coalesce(stated_at, value.saved_at) AND has_mark(value, its_origin, erased_origin())
    OR stated_at IS NULL AND has_mark(value, seen_by(its_origin));

-- A value is a repeat if it is the last that its origin gave for that time. One that a later line of the
-- same file replaces, marked `replaced_in_file`, is a repeat if its origin ever gave it.
CREATE FUNCTION import_fact(write write, its_origin bytea, sent jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    stated_at CONSTANT timestamptz := sent ->> 'at';
    series CONSTANT bigint := fact_series(write.scope_id, sent ->> 'subject', sent ->> 'predicate');
    earliest CONSTANT timestamptz := coalesce(stated_at, '-infinity');
    latest CONSTANT timestamptz := coalesce(stated_at, 'infinity');
    marks CONSTANT bytea[] := ARRAY[its_origin, seen_by(its_origin), erased_origin()];
    given memories;
    repeats_line CONSTANT bytea := sha256(its_origin || timestamptz_send(stated_at));
    head memories;
    saved jsonb;
    kept memories;
BEGIN
    IF (sent -> 'replaced_in_file')::boolean THEN
        IF EXISTS (
            SELECT FROM facts AS f, memory_at(f.scope_id, f.id) AS m
            WHERE (f.scope_id, subject_key, predicate_key, md5(coalesce(object, '')))
                  = (write.scope_id, subject_key_of(sent ->> 'subject'), predicate_key_of(sent ->> 'predicate'),
                     md5(coalesce(sent ->> 'object', '')))
              AND statement IS NOT DISTINCT FROM sent ->> 'statement' AND was_given(m, its_origin, stated_at)
              AND repeats_details(m, sent))
        THEN
            RETURN '{"outcome": "unchanged"}';
        END IF;
    ELSE
        SELECT m.* INTO given FROM memories AS m
        WHERE (scope_id, series_id) = (write.scope_id, series) AND kind = 'fact' AND at BETWEEN earliest AND latest
          AND was_given(m, its_origin, stated_at)
        ORDER BY at DESC, id DESC LIMIT 1;
    END IF;

    IF EXISTS (SELECT FROM facts WHERE (scope_id, id) = (write.scope_id, given.id)
                                   AND (object, statement) IS NOT DISTINCT FROM (sent ->> 'object', sent ->> 'statement'))
       AND repeats_details(given, sent)
    THEN
        SELECT * INTO head FROM value_at(write.scope_id, series, write.now);
        IF head.erased_at IS NULL OR given.retired_at IS NOT NULL OR (head.at, head.id) < (given.at, given.id)
           OR stated_at IS NOT NULL AND EXISTS (
            SELECT FROM memories
            WHERE (scope_id, series_id) = (write.scope_id, series) AND kind = 'fact' AND (at, id) > (given.at, given.id)
              AND at <= head.at AND retired_at IS NULL AND erased_at IS NULL
              -- An earlier import's repeat of this line does not replace it.
              AND NOT has_mark(memories, repeats_line))
        THEN
            RETURN '{"outcome": "unchanged"}';
        END IF;
        -- Only erased values have replaced it. At its own date it would stay behind them.
        IF stated_at < head.at THEN
            saved := remember_fact(write, sent || jsonb_build_object('at', head.at));
            PERFORM mark_imported(write, repeats_line, ARRAY[(saved #>> '{memory_ids,0}')::bigint]);
        END IF;
    END IF;

    IF saved IS NULL THEN
        saved := remember_fact(write, sent);
        SELECT * INTO kept FROM memory_at(write.scope_id, (saved #>> '{memory_ids,0}')::bigint);
        PERFORM mark_imported(write, CASE WHEN kept.at = coalesce(stated_at, kept.saved_at) THEN its_origin ELSE seen_by(its_origin) END,
                              array_remove(ARRAY[kept.id], NULL));
        -- An agent retired these, and they are no longer what the origin gave last.
        IF (given.at, given.id) > (kept.at, kept.id) THEN
            DELETE FROM imported WHERE scope_id = write.scope_id AND origin = ANY (marks) AND id = ANY (ARRAY(
                SELECT id FROM memories AS m
                WHERE (scope_id, series_id) = (write.scope_id, series) AND kind = 'fact' AND (at, id) > (kept.at, kept.id)
                  AND at <= latest AND was_given(m, its_origin, stated_at)));
        END IF;
    END IF;
    RETURN jsonb_build_object('outcome', CASE coalesce(saved ->> 'action', 'nochange')
        WHEN 'nochange' THEN 'unchanged' WHEN 'supersede' THEN 'updated' ELSE 'added' END);
END $$;

-- An entry's origin is one record with an id of its own, so other words from it are a rewording.
CREATE FUNCTION import_entry(write write, its_origin bytea, sent jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    words CONSTANT text := sent ->> 'statement';
    stated_at CONSTANT timestamptz := sent ->> 'at';
    known CONSTANT memories := (
        SELECT m FROM entries AS e, memory_at(e.scope_id, e.id) AS m
        WHERE (e.scope_id, md5(e.statement), e.statement) = (write.scope_id, md5(words), words)
          AND (stated_at IS NULL OR stated_at = m.at) AND repeats_details(m, sent)
        ORDER BY e.id DESC LIMIT 1);
    given CONSTANT memories := (
        SELECT m FROM memories AS m
        WHERE (scope_id, series_id) = (write.scope_id, (
                  SELECT series_id FROM memory_at(write.scope_id, (
                      SELECT max(id) FROM (SELECT id FROM imported WHERE (scope_id, origin) = (write.scope_id, its_origin) OFFSET 0) AS marked))))
          AND kind = 'entry' AND has_mark(m, its_origin, erased_origin())
        ORDER BY id DESC LIMIT 1);
    reworded text;
    saved jsonb;
BEGIN
    IF known.id IS NULL OR known.id < given.id AND NOT EXISTS (
           SELECT FROM entries WHERE (scope_id, id, statement) = (write.scope_id, given.id, words) AND repeats_details(given, sent))
       OR is_replaced_by_erased(known)
    THEN
        SELECT public_id INTO reworded FROM latest_version(write.scope_id, given.series_id) WHERE erased_at IS NULL;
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
    IF sent ? 'markdown' OR jsonb_typeof(sent -> 'refs') = 'array' THEN
        PERFORM vacate_path(write, its_origin, sent ->> 'path',
                            CASE WHEN sent ? 'markdown' THEN 'document' ELSE 'conversation' END::kind);
    END IF;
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
