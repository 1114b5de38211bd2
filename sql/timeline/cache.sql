-- The table timeline_cache has the view `timeline` for each memory, so that no read has to work it out. Whatever changes a
-- memory or adds a link calls refresh_timeline, at the end of this file, under the scope's lock. Nothing else writes the cache.

-- A memory, and the others whose timeline depends on it.
CREATE FUNCTION affected_by(in_scope integer, memory bigint) RETURNS SETOF bigint LANGUAGE sql STABLE AS $$
    SELECT affected.id FROM memory_at(in_scope, memory) AS m, LATERAL (
        SELECT m.id
        UNION ALL
        -- A fact's value before it.
        (SELECT id FROM memories
         WHERE m.kind = 'fact' AND (scope_id, series_id) = (m.scope_id, m.series_id) AND kind = 'fact' AND (at, id) < (m.at, m.id)
           AND retired_at IS NULL AND is_added IS NULL
         ORDER BY at DESC, id DESC LIMIT 1)
        UNION ALL
        -- Earlier versions, back to one that is dated no later. That one has already ended the rest.
        SELECT id FROM memories
        WHERE m.kind IN ('entry', 'document') AND (scope_id, series_id) = (m.scope_id, m.series_id) AND id < m.id AND id >= coalesce((
            SELECT id FROM memories
            WHERE (scope_id, series_id) = (m.scope_id, m.series_id) AND id < m.id AND at <= m.at AND retired_at IS NULL
            ORDER BY id DESC LIMIT 1), 0)
        UNION ALL
        SELECT id FROM memories WHERE m.kind = 'conversation' AND (scope_id, series_id) = (m.scope_id, m.id)
        UNION ALL
        SELECT link.older_id FROM memories AS turn, LATERAL (
            SELECT older_id FROM links WHERE (scope_id, newer_id) = (turn.scope_id, turn.id) OFFSET 0) AS link
        WHERE m.kind = 'conversation' AND (turn.scope_id, turn.series_id) = (m.scope_id, m.id)
        UNION ALL
        SELECT older_id FROM links WHERE (scope_id, newer_id) = (m.scope_id, m.id)
        UNION ALL
        SELECT newer_id FROM links WHERE m.kind <> 'turn' AND (scope_id, older_id) = (m.scope_id, m.id)
    ) AS affected
$$;

-- Copies these memories' rows from the view, and keeps the counts in step.
CREATE FUNCTION cache_periods(in_scope integer, memory_ids bigint[], instant timestamptz) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    steps count_steps[];
BEGIN
    WITH fresh AS MATERIALIZED (
        SELECT t.scope_id, t.kind, t.id, t.valid_from, t.session_date, t.retired, t.holds, before.holds AS held_before,
               end_of(t.holds) > instant AS is_live,
               (SELECT min(bound) FROM unnest(t.holds) AS period, unnest(ARRAY[lower(period), upper(period)]) AS bound
                WHERE bound > instant) AS changes_at,
               before.is_counted IS TRUE OR t.kind <> 'fact' OR EXISTS (
                   SELECT FROM facts WHERE (scope_id, id) = (in_scope, t.id) AND object IS NOT NULL OFFSET 0) AS is_counted,
               own.is_linked,
               t.is_added IS TRUE OR t.kind = 'fact' AND own.is_linked AND EXISTS (
                   SELECT FROM link_periods WHERE (scope_id, older_id) = (in_scope, t.id) AND keeps_value OFFSET 0) AS may_be_apart,
               CASE WHEN t.kind NOT IN ('conversation', 'turn') OR own.is_linked THEN t.unreplaced END AS unreplaced,
               CASE WHEN t.kind NOT IN ('conversation', 'turn')
                    THEN coalesce((SELECT chain_id FROM cached(in_scope, t.series_id)), t.series_id)
                    WHEN own.is_linked THEN t.id END AS chain_id,
               CASE t.kind WHEN 'fact' THEN (
                   SELECT disputed FROM conflicts WHERE (scope_id, newer_id) = (in_scope, t.id) LIMIT 1) END AS disputed
        FROM unnest(memory_ids) AS wanted
        CROSS JOIN LATERAL (SELECT * FROM timeline WHERE (scope_id, id) = (in_scope, wanted) OFFSET 0) AS t
        CROSS JOIN LATERAL (
            SELECT EXISTS (SELECT FROM links WHERE (scope_id, older_id) = (in_scope, t.id) AND relation = ANY (shown_on_hits) OFFSET 0)
                OR EXISTS (SELECT FROM links WHERE (scope_id, newer_id) = (in_scope, t.id) AND relation = ANY (shown_on_hits) OFFSET 0)
                OR EXISTS (SELECT FROM similar_pairs WHERE (scope_id, older_id, relation) = (in_scope, t.id, 'coexists') OFFSET 0)
                OR t.kind = 'entry' AND EXISTS (
                       SELECT FROM memories WHERE (scope_id, series_id) = (in_scope, t.series_id) AND id > t.id OFFSET 0) AS is_linked
            FROM (VALUES ('{replaces,repeats,coexists,corrects}'::text[])) AS named (shown_on_hits) OFFSET 0) AS own
        LEFT JOIN cached(in_scope, wanted) AS before ON true
    ), stored AS (
        INSERT INTO timeline_cache (scope_id, kind, id, valid_from, session_date, is_counted, chain_id,
                                    retired, holds, is_live, changes_at, is_linked, may_be_apart, unreplaced, disputed)
        SELECT scope_id, kind, id, valid_from, session_date, is_counted, chain_id,
               retired, holds, is_live, changes_at, is_linked, may_be_apart, unreplaced, disputed FROM fresh
        ON CONFLICT (scope_id, id) DO UPDATE
        SET (retired, holds, is_live, changes_at, is_linked, may_be_apart, unreplaced, disputed, chain_id)
          = (excluded.retired, excluded.holds, excluded.is_live, excluded.changes_at, excluded.is_linked, excluded.may_be_apart,
             excluded.unreplaced, excluded.disputed, coalesce(timeline_cache.chain_id, excluded.chain_id))
    )
    SELECT array_agg(change) INTO steps
    FROM fresh, LATERAL (SELECT * FROM steps_of(in_scope, kind, holds, 1)
                         UNION ALL
                         SELECT * FROM steps_of(in_scope, kind, held_before, -1)) AS change
    WHERE is_counted AND holds IS DISTINCT FROM held_before;
    PERFORM add_steps(in_scope, steps, instant) WHERE steps IS NOT NULL;
