-- A passage that words, meaning or dates put forward. `terms` is the set of the query's terms that it holds.
CALL declare_type('candidate', $$
    scope_id integer, group_id bigint, position integer, kind kind, asks boolean, whole boolean,
    bm25 float8, terms bigint, similarity float8
$$);

CREATE OR REPLACE FUNCTION as_candidate(p passages, bm25 float8, terms bigint, similarity float8)
RETURNS candidate LANGUAGE sql STABLE PARALLEL SAFE
RETURN ROW(p.scope_id, p.group_id, p.position, p.kind, p.asks, p.kind <> 'turn' AND p.is_first AND p.is_last,
           bm25, terms, similarity)::candidate;

CREATE OR REPLACE FUNCTION mean_length(lens lens) RETURNS float8 LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT greatest(1, sum(term_count)::float8) / greatest(1, sum(passage_count)::float8)
            FROM scopes WHERE id = ANY (lens.scope_ids));
END $$;

-- What one term adds to a passage's BM25: less than its IDF, however often it occurs.
CREATE OR REPLACE FUNCTION term_score(idf float8, frequency smallint, length integer, mean_length float8, w weights)
RETURNS float8 LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN idf * frequency / (frequency + w.saturation * (1 - w.length_penalty + w.length_penalty * length / mean_length));

-- The passages of one shelf that hold any of the terms, best first, from each term's newest postings.
CREATE OR REPLACE FUNCTION bm25(asked query_term[], on_shelf shelf, lens lens, mean_length float8, cap bigint)
RETURNS TABLE (scope_id integer, group_id bigint, "position" integer, score float8, terms bigint, held bigint)
LANGUAGE sql STABLE AS $$
    SELECT p.scope_id, p.group_id, p.position,
           sum(term_score(t.idf, p.frequency, p.length, mean_length, w)), bit_or(t.bit), count(*)
    FROM weights AS w, unnest(asked) AS t, unnest(lens.scope_ids) AS in_scope, LATERAL (
        SELECT * FROM postings
        WHERE (scope_id, shelf, term) = (in_scope, on_shelf, t.term COLLATE "C")
        ORDER BY group_id DESC LIMIT cap) AS p
    -- Outside a conversation, a speaker's name is a word like any other.
    WHERE t.bit <> 0 OR NOT p.is_turn
    GROUP BY p.scope_id, p.group_id, p.position
    ORDER BY 4 DESC, p.group_id DESC, p.position
$$;

-- Filtering after the sort looks up only as many passages as it takes to fill the pool.
CREATE OR REPLACE FUNCTION best_by_words(question question, on_shelf shelf, lens lens, wanted integer)
RETURNS candidate[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    usual_length CONSTANT float8 := mean_length(lens);
    -- The newest postings might all fail a filter.
    cap CONSTANT bigint := (SELECT postings_a_term FROM weights WHERE NOT is_narrowed(lens));
BEGIN
    RETURN ARRAY(
        SELECT as_candidate(p, b.score, b.terms, NULL)
        FROM bm25(question.terms, on_shelf, lens, usual_length, cap) AS b,
             passage_at(b.scope_id, b.group_id, b.position) AS p
        WHERE may_match(p, lens)
        ORDER BY b.score DESC LIMIT wanted);
END $$;

-- A common term's cap may have hidden it from a candidate's score. This scores each from its own passage.
CREATE OR REPLACE FUNCTION with_all_their_words(candidates candidate[], question question, lens lens)
RETURNS candidate[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    usual_length float8;
BEGIN
    IF is_narrowed(lens) OR NOT EXISTS (SELECT FROM weights, unnest(question.terms) WHERE holders > postings_a_term) THEN
        RETURN candidates;
    END IF;
    usual_length := mean_length(lens);
    RETURN ARRAY(
        SELECT as_candidate(p, CASE WHEN c.similarity IS NOT NULL OR c.bm25 IS NOT NULL THEN words.score END,
                            words.terms, c.similarity)
        FROM unnest(candidates) AS c, passage_at(c.scope_id, c.group_id, c.position) AS p, LATERAL (
            SELECT sum(term_score(t.idf, p.frequencies[array_position(p.terms, t.term COLLATE "C")], p.length, usual_length, w))
                       AS score,
                   bit_or(t.bit) AS terms
            FROM weights AS w, unnest(question.terms) AS t
            WHERE t.term COLLATE "C" = ANY (p.terms) AND (t.bit <> 0 OR p.kind <> 'turn')) AS words);
END $$;
