-- Candidates where the filters pass few passages: each is scored by words, meaning and dates, with no index.
CREATE FUNCTION best_among(
    few passage_key[], question question, query_vector halfvec, model models, filters filters, wanted integer)
RETURNS candidate[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    average_length CONSTANT float8 := mean_length(filters);
BEGIN
    -- They have passed these.
    filters.condition := NULL;
    filters.path_prefix := NULL;
    RETURN ARRAY(
        WITH scored AS MATERIALIZED (
            SELECT as_candidate(p, NULL, NULL, NULL) AS by_dates, as_candidate(p, words.score, words.terms, NULL) AS by_words,
                   as_candidate(p, NULL, NULL, -e.distance) AS by_meaning,
                   p.group_id, p.position, coalesce(original.partition, p.partition) AS partition, words.score, e.distance,
                   (p.refers_to && question.periods) IS TRUE AS refers, question.reported_on @> p.session_date AS said_then
            FROM unnest(few) AS key CROSS JOIN passage_at(key.scope_id, key.group_id, key.position) AS p
            LEFT JOIN passage_at(p.scope_id, p.original_group, p.original_position) AS original ON true
            CROSS JOIN own_bm25(p, question.stems, average_length) AS words
            LEFT JOIN LATERAL (
                SELECT distance(embedding, query_vector) FROM embeddings
                WHERE (scope_id, group_id, position, model_id) = (p.scope_id, coalesce(p.original_group, p.group_id),
                                                                  coalesce(p.original_position, p.position), model.id)
                LIMIT 1) AS e ON true
            WHERE may_match(p, filters)
        )
        SELECT best.candidate FROM unnest(partitions_read(filters)) AS in_partition, LATERAL (
            (SELECT by_words FROM scored WHERE partition = in_partition AND score IS NOT NULL
             ORDER BY score DESC, group_id DESC, position LIMIT wanted)
            UNION ALL
            (SELECT by_meaning FROM scored WHERE partition = in_partition AND distance IS NOT NULL
             ORDER BY distance, group_id DESC, position LIMIT wanted)) AS best (candidate)
        UNION ALL
        (SELECT by_dates FROM scored WHERE refers OR said_then
         ORDER BY refers DESC, position, group_id DESC LIMIT (SELECT date_pool_size FROM weights)));
END $$;
