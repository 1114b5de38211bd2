-- The entries that now stand as corrections of a memory: the end of its own series if it is an entry,
-- else the end of each series that corrects it.
CREATE FUNCTION current_corrections(in_scope integer, corrected bigint, as_of timestamptz)
RETURNS SETOF memories LANGUAGE sql STABLE AS $$
    SELECT newest.*
    FROM (SELECT series_id FROM memories WHERE (scope_id, id) = (in_scope, corrected) AND kind = 'entry'
          UNION ALL
          SELECT series_id FROM corrections WHERE (scope_id, corrected_id) = (in_scope, corrected)) AS series,
         latest_version(in_scope, series.series_id, as_of) AS newest
    WHERE newest.id > corrected AND newest.erased_at IS NULL
$$;
