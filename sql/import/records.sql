-- Importing a record. If it says what its origin gave last, it is skipped, even if an agent has since replaced or
-- retired that. Any other record is an ordinary write. So is one whose replacement was erased, since nothing is current
-- in its place.

-- What the record leaves out, of a fact's statement, the metadata, the paths and the expiry, is not compared.
CREATE FUNCTION matches_record(m memories, sent jsonb) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN m.id IS NOT NULL AND repeats_metadata(m.scope_id, m.id, sent) AND repeats_paths(m.scope_id, m.id, sent)
       AND m.expires_at IS NOT DISTINCT FROM coalesce((sent ->> 'expires_at')::timestamptz, m.expires_at)
       AND CASE m.kind
           WHEN 'document' THEN (SELECT markdown = sent ->> 'markdown' FROM documents WHERE (scope_id, id) = (m.scope_id, m.id))
           WHEN 'entry' THEN (SELECT statement = sent ->> 'statement' FROM entries WHERE (scope_id, id) = (m.scope_id, m.id))
           ELSE (SELECT (object, statement) IS NOT DISTINCT FROM (sent ->> 'object', coalesce(sent ->> 'statement', statement))
                 FROM facts WHERE (scope_id, id) = (m.scope_id, m.id)) END IS TRUE;
END $$;

CREATE FUNCTION is_replaced_by_erased(m memories) RETURNS boolean LANGUAGE sql STABLE
RETURN m.retired_at IS NULL AND EXISTS (SELECT FROM latest_version(m.scope_id, m.series_id) WHERE erased_at IS NOT NULL);

CREATE FUNCTION awaiting_review(pinned_by text) RETURNS jsonb LANGUAGE sql STABLE
RETURN jsonb_build_object('outcome', 'skipped', 'reason', format(
    'It would change a memory that %s pinned, so it awaits review as a proposal.', pinned_by));

-- The outcome of a record that was given before, and was then stored as this memory.
CREATE FUNCTION given_before(m memories) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF NOT is_unsaved_proposal(m) THEN
        RETURN '{"outcome": "unchanged"}';
    END IF;
    RETURN coalesce((SELECT awaiting_review(name) FROM proposals AS p JOIN agents ON agents.id = owner_id
                     WHERE (p.scope_id, newer_id) = (m.scope_id, m.id) AND is_open LIMIT 1), '{"outcome": "unchanged"}');
END $$;

