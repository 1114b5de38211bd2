CALL create_or_extend_type('memory.fact_value', $$
    id text, subject text, predicate text, object text, statement text, current boolean,
    valid_from timestamptz, valid_to timestamptz, source text, scope text, writer_conflict text
$$);
COMMENT ON TYPE memory.fact_value IS 'One value of a fact.';
CALL comment_on_columns('memory.fact_value', $$
    current          Whether it holds now, or at as_of.
    writer_conflict  The warning, if it replaced another agent's value and that agent has not answered.
$$, others_as_in => 'memory.facts');

CREATE OR REPLACE FUNCTION memory.retrieve_memory(
    subject text, predicate text DEFAULT NULL, scope text DEFAULT 'global', as_of timestamptz DEFAULT NULL,
    include_history boolean DEFAULT false, as_agent text DEFAULT NULL)
RETURNS SETOF memory.fact_value
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = memory_private, pg_temp SET enable_seqscan = off AS $$
#variable_conflict use_column
DECLARE
    scope_ids integer[];
    instant timestamptz;
    wanted_subject bytea;
    wanted_predicate bytea;
BEGIN
    PERFORM FROM agents LIMIT 0;  -- Waits out a migration.
    scope_ids := readable_scopes(caller(as_agent), scope);
    PERFORM check_as_of(as_of);
    instant := coalesce(as_of, statement_timestamp());
    wanted_subject := subject_key_of(subject);
    wanted_predicate := predicate_key_of(predicate);
    IF coalesce(subject, '') = '' THEN
        PERFORM refuse(400, 'subject: say whose facts you want.');
    END IF;
    RETURN QUERY
    -- One value of each predicate leads to its series, however many values that has.
    WITH RECURSIVE one_value AS (
        SELECT first.* FROM unnest(scope_ids) AS in_scope, LATERAL (
            SELECT scope_id, id, predicate_key FROM facts
            WHERE (scope_id, subject_key) = (in_scope, wanted_subject) AND predicate_key >= coalesce(wanted_predicate, '')
            ORDER BY predicate_key LIMIT 1) AS first
        UNION ALL
        SELECT next.* FROM one_value, LATERAL (
            SELECT scope_id, id, predicate_key FROM facts
            WHERE (scope_id, subject_key) = (one_value.scope_id, wanted_subject) AND predicate_key > one_value.predicate_key
            ORDER BY predicate_key LIMIT 1) AS next
        WHERE wanted_predicate IS NULL
    ), series AS MATERIALIZED (
        SELECT m.scope_id, m.series_id, open_conflicts(m.scope_id, m.series_id, instant) AS open
        FROM one_value, memory_at(one_value.scope_id, one_value.id) AS m WHERE (predicate_key = wanted_predicate) IS NOT FALSE
    )
    SELECT m.public_id, f.subject, f.predicate, f.object, f.statement, t.holds @> instant,
           t.valid_from, nullif(greatest(t.valid_from, end_of(t.holds)), 'infinity'),
           (SELECT name FROM agents WHERE id = m.writer_id), (SELECT name FROM scopes WHERE id = m.scope_id),
           conflict_warning(m, series.open)
    FROM series, LATERAL (
        SELECT id FROM standing_in_series(series.scope_id, series.series_id, instant) WHERE NOT include_history
        UNION ALL
        -- With no as_of, history also shows values that are yet to hold.
        SELECT id FROM memories
        WHERE include_history AND (scope_id, series_id) = (series.scope_id, series.series_id) AND (at <= as_of) IS NOT FALSE
        OFFSET 0) AS value,
        memory_at(series.scope_id, value.id) AS m, cached(m.scope_id, m.id) AS t,
        LATERAL (SELECT * FROM facts WHERE (scope_id, id) = (m.scope_id, m.id) LIMIT 1) AS f
    WHERE f.object IS NOT NULL AND NOT t.retired AND (include_history OR t.holds @> instant)
    -- The spellings of one predicate stay together.
    ORDER BY min(fold(f.predicate) COLLATE "C") OVER (PARTITION BY f.predicate_key), m.scope_id, m.at, m.id;
END $$;
COMMENT ON FUNCTION memory.retrieve_memory IS 'A subject''s facts, now or as of an instant, by predicate and then oldest first.';
