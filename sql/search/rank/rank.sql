-- The ranking of search_memory, through this folder's files in order: scored matches, best first.
-- `prepared` is what prepare_search made of the query, if it was called.
CREATE FUNCTION rank_matches(query text, query_vector halfvec, filters filters, options options, prepared question)
RETURNS match[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    model models := (
        SELECT m FROM models AS m WHERE query_vector IS NOT NULL AND coalesce(id = options.model_id, state = 'live'));
    question question := coalesce(prepared, read_question(
        checked_query(query, query_vector IS NOT NULL), options.periods, options.period_words, filters));
    pool CONSTANT integer := greatest(options.top_k, (SELECT pool_size FROM weights));
    bar CONSTANT float8 := coalesce(model.relevance_bar, (SELECT relevance_bar FROM weights) * question.size_factor);
    few CONSTANT passage_key[] := few_passages(filters);
    in_partition index_partition;
    candidates candidate[];
    matches match[];
BEGIN
    IF options.model_id IS NULL THEN
        query_vector := checked_vector(query_vector, model);
    END IF;

    question.lean_on_words := options.lean_on_words IS TRUE;
    question.in_other_language := options.in_other_language;
    IF question.in_other_language THEN
        model := calibrated_for_language(model, query_vector, filters);
    END IF;

    IF few IS NOT NULL THEN
        candidates := best_among(few, question, query_vector, model, filters, pool);
    ELSE
        FOREACH in_partition IN ARRAY partitions_read(filters) LOOP
            candidates := candidates || best_by_words(question.stems, in_partition, filters, pool)
                                     || best_by_meaning(query_vector, model, in_partition, filters, pool);
        END LOOP;
        IF question.periods IS NOT NULL THEN
            candidates := candidates || best_by_dates(question, filters);
        END IF;
        candidates := with_uncapped_bm25(candidates, question.stems, filters);
    END IF;

    matches := score_matches(candidates, question, model, filters, pool);
    question.is_paraphrase := (SELECT terms = 0 FROM unnest(matches) WHERE similarity IS NOT NULL ORDER BY similarity DESC LIMIT 1);

    matches := eligible_matches(matches, question, model, bar, filters);
    IF options.explain THEN
        matches := ARRAY(SELECT explained(with_similarity(m, query_vector, model), question, model, bar)
                         FROM unnest(matches) AS m);
    END IF;
    RETURN with_closest(matches, question, query_vector, model, bar);
END $$;