END $$;

-- Brings the cache up to date after a change to these memories. Returns all whose rows may have changed.
CREATE FUNCTION cache_timeline(in_scope integer, memory_ids bigint[]) RETURNS bigint[] LANGUAGE plpgsql AS $$
DECLARE
    instant CONSTANT timestamptz := clock_timestamp();
    affected CONSTANT bigint[] := ARRAY(
        SELECT affected_id FROM unnest(memory_ids) AS wanted, affected_by(in_scope, wanted) AS affected_id
        UNION
        -- The clock alone ends some memories. Reads know that from `holds`; this takes them out of the current indexes.
        (SELECT id FROM timeline_cache WHERE scope_id = in_scope AND changes_at <= instant ORDER BY changes_at LIMIT 20));
    chained bigint[];
    statements bigint[];
BEGIN
    PERFORM cache_periods(in_scope, affected, instant);
    SELECT array_agg(id), coalesce(array_agg(id) FILTER (WHERE kind IN ('fact', 'entry')), '{}') INTO chained, statements
    FROM unnest(affected) AS wanted, cached(in_scope, wanted) WHERE kind IN ('fact', 'entry') OR is_linked;
    IF chained IS NULL THEN
        RETURN affected;
    END IF;
    UPDATE similar_pairs SET newer_ends_at = (SELECT end_of(holds) FROM cached(in_scope, newer_id))
    WHERE scope_id = in_scope AND newer_id = ANY (statements) AND newer_ends_at <> (SELECT end_of(holds) FROM cached(in_scope, newer_id));
    PERFORM join_chains(in_scope, chained);
    RETURN affected || join_repeats(in_scope, statements, instant);
END $$;

-- A search tests thousands of passages, so each has its own copy.
CREATE FUNCTION copy_timeline_to_passages(in_scope integer, memory_ids bigint[]) RETURNS void LANGUAGE sql AS $$
    WITH stale AS MATERIALIZED (
        SELECT p.place, c.valid_from, c.holds, c.retired, c.has_relations
        FROM (SELECT DISTINCT unnest(memory_ids)) AS wanted (id),
             LATERAL (SELECT *, is_related(own) AS has_relations FROM cached(in_scope, wanted.id) AS own) AS c,
             LATERAL (SELECT ctid AS place FROM passages
                      WHERE (scope_id, memory_id) = (in_scope, wanted.id)
                        AND (valid_from, holds, retired, has_relations) <> (c.valid_from, c.holds, c.retired, c.has_relations)
                      OFFSET 0) AS p
    )
    UPDATE passages AS p
    SET (valid_from, holds, retired, has_relations) = (stale.valid_from, stale.holds, stale.retired, stale.has_relations)
    FROM stale WHERE p.ctid = stale.place
$$;

-- `new_text` is for those that are new. It is indexed before anything moves to history, so that a passage which a document's
-- new version also has stays where it is.
CREATE FUNCTION refresh_timeline(in_scope integer, memory_ids bigint[], new_text split_memory[] DEFAULT '{}')
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    affected CONSTANT bigint[] := cache_timeline(in_scope, memory_ids);
    older CONSTANT bigint[] := ARRAY(SELECT unnest(affected) EXCEPT SELECT memory_id FROM unnest(new_text));
BEGIN
    PERFORM add_passages(in_scope, part) FROM in_indexing_order(in_scope, new_text) AS part;
    PERFORM refresh_ties(in_scope, affected);
    IF older <> '{}' THEN
        PERFORM copy_timeline_to_passages(in_scope, older);
        PERFORM repartition(in_scope, ARRAY(SELECT p FROM passages_of(in_scope, older) AS p));
    END IF;
END $$;

-- A revision that changes the cache empties it, and this fills it again.
DO $$
DECLARE
    in_scope integer;
BEGIN
    SET LOCAL enable_seqscan = off;
    SET LOCAL jit = off;
    FOR in_scope IN SELECT id FROM scopes WHERE NOT EXISTS (SELECT FROM timeline_cache WHERE scope_id = scopes.id) LOOP
        PERFORM copy_timeline_to_passages(
            in_scope, cache_timeline(in_scope, ARRAY(SELECT id FROM memories WHERE scope_id = in_scope)));
    END LOOP;
    RESET enable_seqscan;
END $$;
