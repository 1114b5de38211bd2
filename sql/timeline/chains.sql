-- All that has taken a memory's place, step by step: the end of an entry's series, each series that corrects a document
-- or turn, and whatever is ruled to replace any of those. A fact's own later values are not corrections of it.
CREATE FUNCTION successors(in_scope integer, corrected bigint, as_of timestamptz) RETURNS SETOF bigint
LANGUAGE plpgsql STABLE ROWS 1 AS $$
BEGIN
    RETURN QUERY
    WITH RECURSIVE chain (id, is_start) AS (
        SELECT corrected, true
        UNION
        SELECT next.id, false FROM chain, memory_at(in_scope, chain.id) AS m, LATERAL (
            SELECT id FROM latest_version(in_scope, m.series_id, as_of) WHERE m.kind = 'entry' AND id > m.id
            UNION ALL
            SELECT id FROM value_at(in_scope, m.series_id, cutoff('fact', as_of))
            WHERE m.kind = 'fact' AND NOT is_start AND (at, id) > (m.at, m.id)
            UNION ALL
            SELECT newest.id FROM corrections AS c, latest_version(in_scope, c.series_id, as_of) AS newest
            WHERE (c.scope_id, c.corrected_id) = (in_scope, m.id)
            UNION ALL
            SELECT memory_id FROM rulings_in_force(in_scope, as_of) WHERE (other_id, relation) = (m.id, 'replaces')) AS next
    )
    SELECT id FROM chain WHERE NOT is_start;
END $$;

-- Those of them that hold.
CREATE FUNCTION current_corrections(in_scope integer, corrected bigint, as_of timestamptz)
RETURNS SETOF memories LANGUAGE sql STABLE AS $$
    SELECT m.* FROM successors(in_scope, corrected, as_of) AS successor, memory_at(in_scope, successor) AS m
    WHERE m.erased_at IS NULL AND holds(in_scope, m.id, as_of)
$$;

-- Whether it has, step by step, taken its own place, so that nothing on the way is current. Unlike `successors`, this
-- counts every later value or wording, not only the one that holds. So retiring one never closes a circle.
CREATE FUNCTION is_in_circle(in_scope integer, memory bigint) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (
        WITH RECURSIVE chain (id, is_start) AS (
            SELECT memory, true
            UNION
            SELECT next.id, false FROM chain, memory_at(in_scope, chain.id) AS m, LATERAL (
                (SELECT id FROM memories
                 WHERE m.kind = 'entry' AND (scope_id, series_id) = (in_scope, m.series_id) AND id > m.id AND retired_at IS NULL
                 ORDER BY id LIMIT 1)
                UNION ALL
                (SELECT id FROM memories
                 WHERE (scope_id, series_id) = (in_scope, m.series_id) AND kind = 'fact' AND (at, id) > (m.at, m.id)
                   AND retired_at IS NULL
                 ORDER BY at, id LIMIT 1)
                UNION ALL
                SELECT memory_id FROM rulings_in_force(in_scope, 'infinity') WHERE (other_id, relation) = (m.id, 'replaces')) AS next
        )
        SELECT FROM chain WHERE id = memory AND NOT is_start);
END $$;
