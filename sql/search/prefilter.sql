-- A search reads its indexes best first and tests each passage, which is slow if few pass. So where some of the
-- filters select few, a read starts from those. It must still apply the other filters.

CREATE TYPE memory_key AS (scope_id integer, id bigint);
-- A copy's partition is NULL.
CREATE TYPE passage_key AS (scope_id integer, group_id bigint, position integer, partition index_partition);

-- How many count as few. Where the scopes are not large, testing every passage takes no longer than asking how many pass.
CREATE FUNCTION prefilter_limit(filters filters, OUT most integer, OUT is_large boolean) LANGUAGE plpgsql STABLE AS $$
DECLARE
    size CONSTANT bigint := (SELECT coalesce(sum(passage_count + history_count), 0) FROM scopes WHERE id = ANY (filters.scope_ids));
BEGIN
    most := sqrt(1 + size) * (SELECT prefilter_factor FROM weights);
    is_large := size > 2 * most;
END $$;

-- Up to `most` + 1 of the memories under a path, or else of those whose metadata passes. It is planned for each call,
-- because the best index depends on the scope's size and on the filter.
CREATE FUNCTION selected_by(scope_ids integer[], prefix text, condition jsonpath, most integer) RETURNS SETOF memory_key
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    IF prefix IS NOT NULL THEN
        RETURN QUERY
        SELECT p.scope_id, m.id FROM paths AS p, LATERAL (
            SELECT p.series_id WHERE p.kind = 'conversation'
            UNION ALL
            SELECT id FROM memories WHERE p.kind = 'document' AND (scope_id, series_id) = (p.scope_id, p.series_id)
            OFFSET 0) AS m (id)
        WHERE p.scope_id = ANY (scope_ids) AND normalize(p.path) ^@ prefix
        UNION ALL
        SELECT scope_id, id FROM memories
        WHERE 'daily/' ^@ left(prefix, 6) AND scope_id = ANY (scope_ids) AND kind = 'entry' AND daily_path(session_date) ^@ prefix
        LIMIT most + 1;
    ELSIF jsonb '{}' @@ condition THEN  -- Memories with no metadata pass too.
        RETURN QUERY
        SELECT scope_id, id FROM memories
        LEFT JOIN (SELECT * FROM metadata WHERE scope_id = ANY (scope_ids)) AS own USING (scope_id, id)
        WHERE scope_id = ANY (scope_ids) AND erased_at IS NULL AND coalesce(fields @@ condition, kind <> 'turn')
        LIMIT most + 1;
    ELSE
        RETURN QUERY SELECT scope_id, id FROM metadata WHERE scope_id = ANY (scope_ids) AND fields @@ condition LIMIT most + 1;
    END IF;
END $$;

