-- A passage that words or meaning put forward. `terms` is the set of the query's terms that it holds.
CALL declare_type('candidate', $$
    scope_id integer, group_id bigint, position integer, kind kind, asks boolean, whole boolean,
    bm25 float8, terms bigint, similarity float8
$$);

CREATE OR REPLACE FUNCTION as_candidate(p passages, bm25 float8, terms bigint, similarity float8)
RETURNS candidate LANGUAGE sql STABLE PARALLEL SAFE
RETURN ROW(p.scope_id, p.group_id, p.position, p.kind, p.kind = 'turn' AND strpos(p.text, '?') > 0,
           p.kind <> 'turn' AND p.is_first AND p.is_last, bm25, terms, similarity)::candidate;

-- Each passage that holds any of the terms. A term adds less than its IDF, however often it occurs.
CREATE OR REPLACE FUNCTION bm25(asked query_term[], lens lens)
RETURNS TABLE (scope_id integer, group_id bigint, "position" integer, kind kind, score float8, terms bigint, held bigint)
LANGUAGE sql STABLE AS $$
    SELECT p.scope_id, p.group_id, p.position, p.kind,
           sum(t.idf * p.frequency / (p.frequency + w.saturation * (
               1 - w.length_penalty + w.length_penalty * p.length / (
                   SELECT sum(term_count)::float8 / sum(passage_count) FROM scopes WHERE id = ANY (lens.scope_ids))))),
           bit_or(t.bit), count(*)
    FROM weights AS w, unnest(asked) AS t,
         LATERAL (SELECT * FROM postings
                  WHERE scope_id = ANY (lens.scope_ids) AND term = t.term COLLATE "C" OFFSET 0) AS p
    -- Outside a conversation, a speaker's name is a word like any other.
    WHERE t.bit <> 0 OR p.kind <> 'turn'
    GROUP BY p.scope_id, p.group_id, p.position, p.kind
$$;

-- Facts have seats of their own, so notes must not crowd them out of the pool.
CREATE OR REPLACE FUNCTION best_by_words(question question, lens lens, wanted integer) RETURNS candidate[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        WITH scored AS MATERIALIZED (SELECT * FROM bm25(question.terms, lens))
        SELECT best.candidate FROM (VALUES (false), (true)) AS shelf (facts), LATERAL (
            SELECT as_candidate(p, b.score, b.terms, NULL) AS candidate
            FROM (SELECT * FROM scored WHERE (kind = 'fact') = shelf.facts
                  ORDER BY score DESC, group_id DESC, position OFFSET 0) AS b,
                 passage_at(b.scope_id, b.group_id, b.position) AS p
            WHERE may_match(p, lens)
            ORDER BY b.score DESC LIMIT wanted) AS best);
END $$;
