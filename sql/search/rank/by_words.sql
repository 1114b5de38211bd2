-- Candidates by words: the passages with the best BM25.

-- A passage that words, meaning or dates put forward. One that several did is listed once for each.
CREATE TYPE candidate AS (
    scope_id integer, group_id bigint, position integer, kind kind, has_question boolean,
    -- It is the whole of a fact, entry or document, so it has no neighbours.
    standalone boolean,
    -- By words: its BM25, and the set of the query's terms that it holds.
    bm25 float8, terms bigint,
    -- By meaning: its cosine.
    similarity float8
);

CREATE FUNCTION as_candidate(p passages, bm25 float8, terms bigint, similarity float8)
RETURNS candidate LANGUAGE sql STABLE PARALLEL SAFE
RETURN ROW(p.scope_id, p.group_id, p.position, p.kind, p.has_question, p.kind <> 'turn' AND p.is_first AND p.is_last,
           bm25, terms, similarity)::candidate;

CREATE FUNCTION mean_length(filters filters) RETURNS float8 LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT greatest(1, sum(term_count)::float8) / greatest(1, sum(passage_count)::float8)
            FROM scopes WHERE id = ANY (filters.scope_ids));
END $$;

-- What one term adds to a passage's BM25: less than its IDF, however often it occurs.
CREATE FUNCTION term_score(idf float8, frequency smallint, length integer, mean_length float8, w weights)
RETURNS float8 LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN idf * frequency / (frequency + w.bm25_k1 * (1 - w.bm25_b + w.bm25_b * length / mean_length));

-- A row for each of the terms that a passage of one partition holds, from each term's newest postings.
CREATE FUNCTION term_scores(asked query_term[], in_partition index_partition, mean_length float8, cap bigint)
RETURNS TABLE (scope_id integer, group_id bigint, "position" integer, score float8, term_bit bigint)
LANGUAGE sql STABLE AS $$
    SELECT in_scope, p.group_id, p.position, term_score(t.idf, p.frequency, p.length, mean_length, w), t.bit
    FROM weights AS w, unnest(asked) AS t, unnest(t.scope_ids) AS in_scope,
         newest_postings(in_scope, in_partition, t.term, cap) AS p
    -- Outside a conversation, a speaker's name is a word like any other.
    WHERE t.bit <> 0 OR NOT p.is_turn
$$;

-- A row for each of those passages.
CREATE FUNCTION bm25(asked query_term[], in_partition index_partition, mean_length float8, cap bigint)
RETURNS TABLE (scope_id integer, group_id bigint, "position" integer, score float8, terms bigint, term_count bigint)
LANGUAGE sql STABLE AS $$
    SELECT scope_id, group_id, position, sum(score), bit_or(term_bit), count(*)
    FROM term_scores(asked, in_partition, mean_length, cap)
    GROUP BY scope_id, group_id, position
$$;

-- Whether reading `cap` postings of each term may leave some out. History has no counts by term.
CREATE FUNCTION is_cut(asked query_term[], cap bigint, filters filters) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF EXISTS (SELECT FROM unnest(asked) WHERE document_frequency > cap) THEN
        RETURN true;
    ELSIF filters.as_of IS NULL AND NOT filters.include_history THEN
        RETURN false;
    END IF;
    RETURN EXISTS (SELECT FROM unnest(asked) AS t, unnest(t.scope_ids) AS in_scope WHERE EXISTS (
        SELECT FROM newest_postings(in_scope, 'history', t.term, NULL) OFFSET cap));
END $$;

-- Filtering after the sort looks up only as many passages as it takes to fill the pool. If the filters pass too few
-- of the newest postings, it reads further back.
CREATE FUNCTION best_by_words(asked query_term[], in_partition index_partition, filters filters, wanted integer)
RETURNS candidate[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    average_length CONSTANT float8 := mean_length(filters);
    enough CONSTANT integer := CASE WHEN all_may_match(in_partition, filters) THEN wanted END;
    cap bigint := (SELECT postings_cap FROM weights);
    best candidate[];
BEGIN
    LOOP
        best := ARRAY(
            SELECT as_candidate(p, b.score, b.terms, NULL)
            FROM (SELECT * FROM bm25(asked, in_partition, average_length, cap)
                  ORDER BY score DESC, group_id DESC, position LIMIT enough) AS b,
                 passages_indexed_at(b.scope_id, b.group_id, b.position, filters) AS p
            WHERE may_match(p, filters)
            ORDER BY b.score DESC LIMIT wanted);
        EXIT WHEN cardinality(best) = wanted OR NOT filters.narrowed OR NOT is_cut(asked, cap, filters);
        cap := cap * 8;
    END LOOP;
    RETURN best;
END $$;

-- A passage's BM25 from its own terms, which for a copy are its original's. NULL if it holds none of those asked.
CREATE FUNCTION own_bm25(p passages, asked query_term[], mean_length float8)
RETURNS TABLE (score float8, terms bigint) LANGUAGE sql STABLE AS $$
    SELECT sum(term_score(t.idf, own.frequencies[array_position(own.terms, t.term COLLATE "C")], p.length, mean_length, w)),
           bit_or(t.bit)
    FROM weights AS w, unnest(asked) AS t, (
        SELECT p.terms, p.frequencies WHERE p.original_group IS NULL
        UNION ALL
        SELECT terms, frequencies FROM passage_at(p.scope_id, p.original_group, p.original_position)
        WHERE p.original_group IS NOT NULL) AS own
    WHERE t.term COLLATE "C" = ANY (own.terms) AND p.scope_id = ANY (t.scope_ids) AND (t.bit <> 0 OR p.kind <> 'turn')
$$;

-- postings_cap may have left a common term out of a candidate's BM25. If so, this scores each from its own terms.
CREATE FUNCTION with_uncapped_bm25(candidates candidate[], asked query_term[], filters filters)
RETURNS candidate[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    average_length float8;
BEGIN
    IF NOT is_cut(asked, (SELECT postings_cap FROM weights), filters) THEN
        RETURN candidates;
    END IF;
    average_length := mean_length(filters);
    RETURN ARRAY(
        SELECT as_candidate(p, CASE WHEN c.similarity IS NOT NULL OR c.bm25 IS NOT NULL THEN words.score END,
                            words.terms, c.similarity)
        FROM unnest(candidates) AS c, passage_at(c.scope_id, c.group_id, c.position) AS p,
             own_bm25(p, asked, average_length) AS words);
END $$;
