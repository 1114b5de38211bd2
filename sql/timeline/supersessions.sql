-- Each memory beside the one that it followed in its series, is ruled to replace, or corrects. It leaves out those with a
-- side retired or erased.
CREATE VIEW supersessions AS
SELECT newer.scope_id, newer.id AS newer_id, step.older_id, step.at, step.saved_at, step.writer_id,
       CASE WHEN step.corrects THEN 'correct'
            WHEN older.series_id = newer.series_id AND newer.kind = 'fact' AND NOT EXISTS (
                SELECT FROM facts WHERE (scope_id, id) = (newer.scope_id, newer.id) AND object IS NOT NULL) THEN 'end'
            ELSE 'supersede' END AS action
FROM memories AS newer, LATERAL (
    SELECT before.id, false, newer.at, newer.saved_at, newer.writer_id
    FROM (SELECT id FROM memories
          WHERE newer.kind = 'fact' AND (scope_id, series_id) = (newer.scope_id, newer.series_id) AND kind = 'fact'
            AND (at, id) < (newer.at, newer.id) AND retired_at IS NULL AND is_added IS NULL AND newer.is_added IS NULL
          ORDER BY memories.at DESC, id DESC LIMIT 1) AS before
    -- A ruling may keep that value, or may be listed below in this row's place.
    WHERE NOT EXISTS (SELECT FROM link_periods WHERE (scope_id, older_id) = (newer.scope_id, before.id) AND upper_inf(during)
                                                 AND (keeps_value OR (newer_id, relation) = (newer.id, 'replaces')) OFFSET 0)
    UNION ALL
    (SELECT id, false, newer.at, newer.saved_at, newer.writer_id FROM memories
     WHERE newer.kind IN ('entry', 'document') AND (scope_id, series_id) = (newer.scope_id, newer.series_id)
       AND id < newer.id AND retired_at IS NULL
     ORDER BY id DESC LIMIT 1)
    UNION ALL
    SELECT older_id, relation = 'corrects', since, saved_at, writer_id FROM link_periods
    WHERE (scope_id, newer_id) = (newer.scope_id, newer.id) AND relation IN ('replaces', 'corrects') AND upper_inf(during)
    UNION ALL
    -- A correction's rewordings correct the same thing.
    SELECT older_id, true, newer.at, newer.saved_at, newer.writer_id FROM link_periods
    WHERE (scope_id, newer_id) = (newer.scope_id, newer.series_id) AND saved_with_entry AND newer.id <> newer.series_id
      AND undone_at IS NULL
) AS step (older_id, corrects, at, saved_at, writer_id),
LATERAL (SELECT kind, series_id, retired, erased_at FROM timeline WHERE (scope_id, id) = (newer.scope_id, step.older_id) LIMIT 1) AS older
WHERE newer.kind <> 'conversation' AND newer.retired_at IS NULL AND newer.erased_at IS NULL
  AND NOT older.retired AND older.erased_at IS NULL
  -- A value that follows an ending replaces nothing.
  AND NOT EXISTS (SELECT FROM facts WHERE (scope_id, id) = (newer.scope_id, step.older_id) AND object IS NULL
                                      AND older.series_id = newer.series_id OFFSET 0);
