CREATE OR REPLACE VIEW memory.index_health WITH (security_barrier) AS
SELECT s.scope, serving.spec ->> 'name' AS model, cardinality(serving.fingerprint) AS dimensions,
       (SELECT passage_count + history_count FROM scopes WHERE id = s.scope_id) AS passages,
       vectors.embedded, vectors.in_graph, queue.pending, queue.refused, queue.oldest_pending_at,
       coming.spec ->> 'name' AS rebuild_model,
       CASE WHEN coming.id IS NOT NULL THEN (
           SELECT count(*) FROM embeddings WHERE (model_id, scope_id) = (coming.id, s.scope_id)) END AS rebuilt
FROM visible_scopes() AS s
LEFT JOIN models AS serving ON serving.id = (SELECT id FROM leading_model)
LEFT JOIN models AS coming ON coming.state IN ('new', 'building')
CROSS JOIN LATERAL (
    SELECT count(*) AS embedded, count(*) FILTER (WHERE linked) AS in_graph
    FROM embeddings WHERE (model_id, scope_id) = (serving.id, s.scope_id)) AS vectors
CROSS JOIN LATERAL (
    SELECT count(*) AS pending, count(*) FILTER (WHERE given_up(job)) AS refused, min(queued_at) AS oldest_pending_at
    FROM pending_embeddings AS job WHERE (model_id, scope_id) = (serving.id, s.scope_id)) AS queue;

COMMENT ON VIEW memory.index_health IS 'How far the search by meaning has caught up with each scope.';
CALL comment_on_columns('memory.index_health', $$
    scope              The scope.
    model              The embedding model that serves, or the first while it is being built. NULL if there is none.
    dimensions         The length of that model's vectors.
    passages           The scope's passages, history included. All can be found by their words.
    embedded           Those that have the model's vector.
    in_graph           Those that are in an HNSW graph. The rest are scanned exactly.
    pending            Those that await a vector.
    refused            Those of the pending that the model keeps refusing.
    oldest_pending_at  Since when the longest has waited.
    rebuild_model      The model whose index is being built, if any.
    rebuilt            The passages that have that model's vector.
$$);
