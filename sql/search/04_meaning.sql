-- The passages of one shelf that are nearest to a vector, among those that the lens lets match.

-- Filtering after the sort looks up only as many passages as it takes to fill the pool.
CREATE OR REPLACE FUNCTION nearest_unlinked(query_vector halfvec, model integer, on_shelf shelf, lens lens, wanted integer)
RETURNS candidate[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    -- Where every row will pass, the sort need keep only the best.
    enough CONSTANT integer := CASE WHEN on_shelf = 'notes' AND NOT is_narrowed(lens) THEN wanted END;
BEGIN
    RETURN ARRAY(
        SELECT as_candidate(p, NULL, NULL, -e.distance)
        FROM (SELECT scope_id, group_id, position, distance(embedding, query_vector) FROM embeddings
              WHERE model_id = model AND scope_id = ANY (lens.scope_ids) AND shelf = on_shelf AND NOT linked
              ORDER BY distance, group_id DESC, position LIMIT enough) AS e,
             passage_at(e.scope_id, e.group_id, e.position) AS p
        WHERE may_match(p, lens)
        ORDER BY e.distance LIMIT wanted);
END $$;

-- The statement is built because a partial index serves only a literal predicate. From pgvector 0.8 the
-- walk goes on until enough rows have passed the lens, up to hnsw.max_scan_tuples.
CREATE OR REPLACE FUNCTION walk_graph(graph graphs, query_vector halfvec, dimensions integer, lens lens, wanted integer)
RETURNS candidate[] LANGUAGE plpgsql STABLE SET enable_sort = off AS $$
DECLARE
    size CONSTANT bigint := (
        SELECT CASE graph.shelf WHEN 'history' THEN history_count ELSE passage_count END FROM scopes WHERE id = graph.scope_id);
    -- A larger graph needs a wider search for the same recall, and so does one whose rows may fail a filter.
    width CONSTANT integer := greatest(wanted, size ^ 0.6 / 4) * CASE WHEN is_narrowed(lens) THEN 4 ELSE 1 END;
    nearest candidate[];
BEGIN
    PERFORM set_config('hnsw.ef_search', least(width, 1000)::text, true);
    IF current_setting('hnsw.iterative_scan', true) IS NOT NULL THEN
        PERFORM set_config('hnsw.iterative_scan', 'relaxed_order', true);
    END IF;
    EXECUTE format(
        $sql$
        SELECT ARRAY(
            SELECT as_candidate(p, NULL, NULL, -distance(e.embedding, $1))
            FROM (SELECT * FROM embeddings WHERE %s ORDER BY distance(%s, %s) OFFSET 0) AS e,
                 passage_at(e.scope_id, e.group_id, e.position) AS p
            WHERE may_match(p, $2) LIMIT $3)
        $sql$,
        graph_rows(graph), graph_key('embedding', dimensions), graph_key('$1', dimensions))
    INTO nearest USING query_vector, lens, wanted;
    RETURN nearest;
END $$;

-- A walk comes back short when the lens lets little through. Then it is the passages that are few.
CREATE OR REPLACE FUNCTION nearest_of_few(graph graphs, query_vector halfvec, lens lens, wanted integer)
RETURNS candidate[] LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    RETURN ARRAY(
        SELECT as_candidate(p, NULL, NULL, -e.distance)
        FROM passages AS p, LATERAL (
            SELECT distance(embedding, query_vector) FROM embeddings
            WHERE (scope_id, group_id, position, model_id) = (p.scope_id, p.group_id, p.position, graph.model_id)
              AND linked LIMIT 1) AS e
        WHERE (p.scope_id, p.shelf) = (graph.scope_id, graph.shelf) AND may_match(p, lens)
        ORDER BY e.distance, p.group_id DESC, p.position LIMIT wanted);
END $$;

CREATE OR REPLACE FUNCTION best_by_meaning(query_vector halfvec, model models, on_shelf shelf, lens lens, wanted integer)
RETURNS candidate[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    nearest candidate[] := nearest_unlinked(query_vector, model.id, on_shelf, lens, wanted);
    graph graphs;
    walked candidate[];
BEGIN
    FOR graph IN SELECT * FROM graphs WHERE model_id = model.id AND scope_id = ANY (lens.scope_ids) AND shelf = on_shelf LOOP
        walked := walk_graph(graph, query_vector, cardinality(model.fingerprint), lens, wanted);
        IF cardinality(walked) < wanted THEN
            walked := nearest_of_few(graph, query_vector, lens, wanted);
        END IF;
        nearest := ARRAY(SELECT c FROM unnest(nearest || walked) AS c
                         ORDER BY similarity DESC, group_id DESC, position LIMIT wanted);
    END LOOP;
    RETURN nearest;
END $$;
