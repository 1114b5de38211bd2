-- Newest first. The cursor is the last item's id: a number would tell how much other scopes have saved.
CREATE FUNCTION list_memories(
    as_agent text, scope text, given_filters jsonb, only_retired boolean, after text, at_most integer)
RETURNS SETOF jsonb LANGUAGE plpgsql STABLE SET search_path = memory_private, pg_temp SET enable_seqscan = off AS $$
DECLARE
    filters CONSTANT filters := read_filters(as_agent, scope, given_filters);
    before CONSTANT bigint := coalesce(page_start(caller(as_agent), after), 9223372036854775807);
    -- A conversation's key would not find a turn that was retired by itself.
    few CONSTANT memory_key[] := CASE WHEN NOT only_retired THEN few_memories(filters) END;
BEGIN
    RETURN QUERY
    SELECT described(memory, 500)
    FROM (SELECT m.* FROM unnest(filters.scope_ids) AS in_scope, LATERAL (
              SELECT scope_id, id FROM validity
              WHERE scope_id = in_scope AND id < before AND erased_at IS NULL
                AND (filters.kinds IS NULL OR kind = ANY (filters.kinds))
                AND (filters.writer_ids IS NULL OR writer_id = ANY (filters.writer_ids))
                AND (few IS NULL OR id IN (SELECT key.id FROM unnest(few) AS key))
                AND (filters.condition IS NULL AND filters.path_prefix IS NULL
                     OR is_selected(scope_id, id, kind, filters.condition, filters.path_prefix))
                -- A conversation stands for its turns, except one that was retired by itself.
                AND CASE WHEN only_retired THEN retired_at IS NOT NULL
                         WHEN kind = 'turn' OR retired_at IS NOT NULL THEN false
                         WHEN filters.include_history THEN true
                         -- A value that is yet to hold is listed too.
                         ELSE (current OR kind = 'fact' AND at > statement_timestamp() AND valid_to > at) AND NOT EXISTS (
                             SELECT FROM facts WHERE (scope_id, id) = (in_scope, validity.id) AND object IS NULL OFFSET 0)
                    END
              ORDER BY id DESC LIMIT at_most) AS m
          ORDER BY m.id DESC LIMIT at_most) AS page,
         details_at(page.scope_id, page.id) AS memory
    ORDER BY page.id DESC;
END $$;
