-- What a hook adds when these files are changed: the current facts and entries tied to them, less the ids already `shown`.
-- Pinned and lasting ones come first, and then those whose glob says most about the file.
CREATE FUNCTION recall_for_files(as_agent text, scope text, files text[], shown text[], at_most integer)
RETURNS SETOF hit_row LANGUAGE plpgsql STABLE AS $$
DECLARE
    -- Of the ties with one anchor, only the latest are read. Pinned and lasting memory is found from its own side.
    most_read CONSTANT integer := 200;
    filters CONSTANT filters := read_filters(as_agent, scope, '{}');
    anchors CONSTANT text[] := ARRAY(SELECT DISTINCT anchors_for(file) FROM unnest(files) AS file);
    latest CONSTANT file_ties[] := ARRAY(
        SELECT tie FROM unnest(filters.scope_ids) AS in_scope, unnest(anchors) AS wanted, unnest('{t,f}'::boolean[]) AS given, LATERAL (
            SELECT tie FROM file_ties AS tie WHERE (scope_id, anchor, is_given) = (in_scope, wanted, given)
            ORDER BY id DESC LIMIT most_read) AS each_anchor);
    matches match[];
BEGIN
    IF latest = '{}' THEN
        RETURN;
    END IF;
    matches := ARRAY(
        WITH rules AS (
            SELECT in_scope, memory FROM unnest(filters.scope_ids) AS in_scope, LATERAL (
                SELECT head.id
                FROM (SELECT series_id FROM pins WHERE scope_id = in_scope AND pinned ORDER BY saved_at DESC LIMIT most_read) AS pin,
                     standing_in_series(in_scope, pin.series_id, filters.instant) AS head
                UNION ALL
                (SELECT id FROM memories WHERE scope_id = in_scope AND lasting ORDER BY id DESC LIMIT most_read)
                UNION ALL
                (SELECT group_id FROM lasting_guesses
                 WHERE scope_id = in_scope AND confidence >= (SELECT lasting_confidence FROM weights)
                 ORDER BY confidence DESC, id DESC LIMIT most_read)) AS rule (memory)
        ), tied AS MATERIALIZED (
            SELECT scope_id, id, bool_or(is_given) AS is_given,
                   -- A file's own name counts for more than any folder's.
                   max(length(translate(glob, '*?', '')) + CASE WHEN right('/' || file, length(glob) + 1) = '/' || glob THEN 1000 ELSE 0 END)
                       AS specificity
            FROM (SELECT * FROM unnest(latest)
                  UNION
                  SELECT tie.* FROM rules, LATERAL (
                      SELECT * FROM file_ties WHERE (scope_id, id) = (in_scope, memory) OFFSET 0) AS tie
                  WHERE anchor = ANY (anchors)) AS tie,
                 LATERAL (SELECT file FROM unnest(files) AS file WHERE file ~ regex OFFSET 0) AS matched
            GROUP BY scope_id, id
        ), current AS MATERIALIZED (
            -- The newest of a set of repeats stands for it.
            SELECT DISTINCT ON (same[1]) p, same, is_given, specificity, has_pin(p, filters) AS is_pinned,
                   is_lasting(m, same) AS is_lasting
            FROM tied, passage_at(tied.scope_id, tied.id, 1) AS own, with_repeats(own, filters) AS same,
                 passage_at(tied.scope_id, same[1], 1) AS p, memory_at(tied.scope_id, same[1]) AS m
            -- No guess silences a rule, whose successor may be tied to no file. The two come together.
            WHERE may_show(own, filters)
              AND (is_given OR is_lasting(m, same) OR (newer_than(m.scope_id, m.id, same, filters)).successor_id IS NULL)
            ORDER BY same[1], is_given DESC, specificity DESC
        ), ranked AS (
            SELECT *, is_pinned OR is_lasting OR is_given AS is_rule,
                   row_number() OVER best AS place, count(*) FILTER (WHERE NOT (is_pinned OR is_lasting OR is_given)) OVER best AS mentions
            FROM current
            WINDOW best AS (ORDER BY is_pinned DESC, is_lasting DESC, specificity DESC, is_given DESC, (p).valid_from DESC, same[1] DESC)
        )
        -- Rules that did not fit come with the next change. Of the rest, only the first few ever come.
        SELECT as_match(p, NULL, 'file') FROM ranked
        WHERE (is_rule OR mentions <= at_most)
          AND NOT EXISTS (SELECT FROM unnest(same) AS memory, memory_at((p).scope_id, memory) WHERE public_id = ANY (shown))
        ORDER BY place LIMIT at_most);
    RETURN QUERY
    SELECT * FROM hit_rows(after_corrections(seats_in_order(matches, filters), filters), filters,
                           by_date => false, facts_first => false, explain => false);
END $$;
