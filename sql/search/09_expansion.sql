-- Session expansion: short unmatched turns that give a conversation's hit its context. They are
-- numbered on from the seats, so they are the first to go when a reply must shrink.
CREATE OR REPLACE FUNCTION expand_sessions(seats seat[], lens lens) RETURNS seat[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        WITH around AS (
            -- The better the seat, the further it reaches.
            SELECT scope_id, group_id, position + step AS position,
                   min(abs(step)) AS distance, min(number) AS best_seat
            FROM unnest(seats), greatest(1, 9 - number) AS reach, generate_series(-reach, reach) AS step
            WHERE kind = 'turn'
            GROUP BY 1, 2, 3 HAVING min(abs(step)) > 0
        ), useful AS (
            SELECT p.scope_id, p.group_id, p.position, p.memory_id,
                   row_number() OVER nearest_first AS place, sum(length(p.text)) OVER nearest_first AS spent
            FROM weights AS w, around, passage_at(around.scope_id, around.group_id, around.position) AS p
            -- A corrected turn would arrive without its correction.
            WHERE p.is_first AND p.is_last AND length(p.text) <= w.short_turn AND may_show(p, lens)
              AND NOT (p.amended AND EXISTS (SELECT FROM current_corrections(p.scope_id, p.memory_id, lens.as_of)))
            WINDOW nearest_first AS (ORDER BY distance, p.dates IS NULL, best_seat, p.position DESC)
        )
        SELECT (cardinality(seats) + place, scope_id, group_id, position, memory_id, 'turn',
                NULL, NULL, NULL, NULL, false, NULL)::seat
        FROM useful, weights AS w WHERE spent <= w.expansion_budget);
END $$;
