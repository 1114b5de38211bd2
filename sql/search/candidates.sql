-- The passages worth scoring: from each partition a pool by words and a pool by meaning, and one more by dates.

-- No row if the model has yet to embed it. A copy has its original's.
CREATE FUNCTION vector_of(p passages, model integer) RETURNS TABLE (embedding halfvec) LANGUAGE sql STABLE AS $$
    SELECT embedding FROM embeddings
    WHERE (scope_id, group_id, position, model_id)
        = (p.scope_id, coalesce(p.original_group, p.group_id), coalesce(p.original_position, p.position), model)
    LIMIT 1
$$;

-- The `wanted` nearest vectors of an HNSW index that pass the filters. The statement is built because a partial index
-- serves only a literal predicate. It runs as the owner because it names pgvector's schema, which the service's role
-- may not have the use of.
CREATE FUNCTION nearest_in_graph(graph graphs, query_vector halfvec, filters filters, wanted integer)
RETURNS TABLE (scope_id integer, group_id bigint, "position" integer, similarity float8)
LANGUAGE plpgsql STABLE SECURITY DEFINER ROWS 100 SET search_path = memory_private, pg_temp SET enable_sort = off AS $$
#variable_conflict use_column
DECLARE
    dimensions CONSTANT integer := dimensions_of(query_vector);
    width CONSTANT integer := (
        SELECT greatest(wanted, graph_width * least(1, wanted::float8 / meaning_depth)
                                * sqrt(CASE WHEN graph.partition IN ('notes', 'facts') THEN passage_count ELSE history_count END))
        FROM weights, scopes WHERE id = graph.scope_id);
    pgvector_limit CONSTANT integer := 1000;
    returned bigint;
BEGIN
    PERFORM set_config('hnsw.ef_search', least(width, pgvector_limit)::text, true);
    IF current_setting('hnsw.iterative_scan', true) IS NOT NULL THEN
        PERFORM set_config('hnsw.iterative_scan', 'relaxed_order', true);
    ELSIF filters.narrowed THEN  -- Before 0.8, pgvector stops at ef_search rows, of which the filters pass only some.
        PERFORM set_config('hnsw.ef_search', pgvector_limit::text, true);
    END IF;
    RETURN QUERY EXECUTE format(
        $sql$
        SELECT scope_id, group_id, position, -distance(embedding, $1)
        FROM (SELECT * FROM embeddings WHERE %s ORDER BY distance(%s, %s) OFFSET 0) AS e
        WHERE $4 OR EXISTS (SELECT FROM passages_indexed_at(e.scope_id, e.group_id, e.position, $2) AS p WHERE may_match(p, $2))
        LIMIT $3
        $sql$, graph_rows(graph), graph_key('embedding', dimensions), graph_key('$1', dimensions))
    USING query_vector, filters, wanted, all_may_match(graph.partition, filters);

    -- The walk gives up after hnsw.max_scan_tuples. So few pass that they can be compared exactly.
    GET DIAGNOSTICS returned = ROW_COUNT;
    IF returned < wanted THEN
        RETURN QUERY
        SELECT p.scope_id, coalesce(original_group, group_id), coalesce(original_position, position),
               -distance(embedding, query_vector)
        FROM passages AS p, vector_of(p, graph.model_id)
        WHERE p.scope_id = graph.scope_id AND (p.partition = graph.partition) IS NOT FALSE AND may_match(p, filters);
    END IF;
END $$;

-- A small partition is scanned exactly. A large one has an HNSW index, and only the vectors not yet in it are scanned.
CREATE FUNCTION by_meaning(query_vector halfvec, model integer, in_partition index_partition, filters filters, wanted integer)
RETURNS TABLE (scope_id integer, group_id bigint, "position" integer, similarity float8) LANGUAGE sql STABLE AS $$
    SELECT scope_id, group_id, position, -distance(embedding, query_vector) FROM embeddings
    WHERE model_id = model AND scope_id = ANY (filters.scope_ids) AND partition = in_partition AND NOT linked
    UNION ALL
    SELECT DISTINCT nearest.* FROM graphs AS g, nearest_in_graph(g, query_vector, filters, wanted) AS nearest
    WHERE g.model_id = model AND g.scope_id = ANY (filters.scope_ids) AND g.partition = in_partition
$$;

