-- A pair is a guess that a newer memory outdates or repeats an older fact or entry. What it does depends on its confidence:
--
--   possible      it is offered to the writer, the review queue and the judge. A less likely pair is not kept
--   likely        the older one's hit is marked `newer`, if it is outdated and not just repeated
--   very likely   the newer one also ranks first, and the older leaves the briefing
--
-- No guess makes a memory history. The levels are in search/weights.sql.

-- A pair is open while both sides are current, nobody has ruled on them or their repeats, and they are not repeats.
CREATE FUNCTION is_open(in_scope integer, newer_id bigint, older_id bigint, instant timestamptz DEFAULT clock_timestamp())
RETURNS boolean LANGUAGE plpgsql STABLE COST 1000 AS $$
DECLARE
    older CONSTANT timeline_cache := (SELECT own FROM cached(in_scope, older_id) AS own);
    newer CONSTANT timeline_cache := (SELECT own FROM cached(in_scope, newer_id) AS own);
    earlier bigint[];
BEGIN
    IF (older.holds @> instant AND newer.holds @> instant) IS NOT TRUE THEN
        RETURN false;
    ELSIF is_proposed(in_scope, newer_id, older_id) THEN
        -- The pin's owner decides, or has.
        RETURN false;
    ELSIF older.chain_id = newer.chain_id AND (
        SELECT count(DISTINCT series_id) = 1 FROM memories WHERE scope_id = in_scope AND id IN (older_id, newer_id))
    THEN
        -- Two values of one fact hold together only because someone said that they do.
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

-- A successor is paired with what the memory before it was. What that one outdated or repeated, the successor outdates
-- whatever its words ("It is Cork, not Dublin"), so there it starts with the same confidence.
CREATE FUNCTION inherit_pairs(in_scope integer, successor bigint, outdated bigint) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    instant CONSTANT timestamptz := clock_timestamp();
    -- A second allergy supersedes the first, but does not outdate an entry that repeats the first.
    only_supersedes CONSTANT boolean := EXISTS (
        SELECT FROM facts AS f, memory_at(in_scope, successor) AS new, memory_at(in_scope, outdated) AS old
        WHERE (f.scope_id, f.id) = (in_scope, successor) AND f.object IS NOT NULL AND new.series_id = old.series_id);
BEGIN
    WITH likeliest AS (
        SELECT partner.*
        FROM (SELECT older_id, likeness, CASE WHEN relation = 'replaces' OR NOT only_supersedes THEN confidence END
              FROM similar_pairs WHERE (scope_id, newer_id) = (in_scope, outdated)
              UNION ALL
              SELECT newer_id, likeness, CASE WHEN relation = 'repeats' AND NOT only_supersedes THEN confidence END
              FROM similar_pairs WHERE (scope_id, older_id) = (in_scope, outdated)
             ) AS partner (id, likeness, confidence), passage_at(in_scope, partner.id, 1) AS p
        WHERE partner.likeness IS NOT NULL AND p.kind <> 'turn'
          AND (p.valid_from, p.memory_id) < (SELECT at, id FROM memory_at(in_scope, successor) WHERE kind IN ('fact', 'entry'))
          AND p.holds @> instant AND relation_between(in_scope, ARRAY[partner.id], ARRAY[outdated], instant) IS NULL
        ORDER BY partner.confidence DESC NULLS LAST, partner.likeness DESC LIMIT (SELECT earlier_pairs FROM weights)
    )
    INSERT INTO similar_pairs (scope_id, newer_id, older_id, likeness, relation, confidence)
    SELECT in_scope, successor, id, likeness, CASE WHEN confidence IS NOT NULL THEN 'replaces' END, confidence
    FROM likeliest WHERE may_store_pair(successor, id)
    ON CONFLICT DO NOTHING;
END $$;

-- The later memory that has likely outdated a hit. `successor_id` is set if a fact or entry very likely has, and then
-- outranks it. A turn never does, because it makes little sense outside its conversation, and nothing outranks a pin.
CREATE TYPE newer_memory AS (id bigint, confidence real, successor_id bigint);

-- For this fact or entry, or one of its repeats: the likeliest fact or entry, unless a turn has likely had a later word.
-- `repeat_ids` is what with_repeats gives for it, or NULL if it has no relations.
CREATE FUNCTION newer_than(in_scope integer, memory bigint, repeat_ids bigint[], filters filters) RETURNS newer_memory
LANGUAGE plpgsql STABLE AS $$
DECLARE
    same CONSTANT bigint[] := memory || repeat_ids;
    pair record;
    marked newer_memory;
    marked_at timestamptz;
