-- A passage's BM25 always comes from its own terms. Postings only say which passages are worth reading.

-- What one term adds: less than its IDF, however often it occurs.
CREATE FUNCTION term_score(idf float8, frequency smallint, length integer, mean_length float8, w weights)
RETURNS float8 LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN idf * frequency / (frequency + w.bm25_k1 * (1 - w.bm25_b + w.bm25_b * length / mean_length));

-- The score, and the set of the query's words that the passage holds. Both are NULL if it holds none.
CREATE FUNCTION bm25(p passages, stems query_term[], mean_length float8)
RETURNS TABLE (score float8, matched varbit) LANGUAGE sql STABLE AS $$
    SELECT sum(term_score(t.idf, own.frequencies[array_position(own.terms, t.term)], p.length, mean_length, w)), bit_or(t.as_set)
    FROM weights AS w, (
        SELECT p.terms, p.frequencies WHERE p.original_group IS NULL
        UNION ALL
        SELECT terms, frequencies FROM original_of(p) WHERE p.original_group IS NOT NULL LIMIT 1) AS own, unnest(stems) AS t
    -- Outside a conversation, a speaker's name is a word like any other.
    WHERE t.term = ANY (own.terms) AND p.scope_id = ANY (t.scope_ids) AND (t.in_topic OR p.kind <> 'turn')
$$;

-- How many of its newest postings each term may read. The rarest spend the budget first, since they weigh most, and
-- none gets less than an equal share. A NULL budget is no limit.
CREATE FUNCTION share_out(stems query_term[], budget bigint) RETURNS TABLE (stem query_term, at_most bigint)
LANGUAGE sql IMMUTABLE AS $$
    SELECT t, greatest(budget - (sum(document_frequency) OVER rarest_first - document_frequency)::bigint, budget / cardinality(stems))
    FROM unnest(stems) AS t WINDOW rarest_first AS (ORDER BY document_frequency, term)
$$;

-- The passages of one partition that the postings read lead to, with the BM25 and the number of those postings.
CREATE FUNCTION by_words(stems query_term[], in_partition index_partition, mean_length float8, budget bigint)
RETURNS TABLE (scope_id integer, group_id bigint, "position" integer, score float8, term_count bigint)
LANGUAGE sql STABLE AS $$
    SELECT in_scope, p.group_id, p.position, sum(term_score(idf, p.frequency, p.length, mean_length, w)), count(*)
    FROM weights AS w,
         (SELECT (stem).*, at_most, unnest((stem).scope_ids) AS in_scope FROM share_out(stems, budget) OFFSET 0) AS t,
         newest_postings(in_scope, in_partition, term, at_most) AS p
    WHERE in_topic OR NOT p.is_turn
    GROUP BY p.group_id, p.position, in_scope
$$;

-- The words that have more postings than the budget lets them read. Only current memory is counted by term.
CREATE FUNCTION read_in_part(stems query_term[], budget bigint, filters filters) RETURNS text[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    uncounted CONSTANT index_partition[] := array_remove(array_remove(partitions_read(filters), 'notes'), 'facts');
BEGIN
    RETURN ARRAY(
        SELECT DISTINCT (stem).word FROM share_out(stems, budget)
        WHERE (stem).document_frequency > at_most OR EXISTS (
            SELECT FROM unnest(uncounted) AS in_partition, unnest((stem).scope_ids) AS in_scope
            WHERE EXISTS (SELECT FROM newest_postings(in_scope, in_partition, (stem).term, NULL) OFFSET at_most))
        ORDER BY 1);
END $$;
