-- Fuses words and meaning by score, not by rank, and then adds what a passage's surroundings say of it.

CALL declare_type('match', $$
    scope_id integer, group_id bigint, position integer, memory_id bigint, kind kind,
    -- shown is false for a replaced entry, which matches only on its correction's behalf.
    shown boolean, amended boolean,
    score float8, reason text, parts jsonb,
    -- For the verdict.
    similarity float8, terms bigint, length integer, by_speaker float8
$$);

CREATE OR REPLACE FUNCTION speaker_factor(p passages, question question, w weights) RETURNS float8
LANGUAGE sql STABLE PARALLEL SAFE
RETURN CASE
    WHEN question.speaker IS NULL OR p.speaker = question.speaker THEN 1
    WHEN p.kind <> 'turn' AND strpos(plain(p.text), plain(question.speaker)) > 0 THEN 1
    ELSE w.other_speaker END;

CREATE OR REPLACE FUNCTION turn_factor(p passages, question question, w weights) RETURNS float8
LANGUAGE sql STABLE PARALLEL SAFE
RETURN CASE WHEN p.kind <> 'turn' THEN 1 ELSE
    (w.empty_turn + (1 - w.empty_turn) * least(p.length, w.full_turn) / w.full_turn)
    * CASE p.position WHEN 1 THEN w.opening_turn ELSE 1 END
    * CASE WHEN question.about_me AND lower(p.speaker COLLATE "C") = 'assistant' THEN w.assistant_about_me ELSE 1 END
END;

-- The share of the query's IDF found in and around a passage. A term that comes only later counts half.
CREATE OR REPLACE FUNCTION coverage(terms_so_far bigint, terms_around bigint, question question)
RETURNS TABLE (coverage float8) LANGUAGE sql STABLE AS $$
    SELECT coalesce(sum(CASE bit & terms_so_far WHEN 0 THEN idf / 2 ELSE idf END) / question.total_idf, 0)
    FROM unnest(question.terms) WHERE bit & terms_around <> 0
$$;

-- Best first.
CREATE OR REPLACE FUNCTION score_matches(
    candidates candidate[], question question, model models, lens lens, pool_size integer, explain boolean)
