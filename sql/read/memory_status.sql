-- The facts and entries that `validity` calls current, without those that end a value. That view takes several
-- lookups for each memory, so this reads their passages' copy of it.
CREATE FUNCTION current_statements(scope_ids integer[]) RETURNS TABLE (kind kind) LANGUAGE sql STABLE AS $$
    SELECT p.kind FROM passages AS p
    WHERE scope_id = ANY (scope_ids) AND p.kind IN ('fact', 'entry') AND position = 1 AND partition <> 'history'
      AND NOT retired AND valid_from <= cutoff(p.kind, NULL) AND valid_to > cutoff(p.kind, NULL)
      AND NOT has_expired(expires_at, NULL)
      AND NOT EXISTS (
          SELECT FROM (
              SELECT scope_id, id FROM facts WHERE scope_id = ANY (scope_ids) AND object IS NULL
              UNION ALL
              SELECT scope_id, other_id FROM ruling_periods WHERE scope_id = ANY (scope_ids) AND relation = 'replaces' AND standing
          ) AS ended WHERE (ended.scope_id, ended.id) = (p.scope_id, p.group_id))
$$;

CREATE FUNCTION memory_status(as_agent text, scope text) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = memory_private, pg_temp SET jit = off AS $$
DECLARE
    scope_ids CONSTANT integer[] := readable_scopes(caller(as_agent), scope);
    total CONSTANT bigint := (SELECT coalesce(sum(passage_count + history_count), 0) FROM scopes WHERE id = ANY (scope_ids));
    -- Through `validity`, each of a million turns would look up its conversation.
    turns CONSTANT bigint := (
        SELECT count(*) FROM memories
        WHERE scope_id = ANY (scope_ids) AND kind = 'turn' AND erased_at IS NULL AND retired_at IS NULL
          AND series_id NOT IN (SELECT id FROM memories
                                WHERE scope_id = ANY (scope_ids) AND kind = 'conversation' AND retired_at IS NOT NULL));
BEGIN
    RETURN jsonb_build_object(
        'pending', pending_in(scope_ids),
        'catching_up', awaits_comparison(scope_ids) OR awaits_text_rebuild(scope_ids),
        'refused', (SELECT count(*) FROM pending_embeddings AS job
                    WHERE scope_id = ANY (scope_ids) AND model_id = (SELECT id FROM leading_model) AND given_up(job)),
        'pgvector', (SELECT extversion FROM pg_extension WHERE extname = 'vector'),
        'has_graph', EXISTS (SELECT FROM graphs WHERE scope_id = ANY (scope_ids)),
        'scopes', ARRAY(SELECT name FROM scopes WHERE id = ANY (scope_ids) AND passage_count + history_count > 0),
        'languages', languages_of(scope_ids),
        'distiller', distilling_in(scope_ids),
        'counts', (
            SELECT jsonb_build_object(
                'facts', count(*) FILTER (WHERE kind = 'fact'),
                'entries', count(*) FILTER (WHERE kind = 'entry'),
                'documents', count(*) FILTER (WHERE kind = 'document'),
                'conversations', count(*) FILTER (WHERE kind = 'conversation'),
                'turns', turns,
                'passages', total)
            FROM (SELECT kind FROM validity
                  WHERE scope_id = ANY (scope_ids) AND kind IN ('document', 'conversation') AND erased_at IS NULL AND current
                  UNION ALL
                  SELECT kind FROM current_statements(scope_ids)) AS held),
        'text_rebuild', (
            SELECT jsonb_build_object('scopes', count(*)) FROM text_rebuilds
            WHERE scope_id = ANY (scope_ids) AND done_through < last_id HAVING count(*) > 0),
        'rebuild', (
            SELECT jsonb_build_object('model', spec ->> 'name', 'total', total, 'done', (
                SELECT count(*) FROM embeddings WHERE model_id = models.id AND scope_id = ANY (scope_ids)))
            FROM models WHERE state IN ('new', 'building')));
END $$;