-- Notes where the memory of a write came from, and returns the write's outcome in the words of an import's report.
CREATE FUNCTION finish_import(write write, its_origin bytea, saved jsonb, is_dated boolean DEFAULT false)
RETURNS jsonb LANGUAGE plpgsql AS $$
BEGIN
    PERFORM add_source(m, its_origin, is_dated, saved ->> 'action' <> 'nochange')
    FROM memory_at(write.scope_id, (saved #>> '{memory_ids,0}')::bigint) AS m;
    PERFORM with_lasting(write, '{}', saved) WHERE saved ->> 'closed_id' IS NOT NULL;
    IF saved ? 'proposed' THEN
        RETURN awaiting_review(saved ->> 'pinned_by');
    END IF;
    RETURN jsonb_build_object('outcome', CASE saved ->> 'action'
        WHEN 'nochange' THEN 'unchanged' WHEN 'supersede' THEN 'updated' ELSE 'added' END);
END $$;

CREATE FUNCTION import_document(agent agents, scope text, write write, its_origin bytea, sent jsonb)
RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    series CONSTANT bigint := series_at(write, sent ->> 'path', 'document');
    came_back CONSTANT boolean := set_pruned(write, series, its_origin, '{}');
    given CONSTANT memories := last_given(write.scope_id, series, its_origin);
    -- The same text can have another date under --date-order.
    is_redated CONSTANT boolean := (sent ->> 'session_date')::date <> coalesce(given.session_date, 'infinity')
                               AND given.id = (SELECT id FROM latest_version(write.scope_id, series));
    result jsonb := given_before(given);
BEGIN
    IF NOT matches_record(given, sent) OR is_replaced_by_erased(given) OR is_redated THEN
        result := finish_import(write, its_origin, save_note(agent.name, scope, sent));
    END IF;
    RETURN CASE WHEN came_back THEN '{"outcome": "added"}' ELSE result END;
END $$;

CREATE FUNCTION import_fact(write write, its_origin bytea, sent jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    stated_at CONSTANT timestamptz := sent ->> 'at';
    is_dated CONSTANT boolean := stated_at IS NOT NULL;
    series CONSTANT bigint := fact_series(write.scope_id, sent ->> 'subject', sent ->> 'predicate');
    given CONSTANT memories := last_given(write.scope_id, series, its_origin, stated_at);
    head CONSTANT memories := (SELECT m FROM value_at(write.scope_id, series, write.now) AS m);
BEGIN
    -- A line that a later one of its file replaces is never the last, so it is skipped if its origin ever gave it.
    -- So is an added value, of which a file may have many.
    IF (sent -> 'replaced_in_file')::boolean OR (sent -> 'add')::boolean THEN
        IF EXISTS (
            SELECT FROM facts AS f, memory_at(f.scope_id, f.id) AS m, source_of(m, its_origin, is_dated)
            WHERE (f.scope_id, subject_key, predicate_key, md5(coalesce(object, '')))
                  = (write.scope_id, subject_key_of(sent ->> 'subject'), predicate_key_of(sent ->> 'predicate'),
                     md5(coalesce(sent ->> 'object', '')))
              AND m.at = coalesce(stated_at, m.at) AND matches_record(m, sent))
        THEN
            RETURN '{"outcome": "unchanged"}';
        END IF;
    ELSIF matches_record(given, sent) THEN
        IF head.erased_at IS NULL OR given.retired_at IS NOT NULL OR (head.at, head.id) < (given.at, given.id)
           -- Another value had replaced it before the erased one came.
           OR is_dated AND EXISTS (
               SELECT FROM memories AS m
               WHERE (scope_id, series_id, kind) = (write.scope_id, series, 'fact') AND (at, id) > (given.at, given.id)
                 AND at <= head.at AND retired_at IS NULL AND erased_at IS NULL AND NOT matches_record(m, sent))
        THEN
            RETURN given_before(given);
        ELSIF stated_at < head.at THEN
            -- At its own date it would stay behind the erased value. The file has no line of this date, so no source.
            RETURN finish_import(write, NULL, remember_fact(write, sent || jsonb_build_object('at', head.at)));
        END IF;
    END IF;
    IF adopt_values(write, series, its_origin, sent) THEN
        RETURN import_fact(write, its_origin, sent);
    END IF;
    RETURN finish_import(write, its_origin, remember_fact(write, sent), is_dated);
END $$;

-- Most entries have no origin, and are skipped if the scope has their words. One that has, such as a mem0 memory,
-- rewords the entry that its origin saved before.
CREATE FUNCTION import_entry(write write, its_origin bytea, sent jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    same CONSTANT memories := (
        SELECT m FROM entries AS e, memory_at(e.scope_id, e.id) AS m
        WHERE (e.scope_id, md5(e.statement)) = (write.scope_id, md5(sent ->> 'statement'))
          AND m.at = coalesce((sent ->> 'at')::timestamptz, m.at) AND matches_record(m, sent)
          AND (m.writer_id = write.writer_id OR distilled_turns(m.scope_id, m.id) IS NULL AND NOT is_unsaved_proposal(m))
        ORDER BY e.id DESC LIMIT 1);
    source CONSTANT sources := (
        SELECT s FROM sources AS s WHERE (scope_id, origin) = (write.scope_id, its_origin) AND owned ORDER BY id DESC LIMIT 1);
BEGIN
    -- Words that its origin has moved on from, and now goes back to, are a rewording too.
    IF same.id IS NOT NULL AND NOT is_replaced_by_erased(same)
       AND (source.id IS NULL OR same.id > source.id OR same.id = source.id AND source.is_last)
    THEN
        RETURN given_before(same);
    END IF;
    RETURN finish_import(write, its_origin, remember_entry(write, sent || jsonb_build_object('replaces', (
        SELECT latest.public_id FROM memory_at(write.scope_id, source.id) AS m, latest_version(m.scope_id, m.series_id) AS latest
        WHERE latest.erased_at IS NULL))));
END $$;

-- A transcript is a file that people edit, so it comes with the `refs` of all the turns that it still has.
CREATE FUNCTION import_conversation(agent agents, scope text, write write, its_origin bytea, sent jsonb)
RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    series CONSTANT bigint := series_at(write, sent ->> 'path', 'conversation');
    came_back boolean := false;
    edited boolean := false;
    unseen jsonb;
    new_turns jsonb;
    erased integer;
    clashes jsonb;
    saved jsonb;
BEGIN
    IF jsonb_typeof(sent -> 'refs') = 'array' THEN
        -- Whichever origin pruned it: its folder may have moved since.
        PERFORM set_pruned(write, series, origin, ARRAY(
            SELECT id FROM owned_by(write.scope_id, series, origin) WHERE kind = 'turn' AND retired))
        FROM sources WHERE (scope_id, id) = (write.scope_id, series) AND pruned;
        came_back := FOUND;
        edited := set_pruned(write, series, its_origin, ARRAY(
            SELECT id FROM turns_in(write.scope_id, series) WHERE ref NOT IN (SELECT jsonb_array_elements_text(sent -> 'refs'))));
    END IF;

    -- A turn whose text has changed is reported, and does not hold back the new ones. Nobody edits a coding agent's
    -- log, so a change there is only in what is masked.
    SELECT coalesce(jsonb_agg(turn ORDER BY place) FILTER (WHERE stored_text IS NULL), '[]'),
           jsonb_agg(turn -> 'ref') FILTER (WHERE sent ->> 'sent_by' IS NULL AND stored_text <> turn ->> 'text'
                                              AND without_spaces(stored_text) <> without_spaces(turn ->> 'text'))
    INTO unseen, clashes FROM match_turns(write.scope_id, series, sent -> 'turns', (sent -> 'may_copy')::boolean);
    -- Before pairing, or an erased "yes" of the log would be paired with one that was captured since.
    new_turns := unerased_turns(scope_name(scope), sent, unseen, is_import => true);
    erased := nullif(jsonb_array_length(unseen) - jsonb_array_length(new_turns), 0);
    IF sent ->> 'sent_by' = 'hook' THEN
        SELECT coalesce(jsonb_agg(turn || '{"captured": true}'), '[]') INTO new_turns
        FROM jsonb_array_elements(new_turns) AS turn WHERE NOT pair_captured_turn(write.scope_id, series, turn);
    ELSIF sent ->> 'sent_by' = 'log' AND new_turns <> '[]' THEN
        new_turns := pair_logged_turns(write.scope_id, series, new_turns);
    END IF;
    IF series IS NULL AND new_turns = '[]' THEN
        RETURN jsonb_build_object('outcome', CASE WHEN erased > 0 THEN 'erased' ELSE 'unchanged' END, 'turns', 0, 'erased_turns', erased);
    END IF;

    saved := save_conversation(agent.name, scope, sent || jsonb_build_object('turns', new_turns, 'restore_erased', true));
    INSERT INTO sources (scope_id, id, origin)
    SELECT write.scope_id, id, its_origin FROM (
        SELECT jsonb_array_elements_text(saved -> 'memory_ids')::bigint
        UNION ALL
        SELECT id FROM memories WHERE public_id = saved ->> 'id' AND series IS NULL) AS added (id)
    WHERE its_origin IS NOT NULL;
    RETURN jsonb_build_object('turns', saved -> 'added', 'erased_turns', erased, 'clashes', clashes, 'outcome', CASE
        WHEN series IS NULL OR came_back THEN 'added'
        WHEN edited OR saved ->> 'action' <> 'nochange' THEN 'updated'
        ELSE 'unchanged' END);
END $$;

-- A dry run makes the real write and rolls it back, so it cannot disagree with one.
CREATE FUNCTION import_record(as_agent text, scope text, origin text, sent jsonb, dry_run boolean)
RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    agent CONSTANT agents := caller(as_agent);
    its_origin CONSTANT bytea := origin_digest(agent, origin);
    write write;
    wanted CONSTANT text := sent ->> 'path';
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
    IF sent @> '{"restore_erased": true}' THEN
        DELETE FROM erasures WHERE mark = (SELECT statement_mark(scope_name(scope), sent));
    ELSIF is_erased_record(write.scope_id, scope_name(scope), sent) THEN
        -- Someone may have saved it again since.
        result := import_record(as_agent, scope, origin, sent || '{"restore_erased": true}', dry_run => true);
        PERFORM drop_if_unused(write.scope_id);
        RETURN CASE WHEN result ->> 'outcome' = 'unchanged' THEN result ELSE '{"outcome": "erased"}' END;
    END IF;
    IF wanted IS NOT NULL THEN
        sent := sent || jsonb_build_object('path', place_note(write, its_origin, sent));
    END IF;
    IF sent ? 'markdown' OR jsonb_typeof(sent -> 'refs') = 'array' THEN
        PERFORM vacate_path(write, its_origin, sent ->> 'path',
                            CASE WHEN sent ? 'markdown' THEN 'document' ELSE 'conversation' END::kind);
    END IF;
    result := CASE
        WHEN sent ? 'markdown' THEN import_document(agent, scope, write, its_origin, sent)
        WHEN sent ? 'turns' THEN import_conversation(agent, scope, write, its_origin, sent)
        WHEN sent ->> 'subject' IS NOT NULL THEN import_fact(write, its_origin, sent)
        ELSE import_entry(write, its_origin, sent) END;
    PERFORM drop_if_unused(write.scope_id) WHERE result ->> 'outcome' = 'erased';
    RETURN result || jsonb_build_object('path', nullif(sent ->> 'path', wanted));
END $$;

-- A batch is refused before it is read, even if it turns out to hold nothing to save.
CREATE FUNCTION require_import(as_agent text, scope text, restore_erased boolean) RETURNS void LANGUAGE sql STABLE
RETURN require(caller(as_agent), CASE WHEN restore_erased THEN 'erase' ELSE 'write' END, scope_name(scope));
