-- Masks secrets that are already stored. The service reads a memory's texts, masks and cuts them, and gives them back.
-- This is the only change that is ever made to what was said. Ids, dates, pins and links stay.

-- A turn's title is its conversation's, and so is metadata that it shares. `digest` shows whether the texts have changed since.
CREATE FUNCTION stored_texts(in_scope integer, memory bigint) RETURNS SETOF jsonb LANGUAGE sql STABLE AS $$
    SELECT texts || jsonb_build_object('digest', md5(texts::text))
    FROM details_at(in_scope, memory) AS d, jsonb_build_object(
        'scope', d.scope, 'memory_id', d.memory_id, 'id', d.id, 'kind', d.kind, 'session_date', d.session_date, 'path', d.note_path,
        'subject', d.subject, 'predicate', d.predicate, 'object', d.object, 'text', d.text, 'speaker', d.speaker, 'via', d.via,
        'title', CASE WHEN d.kind <> 'turn' THEN d.title END, 'metadata', metadata_at(in_scope, memory)) AS texts
$$;

-- The next page of these scopes' memories, with history and what is retired. `next` is NULL on the last.
CREATE FUNCTION page_of_texts(as_agent text, scope text, after_scope integer, after_id bigint) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
DECLARE
    at_most CONSTANT integer := 500;
    room integer := 1000000;
    scope_ids integer[];
    memory record;
    page jsonb[] := '{}';
BEGIN
    PERFORM require_admin(as_agent, 'mask what is stored');
    scope_ids := readable_scopes(caller(as_agent), scope);
    FOR memory IN
        SELECT m.*, texts FROM (
            SELECT own.* FROM unnest(scope_ids) AS wanted, LATERAL (
                SELECT scope_id, id FROM memories
                WHERE scope_id = wanted AND id > CASE wanted WHEN after_scope THEN after_id ELSE 0 END AND erased_at IS NULL
                ORDER BY id LIMIT at_most) AS own
            WHERE wanted >= after_scope LIMIT at_most) AS m, stored_texts(m.scope_id, m.id) AS texts
    LOOP
        page := page || memory.texts;
        room := room - length(memory.texts::text);
        IF room <= 0 OR cardinality(page) = at_most THEN
            RETURN jsonb_build_object('memories', page, 'next', memory.scope_id || '.' || memory.id);
        END IF;
    END LOOP;
    RETURN jsonb_build_object('memories', page);
END $$;

-- The memories that a write may be repeating: those with its path, subject and predicate, or none, and one of its texts.
CREATE FUNCTION texts_sent_before(as_agent text, scope text, sent jsonb) RETURNS SETOF jsonb LANGUAGE plpgsql STABLE AS $$
DECLARE
    in_scope CONSTANT integer := (SELECT id FROM scopes WHERE name = scope);
    digests CONSTANT text[] := ARRAY(SELECT jsonb_array_elements_text(sent -> 'digests'));
    series CONSTANT bigint := (SELECT series_id FROM path_at(in_scope, sent ->> 'path'));
BEGIN
    PERFORM require(caller(as_agent), 'write', scope);
    RETURN QUERY
    SELECT texts FROM (
        SELECT id FROM memories AS m
        WHERE (scope_id, series_id) = (in_scope, series)
          AND (kind = 'conversation' OR (SELECT md5(text) FROM contents WHERE (scope_id, id) = (m.scope_id, m.id)) = ANY (digests))
        UNION ALL
        SELECT id FROM facts
        WHERE (scope_id, subject_key, predicate_key) = (in_scope, subject_key_of(sent ->> 'subject'), predicate_key_of(sent ->> 'predicate'))
          AND md5(coalesce(object, '')) = ANY (digests)
        UNION ALL
        SELECT id FROM entries WHERE sent ->> 'path' IS NULL AND scope_id = in_scope AND md5(statement) = ANY (digests)
    ) AS same, stored_texts(in_scope, same.id) AS texts
    ORDER BY same.id;
END $$;

-- Words that were stored unmasked and then erased would come back masked, under other marks. So those are added.
-- `as_sent` and `masked` are one write in its two forms, each with its turns in the same order.
CREATE FUNCTION mark_as_masked(as_agent text, scope text, as_sent jsonb, masked jsonb, is_import boolean) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    path CONSTANT text := as_sent ->> 'path';
    allowed jsonb;