BEGIN
    -- Most memories are in no pair, and this test costs a fraction of the statement below.
    IF NOT EXISTS (SELECT FROM similar_pairs WHERE scope_id = in_scope AND older_id = ANY (same)) THEN
        RETURN NULL;
    END IF;
    FOR pair IN
        SELECT (candidate).*, kind, valid_from FROM (
            -- Each of a later memory's repeats may have a pair of its own, and they are all open or all closed.
            SELECT DISTINCT ON (coalesce(newer.repeats_id, newer.id)) candidate, newer.kind, newer.valid_from
            FROM similar_pairs AS candidate, cached(in_scope, newer_id) AS newer
            WHERE candidate.scope_id = in_scope AND older_id = ANY (same) AND newer_ends_at > filters.instant
              AND relation = 'replaces' AND likeness IS NOT NULL AND confidence >= (SELECT marked_confidence FROM weights)
              AND newer.holds @> filters.instant
              AND (older_id = memory OR newer.valid_from >= (SELECT valid_from FROM cached(in_scope, memory)))
              AND is_wanted(in_scope, newer.id, filters)
            ORDER BY coalesce(newer.repeats_id, newer.id), confidence DESC, newer_id DESC) AS each_newer
        ORDER BY kind = 'turn', confidence DESC, newer_id DESC
    LOOP
        CONTINUE WHEN marked.id IS NOT NULL AND (pair.kind <> 'turn' OR pair.valid_from < marked_at);
        CONTINUE WHEN NOT is_open(in_scope, pair.newer_id, pair.older_id, filters.instant);
        IF pair.kind = 'turn' THEN
            RETURN (pair.newer_id, pair.confidence, marked.successor_id)::newer_memory;
        END IF;
        marked.successor_id := (
            SELECT (with_repeats(newer, filters))[1]
            FROM passage_at(in_scope, pair.newer_id, 1) AS newer, passage_at(in_scope, memory, 1) AS own
            WHERE pair.confidence >= (SELECT promoted_confidence FROM weights) AND NOT has_pin(own, filters));
        marked.id := coalesce(marked.successor_id, pair.newer_id);
        marked.confidence := pair.confidence;
        marked_at := pair.valid_from;
    END LOOP;
    RETURN marked;
END $$;

-- The memory that outranks a hit, and the one that outranks that, for a few steps.
CREATE FUNCTION outranking_ids(in_scope integer, newer newer_memory, filters filters) RETURNS bigint[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    most_steps CONSTANT integer := 4;
    ids bigint[] := '{}';
BEGIN
    WHILE newer.successor_id IS NOT NULL AND cardinality(ids) < most_steps LOOP
        ids := ids || newer.successor_id;
        newer := newer_than(in_scope, newer.successor_id, NULL, filters);
    END LOOP;
    RETURN ids;
END $$;

-- For a superseded value that the classifier says coexists with a later one: whether anything has since said otherwise.
CREATE FUNCTION probably_holds(in_scope integer, value bigint, instant timestamptz) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (SELECT FROM memory_at(in_scope, value) WHERE retired_at IS NULL AND (expires_at > instant) IS NOT FALSE)
       AND NOT holds(in_scope, value, instant)
       AND NOT EXISTS (
           SELECT FROM link_periods
           WHERE (scope_id, older_id) = (in_scope, value) AND relation IN ('replaces', 'settles') AND during @> instant);
END $$;

-- The values that this one superseded and that probably still hold, such as a first allergy, latest first. NULL if none.
CREATE FUNCTION earlier_values(in_scope integer, fact bigint, filters filters) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT jsonb_agg(jsonb_build_object('id', m.public_id, 'object', (
                   SELECT left(object, 200) FROM facts WHERE (scope_id, id) = (in_scope, m.id))) ORDER BY m.at DESC, m.id DESC)
        FROM similar_pairs AS pair, memory_at(in_scope, pair.older_id) AS m
        WHERE (pair.scope_id, pair.newer_id, pair.relation) = (in_scope, fact, 'coexists')
          AND probably_holds(in_scope, m.id, filters.instant) AND is_wanted(in_scope, m.id, filters));
END $$;

-- The same for retrieve_memory, which has found that the caller may read the fact.
CREATE FUNCTION earlier_values_of(fact text, as_of timestamptz) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT earlier_values(scope_id, id, unfiltered(scope_id, as_of)) FROM memories WHERE public_id = fact AND id <> series_id);
END $$;
