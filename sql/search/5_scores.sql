-- Fuses words and meaning by score, not by rank, and then adds what a passage's surroundings say of it.

CALL declare_type('match', $$
    scope_id integer, group_id bigint, position integer, memory_id bigint, kind kind,
    -- shown is false for a replaced entry, which matches only on its correction's behalf.
    shown boolean, amended boolean,
    score float8, reason text, parts jsonb,
    -- For the verdict.
    similarity float8, coverage float8, by_speaker float8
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
    * CASE WHEN question.about_you OR lower(p.speaker COLLATE "C") <> 'assistant' THEN 1
           WHEN question.about_me THEN w.assistant_about_me ELSE w.assistant END
END;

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
    reported_on CONSTANT datemultirange := (
        SELECT range_agg(daterange(lower(days), upper(days) + days_to_report))
        FROM weights, unnest(question.periods) AS days);
BEGIN
    RETURN ARRAY(
        WITH own AS (
            SELECT scope_id, group_id, position, kind, asks, whole,
                   max(similarity) AS similarity, coalesce(max(terms), 0) AS terms,
                   coalesce(max(bm25) / full_bm25, 0) AS words,
                   greatest(0, (max(similarity) - edge) / spread) AS meaning
            FROM unnest(candidates) GROUP BY 1, 2, 3, 4, 5, 6
        ), lent AS (
            -- Each candidate speaks for itself (step 0) and for the two passages on either side.
            SELECT scope_id, group_id, position + step AS position, bool_or(kind = 'fact') AS is_fact,
                   max(similarity) FILTER (WHERE step = 0) AS similarity,
                   coalesce(max(words) FILTER (WHERE step = 0), 0) AS words,
                   coalesce(max(meaning) FILTER (WHERE step = 0), 0) AS meaning,
                   max((words + meaning) * CASE
                       WHEN step = 0 THEN whole::integer * w.alone
                       WHEN step = 1 AND asks THEN w.from_question
                       WHEN step = 2 AND kind = 'turn' THEN w.from_own_last_turn
                       ELSE w.from_adjacent END) AS neighbours,
                   coalesce(bit_or(terms) FILTER (WHERE step >= 0), 0) AS terms_so_far,
                   bit_or(terms) AS terms_around
            FROM weights AS w, own, unnest('{-2,-1,0,1,2}'::integer[]) AS step
            WHERE step = 0 OR NOT whole AND position + step > 0
            GROUP BY 1, 2, 3
        ), placed AS (
            SELECT lent.*, w.session * max(words + meaning) OVER (PARTITION BY group_id) AS session
            FROM weights AS w, lent
        ), finalists AS (
            (SELECT * FROM placed WHERE NOT is_fact
             ORDER BY words + meaning + neighbours + session DESC, similarity DESC NULLS LAST, group_id DESC, position
             LIMIT greatest((SELECT finalists FROM weights), 2 * pool_size))
            UNION ALL
            SELECT * FROM placed WHERE is_fact
        ), signals AS MATERIALIZED (
            SELECT f.*, p.memory_id, p.kind, p.amended, may_show(p, lens) AS shown,
                   -- A word that comes only later counts half.
                   CASE terms_around WHEN 0 THEN 0 ELSE (
                       SELECT sum(idf * CASE bit & terms_so_far WHEN 0 THEN 0.5::float8 ELSE 1 END) / question.total_idf
                       FROM unnest(question.terms) WHERE bit & terms_around <> 0) END AS coverage,
                   CASE WHEN reported_on @> p.session_date THEN w.said_then ELSE 0 END
                       + CASE WHEN question.periods && p.refers_to THEN w.refers_to_then ELSE 0 END AS dates,
                   speaker_factor(p, question, w) AS by_speaker,
                   turn_factor(p, question, w) AS by_turn,
                   CASE WHEN question.asks_when AND p.dates IS NOT NULL THEN w.dated_for_when ELSE 1 END AS by_when
            FROM weights AS w, finalists AS f, passage_at(f.scope_id, f.group_id, f.position) AS p
            WHERE may_match(p, lens)
        )
        SELECT (scope_id, group_id, position, memory_id, kind, shown, amended, score,
                CASE WHEN words > 0 AND similarity IS NOT NULL THEN 'semantic+keyword'
                     WHEN words > 0 THEN 'keyword'
                     WHEN similarity IS NOT NULL THEN 'semantic' ELSE 'neighbour' END,
                CASE WHEN explain THEN jsonb_build_object(
                    'words', words, 'meaning', meaning, 'neighbours', neighbours, 'session', signals.session,
                    'coverage', w.coverage * signals.coverage, 'dates', dates,
                    'timesSpeaker', by_speaker, 'timesTurn', by_turn, 'timesWhen', by_when) END,
                similarity, signals.coverage, by_speaker)::match
        FROM weights AS w, signals, LATERAL (
            SELECT (words + meaning + neighbours + signals.session + w.coverage * signals.coverage + dates)
                   * by_speaker * by_turn * by_when AS score) AS total
        ORDER BY score DESC, similarity DESC NULLS LAST, group_id DESC, position);
END $$;
