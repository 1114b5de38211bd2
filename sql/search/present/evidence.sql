-- Leaves at most `room` hits, so that the evidence pass's items fit within top_k. Hits go from the last seat, but those
-- of the best note and its corrections stay even if they exceed it.
CREATE FUNCTION within_room(seats seat[], room integer) RETURNS seat[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    best_groups CONSTANT bigint[] := ARRAY(SELECT group_id FROM unnest(seats) WHERE is_best_note);
    protected CONSTANT bigint[] := best_groups || ARRAY(
        SELECT unnest(correction_ids) FROM unnest(seats) WHERE group_id = ANY (best_groups));
    leaving CONSTANT bigint[] := ARRAY(
        SELECT group_id FROM unnest(seats) WHERE number IS NOT NULL GROUP BY group_id
        ORDER BY group_id = ANY (protected) DESC, min(number) OFFSET greatest(room, 0));
    seat seat;
    staying seat[] := '{}';
BEGIN
    FOREACH seat IN ARRAY seats LOOP
        -- A corrected turn leaves with its correction, though the rest of its hit stays.
        IF seat.group_id = ANY (protected) OR NOT leaving && ARRAY[seat.group_id, seat.correction_ids[1]] THEN
            staying := staying || seat;
        ELSIF seat.kind = 'fact' AND seat.relevant THEN
            seat.number := NULL;
            staying := staying || seat;
        END IF;
    END LOOP;
    RETURN staying;
END $$;
