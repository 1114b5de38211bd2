CREATE FUNCTION memory_status(as_agent text, scope text) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = memory_private, pg_temp SET jit = off AS $$
DECLARE
    scope_ids CONSTANT integer[] := readable_scopes(caller(as_agent), scope);
    total CONSTANT bigint := (SELECT coalesce(sum(passage_count + history_count), 0) FROM scopes WHERE id = ANY (scope_ids));
BEGIN
    RETURN jsonb_build_object(
        'pending', pending_in(scope_ids),
        'catching_up', awaits_comparison(scope_ids) OR awaits_text_rebuild(scope_ids),
        'refused', refused_in(scope_ids),
        'pgvector', (SELECT extversion FROM pg_extension WHERE extname = 'vector'),
        'has_graph', EXISTS (SELECT FROM graphs WHERE scope_id = ANY (scope_ids)),
        'scopes', ARRAY(SELECT name FROM scopes WHERE id = ANY (scope_ids) AND passage_count + history_count > 0),
        'languages', languages_of(scope_ids),
        'distiller', distilling_in(scope_ids),
        'counts', current_counts(scope_ids) || jsonb_build_object('passages', total),
        'text_rebuild', (
            SELECT jsonb_build_object('scopes', count(*)) FROM text_rebuilds
            WHERE scope_id = ANY (scope_ids) AND done_through < last_id HAVING count(*) > 0),
        'rebuild', (
            SELECT jsonb_build_object('model', spec ->> 'name', 'total', total, 'done', CASE state
                -- Once the older passages are queued, each has a job or a vector. Before that, few have a vector.
                WHEN 'building' THEN total - pending_in(scope_ids, id)
                ELSE (SELECT count(*) FROM embeddings WHERE model_id = models.id AND scope_id = ANY (scope_ids)) END)
            FROM models WHERE state IN ('new', 'building')));
END $$;
