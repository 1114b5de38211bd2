-- A read shows one hit for a whole chain or set of repeats.

-- A current fact or entry and its current repeats that pass the filters, newest first. The first stands for them all.
-- Sorting is discouraged, or the planner may read a whole set of repeats where the index would stop after a few.
CREATE FUNCTION with_repeats(p passages, filters filters) RETURNS bigint[]
LANGUAGE plpgsql STABLE SET enable_sort = off SET jit = off AS $$
DECLARE
    most_listed CONSTANT integer := 20;
BEGIN
    IF NOT p.has_relations OR p.kind NOT IN ('fact', 'entry') OR is_historical(p, filters) THEN
        RETURN ARRAY[p.memory_id];
    END IF;
    RETURN ARRAY(
        SELECT id FROM repeats_of(p.scope_id, p.memory_id, filters.instant)
        WHERE id = p.memory_id OR holds @> filters.instant
              AND EXISTS (SELECT FROM passage_at(p.scope_id, id, 1) AS same WHERE may_match(same, filters))
        LIMIT 1 + most_listed);
END $$;

-- A hit is pinned if any of its repeats is.
CREATE FUNCTION has_pin(p passages, filters filters) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM repeats_of(p.scope_id, p.memory_id, filters.instant) AS same, memory_at(p.scope_id, same.id) AS m,
                    pin_in_force(p.scope_id, m.series_id, filters.as_of) AS pin
        WHERE same.holds @> filters.instant AND pin.pinned);
END $$;

-- When a memory that expires stops being shown: not before any pinned repeat that it stands for does.
CREATE FUNCTION expiry_with_pins(own memories, filters filters) RETURNS timestamptz LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT nullif(greatest(own.expires_at, max(coalesce(m.expires_at, 'infinity'))), 'infinity')
            FROM repeats_of(own.scope_id, own.id, filters.instant) AS same, memory_at(own.scope_id, same.id) AS m
            WHERE same.holds @> own.expires_at AND is_pinned(own.scope_id, same.id, filters.as_of));
END $$;

-- Of these facts and entries, best first, the first that leads to each hit: one of a chain's replaced members, and one of
-- a set of repeats. A search calls this before it cuts a pool, so that 150 old wordings take one place in it.
CREATE FUNCTION collapsed(scope_ids integer[], memory_ids bigint[], filters filters) RETURNS SETOF bigint
LANGUAGE plpgsql STABLE ROWS 20 AS $$
DECLARE
    instant CONSTANT timestamptz := filters.instant;
    first record;
    repeats_seen bigint[] := '{}';
    successors_seen bigint[] := '{}';
    steps bigint[];
BEGIN
    FOR first IN
        WITH labelled AS MATERIALIZED (
            SELECT place, own AS member, own.id, own.holds @> instant AS is_current,
                   CASE WHEN own.holds @> instant THEN own.repeats_id WHEN NOT filters.include_history THEN own.chain_id END AS label
            FROM unnest(scope_ids, memory_ids) WITH ORDINALITY AS listed (in_scope, memory, place), cached(in_scope, memory) AS own
        ), judged AS MATERIALIZED (
            -- Each label is judged once, by its best member.
            SELECT is_current, label, place AS best_place, CASE
                       WHEN is_current THEN (SELECT exact.label FROM exact_repeats_id(member, instant) AS exact)
                       ELSE (SELECT head_id FROM only_head(member, instant)) END IS NOT NULL AS is_exact
            FROM (SELECT DISTINCT ON (is_current, label) * FROM labelled WHERE label IS NOT NULL
                  ORDER BY is_current, label, place) AS best
        )
        SELECT (member).scope_id, id, is_current, NOT is_exact AS needs_walk
        FROM labelled LEFT JOIN judged USING (is_current, label)
        WHERE is_exact IS NOT TRUE OR place = best_place ORDER BY place
    LOOP
        IF first.needs_walk AND first.is_current THEN
            CONTINUE WHEN first.id = ANY (repeats_seen);
            repeats_seen := repeats_seen || ARRAY(SELECT linked_repeats(first.scope_id, first.id, instant));
        ELSIF first.needs_walk THEN
            -- A walk stops where an earlier one passed, so a chain is walked once however many of its members match.
            CONTINUE WHEN first.id = ANY (successors_seen);
            steps := ARRAY(SELECT with_successors(first.scope_id, first.id, instant, successors_seen));
            successors_seen := successors_seen || steps;
            CONTINUE WHEN NOT EXISTS (SELECT FROM unnest(steps) AS step, cached(first.scope_id, step) WHERE holds @> instant);
        END IF;
        RETURN NEXT first.id;
    END LOOP;
END $$;
