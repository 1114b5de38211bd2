CREATE FUNCTION save_document(write write, sent jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    series CONSTANT bigint := series_at(write, sent ->> 'path', 'document');
    before memories;
    old documents;
    saved memories;
    action text;
    proposal jsonb;
BEGIN
    SELECT * INTO before FROM latest_version(write.scope_id, series);
    -- A version that a ruling has replaced counts, so that saving the same text again does not undo the ruling.
    SELECT * INTO old FROM documents WHERE (scope_id, id) = (write.scope_id, before.id) AND (before.expires_at > write.now) IS NOT FALSE;
    PERFORM require_current(sent ->> 'if_current', CASE WHEN old.id IS NOT NULL THEN before.public_id END);
    IF old.markdown = sent ->> 'markdown' AND before.session_date IS NOT DISTINCT FROM (sent ->> 'session_date')::date
       AND before.expires_at IS NOT DISTINCT FROM (sent ->> 'expires_at')::timestamptz
       AND repeats_metadata(write.scope_id, before.id, sent)
    THEN
        RETURN outcome(before, 'nochange');
    END IF;

    IF series IS NOT NULL THEN
        proposal := propose_if_pinned(write, 'document', series, sent - 'at', followed_in(write, series));
        IF proposal IS NOT NULL THEN
            RETURN proposal;
        END IF;
    END IF;

    -- `at` is the start of the document's date. Only its first version counts from then.
    saved := add_memory(write, 'document', series, CASE WHEN series IS NULL THEN sent ELSE sent - 'at' END);

    action := CASE WHEN old.id IS NULL THEN 'store' ELSE 'supersede' END;
    PERFORM record_changes(write, action, ARRAY[saved.id]);
    RETURN outcome(saved, action);
END $$;

CREATE FUNCTION save_note(as_agent text, scope text, sent jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    write CONSTANT write := begin_write(
        caller(as_agent), 'write', scope, 'save_note', sent ->> 'request_id', sent ->> 'request_digest');
BEGIN
    RETURN coalesce(write.earlier_outcome, finish_write(write, with_pin(write, sent, save_document(write, sent))));
END $$;
