-- The record of what was erased, which keeps imports, resent writes and a restored backup from bringing it back.
--
-- Each erasure leaves marks, which are digests. The mark of a random id is plain, so it means the same in every database.
-- The mark of words or of a name is keyed, so that a copy of the record confirms no guess at them.

CREATE FUNCTION id_mark(random_id text) RETURNS bytea LANGUAGE sql STABLE
RETURN substr(sha256(convert_to(random_id, 'UTF8')), 1, 16);

CREATE FUNCTION keyed_mark(VARIADIC parts text[]) RETURNS bytea LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT substr(sha256(secret || sha256(convert_to(parts::text, 'UTF8'))), 1, 16) FROM erasure_key);
END $$;

CREATE FUNCTION user_mark(scope text) RETURNS bytea LANGUAGE sql STABLE RETURN keyed_mark('user', scope);

CREATE FUNCTION request_mark(scope text, request bytea) RETURNS bytea LANGUAGE sql STABLE
RETURN keyed_mark('request', scope, encode(request, 'hex'));

-- Whether something with one of these marks was erased. What was said after the erasure is new.
CREATE FUNCTION was_erased(marks bytea[], said_at timestamptz) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (SELECT FROM erasures WHERE mark = ANY (marks) AND (said_at <= until) IS NOT FALSE);
END $$;

------------------------------------------------------------------------------------------ Facts, entries and documents

-- It is given as a write sends it. A document is known at any path.
CREATE FUNCTION statement_mark(scope text, said jsonb) RETURNS bytea LANGUAGE sql STABLE
RETURN CASE WHEN said ->> 'subject' IS NOT NULL
            THEN keyed_mark('fact', scope, encode(subject_key_of(said ->> 'subject') || predicate_key_of(said ->> 'predicate'), 'hex'),
                            respelled(said ->> 'object'))
            WHEN said ? 'markdown' THEN keyed_mark('document', scope, without_spaces(said ->> 'markdown'))
            WHEN said ->> 'statement' IS NOT NULL THEN keyed_mark('entry', scope, encode(repeat_key_of(said ->> 'statement'), 'hex')) END;

-- An import puts README.md at README.md~2 if another folder has one.
CREATE FUNCTION file_of(path text) RETURNS text LANGUAGE sql IMMUTABLE RETURN regexp_replace(normalize(path), '~[0-9]+$', '');

CREATE FUNCTION sentences_of(markdown text) RETURNS SETOF text LANGUAGE sql IMMUTABLE AS $$
    SELECT DISTINCT words FROM regexp_split_to_table(markdown, '[.!?](\s|$)|[\r\n。]') AS sentence, without_spaces(sentence) AS words
    WHERE words <> ''
$$;

-- A file may be edited around an erased document. So two sets of sentences are marked, one by one and as a whole:
-- `all` that it had, and those that are `gone` because the version that stays lacks them.
CREATE FUNCTION sentence_mark(scope text, path text, of_set text, words text) RETURNS bytea LANGUAGE sql STABLE
RETURN keyed_mark('sentence', scope, file_of(path), of_set, words);

CREATE FUNCTION set_mark(marks bytea[]) RETURNS bytea LANGUAGE sql STABLE
RETURN (SELECT substr(sha256(string_agg(mark, '' ORDER BY mark)), 1, 16) FROM unnest(marks) AS mark);

-- Whether it has a whole set. With one sentence taken out, it may have been cleaned.
CREATE FUNCTION holds_erased(scope text, path text, markdown text) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF NOT was_erased(ARRAY[keyed_mark('path', scope, file_of(path))], NULL) THEN
        RETURN false;
    END IF;
    RETURN was_erased(ARRAY(
        SELECT set_mark(array_agg(mark))
        FROM sentences_of(markdown) AS words, unnest('{all,gone}'::text[]) AS of_set, sentence_mark(scope, path, of_set, words) AS mark
        WHERE was_erased(ARRAY[mark], NULL) GROUP BY of_set), NULL);