-- NULL if there are many, or neither filter is set. A conversation stands for its turns, though some may not pass.
-- A turn with metadata of its own may also be here itself.
CREATE FUNCTION selected_memories(filters filters) RETURNS memory_key[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    most integer;
    selected memory_key[];
BEGIN
    IF filters.condition IS NULL AND filters.path_prefix IS NULL THEN
        RETURN NULL;
    END IF;
    most := (prefilter_limit(filters)).most;
    selected := ARRAY(SELECT selected_by(filters.scope_ids, filters.path_prefix, filters.condition, most));
    IF filters.condition IS NULL OR filters.path_prefix IS NULL THEN
        RETURN CASE WHEN cardinality(selected) <= most THEN selected END;
    ELSIF cardinality(selected) > most THEN
        selected := ARRAY(SELECT selected_by(filters.scope_ids, NULL, filters.condition, most));
    END IF;
    RETURN CASE WHEN cardinality(selected) <= most THEN ARRAY(
        SELECT key FROM unnest(selected) AS key, memory_at(key.scope_id, key.id) AS m
        WHERE is_selected(m.scope_id, m.id, m.kind, filters.condition, filters.path_prefix)) END;
END $$;

-- The same, with each turn's conversation in its place.
CREATE FUNCTION prefiltered_memories(filters filters) RETURNS memory_key[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    selected CONSTANT memory_key[] := selected_memories(filters);
BEGIN
    IF selected IS NULL OR filters.condition IS NULL THEN
        RETURN selected;
    END IF;
    RETURN ARRAY(SELECT DISTINCT (key.scope_id, coalesce(conversation_id, key.id))::memory_key FROM unnest(selected) AS key
                 LEFT JOIN LATERAL (SELECT conversation_id FROM turns WHERE (scope_id, id) = (key.scope_id, key.id) LIMIT 1) AS turn ON true);
END $$;

-- The passages that may match, if the filters of date, kind and writer leave few. An index alone can tell.
CREATE FUNCTION prefiltered_by_columns(filters filters, most integer) RETURNS passage_key[]
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    IF EXISTS (SELECT FROM passages AS p
               WHERE scope_id = ANY (filters.scope_ids) AND has_columns_wanted(p, filters)
                 AND (filters.as_of IS NULL OR valid_from <= filters.as_of) OFFSET most) THEN
        RETURN NULL;
    END IF;
    RETURN ARRAY(SELECT (scope_id, group_id, position, partition)::passage_key FROM passages AS p
                 WHERE scope_id = ANY (filters.scope_ids) AND has_columns_wanted(p, filters) AND may_match(p, filters));
END $$;

-- NULL if many may match.
CREATE FUNCTION prefiltered_passages(filters filters) RETURNS passage_key[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    of_memories CONSTANT memory_key[] := selected_memories(filters);
    selected passage_key[];
BEGIN
    IF of_memories IS NOT NULL THEN
        selected := ARRAY(
            SELECT (p.scope_id, p.group_id, p.position, p.partition)::passage_key
            FROM unnest(of_memories) AS key, memory_at(key.scope_id, key.id) AS m, LATERAL (
                SELECT m.id WHERE m.kind <> 'conversation'
                UNION ALL
                SELECT id FROM memories WHERE m.kind = 'conversation' AND (scope_id, series_id) = (m.scope_id, m.id)
                  AND (filters.condition IS NULL OR NOT (SELECT has_changed_metadata(m.scope_id, m.id))
                       OR (scope_id, id) NOT IN (SELECT * FROM unnest(of_memories))
                          AND is_selected(scope_id, id, kind, filters.condition, NULL))
                OFFSET 0) AS part (id), LATERAL (
                SELECT * FROM passages WHERE (scope_id, memory_id) = (m.scope_id, part.id) OFFSET 0) AS p
            LIMIT (prefilter_limit(filters)).most + 1);
    END IF;
    IF selected IS NOT NULL AND cardinality(selected) <= (prefilter_limit(filters)).most THEN
        RETURN selected;
    ELSIF num_nonnulls(filters.since, filters.until, filters.kinds, filters.writer_ids) = 0 THEN
        RETURN NULL;
    END IF;
    RETURN (SELECT prefiltered_by_columns(filters, most) FROM prefilter_limit(filters) WHERE is_large);
END $$;

-- A copy may stand for an original among the notes or in history.
CREATE FUNCTION passages_begun(in_partition index_partition, filters filters) RETURNS SETOF passages LANGUAGE sql STABLE AS $$
    SELECT * FROM passages WHERE scope_id = ANY (filters.scope_ids) AND partition = in_partition AND valid_from <= filters.as_of
    UNION ALL
    SELECT * FROM passages
    WHERE in_partition IN ('notes', 'history') AND scope_id = ANY (filters.scope_ids) AND partition IS NULL AND valid_from <= filters.as_of
$$;

-- One partition's share of those. `as_of` is decided here, partition by partition: in an old month much of history
-- had begun, but hardly any of today's facts had.
CREATE FUNCTION prefiltered_in(in_partition index_partition, prefiltered passage_key[], filters filters) RETURNS passage_key[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF prefiltered IS NOT NULL THEN
        RETURN ARRAY(SELECT key FROM unnest(prefiltered) AS key WHERE coalesce(partition, 'notes') = in_partition);
    ELSIF filters.as_of IS NULL THEN
        RETURN NULL;
    ELSIF (SELECT NOT is_large OR EXISTS (SELECT FROM passages_begun(in_partition, filters) OFFSET most)
           FROM prefilter_limit(filters)) THEN
        RETURN NULL;
    END IF;
    RETURN ARRAY(SELECT (scope_id, group_id, position, partition)::passage_key FROM passages_begun(in_partition, filters) AS p
                 WHERE may_match(p, filters));
END $$;
