-- A similar pair is open while both sides are current, nobody has ruled on them or their repeats, and they are not repeats.

CREATE FUNCTION is_open(in_scope integer, newer_id bigint, older_id bigint, instant timestamptz DEFAULT clock_timestamp())
RETURNS boolean LANGUAGE plpgsql STABLE COST 1000 AS $$
DECLARE
    older CONSTANT timeline_cache := (SELECT own FROM cached(in_scope, older_id) AS own);
    newer CONSTANT timeline_cache := (SELECT own FROM cached(in_scope, newer_id) AS own);
    earlier bigint[];
BEGIN
    IF (older.holds @> instant AND newer.holds @> instant) IS NOT TRUE THEN
        RETURN false;
    ELSIF NOT is_related(older) OR NOT is_related(newer) THEN
        RETURN true;
    END IF;
    earlier := ARRAY(SELECT id FROM repeats_of(in_scope, older.id, instant) WHERE holds @> instant);
    RETURN newer.id <> ALL (earlier) AND relation_between(in_scope, earlier, ARRAY(
        SELECT id FROM repeats_of(in_scope, newer.id, instant) WHERE holds @> instant), instant) IS NULL;
END $$;

-- Each side's comparison may find a pair. If the second waited for the first to commit, two batches could deadlock.
CREATE FUNCTION may_store_pair(one bigint, other bigint) RETURNS boolean LANGUAGE sql VOLATILE
RETURN pg_try_advisory_xact_lock(hashtextextended('pgrecall pair ' || least(one, other), greatest(one, other)));

-- What a memory may have outdated, its successor may have too, whatever its words ("It is Cork, not Dublin").
CREATE FUNCTION inherit_pairs(in_scope integer, successor bigint, outdated bigint) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    instant CONSTANT timestamptz := clock_timestamp();
BEGIN
    WITH likeliest AS (
        SELECT partner.*
        FROM (SELECT older_id, likeness FROM similar_pairs WHERE (scope_id, newer_id) = (in_scope, outdated)
              UNION ALL
              SELECT newer_id, likeness FROM similar_pairs WHERE (scope_id, older_id) = (in_scope, outdated)) AS partner (id, likeness),
             passage_at(in_scope, partner.id, 1) AS p
        WHERE (p.valid_from, p.memory_id) < (SELECT at, id FROM memory_at(in_scope, successor))
          AND p.holds @> instant AND relation_between(in_scope, ARRAY[partner.id], ARRAY[outdated], instant) IS NULL
        ORDER BY partner.likeness DESC LIMIT (SELECT earlier_pairs FROM weights)
    )
    INSERT INTO similar_pairs (scope_id, newer_id, older_id, likeness)
    SELECT in_scope, successor, id, likeness FROM likeliest WHERE may_store_pair(successor, id)
    ON CONFLICT DO NOTHING;
END $$;

-- The likeliest of the later memories that may have outdated this fact or entry, or one of its repeats.
-- `repeat_ids` is what with_repeats gives for it, or NULL if it has no relations.
CREATE FUNCTION newer_than(in_scope integer, memory bigint, repeat_ids bigint[], filters filters) RETURNS bigint
LANGUAGE plpgsql STABLE AS $$
DECLARE
    same CONSTANT bigint[] := memory || repeat_ids;
    pair similar_pairs;
BEGIN
    -- Most memories are in no pair, and this test costs a fraction of the statement below.
    IF NOT EXISTS (SELECT FROM similar_pairs WHERE scope_id = in_scope AND older_id = ANY (same)) THEN
        RETURN NULL;
    END IF;
    FOR pair IN
        SELECT (candidate).* FROM (
            -- Each of a later memory's repeats may have a pair of its own, and they are all open or all closed.
            SELECT DISTINCT ON (coalesce(newer.repeats_id, newer.id)) candidate
            FROM similar_pairs AS candidate, cached(in_scope, newer_id) AS newer
            WHERE candidate.scope_id = in_scope AND older_id = ANY (same) AND newer_ends_at > filters.instant
              AND newer.holds @> filters.instant
              AND (older_id = memory OR newer.valid_from >= (SELECT valid_from FROM cached(in_scope, memory)))
              AND is_wanted(in_scope, newer.id, filters)
            ORDER BY coalesce(newer.repeats_id, newer.id), likeness DESC, newer_id DESC) AS each_newer
        ORDER BY likeness DESC, newer_id DESC
    LOOP
        IF is_open(in_scope, pair.newer_id, pair.older_id, filters.instant) THEN
            RETURN pair.newer_id;
        END IF;
    END LOOP;
    RETURN NULL;
END $$;

-- Each fact and entry as one line of text.
CREATE VIEW statements AS
SELECT scope_id, id, statement AS text FROM entries
UNION ALL
SELECT scope_id, id, format('%s — %s: %s', subject, predicate, coalesce(object, concat_ws(' ', '(ended)', statement))) FROM facts;

-- One side of a pair, as replies carry it. A long text is cut.
CREATE FUNCTION summary_of(in_scope integer, memory bigint, longest integer DEFAULT 400) RETURNS jsonb
LANGUAGE plpgsql STABLE STRICT SET timezone = 'UTC' AS $$
BEGIN
    RETURN (
        SELECT jsonb_build_object(
            'id', m.public_id, 'kind', m.kind, 'at', m.at, 'session_date', m.session_date,
            'source', (SELECT name FROM agents WHERE id = m.writer_id),
            'text', CASE WHEN length(words) > longest THEN left(words, longest) || '…' ELSE words END)
        FROM memory_at(in_scope, memory) AS m,
             (SELECT text FROM statements WHERE (scope_id, id) = (in_scope, memory)) AS said (words));
END $$;
