-- Memories that say the same take one seat: the newest takes the place and score of the best match among them.
CREATE FUNCTION merge_repeats(matches match[], filters filters) RETURNS match[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM unnest(matches) WHERE has_relations AND shown AND kind IN ('fact', 'entry')) THEN
        RETURN matches;
    END IF;
    RETURN ARRAY(
        WITH mapped AS MATERIALIZED (
            SELECT place, m, coalesce(newest.group_id, m.group_id) AS group_id, coalesce(newest.kind, m.kind) AS kind,
                   coalesce(newest.position, m.position) AS position
            FROM generate_subscripts(matches, 1) AS place CROSS JOIN unnest(matches[place:place]) AS m
            LEFT JOIN LATERAL (
                SELECT same.* FROM passage_at(m.scope_id, m.group_id, 1) AS p,
                                   passage_at(m.scope_id, (with_repeats(p, filters))[1], 1) AS same
                WHERE m.has_relations AND m.shown AND m.kind IN ('fact', 'entry') OFFSET 0) AS newest ON true
        )
        SELECT CASE WHEN (group_id, any_relevant) IS NOT DISTINCT FROM ((m).group_id, (m).makes_relevant) THEN m
               ELSE jsonb_populate_record(m, jsonb_build_object(
                   'group_id', group_id, 'memory_id', group_id, 'kind', kind, 'position', 1, 'makes_relevant', any_relevant)) END
        FROM (SELECT *, bool_or((m).makes_relevant) OVER same AS any_relevant, min(place) OVER same AS best_place
              FROM mapped WINDOW same AS (PARTITION BY group_id, position)) AS merged
        WHERE place = best_place ORDER BY place);
END $$;
