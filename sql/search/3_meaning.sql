CALL declare_type('neighbour', 'scope_id integer, group_id bigint, position integer, similarity float8');

-- The notes, or the facts, nearest to a vector among those that the lens lets match.
CREATE OR REPLACE FUNCTION nearest(query_vector halfvec, model integer, facts boolean, lens lens, wanted integer)
RETURNS neighbour[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT (e.scope_id, e.group_id, e.position, -e.distance)::neighbour
        FROM (SELECT scope_id, group_id, position, distance(embedding, query_vector) FROM embeddings
              WHERE model_id = model AND scope_id = ANY (lens.scope_ids) AND is_fact = facts
              ORDER BY distance, group_id DESC, position OFFSET 0) AS e,
             passage_at(e.scope_id, e.group_id, e.position) AS p
        WHERE may_match(p, lens)
        LIMIT wanted);
END $$;
