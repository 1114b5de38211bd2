-- `scopes` is a page of the names after `after`. Among thousands of users' scopes, each pass over them takes milliseconds.
CREATE FUNCTION memory_status(as_agent text, scope text, after text, at_most integer) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
DECLARE
    scope_ids CONSTANT integer[] := readable_scopes(caller(as_agent), scope);
    total bigint;
    listing jsonb;
BEGIN
    WITH asked AS MATERIALIZED (
        SELECT name COLLATE "C", language, passage_count + history_count AS passages FROM scopes WHERE id = ANY (scope_ids)
    ), page AS (
        SELECT * FROM asked WHERE passages > 0 AND name > after ORDER BY name LIMIT at_most
    ), empty AS (
        SELECT * FROM asked WHERE passages = 0 AND language <> 'english' ORDER BY name LIMIT at_most
    )
    SELECT coalesce(sum(passages), 0), jsonb_build_object(
               'scopes', ARRAY(SELECT name FROM page ORDER BY name),
               'scope_count', count(*) FILTER (WHERE passages > 0),
               'next_cursor', CASE WHEN count(*) FILTER (WHERE passages > 0 AND name > after) > at_most
                                   THEN (SELECT max(name) FROM page) END,
               'languages', (SELECT jsonb_object_agg(name, language) FROM (TABLE page UNION ALL TABLE empty) AS shown
                             WHERE language <> 'english'))
    INTO total, listing FROM asked;

    RETURN listing || jsonb_build_object(
        'pending', pending_in(scope_ids),
        'catching_up', has_jobs('{compare,rebuild_text}', scope_ids),
        'unguessed', has_jobs('{lasting}', scope_ids),
        'unclassified', (SELECT count(*) FROM jobs WHERE kind = 'classify' AND scope_id = ANY (scope_ids) AND due_at IS NOT NULL),
        'refused', refused_in(scope_ids),
        'pgvector', (SELECT extversion FROM pg_extension WHERE extname = 'vector'),
        'has_graph', EXISTS (SELECT FROM graphs WHERE scope_id = ANY (scope_ids)),
        'judge', worker_status('pgrecall-judge', 'judge', scope_ids),
        'distiller', worker_status('pgrecall-distiller', 'distil', scope_ids) || jsonb_build_object(
            'scopes', (SELECT count(*) FROM scopes WHERE id = ANY (scope_ids) AND distil),
            'given_up', (SELECT coalesce(sum(given_up), 0) FROM jobs WHERE scope_id = ANY (scope_ids) AND given_up > 0)),
        'counts', (SELECT by_kind(array_agg(kind), array_agg(step)) || jsonb_build_object('passages', total)
                   FROM count_steps WHERE scope_id = ANY (scope_ids) AND at <= statement_timestamp()),
        'text_rebuild', (
            SELECT jsonb_build_object('scopes', count(*)) FROM jobs
            WHERE kind = 'rebuild_text' AND scope_id = ANY (scope_ids) AND due_at IS NOT NULL HAVING count(*) > 0),
        'rebuild', (
            SELECT jsonb_build_object('model', spec ->> 'name', 'total', total, 'done', CASE state
                -- Once the older passages are queued, each has a job or a vector. Before that, few have a vector.
                WHEN 'building' THEN total - pending_in(scope_ids, id)
                ELSE (SELECT count(*) FROM embeddings WHERE model_id = models.id AND scope_id = ANY (scope_ids)) END)
            FROM models WHERE state IN ('new', 'building')));
END $$;
