CREATE TYPE sent_turn AS (
    speaker text, text text, at timestamptz, session_date date, undated boolean, ref text, passages jsonb,
    captured boolean, prompt_id text);

CREATE FUNCTION turn_digest(speaker text, words text, at timestamptz) RETURNS bytea
LANGUAGE sql STABLE
RETURN sha256(convert_to(extract(epoch FROM at) || ' ' || length(speaker) || ' ' || speaker || words, 'UTF8'));

-- Gives each turn that was sent the text of the one that it repeats, stored or earlier in the list, or NULL if it is new.
-- A turn is known by its ref or, with none, by its speaker, text and explicit time. With `may_copy`, for a chat that
-- was branched from another, one with the same ref, speaker, text and time counts in any conversation.
CREATE FUNCTION match_turns(in_scope integer, conversation bigint, sent jsonb, may_copy boolean DEFAULT false)
RETURNS TABLE (place bigint, turn jsonb, stored_text text) LANGUAGE sql STABLE AS $$
    SELECT place, turn, CASE
        WHEN may_copy AND EXISTS (SELECT FROM turns WHERE (scope_id, digest, ref) = (in_scope, its.digest, its.ref) OFFSET 0)
            THEN its.text
        WHEN its.ref IS NOT NULL THEN coalesce(
            (SELECT text FROM turns WHERE (scope_id, conversation_id, ref) = (in_scope, conversation, its.ref)),
            first_value(its.text) OVER (PARTITION BY its.ref ORDER BY place ROWS UNBOUNDED PRECEDING EXCLUDE CURRENT ROW))
        WHEN its.digest IS NOT NULL THEN coalesce(
            (SELECT text FROM turns WHERE (scope_id, conversation_id, digest) = (in_scope, conversation, its.digest) LIMIT 1),
            lag(its.text) OVER (PARTITION BY its.digest ORDER BY place)) END
    FROM jsonb_array_elements(sent) WITH ORDINALITY AS listed (turn, place), LATERAL (
        SELECT turn ->> 'ref' AS ref, turn ->> 'text' AS text,
               turn_digest(turn ->> 'speaker', turn ->> 'text', (turn ->> 'at')::timestamptz) AS digest OFFSET 0) AS its
$$;

CREATE FUNCTION append_turns(write write, conversation bigint, unseen sent_turn[])
RETURNS bigint[] LANGUAGE plpgsql AS $$
DECLARE
    ids CONSTANT bigint[] := ARRAY(SELECT nextval('memories_id_seq') FROM unnest(unseen));
BEGIN
    WITH turn AS (
        SELECT ids[ordinality] AS id, * FROM unnest(unseen) WITH ORDINALITY
    ), identified AS (
        INSERT INTO memories (scope_id, id, public_id, kind, series_id, writer_id, at, saved_at, session_date, undated)
        SELECT write.scope_id, id, new_public_id(), 'turn', conversation, write.writer_id, coalesce(at, write.now), write.now,
               session_date, undated
        FROM turn
    )
    INSERT INTO turns (scope_id, id, conversation_id, speaker, text, ref, digest, captured, prompt_id)
    SELECT write.scope_id, id, conversation, speaker, text, ref, turn_digest(speaker, text, at), captured, prompt_id
    FROM turn;

    PERFORM refresh_timeline(write.scope_id, ids, ARRAY(
        SELECT (ids[ordinality], passages, 0)::split_memory FROM unnest(unseen) WITH ORDINALITY));
    PERFORM require_room(write), queue_distilling(write.scope_id, ARRAY[conversation]), queue_expiry(write.scope_id) WHERE ids <> '{}';
    RETURN ids;
END $$;

CREATE FUNCTION save_conversation(as_agent text, scope text, sent jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    write CONSTANT write := begin_write(
        caller(as_agent), 'write', scope, 'save_conversation', sent ->> 'request_id', sent ->> 'request_digest');
    new_title CONSTANT text := sent ->> 'title';
    series bigint;
    conversation memories;
    new_turns jsonb;
    erased integer;
    unseen sent_turn[];
    clashing_ref text;
    added bigint[];
    action text;
BEGIN
    IF write.earlier_outcome IS NOT NULL THEN
        RETURN write.earlier_outcome;
    END IF;
    series := series_at(write, sent ->> 'path', 'conversation');
    SELECT coalesce(jsonb_agg(turn ORDER BY place) FILTER (WHERE stored_text IS NULL), '[]'),
           min(turn ->> 'ref') FILTER (WHERE stored_text <> turn ->> 'text')
    INTO new_turns, clashing_ref FROM match_turns(write.scope_id, series, sent -> 'turns');
    IF clashing_ref IS NOT NULL THEN
        PERFORM refuse(409, format('The ref %s already names a turn with other text. Turns never change: give this '
                                   'one a new ref, or correct the old one with remember.', to_json(clashing_ref)));
    END IF;
    unseen := ARRAY(SELECT jsonb_populate_recordset(NULL::sent_turn, unerased_turns(scope_name(scope), sent, new_turns, is_import => false)));
    erased := nullif(jsonb_array_length(new_turns) - cardinality(unseen), 0);

    IF series IS NULL AND erased > 0 AND cardinality(unseen) = 0 THEN
        PERFORM refuse(409, 'Each of these turns was saved before and has been erased, so nothing was saved.');
    ELSIF series IS NULL THEN
        conversation := add_memory(write, 'conversation', NULL, sent - 'turns' || jsonb_build_object(
            'at', (unseen[1]).at, 'session_date', (unseen[1]).session_date));
        action := 'store';
    ELSE
        SELECT * INTO conversation FROM memories WHERE (scope_id, id) = (write.scope_id, series);
        IF conversation.retired_at IS NOT NULL AND cardinality(unseen) > 0 THEN
            PERFORM refuse(409, format('The conversation at that path is retired, so new turns would be hidden. '
                                       'Restore %s, or use another path.', conversation.public_id));
        END IF;
        UPDATE paths SET title = new_title
        WHERE (scope_id, series_id) = (write.scope_id, series) AND new_title <> coalesce(title, '');
        action := CASE WHEN cardinality(unseen) > 0 THEN 'append' WHEN FOUND THEN 'retitle' ELSE 'nochange' END;
        IF NOT repeats_metadata(write.scope_id, series, sent) THEN
            PERFORM unshare_metadata(write.scope_id, series);
            PERFORM replace_metadata(write.scope_id, series, sent -> 'metadata');
            action := CASE action WHEN 'append' THEN action ELSE 'retitle' END;
        END IF;
    END IF;

    added := append_turns(write, conversation.id, unseen);
    IF action <> 'nochange' THEN
        PERFORM record_changes(write, action, ARRAY[conversation.id]);
    END IF;
    RETURN finish_write(write, outcome(conversation, action) || jsonb_build_object(
        'added', cardinality(added), 'erased', erased,
        -- A retry learns whether the turns that it sent before are indexed by now.
        'memory_ids', CASE WHEN cardinality(added) > 0 THEN added ELSE ARRAY(
            SELECT id FROM memories WHERE (scope_id, series_id) = (write.scope_id, series)
            ORDER BY id DESC LIMIT jsonb_array_length(sent -> 'turns')) END));
END $$;
