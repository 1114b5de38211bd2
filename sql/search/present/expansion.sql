-- Session expansion: short unmatched turns that give a conversation's hit its context. They do not count towards
-- top_k. They are numbered on from the seats, so they are the first to go when a reply must shrink.
CREATE FUNCTION expand_sessions(seats seat[], filters filters) RETURNS seat[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    last_seat CONSTANT integer := (SELECT max(number) FROM unnest(seats));
BEGIN
    RETURN ARRAY(
        WITH around AS (
            -- The better the seat, the further it reaches.
            SELECT scope_id, group_id, position + step AS position,
                   min(abs(step)) AS distance, min(number) AS best_seat
            FROM weights, unnest(seats), greatest(1, expansion_reach + 1 - number) AS reach,
                 generate_series(-reach, reach) AS step
            WHERE kind = 'turn'
            GROUP BY 1, 2, 3 HAVING min(abs(step)) > 0
        ), useful AS (
            SELECT p.scope_id, p.group_id, p.position, p.memory_id,
                   row_number() OVER nearest_first AS place, sum(length(p.text)) OVER nearest_first AS spent
            FROM weights AS w, around, passage_at(around.scope_id, around.group_id, around.position) AS p
            -- A corrected turn would arrive without its correction.
            WHERE p.is_first AND p.is_last AND length(p.text) <= w.expansion_turn_length AND may_show(p, filters)
              AND NOT (p.has_relations AND EXISTS (SELECT FROM current_corrections(p.scope_id, p.memory_id, filters.as_of)))
            WINDOW nearest_first AS (ORDER BY distance, p.dates IS NULL, best_seat, p.position DESC)
        )
        SELECT (last_seat + place, scope_id, group_id, position, memory_id, 'turn',
                NULL, NULL, NULL, NULL, false, false, NULL, NULL)::seat
        FROM useful, weights AS w WHERE spent <= w.expansion_budget);
END $$;