-- Where the filters pass few passages, each is read, and no index of words or meaning is needed.
CREATE FUNCTION among_prefiltered(
    prefiltered passage_key[], way text, stems query_term[], mean_length float8, query_vector halfvec, model integer)
RETURNS TABLE (scope_id integer, group_id bigint, "position" integer, strength float8) LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY
    SELECT DISTINCT p.scope_id, coalesce(p.original_group, p.group_id), coalesce(p.original_position, p.position), found.strength
    FROM unnest(prefiltered) AS key, passage_at(key.scope_id, key.group_id, key.position) AS p, LATERAL (
        SELECT score FROM bm25(p, stems, mean_length) WHERE way = 'words' AND score IS NOT NULL
        UNION ALL
        SELECT -distance(embedding, query_vector) FROM vector_of(p, model) WHERE way = 'meaning') AS found (strength);
END $$;

-- One partition's best passages by one `way`, words or meaning, that pass the filters. Such a pool is cut only here.
CREATE FUNCTION pool_by(
    way text, in_partition index_partition, filters filters, wanted integer, prefiltered passage_key[] DEFAULT NULL,
    stems query_term[] DEFAULT NULL, mean_length float8 DEFAULT NULL, budget bigint DEFAULT NULL,
    query_vector halfvec DEFAULT NULL, model integer DEFAULT NULL)
RETURNS TABLE (scope_id integer, group_id bigint, "position" integer, strength float8, place bigint)
LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
DECLARE
    -- Replaced wordings and older repeats are read deeper, and then take one place for each chain.
    collapses CONSTANT boolean := in_partition = 'aliases';
    depth CONSTANT integer := CASE WHEN collapses THEN (SELECT alias_depth FROM weights) ELSE wanted END;
    -- NULL sorts them all, as the filters may pass few.
    sort_limit CONSTANT integer := CASE WHEN all_may_match(in_partition, filters) THEN depth END;
    -- Then a key of the index is a passage that matches, and none need be looked up, which saves 0.4 ms.
    as_indexed CONSTANT boolean := sort_limit IS NOT NULL AND NOT EXISTS (
        SELECT FROM passages WHERE scope_id = ANY (filters.scope_ids) AND original_group IS NOT NULL);
    returned bigint;
BEGIN
    LOOP
        -- Filtering after the sort looks up only as many passages as it takes to fill the pool.
        RETURN QUERY
        WITH best_first (scope_id, group_id, position, strength) AS (
            SELECT scope_id, group_id, position, score FROM by_words(stems, in_partition, mean_length, budget)
            WHERE prefiltered IS NULL AND way = 'words'
            UNION ALL
            SELECT * FROM by_meaning(query_vector, model, in_partition, filters, depth)
            WHERE prefiltered IS NULL AND way = 'meaning'
            UNION ALL
            SELECT * FROM among_prefiltered(prefiltered, way, stems, mean_length, query_vector, model)
            WHERE prefiltered IS NOT NULL
            ORDER BY 4 DESC, 2 DESC, 3 LIMIT sort_limit
        ), passing AS MATERIALIZED (
            SELECT found.*, best.strength FROM best_first AS best, LATERAL (
                SELECT best.scope_id, best.group_id, best.position WHERE as_indexed
                UNION ALL
                SELECT scope_id, group_id, position FROM passages_indexed_at(best.scope_id, best.group_id, best.position, filters) AS p
                WHERE NOT as_indexed AND may_match(p, filters)) AS found
            LIMIT depth
        )
        SELECT *, row_number() OVER () FROM passing
        WHERE NOT collapses OR group_id IN (
            SELECT collapsed(ARRAY(SELECT scope_id FROM passing), ARRAY(SELECT group_id FROM passing), filters))
        LIMIT wanted;

        -- If the filters pass too few of the newest postings, it reads further back, and returns those few again.
        GET DIAGNOSTICS returned = ROW_COUNT;
        EXIT WHEN returned = wanted OR way = 'meaning' OR NOT filters.narrowed OR prefiltered IS NOT NULL
               OR read_in_part(stems, budget, filters) = '{}';
        budget := budget * 8;
    END LOOP;
END $$;

