-- Memories that say the same: those ruled to repeat one another, and entries that differ only in case, spacing and closing
-- punctuation, unless a ruling sets them apart. The newest stands for them all.
--
-- The cache gives one repeats_id to all that were ever joined, and repeats_since to each that a ruling has joined or set
-- apart. From the latest of those instants on, the label is exact, and a read of an earlier instant walks the links.
-- A ruling that sets two apart, or is undone, makes repeats_since infinite, and every read of that set then walks.

-- The current members of a label that stand for the rest. There is one, unless rulings have set some apart.
CREATE FUNCTION representatives_of(in_scope integer, label bigint, instant timestamptz) RETURNS bigint[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    is_split CONSTANT boolean := EXISTS (
        SELECT FROM timeline_cache WHERE (scope_id, repeats_id) = (in_scope, label) AND repeats_since > instant);
    members CONSTANT bigint[] := ARRAY(
        SELECT id FROM timeline_cache WHERE (scope_id, repeats_id) = (in_scope, label) AND holds @> instant
          AND is_counted  -- A fact's ending may have nothing to show.
        ORDER BY valid_from DESC, id DESC LIMIT CASE WHEN NOT is_split THEN 1 END);
BEGIN
    IF NOT is_split THEN
        RETURN members;
    END IF;
    RETURN ARRAY(SELECT collapsed(array_fill(in_scope, ARRAY[cardinality(members)]), members, unfiltered(in_scope, instant)));
END $$;

-- Labels these memories and their repeats. Returns those that gained a label, or began or ceased to stand for the rest.
CREATE FUNCTION join_repeats(in_scope integer, memory_ids bigint[], instant timestamptz) RETURNS bigint[] LANGUAGE plpgsql AS $$
DECLARE
    one bigint;
    other bigint;
    labels bigint[];
    changed bigint[] := '{}';
BEGIN
    FOR one, other IN
        SELECT wanted, same.id FROM unnest(memory_ids) AS wanted, LATERAL (
            (SELECT id FROM entries
             WHERE scope_id = in_scope AND id <> wanted
               AND repeat_key = (SELECT repeat_key FROM entries WHERE (scope_id, id) = (in_scope, wanted))
             ORDER BY id LIMIT 1)
            UNION ALL
            SELECT older_id FROM links WHERE (scope_id, newer_id, relation) = (in_scope, wanted, 'repeats')) AS same (id),
            cached(in_scope, wanted) AS own, cached(in_scope, same.id) AS its
        WHERE (own.repeats_id = its.repeats_id) IS NOT TRUE ORDER BY wanted
    LOOP
        -- The label is a new number. A member's id would reveal that an erased memory had said the same as the others.
        WITH labelled AS (
            UPDATE timeline_cache SET repeats_id = nextval('memories_id_seq')
            WHERE scope_id = in_scope AND id IN (one, other) AND repeats_id IS NULL RETURNING id
        )
        SELECT changed || array_agg(id) INTO changed FROM labelled;
        labels := ARRAY(SELECT repeats_id FROM timeline_cache WHERE scope_id = in_scope AND id IN (one, other) ORDER BY 1);
        UPDATE timeline_cache SET repeats_id = labels[1] WHERE (scope_id, repeats_id) = (in_scope, labels[2]) AND labels[1] <> labels[2];
    END LOOP;

    labels := ARRAY(SELECT DISTINCT repeats_id FROM unnest(memory_ids) AS wanted, cached(in_scope, wanted) WHERE repeats_id IS NOT NULL);
    IF labels = '{}' THEN
        RETURN changed;
    END IF;
    UPDATE timeline_cache AS c SET (repeats_id, repeats_since, is_repeated) = (
        SELECT CASE WHEN m.erased_at IS NULL OR count(link) > 0 THEN c.repeats_id END,
               max(CASE WHEN (link).relation = 'repeats' AND upper_inf((link).during) AND m.erased_at IS NULL THEN (link).since
                        WHEN other_id IS NOT NULL THEN 'infinity' END),
               c.is_repeated AND m.erased_at IS NULL
        FROM memory_at(in_scope, c.id) AS m
        LEFT JOIN (links_of(in_scope, c.id) JOIN cached(in_scope, other_id) AS its ON its.repeats_id = c.repeats_id) ON true
        GROUP BY m.erased_at)
    WHERE scope_id = in_scope AND id = ANY (memory_ids) AND repeats_id = ANY (labels);

    WITH marked AS (
        UPDATE timeline_cache SET is_repeated = NOT is_repeated WHERE ctid = ANY (ARRAY(
            SELECT member.ctid FROM unnest(labels) AS label, representatives_of(in_scope, label, instant) AS newest, LATERAL (
                SELECT ctid FROM timeline_cache
                WHERE (scope_id, repeats_id) = (in_scope, label) AND is_repeated <> (holds @> instant AND id <> ALL (newest))
                OFFSET 0) AS member))
        RETURNING id
    )
    SELECT changed || array_agg(id) INTO changed FROM marked;
    RETURN changed;
END $$;

-- The memory's label, if that says exactly which memories repeat it at that instant.
CREATE FUNCTION exact_repeats_id(own timeline_cache, instant timestamptz) RETURNS TABLE (label bigint) LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN own.repeats_id IS NOT NULL AND NOT EXISTS (
        SELECT FROM timeline_cache WHERE (scope_id, repeats_id) = (own.scope_id, own.repeats_id) AND repeats_since > instant)
        THEN own.repeats_id END
    OFFSET 0
$$;

-- The walk.
CREATE FUNCTION linked_repeats(in_scope integer, memory bigint, instant timestamptz) RETURNS SETOF bigint
LANGUAGE plpgsql STABLE ROWS 2 AS $$
BEGIN
    RETURN QUERY
    WITH RECURSIVE member (id, found_by_key) AS (
        SELECT memory, false
        UNION
        SELECT next.* FROM member, LATERAL (
            SELECT id, true FROM entries
            WHERE NOT found_by_key AND scope_id = in_scope AND id <> member.id
              AND repeat_key = (SELECT repeat_key FROM entries WHERE (scope_id, id) = (in_scope, member.id))
              AND id <> ALL (ARRAY(SELECT other_id FROM links_of(in_scope, member.id)
                                   WHERE (link).relation IN ('replaces', 'coexists') AND (link).during @> instant))
            UNION ALL
            SELECT other_id, false FROM links_of(in_scope, member.id) WHERE (link).relation = 'repeats' AND (link).during @> instant
        ) AS next
    )
    SELECT DISTINCT id FROM member;
END $$;

-- A memory and all that say the same, current or not, newest first. Under a LIMIT, it reads no more than it gives.
CREATE FUNCTION repeats_of(in_scope integer, memory bigint, instant timestamptz) RETURNS SETOF timeline_cache
LANGUAGE sql STABLE AS $$
    SELECT same.* FROM cached(in_scope, memory) AS own, exact_repeats_id(own, instant), LATERAL (
        (SELECT * FROM timeline_cache WHERE (scope_id, repeats_id) = (in_scope, label) ORDER BY valid_from DESC, id DESC)
        UNION ALL
        SELECT own.* WHERE own.repeats_id IS NULL
        UNION ALL
        (SELECT its.* FROM linked_repeats(in_scope, own.id, instant) AS linked, cached(in_scope, linked) AS its
         WHERE own.repeats_id IS NOT NULL AND label IS NULL ORDER BY valid_from DESC, id DESC)) AS same
$$;
