-- How many memories of each kind are current, without reading them. Each adds 1 to its scope's count when it becomes
-- current, and takes 1 away when it stops. So a count is the sum of the steps up to now, even if the clock alone has
-- changed it since the last write.

-- When the view `validity` calls a memory current, if nothing more is written. No row if that is over by `instant`.
CREATE FUNCTION current_period(in_scope integer, memory bigint, instant timestamptz)
RETURNS SETOF current_periods LANGUAGE sql STABLE AS $$
    SELECT * FROM (
        SELECT scope_id, kind, id, CASE kind WHEN 'fact' THEN at ELSE '-infinity' END AS since,
               least(superseded_at, outdated_at, expires_at) AS until, session_date,
               kind <> 'fact' OR (SELECT object IS NOT NULL FROM facts WHERE (scope_id, id) = (m.scope_id, m.id)) AS counted
        FROM validity_parts AS m
        WHERE (scope_id, id) = (in_scope, memory) AND erased_at IS NULL AND NOT retired AND NOT outdated
          AND (kind = 'fact' OR superseded_at = 'infinity')
        OFFSET 0) AS period
    WHERE until > greatest(since, instant)
$$;

-- For memories that are new, or whose validity may have changed. The caller holds the scope's lock.
CREATE FUNCTION recount(in_scope integer, memory_ids bigint[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    instant CONSTANT timestamptz := clock_timestamp();
    cancelled tid[];
BEGIN
    WITH touched (id) AS (
        SELECT unnest(memory_ids)
        UNION
        -- A ruling lapses and returns with either side.
        SELECT other_id FROM rulings WHERE scope_id = in_scope AND memory_id = ANY (memory_ids) AND relation = 'replaces'
        UNION
        -- Each write clears more periods that are over than it adds.
        (SELECT id FROM current_periods WHERE scope_id = in_scope AND until < 'infinity' AND until <= instant
         ORDER BY until LIMIT 20)
    ), stale AS MATERIALIZED (
        SELECT stored.place, stored.was, due::current_periods
        FROM touched
        LEFT JOIN LATERAL (SELECT ctid AS place, p AS was FROM current_periods AS p
                           WHERE (scope_id, id) = (in_scope, touched.id) OFFSET 0) AS stored ON true
        LEFT JOIN current_period(in_scope, touched.id, instant) AS due ON true
        WHERE ((was).since, (was).until) IS DISTINCT FROM (due.since, due.until)
    ), ended AS (
        DELETE FROM current_periods WHERE ctid = ANY (ARRAY(SELECT place FROM stale WHERE (due).id IS NULL))
    ), stored AS (
        INSERT INTO current_periods SELECT (due).* FROM stale WHERE (due).id IS NOT NULL
        ON CONFLICT (scope_id, id) DO UPDATE SET until = excluded.until
    ), passed AS (
        DELETE FROM count_steps WHERE scope_id = in_scope AND at > '-infinity' AND at <= instant RETURNING kind, at, step
    ), summed AS (
        -- Steps that are past are added into one, at -infinity.
        INSERT INTO count_steps (scope_id, kind, at, step)
        SELECT in_scope, kind, CASE WHEN at > instant THEN at ELSE '-infinity' END, sum(step)
        FROM (SELECT steps.* FROM stale, LATERAL (
                  VALUES ((due).kind, (due).since, 1), ((due).kind, (due).until, -1),
                         ((was).kind, (was).since, -1), ((was).kind, (was).until, 1)) AS steps (kind, at, step)
              WHERE coalesce((due).counted, (was).counted)
              UNION ALL
              TABLE passed) AS steps
        WHERE at < 'infinity' GROUP BY 2, 3 HAVING sum(step) <> 0
        ON CONFLICT (scope_id, at, kind) DO UPDATE SET step = count_steps.step + excluded.step
        RETURNING ctid, step
    )
    SELECT array_agg(ctid) INTO cancelled FROM summed WHERE step = 0;
    IF cancelled IS NOT NULL THEN
        DELETE FROM count_steps WHERE ctid = ANY (cancelled);
    END IF;
END $$;

CREATE FUNCTION current_counts(scope_ids integer[]) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object(
        'facts', coalesce(sum(step) FILTER (WHERE kind = 'fact'), 0),
        'entries', coalesce(sum(step) FILTER (WHERE kind = 'entry'), 0),
        'documents', coalesce(sum(step) FILTER (WHERE kind = 'document'), 0),
        'conversations', coalesce(sum(step) FILTER (WHERE kind = 'conversation'), 0),
        'turns', coalesce(sum(step) FILTER (WHERE kind = 'turn'), 0))
    FROM count_steps WHERE scope_id = ANY (scope_ids) AND at <= statement_timestamp()
$$;
