-- The score of search_memory. README.md explains each signal.
--
--   score = (words + meaning + neighbours + session + coverage + dates) * speaker_factor * turn_factor

-- Whether one of a passage's time phrases overlaps the query's dates, and is not much longer than they are.
CREATE FUNCTION refers_to(phrases datemultirange, periods datemultirange, longest integer) RETURNS boolean
LANGUAGE sql STABLE PARALLEL SAFE
RETURN EXISTS (SELECT FROM unnest(phrases) AS days
               WHERE days && periods AND upper(days) - lower(days) <= greatest(longest, upper(periods) - lower(periods)));

-- The three ways in which a passage may belong to the query's dates.
CREATE FUNCTION dates_of(p passages, question question, w weights)
RETURNS TABLE (said_then boolean, said_then_or_soon_after boolean, refers_to_then boolean) LANGUAGE sql STABLE AS $$
    SELECT (question.periods @> p.session_date) IS TRUE, (question.reported_on @> p.session_date) IS TRUE,
           (p.refers_to && question.periods) IS TRUE AND refers_to(p.refers_to, question.periods, w.longest_reference)
$$;

-- A first name is enough.
CREATE FUNCTION names_any(words text, speakers text[]) RETURNS boolean LANGUAGE sql STABLE PARALLEL SAFE
RETURN EXISTS (SELECT FROM unnest(speakers) AS speaker WHERE strpos(spaced(words), spaced(split_part(speaker, ' ', 1))) > 0);

-- Less than 1 if the query names speakers, and this is someone else's turn, or a note that names none of them.
CREATE FUNCTION speaker_factor(p passages, question question, w weights) RETURNS float8 LANGUAGE sql STABLE PARALLEL SAFE
RETURN CASE
    WHEN question.speakers IS NULL OR normalize(p.speaker) = ANY (question.speakers) THEN 1
    WHEN p.kind <> 'turn' AND names_any(text_of(p), question.speakers) THEN 1
    ELSE w.other_speaker_factor END;

-- How likely a turn is to hold an answer, whatever its subject. A search by a vector alone, as in more_like, asks nothing.
CREATE FUNCTION turn_factor(p passages, question question, w weights) RETURNS float8 LANGUAGE sql STABLE PARALLEL SAFE
RETURN CASE WHEN p.kind <> 'turn' OR question.total_idf IS NULL THEN 1 ELSE
    CASE p.voice WHEN 'asks' THEN w.asking_turn_factor WHEN 'reports' THEN w.reporting_turn_factor ELSE 1 END
    * CASE p.position WHEN 1 THEN w.opening_turn_factor ELSE 1 END
    * CASE WHEN question.asks_for_name AND NOT p.has_name OR question.asks_for_date AND p.refers_to IS NULL
           THEN w.wrong_kind_factor ELSE 1 END
    * CASE WHEN question.about_me AND NOT is_person(p.speaker) THEN w.assistant_about_me_factor ELSE 1 END
END;

-- The planner inlines this, so EXPLAIN shows each step. Words and meaning are fused by score, because fusing by rank
-- would lose how much better the best match is.
CREATE FUNCTION scores(
    question question, mean_length float8, query_vector halfvec, model models, filters filters, options options, pool integer)
RETURNS TABLE (
    scope_id integer, group_id bigint, "position" integer, memory_id bigint, kind kind, shown boolean, has_relations boolean,
    score float8, words float8, meaning float8, neighbours float8, session float8, coverage float8, dates float8,
    speaker_factor float8, turn_factor float8, reason text,
    -- For the verdict. `matched` is the set of the query's words that it has. In a paraphrase, the nearest passage has none.
    similarity float8, length integer, matched varbit, is_paraphrase boolean)
