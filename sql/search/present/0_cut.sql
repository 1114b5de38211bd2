-- Leaves out the matches that are not worth their tokens: those far below the best, and all but the nearest few if none
-- is relevant. `matches` come best first.
CREATE FUNCTION without_weak(matches match[]) RETURNS match[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    best CONSTANT float8 := (SELECT least((matches[1]).score, strong_score) FROM weights);
BEGIN
    matches := ARRAY(
        SELECT m FROM weights AS w, unnest(matches) AS m
        WHERE m.makes_relevant OR m.score >= best * CASE m.kind WHEN 'turn' THEN w.weak_turn_share ELSE w.weak_note_share END);
    IF EXISTS (SELECT FROM unnest(matches) WHERE makes_relevant) THEN
        RETURN matches;
    END IF;
    RETURN ARRAY(
        SELECT m FROM weights AS w, unnest(matches) AS m
        WHERE m.group_id IN (SELECT group_id FROM unnest(matches) WITH ORDINALITY GROUP BY group_id
                             ORDER BY min(ordinality) LIMIT (SELECT nearest_hits FROM weights)) IS TRUE
        LIMIT (SELECT nearest_passages FROM weights));
END $$;
