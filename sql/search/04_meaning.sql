-- The passages of one shelf that are nearest to a vector, among those that the lens lets match.
CREATE OR REPLACE FUNCTION best_by_meaning(query_vector halfvec, model integer, on_shelf shelf, lens lens, wanted integer)
RETURNS candidate[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT as_candidate(p, NULL, NULL, -e.distance)
        FROM (SELECT scope_id, group_id, position, distance(embedding, query_vector) FROM embeddings
              WHERE model_id = model AND scope_id = ANY (lens.scope_ids) AND shelf = on_shelf
              ORDER BY distance, group_id DESC, position OFFSET 0) AS e,
             passage_at(e.scope_id, e.group_id, e.position) AS p
        WHERE may_match(p, lens)
        ORDER BY e.distance LIMIT wanted);
END $$;
