-- Whether anything closely matches. A score only compares the matches of one search, so the verdict uses a second
-- measure, closeness, which is absolute. It drops weak facts, and never changes the order of what stays.

CREATE TYPE match AS (
    scope_id integer, group_id bigint, position integer, memory_id bigint, kind kind,
    -- False for a replaced fact, entry or document, which matches only so that its correction is found.
    shown boolean,
    has_relations boolean,
    score float8, reason text, similarity float8,
    -- For the cut: the part of its score that is for dates, and whether it holds any of the query's words.
    dates float8, shares_words boolean,
    -- It is the closest match, and reaches the bar.
    makes_relevant boolean,
    -- It shares no word with the query, and is below the bar.
    only_near boolean,
    -- With `explain`, a reply's scoreParts.
    explanation jsonb,
    -- It is a turn, and the query asks for a whole history.
    for_history boolean
);

-- A match that was chosen some other way, and has no signals.
CREATE FUNCTION as_match(p passages, score float8, reason text) RETURNS match LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    m match;
BEGIN
    SELECT p.scope_id, p.group_id, p.position, p.memory_id, p.kind, true, p.has_relations, score, reason
    INTO m.scope_id, m.group_id, m.position, m.memory_id, m.kind, m.shown, m.has_relations, m.score, m.reason;
    RETURN m;
END $$;

-- A model is calibrated on English, and puts unrelated texts of some other languages closer together. This moves its
-- scale up to what is usual between the query and the largest scopes' latest passages, of which some may match it.
CREATE FUNCTION calibrated_for_language(model models, query_vector halfvec, filters filters) RETURNS models
LANGUAGE plpgsql STABLE AS $$
DECLARE
    largest CONSTANT integer[] := ARRAY(
        SELECT id FROM scopes WHERE id = ANY (filters.scope_ids) ORDER BY passage_count DESC, id LIMIT 10);
    usual CONSTANT float8 := (
        SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY -distance(embedding, query_vector))
        FROM weights AS w, unnest(largest) AS in_scope, LATERAL (
            SELECT embedding FROM embeddings WHERE (scope_id, model_id) = (in_scope, model.id)
            ORDER BY group_id DESC, position DESC LIMIT w.sample_size) AS latest
        HAVING count(*) > 4);
    shift CONSTANT float8 := least(greatest(0, usual - model.unrelated_similarity),
                                   (model.related_similarity - model.unrelated_similarity) * (SELECT most_language_shift FROM weights));
BEGIN
    model.unrelated_similarity := model.unrelated_similarity + shift;
    model.related_similarity := model.related_similarity + shift;
    RETURN model;
END $$;

CREATE FUNCTION has_correction_to_show(in_scope integer, memory bigint, filters filters) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (SELECT FROM correction_ids_at(in_scope, memory, filters.instant) AS fix, first_passage(in_scope, fix) AS p
                   WHERE may_show(p, filters));
END $$;

CREATE FUNCTION is_question(query text) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN query ~ '[?？؟]';

-- The set of a query's words that have a capital which no sentence's beginning explains: Medicaid, iOS, LDAP. A short
-- abbreviation, such as PR, is as often spelled out in the answer.
CREATE FUNCTION names_in(query text, question question) RETURNS varbit LANGUAGE plpgsql STABLE AS $$
DECLARE
    names CONSTANT text[] := ARRAY(
        SELECT plain(word[1]) FROM regexp_matches(query COLLATE letters, '(?<=[\w,] )[[:upper:]]\w+|\w+[[:upper:]]\w*', 'g') AS word
        WHERE word[1] !~ '^[A-Z]{2,3}s?$');
BEGIN
    RETURN (SELECT coalesce(bit_or(as_set), question.no_words) FROM unnest(question.terms) WHERE word = ANY (names));
END $$;

-- The ranking of search_memory: scored and judged matches, best first. A NULL `question` is read here.
CREATE FUNCTION rank_matches(query text, query_vector halfvec, filters filters, options options, question question)
RETURNS match[] LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
DECLARE
    model models;
    pool integer;
    mean_length float8;
    size_factor float8;
    bar float8;
    names varbit;
    matches match[];