RETURNS match[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    cosines CONSTANT float8[] := ARRAY(
        SELECT similarity FROM unnest(candidates) WHERE similarity IS NOT NULL ORDER BY 1 DESC);
    -- Meaning runs from 0 at the edge of the pool to 1 at the nearest. Where nothing stands out, the scale
    -- stays wide, so that noise is not blown up into a match.
    edge CONSTANT float8 := coalesce(cosines[pool_size], least(model.unrelated_similarity, cosines[cardinality(cosines)]));
    spread CONSTANT float8 := greatest(cosines[1] - edge, (model.related_similarity - model.unrelated_similarity) / 2);
    -- Words reach 1 when a passage holds every term once.
    full_bm25 CONSTANT float8 := question.total_idf / 2;
    topic_terms CONSTANT bigint := (SELECT bit_or(bit) & ~question.date_terms FROM unnest(question.terms));
BEGIN
    RETURN ARRAY(
        WITH own AS MATERIALIZED (
            SELECT scope_id, group_id, position, kind, asks, whole,
                   max(similarity) AS similarity, coalesce(bit_or(terms), 0) AS terms,
                   coalesce(max(w.by_words * bm25) / full_bm25, 0) AS words,
                   greatest(0, max(w.by_meaning * (similarity - edge)) / spread) AS meaning,
                   bool_or(similarity IS NULL AND bm25 IS NULL) AS dated
            FROM weights AS w, unnest(candidates) GROUP BY 1, 2, 3, 4, 5, 6
        ), offers AS (
            -- Each candidate speaks for itself, and the better ones also for two passages on either side.
            SELECT scope_id, group_id, position, kind = 'fact' OR dated AS assured, similarity, words, meaning,
                   whole::integer * w.alone * (words + meaning) AS loan,
                   terms, terms AS terms_so_far, terms AS terms_around
            FROM weights AS w, own
            UNION ALL
            SELECT scope_id, group_id, position + step, false, NULL, 0, 0,
                   (words + meaning) * CASE WHEN step = 1 AND asks THEN w.from_question
                                            WHEN step = 2 AND kind = 'turn' THEN w.from_own_last_turn
                                            ELSE w.from_adjacent END,
                   0, CASE WHEN step > 0 THEN terms ELSE 0 END, terms
            FROM weights AS w, unnest('{-2,-1,1,2}'::integer[]) AS step, (
                SELECT * FROM own WHERE NOT whole ORDER BY words + meaning DESC, group_id DESC, position
                LIMIT (SELECT lenders FROM weights)) AS lender
            WHERE position + step > 0
        ), placed AS (
            -- The greatest loan counts, not their sum, so that chatter cannot pile up.
            SELECT scope_id, group_id, position, bool_or(assured) AS assured, max(similarity) AS similarity,
                   max(words) AS words, max(meaning) AS meaning, max(loan) AS neighbours,
                   max(max(w.session * (words + meaning))) OVER (PARTITION BY group_id) AS session,
                   bit_or(terms) AS terms, bit_or(terms_so_far) AS terms_so_far, bit_or(terms_around) AS terms_around
            FROM weights AS w, offers GROUP BY group_id, position, scope_id
        ), ranked AS (
            SELECT *, row_number() OVER (ORDER BY words + meaning + neighbours + session DESC,
                                                  similarity DESC NULLS LAST, group_id DESC, position) AS place
            FROM placed
        ), signals AS MATERIALIZED (
            SELECT f.scope_id, f.group_id, f.position, p.memory_id, p.kind, may_show(p, lens) AS shown, p.amended,
                   f.similarity, f.words, f.meaning, f.neighbours, f.session,
                   f.terms, f.terms_so_far, f.terms_around, p.length,
                   CASE WHEN question.reported_on @> p.session_date THEN w.said_then ELSE 0 END
                       + CASE WHEN (p.refers_to && question.periods) IS TRUE AND refers_to(p, question.periods)
                              THEN w.refers_to_then ELSE 0 END AS dates,
                   speaker_factor(p, question, w) AS by_speaker, turn_factor(p, question, w) AS by_turn
            FROM weights AS w, ranked AS f, passage_at(f.scope_id, f.group_id, f.position) AS p
            WHERE (f.assured OR f.place <= w.finalists * pool_size / w.pool) AND may_match(p, lens)
        )
        SELECT (scope_id, group_id, position, memory_id, kind, shown, amended, score,
                CASE WHEN words > 0 AND similarity IS NOT NULL THEN 'semantic+keyword'
                     WHEN words > 0 THEN 'keyword'
                     WHEN similarity IS NOT NULL THEN 'semantic'
                     WHEN neighbours > 0 THEN 'neighbour' ELSE 'date' END,
                CASE WHEN explain THEN jsonb_build_object(
                    'words', words, 'meaning', meaning, 'neighbours', neighbours, 'session', s.session,
                    'coverage', w.coverage * c.coverage, 'dates', dates,
                    'timesSpeaker', by_speaker, 'timesTurn', by_turn) END,
                similarity, s.terms | by_date.terms, length, by_speaker)::match
        FROM weights AS w, signals AS s,
             -- Being in the right dates covers the terms that spell them, unless the rest of the query is absent.
             LATERAL (SELECT CASE WHEN dates > 0 AND (topic_terms = 0 OR topic_terms & terms_around <> 0)
                                  THEN question.date_terms ELSE 0 END AS terms) AS by_date,
             coverage(terms_so_far | by_date.terms, terms_around | by_date.terms, question) AS c,
             LATERAL (SELECT (words + meaning + neighbours + s.session + w.coverage * c.coverage + dates)
                             * by_speaker * by_turn AS score) AS total
        ORDER BY score DESC, similarity DESC NULLS LAST, group_id DESC, position);
END $$;
