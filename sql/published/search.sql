-- The published searches: thin wrappers over sql/search/search.sql, whose signatures never change.

CALL create_or_extend_type('memory.hit_line', $$
    hit integer, hit_score float8, seat integer,
    kind text, scope text, note_path text, note_id text, title text, session_date date,
    id text, source text, speaker text, ref text, context text, text text, dates jsonb,
    position integer, is_first boolean, is_last boolean,
    subject text, predicate text, object text, writer_conflict text,
    historical boolean, replaced_by text, replaced_at timestamptz, replaced_source text,
    score float8, reason text, similarity float8, score_parts jsonb, relevant boolean
$$);
COMMENT ON TYPE memory.hit_line IS 'One line of a search''s hit: a fact, an entry, or a passage of a document or turn.';
CALL comment_on_columns('memory.hit_line', $$
    hit              The place of the line's hit in the reply, from 1. NULL for the closest fact, if top_k left it no seat.
    hit_score        The hit's score, which is its best line's.
    seat             The order in which lines earned their place. To shorten a reply, drop the highest first.
    kind             fact, entry, document or conversation.
    scope            The scope that holds it.
    note_path        The note's path. NULL for a fact.
    note_id          A conversation's id.
    title            A document's or conversation's title.
    session_date     The calendar day where it was said.
    id               The id of the fact, entry, document version or turn.
    source           The agent that saved it.
    speaker          Who said a turn.
    ref              The writer's own id for a turn. Only with explain.
    context          The headings above a document's passage, then a comment's opening mark if it begins inside an HTML comment.
    text             The passage, or the statement of an entry or fact. A line in brackets leads it if its document calls itself superseded, or the filters leave out its correction.
    dates            Its time phrases, each with the first and last day that it means.
    position         Orders the lines of one hit. A skipped number is a skipped passage.
    is_first         Whether it begins its memory's text.
    is_last          Whether it ends its memory's text.
    subject          A fact's subject.
    predicate        A fact's predicate.
    object           A fact's value.
    writer_conflict  A warning that the fact's value replaced another agent's.
    historical       Whether it has been superseded.
    replaced_by      The id of its newest correction.
    replaced_at      That correction's time.
    replaced_source  The agent that saved that correction.
    score            How well the line matches; higher is closer. NULL if session expansion added it.
    reason           How it was found, such as keyword or semantic.
    similarity       The cosine between its vector and the query's, where that was needed.
    score_parts      What its score is made of. Only with explain, and any release may change the keys.
    relevant         Whether it is the closest match, or corrects it, and that match reaches the relevance bar.
$$);

-- A mistyped filter would silently filter nothing.
CREATE FUNCTION checked_options(options jsonb) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
DECLARE
    known CONSTANT text[] := ARRAY(
        SELECT jsonb_object_keys(to_jsonb(filters) || to_jsonb(defaults) || '{"writers": null, "where": null, "words_only": null}')
        FROM jsonb_populate_record(NULL::filters, '{}') AS filters, read_options('{}') AS defaults
        EXCEPT SELECT unnest('{scope_ids,instant,narrowed,writer_ids,condition,evidence_items,facts_first}'::text[]) ORDER BY 1);
BEGIN
    IF jsonb_typeof(options) IS DISTINCT FROM 'object' OR options - known <> '{}' THEN
        PERFORM refuse(400, format('options: give a JSON object with some of these keys: %s.', array_to_string(known, ', ')));
    END IF;
    RETURN options;
END $$;

-- Warnings go into the text, so that a query which selects only that still gets them. A new column would also break
-- analysts' own functions that return hit_line.
CREATE FUNCTION published_fields(line hit_row) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF strpos(line.text, line.status) = 0 THEN
        line.text := format(E'[%s]\n%s', line.status, line.text);
    END IF;
    IF line.has_hidden_correction THEN
        line.text := concat_ws(E'\n', '[corrected by a memory that the filters leave out]', line.text);
    END IF;
    RETURN to_jsonb(line);
END $$;

CREATE OR REPLACE FUNCTION memory.search(
    query text, scope text DEFAULT 'global', options jsonb DEFAULT '{}', query_vector halfvec DEFAULT NULL,
    as_agent text DEFAULT NULL)
RETURNS SETOF memory.hit_line LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = memory_private, pg_temp AS $$
BEGIN
    PERFORM FROM agents LIMIT 0;  -- Waits out a migration.
    -- Fields are copied by name, so that the private type can change freely.
    IF (checked_options(options) ->> 'words_only')::boolean THEN
        RETURN QUERY SELECT published.* FROM search_text(as_agent, scope, query, options) AS hit,
                                             jsonb_populate_record(NULL::memory.hit_line, published_fields(hit.*)) AS published;
    ELSE
        RETURN QUERY SELECT published.* FROM search_memory(as_agent, scope, query, query_vector, options) AS hit,
                                             jsonb_populate_record(NULL::memory.hit_line, published_fields(hit.*)) AS published;
    END IF;
END $$;
COMMENT ON FUNCTION memory.search IS
    'search_memory with its other arguments as keys of options, or search_text if words_only is true. New filters are added only here and in matches.';

CREATE OR REPLACE FUNCTION memory.search_memory(
    query text, query_vector halfvec DEFAULT NULL, scope text DEFAULT 'global', top_k integer DEFAULT 50,
    include_history boolean DEFAULT false, ranked_by text DEFAULT 'session_date', as_of timestamptz DEFAULT NULL,
    since date DEFAULT NULL, until date DEFAULT NULL, kinds text[] DEFAULT NULL, writers text[] DEFAULT NULL,
    periods datemultirange DEFAULT '{}', period_words text DEFAULT '', explain boolean DEFAULT false,
    model_id integer DEFAULT NULL, as_agent text DEFAULT NULL)
RETURNS SETOF memory.hit_line LANGUAGE sql STABLE SECURITY DEFINER SET search_path = memory_private, pg_temp AS $$
    SELECT * FROM memory.search(query, scope, jsonb_build_object(
        'top_k', top_k, 'include_history', include_history, 'ranked_by', ranked_by, 'as_of', as_of, 'since', since,
        'until', until, 'kinds', kinds, 'writers', writers, 'periods', periods, 'period_words', period_words,
        'explain', explain, 'model_id', model_id), query_vector, as_agent)
$$;
COMMENT ON FUNCTION memory.search_memory IS
    'Searches by meaning and words together. query_vector is the query as embedded by the live model; without it, only words count.';

CREATE OR REPLACE FUNCTION memory.search_text(
    query text, scope text DEFAULT 'global', top_k integer DEFAULT 20, include_history boolean DEFAULT false,
    as_of timestamptz DEFAULT NULL, since date DEFAULT NULL, until date DEFAULT NULL,
    kinds text[] DEFAULT NULL, writers text[] DEFAULT NULL, as_agent text DEFAULT NULL)
RETURNS SETOF memory.hit_line LANGUAGE sql STABLE SECURITY DEFINER SET search_path = memory_private, pg_temp AS $$
    SELECT * FROM memory.search(query, scope, jsonb_build_object(
        'words_only', true, 'top_k', top_k, 'include_history', include_history, 'as_of', as_of, 'since', since,
        'until', until, 'kinds', kinds, 'writers', writers), as_agent => as_agent)
$$;
COMMENT ON FUNCTION memory.search_text IS 'Searches by words, with BM25. Any word matches; a "quoted phrase" matches only whole.';
