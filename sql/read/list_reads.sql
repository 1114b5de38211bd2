-- Newest first, from before the read that the cursor names. `scope` also limits the ids that a read lists.
CREATE FUNCTION list_reads(
    as_agent text, wanted_id text, agent_name text, scope text, before_at timestamptz, before_nonce integer,
    at_most integer, each_agent_once boolean)
RETURNS TABLE (at timestamptz, nonce integer, agent text, operation text, ids text[])
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
#variable_conflict use_column
DECLARE
    memory_id CONSTANT bigint := (SELECT id FROM memories WHERE public_id = wanted_id);
    reader_id CONSTANT integer := (SELECT id FROM agents WHERE name = agent_name);
    scope_ids integer[];
BEGIN
    PERFORM require_admin(as_agent, 'see the read log');
    IF scope <> '*' THEN
        scope_ids := readable_scopes(caller(as_agent), scope);
    END IF;
    RETURN QUERY
    WITH matching AS NOT MATERIALIZED (
        SELECT * FROM kept_reads
        WHERE (agent_name IS NULL OR agent_id = reader_id) AND (scope_ids IS NULL OR scope_id = ANY (scope_ids))
          AND (before_at IS NULL OR each_agent_once OR (at, nonce) < (before_at, before_nonce))
    ), page AS (
        (SELECT DISTINCT ON (at, nonce) at, nonce, agent_id, operation FROM matching
         WHERE wanted_id IS NULL ORDER BY at DESC, nonce DESC LIMIT at_most)
        UNION ALL
        -- OFFSET 0 and + 0 keep these on their index. A walk back in time would read the whole log for a memory that few have read.
        (SELECT * FROM (SELECT at, nonce, agent_id, operation FROM matching
                        WHERE memory_ids @> ARRAY[memory_id] OFFSET 0) AS of_memory
         WHERE wanted_id IS NOT NULL AND NOT each_agent_once ORDER BY at DESC, nonce DESC LIMIT at_most)
        UNION ALL
        (SELECT * FROM (SELECT DISTINCT ON (agent_id + 0) at, nonce, agent_id, operation FROM matching
                        WHERE each_agent_once AND memory_ids @> ARRAY[memory_id] ORDER BY agent_id + 0, at DESC, nonce DESC) AS last_reads
         WHERE before_at IS NULL OR (at, nonce) < (before_at, before_nonce) ORDER BY at DESC, nonce DESC LIMIT at_most)
    )
    SELECT page.at, page.nonce, (SELECT name FROM agents WHERE id = page.agent_id), page.operation, ARRAY(
        SELECT m.public_id COLLATE "default"
        FROM reads AS r, unnest(r.memory_ids) WITH ORDINALITY AS shown (id, place), memory_at(r.scope_id, shown.id) AS m
        WHERE (r.at, r.nonce) = (page.at, page.nonce) AND (scope_ids IS NULL OR r.scope_id = ANY (scope_ids))
        ORDER BY r.scope_id, shown.place)
    FROM page ORDER BY page.at DESC, page.nonce DESC;
END $$;
