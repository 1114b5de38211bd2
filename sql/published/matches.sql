CALL create_or_extend_type('memory.match', $$
    rank integer, score float8,
    words float8, meaning float8, neighbours float8, session float8, coverage float8, dates float8,
    speaker_factor float8, turn_factor float8,
    similarity float8, closeness float8, bar float8, relevant boolean,
    id text, kind text, scope text, note_path text, session_date date, position integer, speaker text, text text,
    historical boolean
$$);
COMMENT ON TYPE memory.match IS 'A scored passage, before seats are given out and passages merge into hits.';
CALL comment_on_columns('memory.match', $$
    rank            Its place by score, from 1.
    score           The sum of the next six columns, times the two after them.
    words           BM25, where about 0.5 is every word of the query.
    meaning         The cosine, from 0 at the 130th nearest passage to 1 at the nearest.
    neighbours      For a turn that follows a question, a share of that question's match. For a person's turn, it may be of the reply's.
    session         A share of the best match of its day or note.
    coverage        For the share of the query's words found in and around it.
    dates           For being said in the query's dates, or referring to them.
    speaker_factor  Less than 1 if the query names only other speakers.
    turn_factor     For a turn's place, role and voice, and the kind of answer asked for.
    similarity      The cosine between its vector and the query's.
    closeness       How well it matches, on a scale that is the same for every search.
    bar             The closeness that counts as relevant.
    relevant        Whether it is the match that makes the reply relevant.
    kind            fact, entry, document or turn.
    position        Its place among the passages of its day or note.
    text            The passage.
    historical      Whether it has been superseded. A replaced fact, entry or document still matches, so that its correction is found.
$$, others_as_in => 'memory.hit_line');

CREATE OR REPLACE FUNCTION memory.matches(
    query text, scope text DEFAULT 'global', options jsonb DEFAULT '{}', query_vector halfvec DEFAULT NULL,
    as_agent text DEFAULT NULL)
RETURNS SETOF memory.match LANGUAGE plpgsql STABLE SECURITY DEFINER
SET search_path = memory_private, pg_temp SET enable_seqscan = off SET jit = off AS $$
BEGIN
    PERFORM FROM agents LIMIT 0;  -- Waits out a migration.
    IF (checked_options(options) ->> 'words_only')::boolean THEN
        PERFORM refuse(400, 'options: a search by words only has one signal, which search_text gives as its score.');
    END IF;
    RETURN QUERY
    SELECT m.ordinality::integer, m.score,
           parts.words, parts.meaning, parts.neighbours, parts.session, parts.coverage, m.dates, "timesSpeaker", "timesTurn",
           m.similarity, parts.closeness, parts.bar, m.makes_relevant,
           d.id, m.kind::text, d.scope, d.note_path, p.session_date, p.position, p.speaker, text_of(p),
           is_historical(p, filters)
    FROM read_filters(as_agent, scope, options) AS filters,
         unnest(rank_matches(query, query_vector, filters, read_options(options || '{"explain": true}'), NULL)) WITH ORDINALITY AS m,
         jsonb_to_record(m.explanation) AS parts (words float8, meaning float8, neighbours float8, session float8, coverage float8,
                                                  "timesSpeaker" float8, "timesTurn" float8, closeness float8, bar float8),
         passage_at(m.scope_id, m.group_id, m.position) AS p, details_at(m.scope_id, m.memory_id) AS d
    ORDER BY m.ordinality;
END $$;
COMMENT ON FUNCTION memory.matches IS
    'The ranking behind search and search_memory, with a column for each signal. It takes the same arguments as search.';
