-- BM25, with its statistics summed over the scopes read and no others.

CALL declare_type('query_term', 'term text, idf float8');

CREATE OR REPLACE FUNCTION query_terms(query text, lens lens) RETURNS query_term[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    total CONSTANT float8 := (SELECT sum(passage_count) FROM scopes WHERE id = ANY (lens.scope_ids));
BEGIN
    RETURN ARRAY(
        SELECT (asked.term, ln(1 + (total - holders + 0.5) / (holders + 0.5)))::query_term
        FROM (SELECT DISTINCT term COLLATE "C" FROM terms(query, for_query => true) AS term) AS asked,
             LATERAL (SELECT count(*)::float8 AS holders FROM postings
                      WHERE scope_id = ANY (lens.scope_ids) AND term = asked.term) AS tally);
END $$;

-- Each passage that holds any of the terms.
CREATE OR REPLACE FUNCTION bm25(asked query_term[], lens lens)
RETURNS TABLE (scope_id integer, group_id bigint, "position" integer, is_fact boolean, score float8, terms_found bigint)
LANGUAGE sql STABLE AS $$
    SELECT p.scope_id, p.group_id, p.position, p.is_fact,
           sum(t.idf * p.frequency * (w.saturation + 1)
               / (p.frequency + w.saturation * (1 - w.length_penalty + w.length_penalty * p.length / (
                   SELECT sum(term_count)::float8 / nullif(sum(passage_count), 0) FROM scopes
                   WHERE id = ANY (lens.scope_ids))))),
           count(*)
    FROM weights AS w, unnest(asked) AS t,
         LATERAL (SELECT * FROM postings
                  WHERE scope_id = ANY (lens.scope_ids) AND term = t.term COLLATE "C" OFFSET 0) AS p
    GROUP BY p.scope_id, p.group_id, p.position, p.is_fact
$$;
