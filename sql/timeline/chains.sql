-- What has taken a memory's place. A chain is the memories that series and `replaces` links have ever joined, and
-- the cache gives each its chain_id. Its head is a member that nothing has replaced. A chain nearly always has one, which
-- an index finds. Only a chain that forks, or that an undo has cut, is walked.

-- Labels only ever merge. After an undo the two halves keep one, which then has two heads.
CREATE FUNCTION join_chains(in_scope integer, memory_ids bigint[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    one bigint;
    other bigint;
    labels bigint[];
BEGIN
    FOR one, other IN
        SELECT m.id, joined.id FROM unnest(memory_ids) AS wanted, memory_at(in_scope, wanted) AS m, LATERAL (
            SELECT m.series_id
            UNION ALL
            SELECT older_id FROM links WHERE (scope_id, newer_id, relation) = (in_scope, m.id, 'replaces')) AS joined (id),
            cached(in_scope, m.id) AS own, cached(in_scope, joined.id) AS its
        WHERE own.chain_id <> its.chain_id ORDER BY m.id
    LOOP
        -- The shorter chain takes the longer's label. Counting stops early, so that adding to a long chain costs no more.
        labels := ARRAY(
            SELECT side.chain_id FROM timeline_cache AS side WHERE scope_id = in_scope AND id IN (one, other)
            ORDER BY (SELECT count(*) FROM (
                SELECT FROM timeline_cache WHERE (scope_id, chain_id) = (in_scope, side.chain_id) LIMIT 20) AS members) DESC, 1);
        UPDATE timeline_cache SET chain_id = labels[1] WHERE (scope_id, chain_id) = (in_scope, labels[2]) AND labels[1] <> labels[2];
    END LOOP;
END $$;

-- The head that a replaced memory leads to. NULL if its chain has several, or if it is not replaced at that instant.
CREATE FUNCTION only_head(replaced timeline_cache, instant timestamptz) RETURNS TABLE (head_id bigint) LANGUAGE sql STABLE AS $$
    SELECT CASE count(*) WHEN 1 THEN min(id) END
    FROM (SELECT id FROM timeline_cache
          WHERE (scope_id, chain_id) = (replaced.scope_id, replaced.chain_id) AND end_of(unreplaced) > instant
            AND unreplaced @> instant
            AND replaced.valid_from <= instant AND NOT replaced.retired AND NOT replaced.unreplaced @> instant
          LIMIT 2) AS heads
$$;

-- The walk: a memory, and all that has taken its place step by step, by its series or by a ruling.
CREATE FUNCTION with_successors(in_scope integer, memory bigint, instant timestamptz, already_walked bigint[] DEFAULT '{}')
RETURNS SETOF bigint LANGUAGE plpgsql STABLE ROWS 2 AS $$
BEGIN
    RETURN QUERY
    WITH RECURSIVE chain (id) AS (
        SELECT memory
        UNION
        SELECT next.id FROM chain, memory_at(in_scope, chain.id) AS m, LATERAL (
            SELECT id FROM latest_version(in_scope, m.series_id, instant) WHERE m.kind IN ('entry', 'document') AND id > m.id
            UNION ALL
            SELECT id FROM value_at(in_scope, m.series_id, instant)
            WHERE m.kind = 'fact' AND (at, id) > (m.at, m.id) AND NOT is_apart(m, instant)
            UNION ALL
            SELECT newer_id FROM link_periods
            WHERE (scope_id, older_id, relation) = (in_scope, m.id, 'replaces') AND during @> instant) AS next
        WHERE next.id <> ALL (already_walked)
    )
    TABLE chain;
END $$;

-- What holds in a memory's place, or corrects it. A fact's own later values are not corrections, but a value
-- that probably still holds leads to the one that lists it.
CREATE FUNCTION correction_ids_at(in_scope integer, corrected bigint, instant timestamptz) RETURNS SETOF bigint
LANGUAGE plpgsql STABLE ROWS 1 AS $$
BEGIN
    RETURN QUERY
    WITH first_step (id) AS (
        SELECT id FROM cached(in_scope, corrected) WHERE kind = 'entry'
        UNION ALL
        SELECT newer_id FROM similar_pairs
        WHERE (scope_id, older_id, relation) = (in_scope, corrected, 'coexists') AND probably_holds(in_scope, corrected, instant)
          AND holds(in_scope, newer_id, instant)
        UNION ALL
        SELECT newer_id FROM link_periods
        WHERE (scope_id, older_id) = (in_scope, corrected) AND relation IN ('replaces', 'corrects')
          -- Such an entry counts from its own time, and so do its rewordings, which may be dated earlier.
          AND (during @> instant OR saved_with_entry AND (undone_at > instant) IS NOT FALSE)
    )
    SELECT DISTINCT successor.id
    FROM first_step, cached(in_scope, first_step.id) AS start, only_head(start, instant), LATERAL (
        SELECT head_id WHERE head_id IS NOT NULL
        UNION ALL
        SELECT start.id WHERE start.unreplaced @> instant
        UNION ALL
        SELECT * FROM with_successors(in_scope, start.id, instant) WHERE head_id IS NULL AND NOT start.unreplaced @> instant
    ) AS successor (id), cached(in_scope, successor.id) AS its
    WHERE successor.id <> corrected AND its.holds @> instant;
END $$;

CREATE FUNCTION current_corrections(in_scope integer, corrected bigint, as_of timestamptz)
RETURNS SETOF memories LANGUAGE sql STABLE AS $$
    SELECT m.* FROM correction_ids_at(in_scope, corrected, coalesce(as_of, statement_timestamp())) AS id, memory_at(in_scope, id) AS m
$$;

-- The same for retrieve_memory, which has found that the caller may read the fact. NULL if it has none.
CREATE FUNCTION correction_ids_of(fact text, as_of timestamptz) RETURNS text[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT array_agg(fix.public_id ORDER BY fix.at DESC, fix.id DESC)
            FROM memories AS m, current_corrections(m.scope_id, m.id, as_of) AS fix WHERE m.public_id = fact);
END $$;

-- Whether it has, step by step, taken its own place, so that nothing on the way is current. This counts every later value
-- or version, not only the latest. So retiring one never closes a circle, and nor does undoing a ruling that keeps one.
CREATE FUNCTION is_in_circle(in_scope integer, memory bigint) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (
        WITH RECURSIVE chain (id, is_start) AS (
            SELECT memory, true
            UNION
            SELECT next.id, false FROM chain, memory_at(in_scope, chain.id) AS m, LATERAL (
                (SELECT id FROM memories
                 WHERE m.kind IN ('entry', 'document') AND (scope_id, series_id) = (in_scope, m.series_id) AND id > m.id
                   AND retired_at IS NULL
                 ORDER BY id LIMIT 1)
                UNION ALL
                (SELECT id FROM memories
                 WHERE (scope_id, series_id) = (in_scope, m.series_id) AND kind = 'fact' AND (at, id) > (m.at, m.id)
                   AND retired_at IS NULL AND is_added IS NULL AND m.is_added IS NULL
                 ORDER BY at, id LIMIT 1)
                UNION ALL
                SELECT newer_id FROM link_periods
                WHERE (scope_id, older_id, relation) = (in_scope, m.id, 'replaces') AND upper_inf(during)) AS next
        )
        SELECT FROM chain WHERE id = memory AND NOT is_start);
END $$;