BEGIN
    PERFORM require(caller(as_agent), 'write', scope);
    PERFORM add_marks(ARRAY[statement_mark(scope, masked)], until) FROM erasures WHERE mark = statement_mark(scope, as_sent);

    allowed := unerased_turns(scope, as_sent, as_sent -> 'turns', is_import);
    PERFORM add_marks(ARRAY[turn_mark(scope, path, speaker, without_spaces(text), ref, at)], coalesce(at, now()))
    FROM ROWS FROM (jsonb_array_elements(as_sent -> 'turns'), jsonb_array_elements(masked -> 'turns')) AS forms (turn, masked_turn),
         jsonb_to_record(masked_turn) AS its (speaker text, text text, ref text, at timestamptz)
    WHERE turn NOT IN (SELECT jsonb_array_elements(allowed));

    -- In a file that was edited around an erased set of sentences, the set is all but the sentences that the edit added.
    IF holds_erased(scope, path, as_sent ->> 'markdown') THEN
        PERFORM add_marks(marks || set_mark(marks), now()) FROM unnest('{all,gone}'::text[]) AS of_set, LATERAL (
            SELECT array_agg(sentence_mark(scope, path, of_set, words)) FROM (
                SELECT sentences_of(masked ->> 'markdown')
                EXCEPT
                SELECT words FROM sentences_of(as_sent ->> 'markdown') AS words
                WHERE NOT was_erased(ARRAY[sentence_mark(scope, path, of_set, words)], NULL)) AS erased (words)) AS sets (marks)
        WHERE was_erased(ARRAY(
            SELECT set_mark(array_agg(mark))
            FROM sentences_of(as_sent ->> 'markdown') AS words, sentence_mark(scope, path, of_set, words) AS mark
            WHERE was_erased(ARRAY[mark], NULL)), NULL);
    END IF;
END $$;

-- Guesses about the old words go, and the memories that they paired are compared again.
CREATE FUNCTION compare_afresh(in_scope integer, memory bigint) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    paired bigint[];
BEGIN
    WITH as_newer AS (
        DELETE FROM similar_pairs WHERE (scope_id, newer_id) = (in_scope, memory) AND likeness IS NOT NULL RETURNING newer_id, older_id
    ), as_older AS (
        DELETE FROM similar_pairs WHERE (scope_id, older_id) = (in_scope, memory) AND likeness IS NOT NULL RETURNING newer_id, older_id
    ), pair AS (
        TABLE as_newer UNION ALL TABLE as_older
    ), unread AS (
        DELETE FROM jobs USING pair WHERE (scope_id, memory_id, other_id) = (in_scope, newer_id, older_id)
    ), queued AS (
        INSERT INTO jobs (scope_id, kind, memory_id) SELECT DISTINCT in_scope, 'compare', newer_id FROM pair ON CONFLICT DO NOTHING
    )
    SELECT array_agg(id) INTO paired FROM pair, unnest(ARRAY[newer_id, older_id]) AS id;
    PERFORM refresh_timeline(in_scope, memory || paired);
END $$;

-- `masked` is what stored_texts gave, masked and with its passages. False if the memory was erased or retitled meanwhile.
CREATE FUNCTION mask_memory(as_agent text, masked jsonb) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    m CONSTANT memories := (SELECT own FROM memories AS own WHERE public_id = masked ->> 'id');
    words CONSTANT text := masked ->> 'text';
BEGIN
    IF m.id IS NULL THEN
        RETURN false;
    END IF;
    PERFORM begin_write(caller(as_agent), 'write', m.scope_id, 'mask_memory', NULL);
    IF NOT EXISTS (SELECT FROM stored_texts(m.scope_id, m.id) AS texts WHERE texts -> 'digest' = masked -> 'digest') THEN
        RETURN false;
    END IF;

    UPDATE facts SET (subject, predicate, object, statement, via, subject_key, predicate_key)
                   = (masked ->> 'subject', masked ->> 'predicate', masked ->> 'object', words, masked ->> 'via',
                      subject_key_of(masked ->> 'subject'), predicate_key_of(masked ->> 'predicate'))
    WHERE (scope_id, id) = (m.scope_id, m.id);
    UPDATE entries SET (statement, via, repeat_key) = (words, masked ->> 'via', repeat_key_of(words)) WHERE (scope_id, id) = (m.scope_id, m.id);
    UPDATE documents SET (title, markdown) = (masked ->> 'title', words) WHERE (scope_id, id) = (m.scope_id, m.id);
    UPDATE turns SET (speaker, text, digest)
                   = (masked ->> 'speaker', words, CASE WHEN digest IS NOT NULL THEN turn_digest(masked ->> 'speaker', words, m.at) END)
    WHERE (scope_id, id) = (m.scope_id, m.id);
    UPDATE paths SET title = masked ->> 'title' WHERE (scope_id, series_id, kind) = (m.scope_id, m.id, 'conversation');
    UPDATE metadata SET fields = masked -> 'metadata' WHERE (scope_id, id) = (m.scope_id, m.id);

    IF m.kind <> 'conversation' THEN
        PERFORM recut(m.scope_id, ARRAY[(m.id, masked -> 'passages', gap_before(m.scope_id, m.id))::split_memory]);
        PERFORM compare_afresh(m.scope_id, m.id);
    END IF;
    -- A rebuild's batch that is being cut may have the old words. This voids its claim.
    UPDATE jobs SET done_through = done_through - 1
    WHERE (scope_id, memory_id, kind) = (m.scope_id, 0, 'rebuild_text') AND due_at IS NOT NULL;
    -- A digest would confirm a guess at the secret. A request that sent a turn again names only its conversation.
    UPDATE requests SET content = NULL
    WHERE scope_id = m.scope_id AND content IS NOT NULL AND (outcome -> 'memory_ids' @> to_jsonb(m.id) OR outcome ->> 'id' = (
        SELECT public_id FROM memory_at(m.scope_id, m.series_id) WHERE kind = 'conversation'));
    RETURN true;
END $$;
