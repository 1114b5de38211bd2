-- One function for each signal. The planner inlines them all.
--
--   score = (words + meaning + neighbours + session + coverage + dates) * speaker_factor * turn_factor

-- BM25, scaled so that a passage that holds every term once gets about words_weight.
CREATE FUNCTION words_signal(bm25 float8, question question, w weights) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN coalesce(w.words_weight * bm25 / (question.total_idf * w.full_words_match), 0);

-- The cosines of one search that count as 0 and 1 are `zero` and `zero + spread`.
CREATE TYPE meaning_scale AS (zero float8, spread float8);

-- The scale runs from the last candidate of the pool to the nearest. Where none stands out it stays wide, so that
-- noise is not magnified into a match.
CREATE FUNCTION meaning_scale_of(candidates candidate[], model models, pool_size integer) RETURNS meaning_scale
LANGUAGE plpgsql STABLE AS $$
DECLARE
    cosines CONSTANT float8[] := ARRAY(SELECT similarity FROM unnest(candidates) WHERE similarity IS NOT NULL ORDER BY 1 DESC);
    zero CONSTANT float8 := coalesce(cosines[pool_size], least(model.unrelated_similarity, cosines[cardinality(cosines)]));
BEGIN
    RETURN ROW(zero, greatest(cosines[1] - zero, (model.related_similarity - model.unrelated_similarity)
                                                 * (SELECT least_meaning_spread FROM weights)));
END $$;

-- The cosine on that scale. It is 0 for a passage that meaning did not put forward.
CREATE FUNCTION meaning_signal(similarity float8, scale meaning_scale, question question, w weights) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN greatest(0, w.meaning_weight * (similarity - scale.zero) / scale.spread)
       * CASE WHEN question.lean_on_words THEN w.unreadable_meaning_factor ELSE 1 END;

-- What a candidate with this words + meaning gives the passage `step` places after it, or before it if negative.
CREATE FUNCTION neighbour_signal(own_score float8, step integer, of_kind kind, has_question boolean, w weights)
RETURNS float8 LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN own_score * CASE WHEN step = 1 AND has_question THEN w.neighbour_answer
                        WHEN step = 2 AND of_kind = 'turn' THEN w.neighbour_same_speaker
                        ELSE w.neighbour_other END;

-- From the best words + meaning in the passage's group, its own included: its day of a conversation, or its note.
CREATE FUNCTION session_signal(best_in_group float8, w weights) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN w.session_weight * best_in_group;

-- The share of the query's IDF found in the passage and its neighbours. `terms_up_to_here` leaves out those after it,
-- and `first_terms` are its own that no earlier candidate of its group has.
-- It returns a set because only then is a function with a FROM inlined.
CREATE FUNCTION coverage_signal(first_terms bigint, terms_up_to_here bigint, terms_around bigint, question question, w weights)
RETURNS TABLE (coverage float8) LANGUAGE sql STABLE AS $$
    SELECT w.coverage_weight * coalesce(sum(idf * CASE WHEN bit & first_terms <> 0 THEN w.coverage_first
                                                       WHEN bit & terms_up_to_here <> 0 THEN 1
                                                       ELSE w.coverage_later END) / question.total_idf, 0)
           * CASE WHEN question.in_other_language THEN w.other_language_coverage ELSE 1 END
    FROM unnest(question.terms) WHERE terms_around <> 0 AND bit & terms_around <> 0
$$;

-- Whether one of a passage's time phrases overlaps the query's dates, and is not much longer than they are.
CREATE FUNCTION refers_to(phrases datemultirange, periods datemultirange, longest integer) RETURNS boolean
LANGUAGE sql STABLE PARALLEL SAFE
RETURN EXISTS (SELECT FROM unnest(phrases) AS days
               WHERE days && periods AND upper(days) - lower(days) <= greatest(longest, upper(periods) - lower(periods)));

CREATE FUNCTION is_about_dates(p passages, question question, w weights) RETURNS boolean
LANGUAGE sql STABLE PARALLEL SAFE
RETURN (question.periods @> p.session_date) IS TRUE
    OR (p.refers_to && question.periods) IS TRUE AND refers_to(p.refers_to, question.periods, w.longest_reference);

-- The passage was said in the query's dates or soon after, or refers to them, or both.
CREATE FUNCTION dates_signal(p passages, question question, w weights) RETURNS float8
LANGUAGE sql STABLE PARALLEL SAFE
RETURN w.said_then_weight * CASE
           WHEN question.periods @> p.session_date THEN 1
           WHEN (question.reported_on @> p.session_date) IS NOT TRUE THEN 0
           WHEN p.kind = 'turn' OR is_about_dates(p, question, w) THEN 1
           ELSE w.said_after_share END
     + CASE WHEN (p.refers_to && question.periods) IS TRUE AND refers_to(p.refers_to, question.periods, w.longest_reference)
            THEN w.refers_to_then_weight ELSE 0 END;

-- A first name is enough.
CREATE FUNCTION names_any(words text, speakers text[]) RETURNS boolean LANGUAGE sql STABLE PARALLEL SAFE
RETURN EXISTS (SELECT FROM unnest(speakers) AS speaker WHERE strpos(spaced(words), spaced(split_part(speaker, ' ', 1))) > 0);

-- Less than 1 if the query names speakers, and this is someone else's turn, or a note that names none of them.
CREATE FUNCTION speaker_factor(p passages, question question, w weights) RETURNS float8
LANGUAGE sql STABLE PARALLEL SAFE
RETURN CASE
    WHEN question.speakers IS NULL OR normalize(p.speaker) = ANY (question.speakers) THEN 1
    WHEN p.kind <> 'turn' AND names_any(text_of(p), question.speakers) THEN 1
    ELSE w.other_speaker_factor END;

-- How likely a turn is to hold an answer, from its length, its place, its voice and the kind of answer asked for.
CREATE FUNCTION turn_factor(p passages, question question, w weights) RETURNS float8
LANGUAGE sql STABLE PARALLEL SAFE
RETURN CASE WHEN p.kind <> 'turn' THEN 1 ELSE
    (w.empty_turn_factor + (1 - w.empty_turn_factor) * least(p.length, w.full_turn_length) / w.full_turn_length)
    * CASE p.position WHEN 1 THEN w.opening_turn_factor ELSE 1 END
    * CASE p.voice WHEN 'asks' THEN w.asking_turn_factor WHEN 'reports' THEN w.reporting_turn_factor ELSE 1 END
    * CASE WHEN question.asks_for_name AND NOT p.has_name THEN w.nameless_turn_factor ELSE 1 END
    * CASE WHEN question.asks_for_date AND p.refers_to IS NULL THEN w.dateless_turn_factor ELSE 1 END
    * CASE WHEN question.about_me AND lower(p.speaker COLLATE "C") = 'assistant' THEN w.assistant_about_me_factor ELSE 1 END
END;
