CREATE TYPE sent_turn AS (
    speaker text, text text, at timestamptz, session_date date, undated boolean, ref text, passages jsonb,
    captured boolean, prompt_id text);

CREATE FUNCTION turn_digest(speaker text, words text, at timestamptz) RETURNS bytea
LANGUAGE sql STABLE
RETURN sha256(convert_to(extract(epoch FROM at) || ' ' || length(speaker) || ' ' || speaker || words, 'UTF8'));

-- The turns that the conversation does not have yet. One is a repeat by its ref; with no ref, by its
-- speaker, text and explicit time.
CREATE FUNCTION unseen_turns(in_scope integer, conversation bigint, sent jsonb)
RETURNS sent_turn[] LANGUAGE plpgsql AS $$
DECLARE
    unseen sent_turn[];
    clashing_ref text;
BEGIN
    WITH numbered AS (
        SELECT turn.*, turn_digest(speaker, text, at) AS digest,
               (SELECT known.text FROM turns AS known
                WHERE (scope_id, conversation_id, known.ref) = (in_scope, conversation, turn.ref)) AS known_text
        FROM jsonb_populate_recordset(NULL::sent_turn, sent) WITH ORDINALITY AS turn
    ), judged AS (
        SELECT numbered.*,
               ref IS NOT NULL AND text <> coalesce(known_text, first_value(text) OVER same_ref) AS clashes,
               CASE WHEN ref IS NOT NULL THEN known_text IS NOT NULL OR row_number() OVER same_ref > 1
                    WHEN digest IS NOT NULL THEN row_number() OVER same_digest > 1 OR EXISTS (
                        SELECT FROM turns AS known
                        WHERE (scope_id, conversation_id, known.digest) = (in_scope, conversation, numbered.digest)
                        OFFSET 0)
                    ELSE false END AS repeats
        FROM numbered
        WINDOW same_ref AS (PARTITION BY ref ORDER BY ordinality), same_digest AS (PARTITION BY digest ORDER BY ordinality)
    )
    SELECT array_agg((speaker, text, at, session_date, undated, ref, passages, captured, prompt_id)::sent_turn
                     ORDER BY ordinality) FILTER (WHERE NOT repeats),
           min(ref) FILTER (WHERE clashes)
    INTO unseen, clashing_ref FROM judged;

    IF clashing_ref IS NOT NULL THEN
        PERFORM refuse(409, format('The ref %s already names a turn with other text. Turns never change: give this '
                                   'one a new ref, or correct the old one with remember.', to_json(clashing_ref)));
    END IF;
    RETURN coalesce(unseen, '{}');
END $$;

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

    PERFORM recount(write.scope_id, ids);
    PERFORM add_passages(write.scope_id, ARRAY(
        SELECT (ids[ordinality], passages, 0)::split_memory FROM unnest(unseen) WITH ORDINALITY));
    PERFORM queue_distilling(write.scope_id, ARRAY[conversation]) WHERE ids <> '{}';
    RETURN ids;
END $$;

CREATE FUNCTION save_conversation(as_agent text, scope text, sent jsonb)
RETURNS jsonb LANGUAGE plpgsql SET search_path = memory_private, pg_temp
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    write CONSTANT write := begin_write(
        caller(as_agent), 'write', scope, 'save_conversation', sent ->> 'request_id', sent ->> 'request_digest');
    new_title CONSTANT text := sent ->> 'title';
    series bigint;
    conversation memories;
    unseen sent_turn[];
    added bigint[];
    action text;
BEGIN
    IF write.earlier_outcome IS NOT NULL THEN
        RETURN write.earlier_outcome;
    END IF;
    series := series_at(write, sent ->> 'path', 'conversation');
    unseen := unseen_turns(write.scope_id, series, sent -> 'turns');

    IF series IS NULL THEN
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
        -- Like its title, a conversation's metadata has no versions.
        IF NOT repeats_metadata(write.scope_id, series, sent) THEN
            DELETE FROM metadata WHERE (scope_id, id) = (write.scope_id, series);
            PERFORM add_metadata(write.scope_id, series, sent);
            action := CASE action WHEN 'append' THEN action ELSE 'retitle' END;
        END IF;
    END IF;

    added := append_turns(write, conversation.id, unseen);
    IF action <> 'nochange' THEN
        PERFORM record_changes(write, action, ARRAY[conversation.id]);
    END IF;
    RETURN finish_write(write, outcome(conversation, action) || jsonb_build_object(
        'added', cardinality(added),
        -- A retry learns whether the turns that it sent before are indexed by now.
        'memory_ids', CASE WHEN cardinality(added) > 0 THEN added ELSE ARRAY(
            SELECT id FROM memories WHERE (scope_id, series_id) = (write.scope_id, series)
            ORDER BY id DESC LIMIT jsonb_array_length(sent -> 'turns')) END));
END $$;