LANGUAGE sql STABLE AS $$
    WITH pools AS MATERIALIZED (
        SELECT * FROM candidates(question, mean_length, query_vector, model.id, filters, pool)
    ), scale AS MATERIALIZED (
        -- Meaning is 1 for the nearest passage, and 0 for the one meaning_depth places behind it. Where none stands out
        -- the scale stays wide, so that noise is not magnified into a match.
        SELECT zero, w.meaning_weight * CASE WHEN options.lean_on_words THEN w.unreadable_meaning_factor ELSE 1 END / greatest(
                   cosines[1] - zero, (model.related_similarity - model.unrelated_similarity) * w.least_meaning_spread) AS slope
        FROM weights AS w,
             (SELECT ARRAY(SELECT similarity FROM pools WHERE similarity IS NOT NULL ORDER BY 1 DESC) OFFSET 0) AS nearest (cosines),
             coalesce(cosines[greatest(pool, w.meaning_depth)], least(model.unrelated_similarity, cosines[cardinality(cosines)])) AS zero
    ), prompts AS MATERIALIZED (
        -- The assistant's long replies fill the pools. For a question about "me", each brings the user's turn before it.
        SELECT pooled.scope_id, pooled.group_id, pooled.position AS reply_position, prompt.position
        FROM weights AS w, (SELECT DISTINCT scope_id, group_id, position FROM pools WHERE place <= pool AND question.about_me) AS pooled,
             passage_at(pooled.scope_id, pooled.group_id, pooled.position) AS p, prompt_of(p, w) AS prompt
    ), with_neighbours AS (
        -- An answer often repeats no word of its question, so the passages around each pool's best are scored too.
        -- Those of the pool by dates have no place.
        SELECT scope_id, group_id, position + step AS position, max(similarity) FILTER (WHERE step = 0) AS pool_similarity,
               bool_or(step = 0 AND place IS NULL) AS by_dates
        FROM (SELECT pools.*, unnest(CASE WHEN place <= w.neighbour_sources THEN '{-2,-1,0,1,2}'::integer[] ELSE '{0}' END) AS step
              FROM weights AS w, pools WHERE place <= pool OR place IS NULL
              UNION ALL
              SELECT scope_id, group_id, reply_position, NULL, NULL, position - reply_position FROM prompts) AS spread
        WHERE position + step > 0
        GROUP BY group_id, position + step, scope_id
    ), own_match AS MATERIALIZED (
        -- What each passage earns by itself. No later step reads a table.
        SELECT p.scope_id, p.group_id, p.position, p.memory_id, p.kind, p.has_relations, p.has_question, p.length,
               filters.include_history OR NOT is_historical(p, filters) AS shown,
               pool_similarity IS NOT NULL AS by_meaning, by_dates, similarity,
               coalesce(w.words_weight * bm25.score / question.total_idf, 0) AS words,
               coalesce(bm25.matched, question.no_words) AS matched,
               greatest(0, (similarity - (SELECT zero FROM scale)) * (SELECT slope FROM scale)) AS meaning,
               w.dates_weight * (said_then::integer + said_then_or_soon_after::integer + refers_to_then::integer) AS dates,
               said_then OR refers_to_then AS about_dates,
               speaker_factor(p, question, w), turn_factor(p, question, w)
        FROM weights AS w, with_neighbours AS c, passage_at(c.scope_id, c.group_id, c.position) AS p,
             bm25(p, question.stems, mean_length), dates_of(p, question, w),
             LATERAL (SELECT coalesce(pool_similarity, (SELECT -distance(embedding, query_vector) FROM vector_of(p, model.id)))
                      OFFSET 0) AS cosine (similarity)
        WHERE may_match(p, filters)
    ), best_of_group AS (
        -- A group is a day of a conversation, or a note.
        SELECT group_id, max(words + meaning) AS best FROM own_match GROUP BY group_id
    ), lent AS (
        -- Each passage lends its words to the two on either side, and a question lends its match to the next turn.
        -- `held_so_far` has the words of a passage and the two before it, and `held_around` adds the two after.
        SELECT group_id, position + step AS position, max(as_question) FILTER (WHERE step = 1) AS question_before,
               bit_or(matched) FILTER (WHERE step >= 0) AS matched_so_far, bit_or(matched) AS matched_around
        FROM (SELECT group_id, position, matched, CASE WHEN has_question THEN words + meaning END AS as_question,
                     unnest(CASE WHEN matched <> question.no_words THEN '{-2,-1,0,1,2}'::integer[] WHEN has_question THEN '{1}' END) AS step
              FROM own_match) AS lender
        GROUP BY 1, 2
    ), replied AS MATERIALIZED (
        -- A reply lends its best match to the user's turn before it.
        SELECT prompts.group_id, prompts.position, max(words + meaning) AS reply_after
        FROM prompts JOIN own_match AS reply ON (reply.group_id, reply.position) = (prompts.group_id, reply_position)
        GROUP BY 1, 2
    ), in_context AS (
        SELECT own_match.*, best AS best_in_group, greatest(question_before, reply_after, 0) AS lent_match,
               coalesce(matched_so_far, question.no_words) AS matched_so_far, coalesce(matched_around, question.no_words) AS matched_around,
               -- A passage of the query's dates counts as holding the words that spell them ("July"), if it is near the
               -- rest of the query or there is little else. Chat about a whole period goes on in the days after it.
               CASE WHEN dates > 0 AND (
                        matched_around & question.other_words <> question.no_words
                        OR about_dates AND bit_count(question.other_words) <= w.date_query_terms
                        OR kind = 'turn' AND question.other_words = question.no_words
                           AND upper(question.periods) - lower(question.periods) > 1)
                    THEN question.date_words ELSE question.no_words END AS date_words
        FROM weights AS w, own_match JOIN best_of_group USING (group_id)
             LEFT JOIN lent USING (group_id, position) LEFT JOIN replied USING (group_id, position) OFFSET 0
    ), signals AS (
        SELECT in_context.*, w.session_weight * best_in_group AS session, w.answer_share * lent_match AS neighbours,
               -- A word counts in full in the passage, for two thirds just before it, and for one third just after.
               CASE WHEN matched_around | date_words = question.no_words THEN 0 ELSE w.coverage_weight / question.total_idf * (
                   SELECT sum(idf * (get_bit(matched, place) + get_bit(matched_so_far | date_words, place)
                                     + get_bit(matched_around | date_words, place))) / 3
                   FROM unnest(question.terms)) END
               * CASE WHEN options.in_other_language THEN w.other_language_coverage ELSE 1 END AS coverage
        FROM weights AS w, in_context OFFSET 0
    )
    SELECT scope_id, group_id, position, memory_id, kind, shown, has_relations,
           (words + meaning + neighbours + session + coverage + dates) * speaker_factor * turn_factor,
           words, meaning, neighbours, session, coverage, dates, speaker_factor, turn_factor,
           CASE WHEN words > 0 AND by_meaning THEN 'semantic+keyword' WHEN words > 0 THEN 'keyword'
                WHEN by_meaning THEN 'semantic' WHEN by_dates THEN 'date' ELSE 'neighbour' END,
           similarity, length, matched | date_words,
           (SELECT matched = question.no_words FROM own_match WHERE by_meaning ORDER BY similarity DESC LIMIT 1)
    FROM signals
$$;
