-- Text as bare words between single spaces, so that a phrase is found by strpos, on word boundaries.
-- Each character of an unspaced script counts as a word.
CREATE OR REPLACE FUNCTION spaced(words text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN regexp_replace(
    ' ' || regexp_replace(plain(words) COLLATE letters, '[\u0e00-\u17ff\u3040-\ud7af]', ' \& ', 'g') || ' ',
    '\W+', ' ', 'g');

-- The passages that hold a phrase word for word.
CREATE OR REPLACE FUNCTION phrase_matches(phrase text, lens lens)
RETURNS TABLE (scope_id integer, group_id bigint, "position" integer, score float8) LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
DECLARE
    asked CONSTANT query_term[] := weigh_terms(ARRAY(SELECT terms(phrase, true)), NULL, lens);
    usual_length CONSTANT float8 := mean_length(lens);
    wanted CONSTANT text := spaced(phrase);
BEGIN
    IF cardinality(asked) > 0 THEN
        RETURN QUERY
        SELECT b.scope_id, b.group_id, b.position, b.score
        FROM unnest(shelves(lens)) AS on_shelf, bm25(asked, on_shelf, lens, usual_length, NULL) AS b,
             passage_at(b.scope_id, b.group_id, b.position) AS p
        WHERE b.held = cardinality(asked) AND strpos(spaced(p.text), wanted) > 0;
    ELSIF wanted <> ' ' THEN
        -- Stop words have no postings, so a phrase of nothing else is looked for in the newest passages.
        RETURN QUERY
        SELECT p.scope_id, p.group_id, p.position, 1::float8
        FROM (SELECT * FROM passages WHERE scope_id = ANY (lens.scope_ids)
              ORDER BY scope_id DESC, group_id DESC LIMIT 20000) AS p
        WHERE strpos(spaced(p.text), wanted) > 0;
    END IF;
END $$;

CREATE OR REPLACE FUNCTION memory.search_text(
    query text, scope text DEFAULT 'global', top_k integer DEFAULT 20, include_history boolean DEFAULT false,
    as_of timestamptz DEFAULT NULL, since date DEFAULT NULL, until date DEFAULT NULL,
    kinds text[] DEFAULT NULL, writers text[] DEFAULT NULL, as_agent text DEFAULT NULL)
RETURNS SETOF memory.hit_line LANGUAGE plpgsql STABLE SECURITY DEFINER
SET search_path = memory_private, pg_temp
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off
AS $$
DECLARE
    quoted CONSTANT text := '["“„]([^"“”]+)["”“]';
    lens CONSTANT lens := lens_for(as_agent, scope, as_of, include_history, since, until, kinds, writers);
    words CONSTANT query_term[] := weigh_terms(
        ARRAY(SELECT terms(regexp_replace(checked_query(query), quoted, ' ', 'g'), true)), NULL, lens);
    usual_length CONSTANT float8 := mean_length(lens);
    phrases text[] := ARRAY(SELECT DISTINCT phrase[1] FROM regexp_matches(query, quoted, 'g') AS phrase);
    seats seat[];
BEGIN
    PERFORM check_listing(top_k);
    IF cardinality(words) = 0 AND cardinality(phrases) = 0 THEN
        phrases := ARRAY[query];
    END IF;
    seats := ARRAY(
        WITH scored AS (
            SELECT scope_id, group_id, position, sum(score) AS score
            FROM (SELECT scope_id, group_id, position, score
                  FROM unnest(shelves(lens)) AS on_shelf, bm25(words, on_shelf, lens, usual_length, NULL)
                  UNION ALL
                  SELECT matched.* FROM unnest(phrases) AS phrase, phrase_matches(phrase, lens) AS matched) AS either
            GROUP BY 1, 2, 3 ORDER BY score DESC, group_id DESC, position
        ), best AS (
            SELECT p.scope_id, p.group_id, seat_position(p.kind, p.position) AS position, p.memory_id, p.kind,
                   p.amended, scored.score
            FROM scored, passage_at(scored.scope_id, scored.group_id, scored.position) AS p
            WHERE may_show(p, lens)
            -- Leaves room for the further passages of long entries, which take no seat.
            LIMIT 4 * top_k
        )
        SELECT (row_number() OVER (ORDER BY max(score) DESC, group_id DESC, position),
                scope_id, group_id, position, memory_id, kind, max(score), NULL, 'keyword', NULL, false,
                CASE WHEN amended THEN correction_ids(scope_id, memory_id, lens) END)::seat
        FROM best GROUP BY scope_id, group_id, position, memory_id, kind, amended
        ORDER BY max(score) DESC, group_id DESC, position LIMIT top_k);
    RETURN QUERY SELECT * FROM hit_lines(seats, lens, by_date => false, facts_first => false, explain => false);
END $$;
COMMENT ON FUNCTION memory.search_text IS 'Searches by words, with BM25. Any word matches; a "quoted phrase" matches only whole.';
