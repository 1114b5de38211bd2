-- Leaves out the matches that are not worth their tokens. `matches` come best first.
CREATE FUNCTION without_weak(matches match[]) RETURNS match[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    best CONSTANT float8 := (SELECT least((matches[1]).score, strong_score) FROM weights);
    relevant CONSTANT boolean := EXISTS (SELECT FROM unnest(matches) WHERE makes_relevant);
    any_shares_words CONSTANT boolean := EXISTS (SELECT FROM unnest(matches) AS m WHERE m.shares_words);
BEGIN
    -- Those far below the best. Outside chat, a date alone keeps none, or a query's month would bring all of that month.
    matches := ARRAY(
        SELECT m FROM weights AS w, unnest(matches) AS m
        WHERE m.makes_relevant OR CASE WHEN m.kind = 'turn' THEN m.score >= best * w.weak_turn_share
                                       WHEN NOT m.shares_words AND any_shares_words THEN m.score - m.dates >= best * w.weak_note_share
                                       ELSE m.score >= best * w.weak_note_share END);
    IF relevant AND any_shares_words THEN
        RETURN matches;
    END IF;
    -- No score here shows a match, so only the nearest few stay, and any that reach the bar by meaning alone.
    RETURN ARRAY(
        SELECT m FROM unnest(matches) AS m
        WHERE relevant AND NOT m.only_near OR (m.group_id, m.position) IN (
            SELECT group_id, position FROM unnest(matches)
            WHERE group_id IN (SELECT group_id FROM unnest(matches) WITH ORDINALITY GROUP BY group_id
                               ORDER BY min(ordinality) LIMIT (SELECT best_few FROM weights)) IS TRUE
            LIMIT (SELECT nearest_passages FROM weights)) IS TRUE);
END $$;
