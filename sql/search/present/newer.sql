-- Gives the seats that are left to later memories that may have outdated a hit. They score 0, so that a guess never
-- displaces or outranks a match. One that gets no seat is quoted on the hit instead.
CREATE FUNCTION with_newer(seats seat[], filters filters, top_k integer) RETURNS seat[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    taken integer := (SELECT count(number) FROM unnest(seats));
    place integer := 0;
    seat seat;
    newer passages;
BEGIN
    -- The array grows as it is read, so a newer memory brings its own.
    WHILE taken < top_k AND place < cardinality(seats) LOOP
        place := place + 1;
        seat := seats[place];
        CONTINUE WHEN seat.newer_id IS NULL;
        SELECT * INTO newer FROM passage_at(seat.scope_id, seat.newer_id, 1) AS later
        WHERE may_show(later, filters)
          AND NOT with_repeats(later, filters) && ARRAY(SELECT group_id FROM unnest(seats));
        IF FOUND THEN
            taken := taken + 1;
            seat := (seats_in_order(ARRAY[as_match(newer, 0, 'newer')], filters))[1];
            seat.number := taken;
            seats := seats || seat;
        END IF;
    END LOOP;
    RETURN seats;
END $$;
