-- Each time that a fact's value replaced another agent's. A conflict closes when that agent saves the
-- fact again or is revoked, or when it is settled. It lapses if either value is retired or the replaced one is erased.
CREATE VIEW writer_conflicts AS
SELECT c.scope_id, c.series_id, c.fact_id, c.replaced_id, c.settled_at,
       new_value.at AS opened_at,
       least(c.settled_at, overruled.revoked_at) AS closed_at,
       old_fact.object AS replaced_object,
       old_value.session_date AS replaced_date,
       overruled.name AS replaced_source
FROM conflicts AS c
JOIN memories AS new_value ON (new_value.scope_id, new_value.id) = (c.scope_id, c.fact_id)
JOIN memories AS old_value ON (old_value.scope_id, old_value.id) = (c.scope_id, c.replaced_id)
JOIN facts AS old_fact ON (old_fact.scope_id, old_fact.id) = (c.scope_id, c.replaced_id)
JOIN agents AS overruled ON overruled.id = old_value.writer_id
WHERE new_value.retired_at IS NULL AND old_value.retired_at IS NULL;

-- The warning on a fact. Later values carry it too, or an agent could hide a conflict by saving twice.
-- It quotes the beginning of each of the five newest values as a JSON string, and counts the rest.
CREATE FUNCTION writer_conflict(fact memories, as_of timestamptz)
RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    -- Most facts have none, and merely starting the join below costs ten times as much as this.
    IF NOT EXISTS (SELECT FROM conflicts WHERE (scope_id, series_id) = (fact.scope_id, fact.series_id)) THEN
        RETURN NULL;
    END IF;
    RETURN (
        SELECT 'CONFLICT: ' || string_agg(
                   format('replaced %s, saved by %s on %s',
                          to_json(CASE WHEN length(replaced_object) > 120 THEN left(replaced_object, 120) || '…'
                                       ELSE replaced_object END),
                          replaced_source, to_char(replaced_date, 'YYYY-MM-DD')),
                   '; ' ORDER BY age) FILTER (WHERE age <= 5)
               || CASE WHEN count(*) > 5 THEN format('; and %s more', count(*) - 5) ELSE '' END
        FROM (SELECT *, row_number() OVER (ORDER BY opened_at DESC, fact_id DESC) AS age
              FROM writer_conflicts
              WHERE (scope_id, series_id) = (fact.scope_id, fact.series_id)
                AND (opened_at, fact_id) <= (fact.at, fact.id)
                AND (closed_at IS NULL OR closed_at > as_of)
                -- It may have stood settled then, and been reopened since.
                AND (as_of IS NULL OR NOT EXISTS (
                    SELECT FROM last_ruling(fact.scope_id, fact_id, replaced_id, as_of) WHERE relation = 'settles'))) AS unanswered);
END $$;
