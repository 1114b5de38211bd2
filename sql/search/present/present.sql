-- Turns matches, best first, into a reply's hits, through this folder's files in order. It changes no match's score.
CREATE FUNCTION present_matches(matches match[], filters filters, options options) RETURNS SETOF hit_row
LANGUAGE plpgsql STABLE AS $$
DECLARE
    seats seat[];
BEGIN
    IF NOT options.include_weak THEN
        matches := without_weak(matches);
    END IF;
    seats := assign_seats(merge_repeats(matches, filters), filters, options.top_k);
    seats := with_newer(seats, filters, options.top_k);
    IF options.evidence_items > 0 THEN
        seats := within_room(seats, options.top_k - options.evidence_items);
    END IF;
    seats := seats || expand_sessions(seats, filters);
    RETURN QUERY
    SELECT * FROM hit_rows(seats, filters, by_date => options.ranked_by = 'session_date', facts_first => true,
                           explain => options.explain);
END $$;