END $$;

-- Whether importing this fact, entry or document would bring back what was erased.
CREATE FUNCTION is_erased_record(in_scope integer, scope text, sent jsonb) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN was_erased(ARRAY[statement_mark(scope, sent)], (sent ->> 'at')::timestamptz)
        OR sent ? 'markdown' AND holds_erased(scope, sent ->> 'path', sent ->> 'markdown') AND NOT EXISTS (
               -- Only an old version was erased, or someone has saved the words again.
               SELECT FROM path_at(in_scope, sent ->> 'path') AS p, latest_version(in_scope, p.series_id) AS m, documents AS d
               WHERE (d.scope_id, d.id) = (in_scope, m.id) AND holds_erased(scope, p.path, d.markdown));
END $$;

------------------------------------------------------------------------------------------ Turns

-- `words` are without spaces. In its own conversation a turn is known as a stored one is, by its ref or else its time.
-- So "yes" can be said again.
CREATE FUNCTION turn_mark(scope text, path text, speaker text, words text, ref text, at timestamptz) RETURNS bytea LANGUAGE sql STABLE
RETURN CASE WHEN ref IS NOT NULL THEN keyed_mark('ref', scope, file_of(path), speaker, words, ref)
            WHEN at IS NOT NULL THEN keyed_mark('time', scope, normalize(path), speaker, words, extract(epoch FROM at)::text) END;

-- A ref that an import makes ends in how often the words have been said. NULL for any other ref. See transfer/items.py.
CREATE FUNCTION occurrence(ref text) RETURNS text LANGUAGE sql IMMUTABLE RETURN substring(ref FROM '^[0-9a-f]{16}-([0-9]+)$');

-- In a renamed file or a branch of its chat, a turn is known by its words and time. Two chats may well share those if the
-- time is missing or only a date, so then it is known only `beside` the words of a turn that was next to it.
CREATE FUNCTION copy_mark(scope text, speaker text, words text, ref text, at timestamptz, beside text) RETURNS bytea LANGUAGE sql STABLE
RETURN keyed_mark('copy', scope, speaker, words, occurrence(ref), extract(epoch FROM at)::text, beside);

-- Midnight falls on a quarter of an hour in every time zone.
CREATE FUNCTION may_be_a_date(at timestamptz) RETURNS boolean LANGUAGE sql STABLE RETURN coalesce(extract(epoch FROM at) % 900 = 0, true);

-- A coding agent's hook and its log share neither ref nor time. See import/capture.sql.
CREATE FUNCTION capture_mark(sent_by text, scope text, path text, speaker text, words text) RETURNS bytea LANGUAGE sql STABLE
RETURN keyed_mark(sent_by, scope, path, speaker, words);

CREATE FUNCTION prompt_mark(scope text, prompt_id text, speaker text, words text) RETURNS bytea LANGUAGE sql STABLE
RETURN CASE WHEN prompt_id IS NOT NULL THEN keyed_mark('prompt', scope, prompt_id, speaker, words) END;

