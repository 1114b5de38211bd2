-- Turns candidates into scored matches, in three steps that are inlined into one plan. Words and meaning are fused
-- by score, because fusing by rank would lose how much better the best match is.

CREATE TYPE match AS (
    scope_id integer, group_id bigint, position integer, memory_id bigint, kind kind,
    -- False for a replaced fact or entry, which matches only so that its correction is found.
    shown boolean,
    has_relations boolean,
    score float8, reason text,
    words float8, meaning float8, neighbours float8, session float8, coverage float8, dates float8,
    speaker_factor float8, turn_factor float8,
    -- What relevance is judged by: its cosine, the set of the query's terms that it holds, and its length in terms.
    similarity float8, terms bigint, length integer,
    -- Set afterwards, in relevance.sql.
    makes_relevant boolean, explanation jsonb,
    -- Where facts compete for seats, or no match shares a word: it shares no word with the query, and is below the bar.
    only_near boolean
);

-- Step 1: one row for each candidate passage, with the signals that need nothing but it and its group's other candidates.
CREATE FUNCTION own_scores(candidates candidate[], question question, scale meaning_scale)
RETURNS TABLE (scope_id integer, group_id bigint, "position" integer, kind kind, has_question boolean, standalone boolean,
               similarity float8, terms bigint, first_terms bigint, by_dates boolean,
               words float8, meaning float8, session float8)
LANGUAGE sql STABLE AS $$
    SELECT scope_id, group_id, position, kind, has_question, standalone, similarity, terms,
           terms & ~coalesce(bit_or(terms) OVER (its_group ORDER BY position ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), 0),
           by_dates, words, meaning, session_signal(max(words + meaning) OVER its_group, w)
    FROM weights AS w, (
        SELECT scope_id, group_id, position, kind, has_question, standalone,
               max(similarity) AS similarity, coalesce(bit_or(terms), 0) AS terms,
               bool_or(similarity IS NULL AND bm25 IS NULL) AS by_dates,
               max(words_signal(bm25, question, w)) AS words, max(meaning_signal(similarity, scale, question, w)) AS meaning
        FROM weights AS w, unnest(candidates) GROUP BY group_id, position, scope_id, kind, has_question, standalone) AS merged
    WINDOW its_group AS (PARTITION BY group_id)
$$;

-- Step 2: adds what neighbours give. The neighbours of the better candidates join them here, even if they match
-- nothing themselves. No table is read: a passage's key says where it stands.
CREATE FUNCTION scores_in_context(candidates candidate[], question question, scale meaning_scale)
RETURNS TABLE (scope_id integer, group_id bigint, "position" integer, always_finalist boolean, similarity float8,
               words float8, meaning float8, neighbours float8, session float8,
               terms bigint, first_terms bigint, terms_up_to_here bigint, terms_around bigint)
LANGUAGE sql STABLE AS $$
    WITH own AS MATERIALIZED (
        SELECT * FROM own_scores(candidates, question, scale)
    ), contributions AS (
        -- To itself. Facts have seats of their own, and a match by dates earns its score only in step 3.
        SELECT scope_id, group_id, position, kind = 'fact' OR by_dates AS always_finalist, similarity, words, meaning,
               standalone::integer * w.neighbour_standalone * (words + meaning) AS neighbours, session,
               terms, first_terms, terms AS terms_up_to_here, terms AS terms_around
        FROM weights AS w, own
        UNION ALL
        -- To the two passages on either side.
        SELECT scope_id, group_id, position + step, NULL, NULL, NULL, NULL,
               neighbour_signal(own_score, step, kind, has_question, w), session,
               NULL, NULL, CASE WHEN step > 0 THEN terms END, terms
        FROM weights AS w, (
            SELECT *, words + meaning AS own_score, unnest('{-2,-1,1,2}'::integer[]) AS step FROM own WHERE NOT standalone
            ORDER BY own_score DESC, group_id DESC, position LIMIT 4 * (SELECT neighbour_sources FROM weights)) AS source
        WHERE position + step > 0
    )
    -- The best neighbour counts, not their sum, or a run of weak matches would beat one good one.
    SELECT scope_id, group_id, position, bool_or(always_finalist) IS TRUE, max(similarity),
           coalesce(max(words), 0), coalesce(max(meaning), 0), max(neighbours), max(session), coalesce(bit_or(terms), 0),
           coalesce(bit_or(first_terms), 0), coalesce(bit_or(terms_up_to_here), 0), bit_or(terms_around)
    FROM contributions GROUP BY group_id, position, scope_id
