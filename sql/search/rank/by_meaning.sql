-- Candidates by meaning: the passages of one partition that are nearest to the query's vector, and pass the filters.
-- A small partition is scanned exactly. A large one has an HNSW graph; its vectors not yet in the graph are scanned.

-- Filtering after the sort looks up only as many passages as it takes to fill the pool.
CREATE FUNCTION nearest_by_scan(
    query_vector halfvec, model integer, in_partition index_partition, filters filters, wanted integer)
RETURNS candidate[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    enough CONSTANT integer := CASE WHEN all_may_match(in_partition, filters) THEN wanted END;
BEGIN
    RETURN ARRAY(
        SELECT as_candidate(p, NULL, NULL, -e.distance)
        FROM (SELECT scope_id, group_id, position, distance(embedding, query_vector) FROM embeddings
              WHERE model_id = model AND scope_id = ANY (filters.scope_ids) AND partition = in_partition AND NOT linked
              ORDER BY distance, group_id DESC, position LIMIT enough) AS e,
             passages_indexed_at(e.scope_id, e.group_id, e.position, filters) AS p
        WHERE may_match(p, filters)
        ORDER BY e.distance LIMIT wanted);
END $$;

-- The statement is built because a partial index serves only a literal predicate. From pgvector 0.8 the
-- scan goes on until enough rows have passed the filters, up to hnsw.max_scan_tuples. It runs as the owner
-- because the statement names pgvector's schema, which the service's role may not have the use of.
CREATE FUNCTION nearest_in_graph(graph graphs, query_vector halfvec, dimensions integer, filters filters, wanted integer)
RETURNS candidate[] LANGUAGE plpgsql STABLE SECURITY DEFINER
SET search_path = memory_private, pg_temp SET enable_sort = off AS $$
DECLARE
    size CONSTANT bigint := (
        SELECT CASE graph.partition WHEN 'history' THEN history_count ELSE passage_count END
        FROM scopes WHERE id = graph.scope_id);
    width CONSTANT integer := (
        SELECT greatest(wanted, size ^ graph_width_power / graph_width_divisor * least(1, wanted::float8 / pool_size))
        FROM weights);
    pgvector_limit CONSTANT integer := 1000;
    nearest candidate[];
BEGIN
    PERFORM set_config('hnsw.ef_search', least(width, pgvector_limit)::text, true);
    IF current_setting('hnsw.iterative_scan', true) IS NOT NULL THEN
        PERFORM set_config('hnsw.iterative_scan', 'relaxed_order', true);
    ELSIF filters.narrowed THEN  -- An older pgvector stops at ef_search rows, of which the filters pass only some.
        PERFORM set_config('hnsw.ef_search', pgvector_limit::text, true);
    END IF;
    EXECUTE format(
        $sql$
        SELECT ARRAY(
            SELECT as_candidate(p, NULL, NULL, -distance(e.embedding, $1))
            FROM (SELECT * FROM embeddings WHERE %s ORDER BY distance(%s, %s) OFFSET 0) AS e,
                 passages_indexed_at(e.scope_id, e.group_id, e.position, $2) AS p
            WHERE may_match(p, $2) LIMIT $3)
        $sql$,
        graph_rows(graph), graph_key('embedding', dimensions), graph_key('$1', dimensions))
    INTO nearest USING query_vector, filters, wanted;
    RETURN nearest;
END $$;

-- A graph returns too few rows when the filters pass few. This filters first, and compares those few exactly.
CREATE FUNCTION nearest_by_filter(graph graphs, query_vector halfvec, filters filters, wanted integer)
RETURNS candidate[] LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    RETURN ARRAY(
        SELECT as_candidate(p, NULL, NULL, -e.distance)
        FROM passages AS p, LATERAL (
            SELECT distance(embedding, query_vector) FROM embeddings
            WHERE (scope_id, group_id, position, model_id) = (p.scope_id, coalesce(p.original_group, p.group_id),
                                                              coalesce(p.original_position, p.position), graph.model_id)
              AND linked AND partition = graph.partition LIMIT 1) AS e
        WHERE p.scope_id = graph.scope_id AND (p.partition = graph.partition) IS NOT FALSE AND may_match(p, filters)
        ORDER BY e.distance, p.group_id DESC, p.position LIMIT wanted);
END $$;

CREATE FUNCTION best_by_meaning(
    query_vector halfvec, model models, in_partition index_partition, filters filters, wanted integer)
RETURNS candidate[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    nearest candidate[] := nearest_by_scan(query_vector, model.id, in_partition, filters, wanted);
    graph graphs;
    from_graph candidate[];
BEGIN
    FOR graph IN SELECT * FROM graphs
                 WHERE model_id = model.id AND scope_id = ANY (filters.scope_ids) AND partition = in_partition LOOP
        from_graph := nearest_in_graph(graph, query_vector, dimensions_of(query_vector), filters, wanted);
        IF cardinality(from_graph) < wanted THEN
            from_graph := nearest_by_filter(graph, query_vector, filters, wanted);
        END IF;
        nearest := ARRAY(SELECT c FROM unnest(nearest || from_graph) AS c
                         ORDER BY similarity DESC, group_id DESC, position LIMIT wanted);
    END LOOP;
    RETURN nearest;
END $$;