CREATE FUNCTION marks_of_turn(scope text, path text, m memories, t turns) RETURNS bytea[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    words CONSTANT text := without_spaces(t.text);
    at CONSTANT timestamptz := nullif(m.at, m.saved_at);
    marks bytea[] := ARRAY[turn_mark(scope, path, t.speaker, words, NULL, at), prompt_mark(scope, t.prompt_id, t.speaker, words)];
    before turns;
    after turns;
    earlier text;
    later text;
BEGIN
    IF t.ref IS NULL THEN
        RETURN marks || CASE WHEN t.captured THEN ARRAY[
            capture_mark('hook', scope, path, t.speaker, words), capture_mark('log', scope, path, t.speaker, words)] END;
    END IF;
    marks := marks || ARRAY[turn_mark(scope, path, t.speaker, words, t.ref, NULL), copy_mark(scope, t.speaker, words, t.ref, at, NULL)];
    IF may_be_a_date(at) OR t.speaker = 'Assistant' THEN
        SELECT * INTO before FROM turns_in(m.scope_id, m.series_id) WHERE id < m.id ORDER BY id DESC LIMIT 1;
        SELECT * INTO after FROM turns_in(m.scope_id, m.series_id) WHERE id > m.id ORDER BY id LIMIT 1;
    END IF;
    IF may_be_a_date(at) THEN
        marks := marks || ARRAY[copy_mark(scope, t.speaker, words, t.ref, at, without_spaces(coalesce(before.text, after.text, t.text))),
                                copy_mark(scope, t.speaker, words, t.ref, at, without_spaces(coalesce(after.text, before.text, t.text)))];
    END IF;
    IF t.speaker IN ('User', 'Assistant') THEN
        marks := marks || capture_mark('hook', scope, path, t.speaker, words);
    END IF;
    -- The hook sends as one reply what the log has as several records.
    IF t.speaker = 'Assistant' AND t.speaker IN (before.speaker, after.speaker) THEN
        earlier := CASE before.speaker WHEN t.speaker THEN without_spaces(before.text) ELSE '' END;
        later := CASE after.speaker WHEN t.speaker THEN without_spaces(after.text) ELSE '' END;
        marks := marks || ARRAY(SELECT capture_mark('hook', scope, path, t.speaker, reply)
                                FROM unnest(ARRAY[earlier || words, words || later, earlier || words || later]) AS reply);
    END IF;
    RETURN marks;
END $$;

-- Those of a write's new turns that may be saved.
CREATE FUNCTION unerased_turns(scope text, sent jsonb, new_turns jsonb, is_import boolean) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
DECLARE
    path CONSTANT text := sent ->> 'path';
    sent_by CONSTANT text := sent ->> 'sent_by';
BEGIN
    IF sent @> '{"restore_erased": true}' OR NOT EXISTS (SELECT FROM erasures) THEN
        RETURN new_turns;
    END IF;
    RETURN to_jsonb(ARRAY(
        WITH listed AS MATERIALIZED (
            SELECT turn, place, speaker, without_spaces(text) AS words, at, ref, prompt_id
            FROM jsonb_array_elements(new_turns) WITH ORDINALITY AS given (turn, place),
                 jsonb_to_record(turn) AS its (speaker text, text text, at timestamptz, ref text, prompt_id text)
        ), captured AS MATERIALIZED (
            -- The log's last few records may be one captured reply.
            SELECT generate_series(place - cardinality(records) + first, place) AS place
            FROM (SELECT *, array_agg(words) OVER (ORDER BY place ROWS 7 PRECEDING) AS records FROM listed WHERE sent_by IS NOT NULL) AS l,
                 generate_subscripts(records, 1) AS first, array_to_string(records[first:], '') AS joined
            WHERE (speaker = 'Assistant' OR first = cardinality(records))
              AND (was_erased(ARRAY[capture_mark(sent_by, scope, path, speaker, joined)], coalesce(at, CASE sent_by WHEN 'hook' THEN now() END))
                   OR was_erased(ARRAY[prompt_mark(scope, prompt_id, speaker, joined)], NULL))
        ), all_words AS MATERIALIZED (
            SELECT DISTINCT without_spaces(other ->> 'text') AS beside FROM jsonb_array_elements(sent -> 'turns') AS other
        )
        SELECT turn FROM listed
        WHERE place NOT IN (SELECT place FROM captured)
          -- A transcript may take its date from when it was exported, so a later one says nothing.
          AND NOT was_erased(ARRAY[turn_mark(scope, path, speaker, words, ref, at)], CASE WHEN occurrence(ref) IS NULL THEN at END)
          AND CASE WHEN NOT (is_import AND was_erased(ARRAY[copy_mark(scope, speaker, words, ref, at, NULL)], NULL)) THEN true
                   ELSE may_be_a_date(at)
                        AND NOT was_erased(ARRAY(SELECT copy_mark(scope, speaker, words, ref, at, beside) FROM all_words), NULL) END
        ORDER BY place));
END $$;

------------------------------------------------------------------------------------------ Recording

CREATE FUNCTION add_marks(marks bytea[], covering timestamptz) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO erasures (mark, until) SELECT DISTINCT mark, covering FROM unnest(marks) AS mark WHERE mark IS NOT NULL ORDER BY 1
    ON CONFLICT (mark) DO UPDATE SET until = greatest(erasures.until, excluded.until);
END $$;

CREATE FUNCTION mark_sentences(scope text, in_scope integer, series bigint, version bigint, erasing bigint[], erased_now timestamptz)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    its_path CONSTANT text := (SELECT path FROM paths WHERE (scope_id, series_id) = (in_scope, series));
    erased CONSTANT text := (SELECT markdown FROM documents WHERE (scope_id, id) = (in_scope, version));
    staying CONSTANT text := (SELECT markdown FROM documents WHERE (scope_id, id) = (in_scope, (
        SELECT max(id) FROM memories WHERE (scope_id, series_id) = (in_scope, series) AND erased_at IS NULL AND id <> ALL (erasing))));
BEGIN
    PERFORM add_marks(marks || ARRAY[set_mark(marks), keyed_mark('path', scope, file_of(its_path))], erased_now) FROM (
        SELECT array_agg(sentence_mark(scope, its_path, 'all', words)) FROM sentences_of(erased) AS words
        UNION ALL
        SELECT array_agg(sentence_mark(scope, its_path, 'gone', words))
        FROM (SELECT sentences_of(erased) EXCEPT SELECT sentences_of(staying)) AS gone (words) WHERE staying IS NOT NULL) AS sets (marks);
END $$;

-- Marks these memories, while their words are still there.
CREATE FUNCTION record_erasure(in_scope integer, memory_ids bigint[], erased_now timestamptz) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    scope CONSTANT text := (SELECT name FROM scopes WHERE id = in_scope);
BEGIN
    PERFORM add_marks(array_agg(mark), greatest(erased_now, m.at))
    FROM unnest(memory_ids) AS wanted, memory_at(in_scope, wanted) AS m, unnest(id_mark(m.public_id) || CASE m.kind
        WHEN 'turn' THEN (
            SELECT marks_of_turn(scope, (SELECT path FROM paths WHERE (scope_id, series_id) = (in_scope, m.series_id)), m, t)
            FROM turns AS t WHERE (scope_id, id) = (in_scope, m.id))
        ELSE ARRAY[statement_mark(scope, coalesce(
            (SELECT to_jsonb(f) FROM facts AS f WHERE (scope_id, id) = (in_scope, m.id)),
            (SELECT to_jsonb(e) FROM entries AS e WHERE (scope_id, id) = (in_scope, m.id)),
            (SELECT to_jsonb(d) FROM documents AS d WHERE (scope_id, id) = (in_scope, m.id))))] END) AS mark
    GROUP BY greatest(erased_now, m.at);
    -- Of a document's versions, the newest is the one that its file was edited from.
    PERFORM mark_sentences(scope, in_scope, series_id, max(id), memory_ids, erased_now)
    FROM unnest(memory_ids) AS wanted, memory_at(in_scope, wanted) WHERE kind = 'document' GROUP BY series_id;
END $$;

CREATE FUNCTION marks_to_save(after text, at_most integer) RETURNS TABLE (mark text, until timestamptz) LANGUAGE sql STABLE AS $$
    SELECT encode(e.mark, 'hex'), e.until FROM erasures AS e WHERE e.mark > decode(after, 'hex') ORDER BY e.mark LIMIT at_most
$$;

CREATE FUNCTION add_saved_marks(marks text[], times timestamptz[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM add_marks(array_agg(decode(mark, 'hex')), until) FROM unnest(marks, times) AS saved (mark, until) GROUP BY until;
END $$;