$$;

-- Step 3: reads the passages of the best so far, the finalists, and adds the remaining signals. Best first.
CREATE FUNCTION score_matches(candidates candidate[], question question, model models, filters filters, pool integer)
RETURNS match[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    scale CONSTANT meaning_scale := meaning_scale_of(candidates, model, pool);
    terms_but_dates CONSTANT bigint := (SELECT bit_or(bit) & ~question.date_terms FROM unnest(question.terms));
    most_finalists CONSTANT integer := (SELECT finalists * pool / pool_size FROM weights);
    has_facts CONSTANT boolean := EXISTS (SELECT FROM unnest(candidates) WHERE kind = 'fact');
    names_a_period CONSTANT boolean := upper(question.periods) - lower(question.periods) > 1;
BEGIN
    RETURN ARRAY(
        WITH preliminary AS (
            SELECT *, row_number() OVER (ORDER BY words + meaning + neighbours + session DESC,
                                                  similarity DESC NULLS LAST, group_id DESC, position) AS place
            FROM scores_in_context(candidates, question, scale)
            -- It can stop early, unless some that are finalists anyway may come later.
            LIMIT CASE WHEN question.periods IS NULL AND NOT has_facts THEN most_finalists END
        ), finalist AS MATERIALIZED (
            SELECT f.*, p.memory_id, p.kind, filters.include_history OR NOT is_historical(p, filters) AS shown,
                   p.has_relations, p.length,
                   dates_signal(p, question, w) AS dates, is_about_dates(p, question, w) AS about_dates,
                   speaker_factor(p, question, w), turn_factor(p, question, w)
            FROM weights AS w, preliminary AS f, passage_at(f.scope_id, f.group_id, f.position) AS p
            WHERE (f.always_finalist OR f.place <= most_finalists) AND may_match(p, filters)
        )
        SELECT (scope_id, group_id, position, memory_id, kind, shown, has_relations, score,
                CASE WHEN words > 0 AND similarity IS NOT NULL THEN 'semantic+keyword'
                     WHEN words > 0 THEN 'keyword'
                     WHEN similarity IS NOT NULL THEN 'semantic'
                     WHEN neighbours > 0 THEN 'neighbour' ELSE 'date' END,
                words, meaning, neighbours, session, coverage, dates, speaker_factor, turn_factor,
                similarity,
                terms | CASE WHEN about_dates AND bit_count(terms_but_dates::bit(64)) <= w.date_query_terms
                             THEN question.date_terms ELSE date_terms END,
                length, false, NULL, false)::match
        FROM weights AS w, finalist,
             -- A passage of the right dates counts as holding the terms that spell them ("July"). If the query has other
             -- terms, one of them must be around it. If it has none, the days after count only for chat about a period.
             LATERAL (SELECT CASE WHEN dates > 0 AND CASE terms_but_dates
                                      WHEN 0 THEN about_dates OR kind = 'turn' AND names_a_period
                                      ELSE terms_but_dates & terms_around <> 0 END
                                  THEN question.date_terms ELSE 0 END AS date_terms) AS implied,
             coverage_signal(first_terms & ~coalesce(question.date_terms, 0), terms_up_to_here | date_terms, terms_around | date_terms, question, w),
             LATERAL (SELECT (words + meaning + neighbours + session + coverage + dates)
                             * speaker_factor * turn_factor AS score) AS total
        ORDER BY score DESC, similarity DESC NULLS LAST, group_id DESC, position);
END $$;

-- A match that was chosen some other way, and has no signals.
CREATE FUNCTION as_match(p passages, score float8, reason text) RETURNS match LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    m match;
BEGIN
    SELECT p.scope_id, p.group_id, p.position, p.memory_id, p.kind, true, p.has_relations, score, reason
    INTO m.scope_id, m.group_id, m.position, m.memory_id, m.kind, m.shown, m.has_relations, m.score, m.reason;
    RETURN m;
END $$;
