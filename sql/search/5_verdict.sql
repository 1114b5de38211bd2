CREATE OR REPLACE FUNCTION closeness(m match, asked query_term[], model models, lens lens)
RETURNS float8 LANGUAGE plpgsql STABLE AS $$
DECLARE
    coverage float8 := (
        SELECT coalesce(sum(idf) FILTER (WHERE EXISTS (
            SELECT FROM passages AS p WHERE (p.scope_id, p.group_id) = (m.scope_id, m.group_id)
              AND p.position BETWEEN m.position - 1 AND m.position + 1 AND term COLLATE "C" = ANY (p.terms) AND may_match(p, lens))) / sum(idf), 0)
        FROM unnest(asked));
BEGIN
    RETURN coalesce(0.7 * (m.similarity - model.unrelated_similarity) / (model.related_similarity - model.unrelated_similarity) + 0.3 * coverage, coverage * 0.7);
END $$;

CREATE OR REPLACE FUNCTION closest_match(matches match[], asked query_term[], model models, lens lens)
RETURNS match LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT m FROM unnest(matches[:5]) AS m, weights AS w
            WHERE closeness(m, asked, model, lens) >= w.bar ORDER BY closeness(m, asked, model, lens) DESC LIMIT 1);
END $$;
