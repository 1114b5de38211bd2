-- Whether anything in these scopes holds the term, or did. Retired memory does not count, nor what came after as_of.
CREATE FUNCTION is_on_file(wanted text, scope_ids integer[], as_of timestamptz) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
DECLARE
    filters CONSTANT filters := unfiltered(NULL, as_of, include_history => true);
BEGIN
    RETURN EXISTS (
        SELECT FROM unnest(scope_ids) AS in_scope, unnest(enum_range(NULL::index_partition)) AS in_partition, LATERAL (
            -- The oldest are the likeliest to come before as_of.
            SELECT unnest(group_ids) AS group_id, unnest(positions) AS position FROM posting_blocks
            WHERE (scope_id, partition, term) = (in_scope, in_partition, wanted)
            ORDER BY first_group, first_position LIMIT 200) AS posting,
            passages_indexed_at(in_scope, posting.group_id, posting.position, filters) AS p
        WHERE may_match(p, filters));
END $$;

-- The first few content words of a topic, as written, that nothing in these scopes holds.
CREATE FUNCTION unseen_words(topic text, period_words text, scope_ids integer[], as_of timestamptz) RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    -- With its marks, and the punctuation inside ERR_42, v1.2.3 and Mira's or after C++.
    letter CONSTANT text := '[[:alnum:]\u0300-\u036f\u0900-\u0963\u0970-\u0eff]';
    word_pattern CONSTANT text := letter || '+(?:[_.:@''’-]+' || letter || '+)*(?:\+\+|#)?';
    content CONSTANT text := without_framing(topic);
    missing CONSTANT text[] := ARRAY(
        SELECT asked.word FROM content_words(content, scope_ids) AS asked
        WHERE NOT EXISTS (
            SELECT FROM unnest(asked.stems) AS s
            WHERE CASE WHEN as_of IS NULL AND s.document_frequency > 0 THEN true
                       WHEN is_on_file(s.term, s.scope_ids, as_of) THEN true
                       ELSE period_words <> '' AND s.term IN (SELECT terms(period_words, true)) END));
    word text;
    folded text;
    unseen text[] := '{}';
BEGIN
    IF cardinality(missing) = 0 THEN
        RETURN unseen;
    END IF;
    -- Finding a word's terms is slow, so most words are ruled out by their spelling first.
    FOR word, folded IN
        SELECT bare, plain_word
        FROM regexp_matches(content COLLATE letters, word_pattern, 'g') AS written,
             LATERAL (SELECT CASE WHEN right(written[1], 2) IN ('''s', '’s') THEN left(written[1], -2) ELSE written[1] END
                      COLLATE "default") AS without_possessive (bare), plain(bare) AS plain_word
        WHERE length(bare) <= 60 AND EXISTS (SELECT FROM unnest(missing) AS part WHERE strpos(plain_word, left(part, 3)) > 0)
    LOOP
        CONTINUE WHEN word = ANY (unseen);
        IF folded <> ALL (missing) OR stem_of(folded, dictionary_of('english')) IS NULL THEN
            -- GitHub is seen if github is. A run of an unspaced script is several words, so one seen part is enough.
            CONTINUE WHEN NOT coalesce((
                SELECT CASE WHEN word COLLATE "C" BETWEEN U&'\0e00' AND U&'\d7af' THEN bool_and(part = ANY (missing))
                            ELSE bool_or(part = ANY (missing)) END
                FROM stemmed_words(folded, true, 'english') AS stemmed (part) WHERE term IS NOT NULL),
                folded = ANY (missing) AND word <> folded);
        END IF;
        CONTINUE WHEN EXISTS (SELECT FROM vocabulary WHERE scope_id = ANY (scope_ids)
                              AND term ^@ speaker_term('') AND lower(word) = ANY (string_to_array(lower(substr(term, 2) COLLATE "default"), ' ')));
        unseen := unseen || word;
        EXIT WHEN cardinality(unseen) = 10;
    END LOOP;
    RETURN unseen;
END $$;

-- Opens the service's one statement for a search: checks the caller's rights, reads the query, and gathers in `about` all
-- that the reply says besides its hits. `embedded` is the text that the service embedded, from the speakers that it knew.
-- If that is not the query's topic, nothing `is_ready`, and `about` has the speakers instead.
CREATE FUNCTION prepare_search(
    as_agent text, scope text, query text, embedded text, given jsonb,
    OUT filters filters, OUT options options, OUT question question, OUT is_ready boolean, OUT about jsonb)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    topic text;
BEGIN
    filters := read_filters(as_agent, scope, given);
    -- In another language, the only time phrases are dates such as 2026-03-14.
    IF given ? 'unless_in_english' AND NOT is_in_english(query, filters.scope_ids) THEN
        given := given || (given -> 'unless_in_english');
    END IF;
    options := read_options(given);
    question := read_question(query, options.periods, options.period_words, filters);
    topic := without_names(query, (question).names);
    is_ready := topic = coalesce(embedded, topic);
    IF NOT is_ready THEN
        about := jsonb_build_object('topic', topic, 'speakers', (question).names || ARRAY(
            SELECT substr(term, 2) FROM vocabulary WHERE scope_id = ANY (filters.scope_ids) AND term ^@ speaker_term('') LIMIT 200));
        RETURN;
    END IF;

    about := to_jsonb(empty_scopes(as_agent, scope, filters.scope_ids))
          || jsonb_build_object('topic', topic, 'pending', pending_in(filters.scope_ids),
                                'common', read_in_part((question).stems, (SELECT scan_budget FROM weights), filters),
                                'catching_up', has_jobs('{rebuild_text}', filters.scope_ids) OR awaits_pairs(filters.scope_ids));
    IF filters.as_of IS NOT NULL OR EXISTS (SELECT FROM unnest((question).terms) WHERE document_frequency = 0 AND in_topic) THEN
        about['unseen'] := to_jsonb(unseen_words(topic, options.period_words, filters.scope_ids, filters.as_of));
    END IF;
    IF (given -> 'with_samples')::boolean THEN
        about['samples'] := to_jsonb(ARRAY(SELECT sample FROM text_samples(as_agent, scope)));
    END IF;
END $$;
