-- A large partition gets an HNSW graph of its own: in an index shared with other scopes, a small scope's
-- recall fell as low as 0.12 while full pages still came back.
--
-- The graph is a partial index on the partition's `linked` vectors. It is created empty, which takes a moment
-- and needs no CONCURRENTLY, and vectors are then linked into it in the background. A search takes the
-- nearest from the graph and scans the rest exactly, so it is right at every stage, and no write waits
-- for HNSW.

CREATE FUNCTION graph_name(model integer, in_scope integer, in_partition index_partition) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE
RETURN format('graph_%s_%s_%s', model, in_scope, in_partition);

-- An index is used only for the very expression and predicate that it was made with, so both come from here.
-- HNSW takes 4,000 dimensions; a wider model is searched by its first ones, and then rescored.
CREATE FUNCTION graph_key(vector_name text, dimensions integer) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN dimensions <= 4000 THEN format('%s::%s.halfvec(%s)', vector_name, home, dimensions)
                ELSE format('%2$s.subvector(%1$s, 1, 4000)::%2$s.halfvec(4000)', vector_name, home) END
    FROM (SELECT extnamespace::regnamespace AS home FROM pg_extension WHERE extname = 'vector') AS pgvector
$$;

CREATE FUNCTION graph_rows(graph graphs) RETURNS text LANGUAGE sql STABLE PARALLEL SAFE
RETURN format('model_id = %s AND scope_id = %s AND partition = %L AND linked', graph.model_id, graph.scope_id, graph.partition);

-- ef_construction is twice the default. At a million, a search is already as wide as pgvector allows, so only a better
-- graph finds more.
CREATE FUNCTION graph_definition(graph graphs) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT format('CREATE INDEX %I ON memory_private.embeddings USING hnsw ((%s) %s.halfvec_ip_ops) '
                  'WITH (ef_construction = 128) WHERE %s',
                  graph_name(graph.model_id, graph.scope_id, graph.partition), graph_key('embedding', cardinality(fingerprint)),
                  (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'vector'), graph_rows(graph))
    FROM models WHERE id = graph.model_id
$$;

-- Starts a graph for one partition that has outgrown the exact scan. True if it did. It first drops those of
-- erased users, which the erasure itself must not wait for.
CREATE FUNCTION start_graph() RETURNS boolean LANGUAGE plpgsql SECURITY DEFINER
SET search_path = memory_private, pg_temp SET enable_seqscan = off SET jit = off SET lock_timeout = '200ms' AS $$
DECLARE
    -- An exact scan of this many takes about as long as a walk through a graph.
    large CONSTANT integer := 5000;
    graph graphs;
BEGIN
    FOR graph IN DELETE FROM graphs WHERE NOT EXISTS (SELECT FROM scopes WHERE id = scope_id OFFSET 0) RETURNING * LOOP
        EXECUTE format('DROP INDEX IF EXISTS %I', graph_name(graph.model_id, graph.scope_id, graph.partition));
    END LOOP;
    SELECT m.id, s.id, in_partition INTO graph.model_id, graph.scope_id, graph.partition
    FROM (SELECT * FROM scopes WHERE greatest(passage_count, history_count) > large OFFSET 0) AS s,
         models AS m, unnest(enum_range(NULL::index_partition)) AS in_partition
    WHERE CASE WHEN in_partition IN ('notes', 'facts') THEN s.passage_count ELSE s.history_count END > large
      AND m.state <> 'replaced'
      AND NOT EXISTS (SELECT FROM graphs WHERE (model_id, scope_id, partition) = (m.id, s.id, in_partition))
      AND EXISTS (SELECT FROM embeddings WHERE (model_id, scope_id, partition) = (m.id, s.id, in_partition) OFFSET large)
    LIMIT 1;
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    INSERT INTO graphs SELECT graph.* ON CONFLICT DO NOTHING;
    IF FOUND THEN
        EXECUTE graph_definition(graph);
    END IF;
    RETURN true;
EXCEPTION WHEN lock_not_available THEN
    -- Writers must not queue behind a wait for the table. There will be another chance.
    RETURN false;
END $$;

-- Links a batch of vectors into their graph, and returns how many.
CREATE FUNCTION link_vectors(at_most integer) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    done bigint;
BEGIN
    SET LOCAL synchronous_commit = off;
    UPDATE embeddings SET linked = true WHERE ctid = ANY (ARRAY(
        SELECT waiting.place FROM graphs AS g JOIN models AS m ON m.id = g.model_id, LATERAL (
            SELECT ctid AS place FROM embeddings
            WHERE (model_id, scope_id, partition) = (g.model_id, g.scope_id, g.partition) AND NOT linked
            LIMIT at_most FOR NO KEY UPDATE SKIP LOCKED) AS waiting
        WHERE m.state <> 'replaced' LIMIT at_most));
    GET DIAGNOSTICS done = ROW_COUNT;
    RETURN done;
END $$;

-- False if the table was too busy.
CREATE FUNCTION drop_graphs(model integer) RETURNS boolean LANGUAGE plpgsql SECURITY DEFINER
SET search_path = memory_private, pg_temp SET lock_timeout = '200ms' AS $$
DECLARE
    graph graphs;
BEGIN
    FOR graph IN DELETE FROM graphs WHERE model_id = model RETURNING * LOOP
        EXECUTE format('DROP INDEX IF EXISTS %I', graph_name(graph.model_id, graph.scope_id, graph.partition));
    END LOOP;
    RETURN true;
EXCEPTION WHEN lock_not_available THEN
    RETURN false;
END $$;
