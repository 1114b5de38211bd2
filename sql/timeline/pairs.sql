-- A similar pair is open while both sides are current, nobody has ruled on them or their repeats, and they are not repeats.

CREATE FUNCTION is_open(pair similar_pairs, as_of timestamptz) RETURNS boolean LANGUAGE plpgsql STABLE COST 1000 AS $$
DECLARE
    everything CONSTANT filters := unfiltered(pair.scope_id, as_of);
    older passages;
    newer passages;
BEGIN
    -- In steps, because most pairs need only the first, and merely starting the last takes longer.
    SELECT * INTO older FROM passage_at(pair.scope_id, pair.older_id, 1);
    SELECT * INTO newer FROM passage_at(pair.scope_id, pair.newer_id, 1);
    IF older.memory_id IS NULL OR NOT may_show(older, everything) THEN
        RETURN false;
    ELSIF newer.memory_id IS NULL THEN  -- The ending of a fact may have no passage.
        RETURN holds(pair.scope_id, pair.newer_id, as_of)
           AND relation_between(pair.scope_id, pair.older_id, pair.newer_id, as_of) IS NULL;
    ELSIF NOT may_show(newer, everything) THEN
        RETURN false;
    ELSIF NOT (older.has_relations AND newer.has_relations) THEN
        RETURN true;
    END IF;
    RETURN NOT EXISTS (
        SELECT FROM with_repeats(older, everything) AS earlier, with_repeats(newer, everything) AS later
        WHERE pair.newer_id = ANY (earlier) OR EXISTS (
            SELECT FROM rulings_in_force(pair.scope_id, as_of)
            WHERE memory_id = ANY (earlier || later)
              AND other_id = ANY (CASE WHEN memory_id = ANY (earlier) THEN later ELSE earlier END)));
END $$;

-- Each side's comparison may find a pair. If the second waited for the first to commit, two batches could deadlock.
CREATE FUNCTION may_store_pair(one bigint, other bigint) RETURNS boolean LANGUAGE sql VOLATILE
RETURN pg_try_advisory_xact_lock(hashtextextended('pgrecall pair ' || least(one, other), greatest(one, other)));

-- What a memory may have outdated, its successor may have too, whatever its words ("It is Cork, not Dublin").
CREATE FUNCTION inherit_pairs(in_scope integer, successor bigint, outdated bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    WITH likeliest AS (
        SELECT partner.*
        FROM (SELECT older_id, likeness FROM similar_pairs WHERE (scope_id, newer_id) = (in_scope, outdated)
              UNION ALL
              SELECT newer_id, likeness FROM similar_pairs WHERE (scope_id, older_id) = (in_scope, outdated)) AS partner (id, likeness),
             passage_at(in_scope, partner.id, 1) AS p
        WHERE (p.valid_from, p.memory_id) < (SELECT at, id FROM memory_at(in_scope, successor))
          AND may_show(p, unfiltered(in_scope, NULL)) AND relation_between(in_scope, partner.id, outdated, NULL) IS NULL
        ORDER BY partner.likeness DESC LIMIT (SELECT earlier_pairs FROM weights)
    )
    INSERT INTO similar_pairs (scope_id, newer_id, older_id, likeness)
    SELECT in_scope, successor, id, likeness FROM likeliest WHERE may_store_pair(successor, id)
    ON CONFLICT DO NOTHING;
END $$;

-- The likeliest of the later memories that may have outdated this fact or entry, or one of its repeats.
CREATE FUNCTION newer_than(in_scope integer, memory bigint, filters filters) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
DECLARE
    p CONSTANT passages := (SELECT own FROM passage_at(in_scope, memory, 1) AS own);
    same CONSTANT bigint[] := CASE WHEN p.has_relations THEN with_repeats(p, filters) ELSE ARRAY[p.memory_id] END;
    pair similar_pairs;
BEGIN
    FOR pair IN SELECT * FROM similar_pairs WHERE scope_id = p.scope_id AND older_id = ANY (same)
                ORDER BY likeness DESC, newer_id DESC LOOP
        CONTINUE WHEN pair.older_id <> p.memory_id AND (SELECT at FROM memory_at(p.scope_id, pair.newer_id)) < p.valid_from;
        IF is_open(pair, filters.as_of) THEN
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
