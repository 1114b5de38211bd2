-- A search reads its indexes best first and tests each passage, which is slow if few pass. So where some of the
-- filters select few, a read starts from those. It must still apply the other filters.

CREATE TYPE memory_key AS (scope_id integer, id bigint);
CREATE TYPE passage_key AS (scope_id integer, group_id bigint, position integer);

CREATE FUNCTION few_limit(filters filters) RETURNS integer LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT sqrt(1 + coalesce(sum(passage_count + history_count), 0)) * (SELECT few_selected_factor FROM weights)
            FROM scopes WHERE id = ANY (filters.scope_ids));
END $$;

-- The next two give NULL if there are more than `most`. They are planned for each call, because the best index
-- depends on the scope's size and on the filter.
CREATE FUNCTION few_by_metadata(scope_ids integer[], condition jsonpath, most integer) RETURNS memory_key[]
LANGUAGE plpgsql STABLE STRICT SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    selected memory_key[];
BEGIN
    IF jsonb '{}' @@ condition THEN  -- Memories with no metadata pass too.
        selected := ARRAY(
            SELECT (scope_id, id)::memory_key FROM memories AS m
            WHERE scope_id = ANY (scope_ids) AND kind <> 'turn' AND erased_at IS NULL AND NOT EXISTS (
                SELECT FROM metadata
                WHERE (scope_id, id) = (m.scope_id, m.id) AND scope_id = ANY (scope_ids) AND NOT fields @@ condition)
            LIMIT most + 1);
    ELSE
        selected := ARRAY(
            SELECT (scope_id, id)::memory_key FROM metadata WHERE scope_id = ANY (scope_ids) AND fields @@ condition
            LIMIT most + 1);
    END IF;
    RETURN CASE WHEN cardinality(selected) <= most THEN selected END;
END $$;

CREATE FUNCTION few_by_path(scope_ids integer[], prefix text, most integer) RETURNS memory_key[]
LANGUAGE plpgsql STABLE STRICT SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    selected CONSTANT memory_key[] := ARRAY(
        SELECT (p.scope_id, m.id)::memory_key FROM paths AS p, LATERAL (
            SELECT p.series_id WHERE p.kind = 'conversation'
            UNION ALL
            SELECT id FROM memories WHERE p.kind = 'document' AND (scope_id, series_id) = (p.scope_id, p.series_id)
            OFFSET 0) AS m (id)
        WHERE p.scope_id = ANY (scope_ids) AND normalize(p.path) ^@ prefix
        UNION ALL
        SELECT (scope_id, id)::memory_key FROM memories
        WHERE 'daily/' ^@ left(prefix, 6) AND scope_id = ANY (scope_ids) AND kind = 'entry' AND daily_path(session_date) ^@ prefix
        LIMIT most + 1);
BEGIN
    RETURN CASE WHEN cardinality(selected) <= most THEN selected END;
END $$;

-- NULL if there are many, or neither filter is set. A conversation stands for its turns.
CREATE FUNCTION few_memories(filters filters) RETURNS memory_key[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    most integer;
    few memory_key[];
BEGIN
    IF filters.condition IS NULL AND filters.path_prefix IS NULL THEN
        RETURN NULL;
    END IF;
    most := few_limit(filters);
    few := coalesce(few_by_path(filters.scope_ids, filters.path_prefix, most),
                    few_by_metadata(filters.scope_ids, filters.condition, most));
    IF few IS NULL OR filters.condition IS NULL OR filters.path_prefix IS NULL THEN
        RETURN few;
    END IF;
    RETURN ARRAY(SELECT key FROM unnest(few) AS key, memory_at(key.scope_id, key.id) AS m
                 WHERE is_selected(m.scope_id, m.id, m.kind, filters.condition, filters.path_prefix));
END $$;

-- Likewise the passages that may match, if the filters of date, kind and writer leave few. An index alone can tell.
CREATE FUNCTION few_by_columns(filters filters, most integer) RETURNS passage_key[]
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    IF EXISTS (SELECT FROM passages AS p
               WHERE scope_id = ANY (filters.scope_ids) AND has_columns_wanted(p, filters)
                 AND (filters.as_of IS NULL OR valid_from <= filters.as_of) OFFSET most) THEN
        RETURN NULL;
    END IF;
    RETURN ARRAY(SELECT (scope_id, group_id, position)::passage_key FROM passages AS p
                 WHERE scope_id = ANY (filters.scope_ids) AND has_columns_wanted(p, filters) AND may_match(p, filters));
END $$;

-- The passages of few_memories.
CREATE FUNCTION few_selected_passages(filters filters) RETURNS passage_key[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    few memory_key[] := few_memories(filters);
    most integer;
    selected passage_key[];
BEGIN
    IF few IS NULL THEN
        RETURN NULL;
    END IF;
    most := few_limit(filters);
    few := ARRAY(
        SELECT (m.scope_id, part.id)::memory_key FROM unnest(few) AS key, memory_at(key.scope_id, key.id) AS m, LATERAL (
            SELECT m.id WHERE m.kind <> 'conversation'
            UNION ALL
            SELECT id FROM memories WHERE m.kind = 'conversation' AND (scope_id, series_id) = (m.scope_id, m.id)
            OFFSET 0) AS part (id)
        LIMIT most + 1);
    IF cardinality(few) <= most THEN
        selected := ARRAY(
            SELECT (key.scope_id, p.group_id, p.position)::passage_key FROM unnest(few) AS key, LATERAL (
                SELECT group_id, position FROM passages WHERE (scope_id, memory_id) = (key.scope_id, key.id) OFFSET 0) AS p
            LIMIT most + 1);
    END IF;
    RETURN CASE WHEN cardinality(selected) <= most THEN selected END;
END $$;

-- NULL if many may match. All that it gives pass `where` and `path_prefix`.
CREATE FUNCTION few_passages(filters filters) RETURNS passage_key[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    few passage_key[] := few_selected_passages(filters);
BEGIN
    IF few IS NOT NULL OR num_nonnulls(filters.as_of, filters.since, filters.until, filters.kinds, filters.writer_ids) = 0 THEN
        RETURN few;
    END IF;
    -- In a small scope, testing every passage takes no longer.
    IF (SELECT sum(passage_count + history_count) FROM scopes WHERE id = ANY (filters.scope_ids)) > (SELECT postings_cap FROM weights) THEN
        few := few_by_columns(filters, few_limit(filters));
    END IF;
    RETURN few;
END $$;
