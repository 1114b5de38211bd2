CALL declare_type('match', $$
    scope_id integer, group_id bigint, position integer, memory_id bigint, kind kind,
    -- shown is false for a replaced entry that matches only on its correction's behalf.
    shown boolean, amended boolean,
    score float8, similarity float8, reason text, parts jsonb
$$);

-- Best first.
CREATE OR REPLACE FUNCTION score_matches(
    query text, asked query_term[], near neighbour[], periods datemultirange, model models, lens lens,
    pool_size integer, explain boolean)
RETURNS match[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        WITH worded AS MATERIALIZED (
            SELECT * FROM bm25(asked, lens)
        ), pooled AS (
            SELECT scope_id, group_id, position, max(similarity) AS similarity, max(bm25) AS bm25
            FROM (SELECT scope_id, group_id, position, similarity, NULL::float8 AS bm25 FROM unnest(near)
                  UNION ALL
                  SELECT best.* FROM (VALUES (false), (true)) AS shelf (facts), LATERAL (
                      SELECT b.scope_id, b.group_id, b.position, NULL::float8, b.score
                      FROM (SELECT * FROM worded WHERE is_fact = shelf.facts
                            ORDER BY score DESC, group_id DESC, position OFFSET 0) AS b,
                           passage_at(b.scope_id, b.group_id, b.position) AS p
                      WHERE may_match(p, lens) LIMIT pool_size) AS best) AS either
            GROUP BY scope_id, group_id, position
        ), direct AS (
            SELECT pooled.*,
                   w.meaning * greatest(0, similarity - model.unrelated_similarity)
                       / (greatest(max(similarity) OVER (), model.related_similarity) - model.unrelated_similarity) AS meaning,
                   w.words * coalesce(bm25 / max(bm25) OVER (), 0) AS words
            FROM pooled, weights AS w
        ), lent AS (
            SELECT scope_id, group_id, position + step AS position,
                   max(similarity) FILTER (WHERE step = 0) AS similarity,
                   coalesce(sum(meaning) FILTER (WHERE step = 0), 0) AS meaning,
                   coalesce(sum(words) FILTER (WHERE step = 0), 0) AS words,
                   coalesce(sum(share * (coalesce(meaning, 0) + words)) FILTER (WHERE step <> 0), 0) AS neighbours
            FROM direct, lending
            GROUP BY 1, 2, 3
        ), scored AS (
            SELECT lent.*, p.memory_id, p.kind, p.amended, may_show(p, lens) AS shown,
                   w.session * max(meaning_words) OVER (PARTITION BY lent.scope_id, lent.group_id) AS session,
                   CASE WHEN periods @> p.session_date OR periods && p.refers_to THEN w.named_date ELSE 0 END AS date
            FROM weights AS w, lent, passage_at(lent.scope_id, lent.group_id, lent.position) AS p,
                 LATERAL (SELECT lent.meaning + lent.words AS meaning_words) AS own
            WHERE may_match(p, lens)
        )
        SELECT (scope_id, group_id, position, memory_id, kind, shown, amended,
                meaning + words + neighbours + session + date, similarity,
                CASE WHEN similarity IS NOT NULL AND words > 0 THEN 'semantic+keyword'
                     WHEN similarity IS NOT NULL THEN 'semantic'
                     WHEN words > 0 THEN 'keyword' ELSE 'neighbour' END,
                CASE WHEN explain THEN jsonb_build_object('meaning', meaning, 'words', words) END)::match
        FROM scored
        ORDER BY meaning + words + neighbours + session + date DESC, similarity DESC NULLS LAST, group_id DESC, position);
END $$;