BEGIN
    question := coalesce(question, read_question(
        checked_query(query, query_vector IS NOT NULL), options.periods, options.period_words, filters));
    SELECT * INTO model FROM models WHERE query_vector IS NOT NULL AND coalesce(id = options.model_id, state = 'live');
    IF options.model_id IS NULL THEN
        query_vector := checked_vector(query_vector, model);
    END IF;
    IF options.in_other_language THEN
        model := calibrated_for_language(model, query_vector, filters);
    END IF;
    -- The best of many passages comes close to any query by chance. The largest of n normal draws grows as sqrt(ln n).
    SELECT greatest(options.top_k, w.pool_size), size.mean_length, factor, coalesce(model.relevance_bar, w.relevance_bar * factor)
    INTO pool, mean_length, size_factor, bar
    FROM weights AS w, size_of(filters.scope_ids) AS size, sqrt(ln(w.size_offset + passages)) AS factor;
    -- Outside English a capital need not mark a name, and a pasted error has many that its answer lacks.
    IF is_question(query) AND NOT (options.lean_on_words OR options.in_other_language) AND isempty(options.periods)
       AND cardinality(question.terms) <= (SELECT short_question_terms FROM weights) THEN
        names := names_in(query, question);
    END IF;

    WITH measured AS (
        SELECT scored.*, matched <> question.no_words AS shares_words,
               -- The share of the query that it holds.
               CASE WHEN matched = question.no_words THEN 0 ELSE (
                   SELECT sum(idf ^ w.shared_idf_power * get_bit(matched, place)) / sum(idf ^ w.shared_idf_power)
                   FROM unnest(question.terms) WHERE in_topic) END AS share,
               -- 0 for the model's unrelated texts and 1 for its related ones, and less in short text.
               greatest(0, (similarity - model.unrelated_similarity) / (model.related_similarity - model.unrelated_similarity))
                   * least(length + 1, w.full_cosine_length) / w.full_cosine_length AS nearness,
               -- New words are expected in a paraphrase, where even the nearest passage shares none, and in a language
               -- that the model cannot read. Chat is near too many questions to be given a paraphrase's credit.
               options.lean_on_words IS TRUE OR kind <> 'turn' AND matched = question.no_words AND is_paraphrase AS expects_new_words
        FROM weights AS w, scores(question, mean_length, query_vector, model, filters, options, pool) AS scored
    ), judged AS (
        SELECT measured.*, speaker_factor * CASE
                   WHEN options.lean_on_words THEN share * w.unreadable_words_weight
                   WHEN similarity IS NULL THEN share * (1 + w.missing_cosine)
                   WHEN kind IN ('fact', 'entry') THEN share ^ w.statement_shared_power + w.closeness_cosine_weight * nearness
                   ELSE share + w.closeness_cosine_weight * nearness END
               - CASE WHEN expects_new_words THEN 0 ELSE w.unseen_words_penalty * size_factor * question.unseen_share END
               -- "Do we accept Medicaid insurance?" is very near a statement that some other insurance is accepted.
               - CASE WHEN kind IN ('fact', 'entry') AND similarity IS NOT NULL AND names <> question.no_words THEN
                     w.missing_name_penalty / question.total_idf * (
                         SELECT sum(idf * get_bit(names & ~matched, place)) FROM unnest(question.terms))
                 ELSE 0 END AS closeness
        FROM weights AS w, measured OFFSET 0
    ), eligible AS MATERIALIZED (
        -- A fact must match by itself, because facts are seated ahead of most notes. A replaced fact or entry must have
        -- a correction that can be shown.
        SELECT *, kind = 'turn' AND question.whole_history AS for_history FROM judged AS m
        WHERE (kind <> 'fact' OR words > 0 OR closeness >= bar) AND (shown OR has_correction_to_show(scope_id, memory_id, filters))
        ORDER BY score DESC, similarity DESC NULLS LAST, group_id DESC, position
    ), closest AS MATERIALIZED (
        -- Of the best few notes, the first that reaches the bar, and likewise of the facts. The closer of the two wins.
        -- Any part of a whole history may be the one that names its subject.
        SELECT group_id, position FROM (VALUES (false), (true)) AS kinds (of_facts), LATERAL (
            SELECT * FROM (SELECT group_id, position, closeness, for_history FROM eligible WHERE (kind = 'fact') = of_facts
                           LIMIT (SELECT CASE WHEN question.whole_history THEN pool ELSE best_few END FROM weights)) AS best
            WHERE closeness >= bar * CASE WHEN for_history THEN (SELECT history_bar_factor FROM weights) ELSE 1 END
            LIMIT 1) AS first_close
        ORDER BY closeness DESC, of_facts DESC LIMIT 1
    )
    SELECT coalesce(array_agg((
               scope_id, group_id, position, memory_id, kind, shown, has_relations, score, reason, similarity, dates, shares_words,
               ((group_id, position) = (SELECT * FROM closest)) IS TRUE,  -- makes_relevant
               words = 0 AND closeness < bar,  -- only_near
               CASE WHEN options.explain THEN jsonb_build_object(
                   'words', words, 'meaning', meaning, 'neighbours', neighbours, 'session', session, 'coverage', coverage,
                   'dates', dates, 'timesSpeaker', speaker_factor, 'timesTurn', turn_factor, 'closeness', closeness, 'bar', bar,
                   'closenessByMeaning', (SELECT closeness_cosine_weight FROM weights) * nearness)
               END, for_history)::match), '{}')
    INTO matches FROM eligible;
    RETURN matches;
END $$;
