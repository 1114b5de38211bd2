-- `day_begins` is the first instant of `day`: a document's first version counts from its date.
CREATE OR REPLACE FUNCTION save_note(
    as_agent text, scope text, note_path text, new_markdown text, new_title text, day date,
    day_begins timestamptz, if_current text, request_id text, pieces jsonb)
RETURNS jsonb LANGUAGE plpgsql SET search_path = memory_private, pg_temp
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    write CONSTANT write := begin_write(caller(as_agent), 'write', scope, 'save_note', request_id);
    series bigint;
    before memories;
    old documents;
    saved memories;
    action text;
BEGIN
    IF write.earlier_outcome IS NOT NULL THEN
        RETURN write.earlier_outcome;
    END IF;
    series := series_at(write, note_path, 'document');
    SELECT * INTO before FROM latest_version(write.scope_id, series);
    SELECT * INTO old FROM documents WHERE (scope_id, id) = (write.scope_id, before.id);
    PERFORM require_current(if_current, CASE WHEN old.id IS NOT NULL THEN before.public_id END);
    IF old.markdown = new_markdown AND before.session_date IS NOT DISTINCT FROM day THEN
        RETURN finish_write(write, outcome(before, 'nochange'));
    END IF;

    saved := add_memory(write, 'document', series, CASE WHEN series IS NULL THEN day_begins END, day);
    IF series IS NULL THEN
        INSERT INTO paths (scope_id, series_id, path, kind) VALUES (write.scope_id, saved.id, note_path, 'document');
    END IF;
    INSERT INTO documents (scope_id, id, title, markdown) VALUES (write.scope_id, saved.id, new_title, new_markdown);
    PERFORM add_passages(write.scope_id, ARRAY[(saved.id, saved.id, NULL, pieces)::split_memory]);
    PERFORM refresh_passages(write.scope_id, ARRAY[before.id]);

    action := CASE WHEN old.id IS NULL THEN 'store' ELSE 'supersede' END;
    PERFORM record_changes(write, action, ARRAY[saved.id]);
    RETURN finish_write(write, outcome(saved, action));
END $$;
