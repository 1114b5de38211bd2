CREATE FUNCTION save_note(as_agent text, scope text, sent jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    write CONSTANT write := begin_write(
        caller(as_agent), 'write', scope, 'save_note', sent ->> 'request_id', sent ->> 'request_digest');
    series bigint;
    before memories;
    old documents;
    saved memories;
    action text;
BEGIN
    IF write.earlier_outcome IS NOT NULL THEN
        RETURN write.earlier_outcome;
    END IF;
    series := series_at(write, sent ->> 'path', 'document');
    SELECT * INTO before FROM latest_version(write.scope_id, series);
    -- A version that a ruling has replaced counts, so that saving the same text again does not undo the ruling.
    SELECT * INTO old FROM documents WHERE (scope_id, id) = (write.scope_id, before.id) AND (before.expires_at > write.now) IS NOT FALSE;
    PERFORM require_current(sent ->> 'if_current', CASE WHEN old.id IS NOT NULL THEN before.public_id END);
    IF old.markdown = sent ->> 'markdown' AND before.session_date IS NOT DISTINCT FROM (sent ->> 'session_date')::date
       AND before.expires_at IS NOT DISTINCT FROM (sent ->> 'expires_at')::timestamptz
       AND repeats_metadata(write.scope_id, before.id, sent)
    THEN
        RETURN finish_write(write, with_pin(write, sent, outcome(before, 'nochange')));
    END IF;

    -- `at` is the start of the document's date. Only its first version counts from then.
    saved := add_memory(write, 'document', series, CASE WHEN series IS NULL THEN sent ELSE sent - 'at' END);

    action := CASE WHEN old.id IS NULL THEN 'store' ELSE 'supersede' END;
    PERFORM record_changes(write, action, ARRAY[saved.id]);
    RETURN finish_write(write, with_pin(write, sent, outcome(saved, action)));
END $$;