-- "What happened last week?" may share neither words nor meaning with its answer. So a query's dates put forward the
-- passages that refer to them, and then those said in them, each session's first ones first.
CREATE FUNCTION pool_by_dates(question question, filters filters, wanted integer, prefiltered passage_key[])
RETURNS TABLE (scope_id integer, group_id bigint, "position" integer) LANGUAGE sql STABLE AS $$
    WITH dated AS MATERIALIZED (
        SELECT found.* FROM weights AS w, unnest(filters.scope_ids) AS in_scope, unnest(question.reported_on) AS days, LATERAL (
            (SELECT scope_id, group_id, position, true AS refers, partition FROM passages
             WHERE scope_id = in_scope AND refers_to && question.periods
               AND lower(refers_to) BETWEEN lower(days) - w.longest_reference AND upper(days)
             ORDER BY lower(refers_to) DESC LIMIT w.scan_budget)
            UNION ALL
            (SELECT scope_id, group_id, position, false, partition FROM passages
             WHERE scope_id = in_scope AND session_date >= lower(days) AND session_date < upper(days)
             ORDER BY session_date, position, group_id LIMIT w.scan_budget)) AS found
        WHERE prefiltered IS NULL
        UNION ALL
        SELECT scope_id, group_id, position, false, partition
        FROM (SELECT p.* FROM unnest(prefiltered) AS key, passage_at(key.scope_id, key.group_id, key.position) AS p) AS passing
        ORDER BY refers DESC, position, group_id DESC
    ), pools AS MATERIALIZED (
        -- As in the other pools, aliases are read apart, and deeper.
        SELECT of_aliases, best.* FROM weights AS w, unnest('{false,true}'::boolean[]) AS of_aliases, LATERAL (
            SELECT p.scope_id, p.group_id, p.position FROM dated, passage_at(dated.scope_id, dated.group_id, dated.position) AS p
            WHERE (dated.partition IS NOT DISTINCT FROM enum_last(dated.partition)) = of_aliases
              AND (p.refers_to && question.periods OR question.reported_on @> p.session_date) AND may_match(p, filters)
            LIMIT CASE WHEN of_aliases THEN w.alias_depth ELSE wanted END) AS best
    )
    SELECT scope_id, group_id, position FROM pools
    WHERE NOT of_aliases OR group_id IN (
        SELECT collapsed(array_agg(scope_id), array_agg(group_id), filters) FROM pools WHERE of_aliases LIMIT wanted)
$$;

-- Where the person's turn begins that a passage of the assistant's replies to. No row for any other passage.
CREATE FUNCTION prompt_of(reply passages, w weights) RETURNS TABLE ("position" integer) LANGUAGE sql STABLE AS $$
    SELECT position FROM passages AS p
    WHERE NOT is_person(reply.speaker) AND (scope_id, group_id) = (reply.scope_id, reply.group_id)
      AND position BETWEEN reply.position - w.prompt_reach AND reply.position AND is_first AND is_person(p.speaker)
    ORDER BY position DESC LIMIT 1
$$;

-- All the pools. A passage may be listed more than once. `place` is its rank in a pool by words or meaning. Those by
-- meaning go on past `wanted`, to set the scale of that signal.
CREATE FUNCTION candidates(
    question question, mean_length float8, query_vector halfvec, model integer, filters filters, wanted integer)
RETURNS TABLE (scope_id integer, group_id bigint, "position" integer, place bigint, similarity float8)
LANGUAGE plpgsql STABLE ROWS 200 AS $$
#variable_conflict use_column
DECLARE
    prefiltered CONSTANT passage_key[] := prefiltered_passages(filters);
BEGIN
    RETURN QUERY
    SELECT pool.scope_id, pool.group_id, pool.position, pool.place, CASE way WHEN 'meaning' THEN pool.strength END
    FROM weights AS w, unnest(partitions_read(filters)) AS in_partition,
         prefiltered_in(in_partition, prefiltered, filters) AS of_partition,
         unnest('{words,meaning}'::text[]) AS way,
         pool_by(way, in_partition, filters, greatest(wanted, CASE way WHEN 'meaning' THEN w.meaning_depth END), of_partition,
                 question.stems, mean_length, w.scan_budget, query_vector, model) AS pool;
    IF question.periods IS NOT NULL THEN
        RETURN QUERY SELECT *, NULL::bigint, NULL::float8 FROM pool_by_dates(question, filters, wanted, prefiltered);
    END IF;
END $$;
