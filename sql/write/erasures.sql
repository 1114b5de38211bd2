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

-- For a fact, an entry or a document, given as a write sends it. A document is known at any path.
CREATE FUNCTION statement_mark(scope text, said jsonb) RETURNS bytea LANGUAGE sql STABLE
RETURN CASE WHEN said ->> 'subject' IS NOT NULL
            THEN keyed_mark('fact', scope, encode(subject_key_of(said ->> 'subject') || predicate_key_of(said ->> 'predicate'), 'hex'),
                            respelled(said ->> 'object'))
            WHEN said ? 'markdown' THEN keyed_mark('document', scope, without_spaces(said ->> 'markdown'))
            WHEN said ->> 'statement' IS NOT NULL THEN keyed_mark('entry', scope, without_spaces(said ->> 'statement')) END;

-- A turn is known by its words together with its time or its ref, as a stored one is. So "yes" can be said again.
CREATE FUNCTION turn_marks(scope text, path text, turn jsonb, by_coding_agent boolean) RETURNS bytea[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    speaker CONSTANT text := turn ->> 'speaker';
    words CONSTANT text := without_spaces(turn ->> 'text');
BEGIN
    RETURN array_remove(ARRAY[
        CASE WHEN turn ->> 'at' IS NOT NULL
             THEN keyed_mark('timed', scope, speaker, words, extract(epoch FROM (turn ->> 'at')::timestamptz)::text) END,
        -- Its file may be renamed, but short words under the same ref may well be another conversation's.
        CASE WHEN turn ->> 'ref' IS NOT NULL
             THEN keyed_mark('ref', scope, speaker, words, turn ->> 'ref', CASE WHEN length(words) < 40 THEN regexp_replace(path, '~\d{1,6}$', '') END) END,
        -- A hook and a log share neither, and the log may hold one reply as several records. See import/capture.sql.
        CASE WHEN by_coding_agent THEN keyed_mark('captured', scope, path, speaker, words) END,
        CASE WHEN by_coding_agent AND speaker = 'Assistant' AND turn ->> 'prompt_id' IS NOT NULL
             THEN keyed_mark('reply', scope, turn ->> 'prompt_id') END], NULL);
END $$;

-- Whether something with one of these marks was erased. What was said after the erasure is new.
CREATE FUNCTION was_erased(marks bytea[], said_at timestamptz) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (SELECT FROM erasures WHERE mark = ANY (marks) AND (said_at <= until) IS NOT FALSE);
END $$;

-- Those of a write's turns that may be saved.
CREATE FUNCTION unerased_turns(scope text, sent jsonb, new_turns jsonb) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF sent @> '{"restore_erased": true}' OR NOT EXISTS (SELECT FROM erasures) THEN
        RETURN new_turns;
    END IF;
    RETURN to_jsonb(ARRAY(
        SELECT turn FROM jsonb_array_elements(new_turns) AS turn, LATERAL (SELECT sent ->> 'sent_by' IS NOT NULL) AS its (by_coding_agent)
        WHERE NOT was_erased(turn_marks(scope, sent ->> 'path', turn, by_coding_agent),
                             coalesce((turn ->> 'at')::timestamptz, CASE WHEN sent ->> 'sent_by' = 'hook' THEN now() END))));
END $$;

CREATE FUNCTION add_marks(marks bytea[], covering timestamptz) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO erasures (mark, until) SELECT DISTINCT mark, covering FROM unnest(marks) AS mark WHERE mark IS NOT NULL
    ON CONFLICT (mark) DO UPDATE SET until = greatest(erasures.until, excluded.until);
END $$;

-- Marks these memories, while their words are still there.
CREATE FUNCTION record_erasure(in_scope integer, memory_ids bigint[], erased_now timestamptz) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    scope CONSTANT text := (SELECT name FROM scopes WHERE id = in_scope);
BEGIN
    PERFORM add_marks(array_agg(mark), greatest(erased_now, m.at))
    FROM unnest(memory_ids) AS wanted, memory_at(in_scope, wanted) AS m, unnest(id_mark(m.public_id) || CASE m.kind
        WHEN 'turn' THEN (
            SELECT turn_marks(scope, (SELECT path FROM paths WHERE (scope_id, series_id) = (in_scope, m.series_id)),
                              to_jsonb(t) || jsonb_build_object('at', nullif(m.at, m.saved_at)), captured AND ref IS NULL)
            FROM turns AS t WHERE (scope_id, id) = (in_scope, m.id))
        ELSE ARRAY[statement_mark(scope, coalesce(
            (SELECT to_jsonb(f) FROM facts AS f WHERE (scope_id, id) = (in_scope, m.id)),
            (SELECT to_jsonb(e) FROM entries AS e WHERE (scope_id, id) = (in_scope, m.id)),
            (SELECT to_jsonb(d) FROM documents AS d WHERE (scope_id, id) = (in_scope, m.id))))] END) AS mark
    GROUP BY greatest(erased_now, m.at);
END $$;

CREATE FUNCTION add_saved_marks(marks text[], times timestamptz[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM add_marks(array_agg(decode(mark, 'hex')), until) FROM unnest(marks, times) AS saved (mark, until) GROUP BY until;
END $$;
