-- Chooses what a reply holds. A seat is one of its top_k places, counted before passages merge into hits.

CREATE TYPE seat AS (
    -- NULL for a fact that got no seat, and is kept only because it makes the reply relevant.
    number integer,
    scope_id integer, group_id bigint, position integer, kind kind,
    score float8, similarity float8, reason text, explanation jsonb,
    -- It makes the reply relevant, or corrects the match that does.
    relevant boolean,
    -- It is the best note, or corrects it.
    is_best_note boolean,
    -- Its corrections, and itself with the memories that say the same. Both are newest first.
    correction_ids bigint[], repeat_ids bigint[],
    newer newer_memory
);

-- A memory's corrections, newest first. One that a filter excludes is neither shown nor named, but hit_rows marks the hit.
CREATE FUNCTION correction_ids(in_scope integer, corrected bigint, filters filters) RETURNS bigint[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT id FROM current_corrections(in_scope, corrected, filters.instant) WHERE is_wanted(in_scope, id, filters)
        ORDER BY at DESC, id DESC);
END $$;

-- The fact or entry that stands for this one and its repeats, which is the newest, and the ids of them all.
CREATE FUNCTION newest_repeat(in_scope integer, memory bigint, filters filters, OUT id bigint, OUT kind kind, OUT repeat_ids bigint[])
LANGUAGE plpgsql STABLE AS $$
BEGIN
    repeat_ids := (SELECT with_repeats(p, filters) FROM passage_at(in_scope, memory, 1) AS p);
    SELECT m.id, m.kind INTO id, kind FROM memory_at(in_scope, repeat_ids[1]) AS m;
END $$;

-- Matches that would show the same words become one, with the place and score of the best. A fact or an entry is
-- shown whole, so its passages do, and so do its repeats.
CREATE FUNCTION distinct_matches(matches match[], filters filters)
RETURNS TABLE (place bigint, scope_id integer, group_id bigint, "position" integer, memory_id bigint, kind kind,
               score float8, similarity float8, reason text, explanation jsonb, relevant boolean,
               shown boolean, only_near boolean, has_relations boolean, repeat_ids bigint[])
LANGUAGE sql STABLE AS $$
    SELECT DISTINCT ON (seated.group_id, seated.position)
           m.ordinality, m.scope_id, seated.group_id, seated.position, coalesce(newest.id, m.memory_id), coalesce(newest.kind, m.kind),
           m.score, m.similarity, m.reason, m.explanation,
           bool_or(m.makes_relevant IS TRUE) OVER (PARTITION BY seated.group_id, seated.position),
           m.shown, m.only_near, m.has_relations, newest.repeat_ids
    FROM unnest(matches) WITH ORDINALITY AS m
    LEFT JOIN LATERAL (SELECT * FROM newest_repeat(m.scope_id, m.group_id, filters)
                       WHERE m.has_relations AND m.shown AND m.kind IN ('fact', 'entry') OFFSET 0) AS newest ON true
    CROSS JOIN LATERAL (SELECT coalesce(newest.id, m.group_id) AS group_id,
                               CASE WHEN m.kind IN ('fact', 'entry') THEN 1 ELSE m.position END AS position) AS seated
    ORDER BY seated.group_id, seated.position, m.ordinality
$$;

-- For a listing: each match takes the next seat.
CREATE FUNCTION seats_in_order(matches match[], filters filters) RETURNS seat[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT (row_number() OVER (ORDER BY place), scope_id, group_id, position, kind, score, NULL, reason, NULL, false, false,
                CASE WHEN has_relations THEN correction_ids(scope_id, memory_id, filters) END, repeat_ids,
                CASE WHEN kind IN ('fact', 'entry') THEN newer_than(scope_id, group_id, repeat_ids, filters) END)::seat
        FROM distinct_matches(matches, filters));
END $$;

-- What stands for a match that is not shown, in the order of `step`. Each gives way to its newest repeat.
CREATE FUNCTION seated_successors(in_scope integer, successor_ids bigint[], filters filters)
RETURNS TABLE (step bigint, group_id bigint, "position" integer, kind kind, correction_ids bigint[], repeat_ids bigint[])
LANGUAGE plpgsql STABLE ROWS 1 AS $$
BEGIN
    RETURN QUERY
    SELECT fix.step, newest.group_id, newest.position, newest.kind, correction_ids(in_scope, newest.memory_id, filters), same
    FROM unnest(successor_ids) WITH ORDINALITY AS fix (id, step), first_passage(in_scope, fix.id) AS p,
         with_repeats(p, filters) AS same, first_passage(in_scope, same[1]) AS newest
    WHERE may_show(p, filters);
END $$;

-- So that a few long turns do not take every seat, each further passage of a turn waits behind more of the others. For a
-- whole history, so does each further passage of a session. Scores stay as they are, and with seats to spare nothing is lost.
CREATE FUNCTION spread_out(matches match[]) RETURNS match[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF (SELECT count(*) = count(DISTINCT memory_id) AND bool_or(for_history) IS NOT TRUE FROM unnest(matches) WHERE kind = 'turn') THEN
        RETURN matches;
    END IF;
    RETURN ARRAY(
        SELECT m FROM weights AS w, unnest(matches) AS m
        ORDER BY score * CASE WHEN kind <> 'turn' OR makes_relevant THEN 1 ELSE
                     w.same_turn_factor ^ (row_number() OVER (PARTITION BY memory_id ORDER BY score DESC, position) - 1)
                     * CASE WHEN for_history THEN w.same_session_factor ELSE 1 END
                       ^ (row_number() OVER (PARTITION BY group_id ORDER BY score DESC, position) - 1) END DESC,
                 similarity DESC NULLS LAST, group_id DESC, position);
END $$;

-- For a search. `matches` come best first, and seats go in tiers:
--   1. the best note
--   2. the best facts, up to one seat in seats_per_fact
--   3. the other notes
--   4. the other facts
--   5. if there are facts, the notes that are only near the query
CREATE FUNCTION assign_seats(matches match[], filters filters, top_k integer) RETURNS seat[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    has_facts CONSTANT boolean := EXISTS (SELECT FROM unnest(matches) WHERE kind = 'fact');
    fact_seats CONSTANT integer := (SELECT ceil(top_k::float8 / seats_per_fact) FROM weights);
BEGIN
    -- Turns and sections that nothing corrects keep their order. Finding that out below takes seven sorts, and 0.3 ms.
    IF NOT EXISTS (SELECT FROM unnest(matches) WHERE has_relations OR kind IN ('fact', 'entry')) THEN
        RETURN ARRAY(
            SELECT (ordinality, scope_id, group_id, position, kind, score, similarity, reason, explanation,
                    makes_relevant IS TRUE, ordinality = 1, NULL, NULL, NULL)::seat
            FROM unnest(matches[:top_k]) WITH ORDINALITY);
    END IF;
    RETURN ARRAY(
        WITH counted AS (
            SELECT *, count(*) FILTER (WHERE shown AND kind <> 'fact' AND NOT only_near) OVER (ORDER BY place) AS notes_so_far
            FROM distinct_matches(matches, filters)
        ), contenders AS MATERIALIZED (
            -- Once the notes could fill every seat, later ones need no work.
            SELECT *, CASE WHEN has_relations THEN correction_ids(scope_id, memory_id, filters) END AS correction_ids
            FROM counted WHERE kind = 'fact' OR notes_so_far <= top_k
        ), with_successors AS (
            SELECT place, NULL::bigint AS step, scope_id, group_id, position, kind, score, similarity, reason, explanation,
                   relevant, only_near, correction_ids, repeat_ids
            FROM contenders WHERE shown
            UNION ALL
            -- What has replaced a match takes its place and score.
            SELECT place, step, scope_id, fix.group_id, fix.position, fix.kind, score, similarity, 'correction', explanation,
                   relevant, only_near, fix.correction_ids, fix.repeat_ids
            FROM contenders, seated_successors(scope_id, contenders.correction_ids, filters) AS fix
            WHERE NOT shown AND contenders.correction_ids <> '{}'
        ), ranked AS (
            SELECT *, dense_rank() OVER (PARTITION BY kind = 'fact', yields ORDER BY place) AS rank
            FROM with_successors, LATERAL (SELECT only_near AND has_facts AND kind <> 'fact' AS yields) AS to_facts
        ), tiered AS (
            -- One that also matched by itself keeps the better of its two places.
            SELECT DISTINCT ON (group_id, position) *,
                   bool_or(relevant) OVER (PARTITION BY group_id, position) AS relevant_either_way,
                   CASE WHEN yields THEN 5
                        WHEN kind = 'fact' THEN CASE WHEN rank <= fact_seats THEN 2 ELSE 4 END
                        ELSE CASE WHEN rank = 1 THEN 1 ELSE 3 END END AS tier
            FROM ranked ORDER BY group_id, position, yields, place, step
        ), numbered AS (
            SELECT *, row_number() OVER (ORDER BY tier, place, step NULLS LAST) AS number FROM tiered
        )
        SELECT (CASE WHEN number <= top_k THEN number END, scope_id, group_id, position, kind, score, similarity, reason,
                explanation, relevant_either_way, tier = 1, correction_ids, repeat_ids,
                CASE WHEN kind IN ('fact', 'entry') THEN newer_than(scope_id, group_id, repeat_ids, filters) END)::seat
        FROM numbered WHERE number <= top_k OR kind = 'fact' AND relevant ORDER BY number);
END $$;

-- A correction's seat, which has the place and score of what it corrects. A document that has a seat is shown by its best.
CREATE FUNCTION seat_as_correction(corrected seat, p passages, its_reason text, seats seat[], filters filters)
RETURNS seat LANGUAGE plpgsql STABLE AS $$
DECLARE
    own seat := corrected;
BEGIN
    SELECT p.group_id, p.kind, its_reason, correction_ids(p.scope_id, p.memory_id, filters), coalesce(
               (SELECT position FROM unnest(seats) WHERE group_id = p.group_id AND kind = 'document' ORDER BY number LIMIT 1), p.position)
    INTO own.group_id, own.kind, own.reason, own.correction_ids, own.position;
    own.repeat_ids := with_repeats(p, filters);
    own.newer := CASE WHEN p.kind IN ('fact', 'entry') THEN newer_than(p.scope_id, p.memory_id, own.repeat_ids, filters) END;
    RETURN own;
END $$;

-- Seats each correction or very likely successor just before what it outdates, and then keeps to top_k. So no reply has
-- room for a hit and none for its correction. A successor is only a guess, so with room for one of the two the hit stays.
-- Every read that gives hits passes its seats through this. Only a search brings what has replaced a historical hit.
CREATE FUNCTION after_corrections(seats seat[], filters filters, top_k integer DEFAULT NULL, of_history boolean DEFAULT false)
RETURNS seat[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM unnest(seats) WHERE correction_ids <> '{}' OR (newer).successor_id IS NOT NULL) THEN
        RETURN seats;
    END IF;
    RETURN ARRAY(
        WITH brought AS (
            SELECT s, s.number AS place, NULL::bigint AS step, false AS is_guess FROM unnest(seats) AS s
            UNION ALL
            SELECT fix.s, corrected.number, fix.step, fix.is_guess FROM unnest(seats) AS corrected, LATERAL (
                -- A correction may have one of its own.
                WITH RECURSIVE found (id, reason, is_guess) AS (
                    SELECT unnest(corrected.correction_ids), 'correction', false
                    UNION
                    SELECT unnest(outranking_ids(corrected.scope_id, corrected.newer, filters)), 'newer', true
                    UNION
                    SELECT unnest(correction_ids(corrected.scope_id, found.id, filters)), 'correction', found.is_guess FROM found
                )
                SELECT seat_as_correction(corrected, p, found.reason, seats, filters) AS s, found.is_guess,
                       row_number() OVER (ORDER BY p.valid_from DESC, p.memory_id DESC) AS step
                FROM found, first_passage(corrected.scope_id, found.id) AS p WHERE may_show(p, filters)) AS fix
            WHERE (corrected.correction_ids <> '{}' OR (corrected.newer).successor_id IS NOT NULL) AND corrected.number IS NOT NULL
              AND (of_history OR (SELECT NOT is_historical(p, filters)
                                  FROM passage_at(corrected.scope_id, corrected.group_id, corrected.position) AS p))
        ), merged AS (
            -- A correction that also has a seat of its own keeps the better place, and the better score.
            SELECT (array_agg(s ORDER BY (s).score DESC NULLS LAST, place, step))[1] AS s, min(ARRAY[place, step]) AS place,
                   bool_or((s).relevant) AS relevant, bool_or((s).is_best_note AND NOT is_guess) AS is_best_note,
                   min(place) IS NOT NULL
                       AND (row_number() OVER (ORDER BY min(ARRAY[place, is_guess::integer, step])) > top_k) IS NOT TRUE AS fits
            FROM brought GROUP BY (s).group_id, (s).position
        )
        SELECT jsonb_populate_record(s, jsonb_build_object(
                   'number', CASE WHEN fits THEN row_number() OVER (PARTITION BY fits ORDER BY place) END,
                   'relevant', relevant, 'is_best_note', is_best_note))
        FROM merged WHERE fits OR (s).kind = 'fact' AND relevant ORDER BY place);
END $$;

-- The hit that a memory is part of.
CREATE FUNCTION group_of(in_scope integer, memory bigint) RETURNS bigint LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
    RETURN (SELECT group_id FROM first_passage(in_scope, memory));
END $$;

-- Leaves at most `room` hits, so that the evidence pass's items fit within top_k. Hits go from the last seat, but those
-- of the best note and its corrections stay even if they exceed it.
CREATE FUNCTION within_room(seats seat[], room integer) RETURNS seat[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    best_groups CONSTANT bigint[] := ARRAY(SELECT group_id FROM unnest(seats) WHERE is_best_note);
    protected CONSTANT bigint[] := best_groups || ARRAY(
        SELECT group_of(scope_id, id) FROM unnest(seats), unnest(correction_ids) AS id WHERE group_id = ANY (best_groups));
    leaving CONSTANT bigint[] := ARRAY(
        SELECT group_id FROM unnest(seats) WHERE number IS NOT NULL GROUP BY group_id
        ORDER BY (group_id = ANY (protected)) IS TRUE DESC, min(number) OFFSET greatest(room, 0));
BEGIN
    RETURN ARRAY(
        SELECT CASE WHEN stays THEN s ELSE jsonb_populate_record(s, '{"number": null}') END
        -- A corrected turn leaves with its correction, though the rest of its hit stays.
        FROM unnest(seats) AS s,
             LATERAL (SELECT (s.group_id = ANY (protected)) IS TRUE
                             OR NOT leaving && ARRAY[s.group_id, group_of(s.scope_id, s.correction_ids[1])] AS stays) AS judged
        WHERE stays OR s.kind = 'fact' AND s.relevant);
END $$;

-- Session expansion: short unmatched turns that give a conversation's hit its context. They do not count towards
-- top_k. They are numbered on from the seats, so they are the first to go when a reply must shrink.
CREATE FUNCTION expand_sessions(seats seat[], filters filters) RETURNS seat[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    last_seat CONSTANT integer := (SELECT max(number) FROM unnest(seats));
BEGIN
    RETURN ARRAY(
        WITH around AS (
            -- The better the seat, the further it reaches.
            SELECT scope_id, group_id, position + step AS position, min(abs(step)) AS distance, min(number) AS best_seat
            FROM (SELECT scope_id, group_id, position, number, generate_series(-reach, reach) AS step
                  FROM weights, unnest(seats), LATERAL (SELECT greatest(1, expansion_reach + 1 - number) AS reach) AS its
                  WHERE kind = 'turn') AS steps
            GROUP BY group_id, position + step, scope_id HAVING min(abs(step)) > 0
        ), useful AS (
            SELECT p.scope_id, p.group_id, p.position,
                   row_number() OVER nearest_first AS place, sum(length(p.text)) OVER nearest_first AS spent
            FROM weights AS w, around, passage_at(around.scope_id, around.group_id, around.position) AS p
            -- A corrected turn would arrive without its correction.
            WHERE p.is_first AND p.is_last AND length(p.text) <= w.expansion_turn_length AND may_show(p, filters)
              AND NOT (p.has_relations AND EXISTS (SELECT FROM current_corrections(p.scope_id, p.memory_id, filters.instant)))
            WINDOW nearest_first AS (ORDER BY distance, p.dates IS NULL, best_seat, p.position DESC)
        )
        SELECT (last_seat + place, scope_id, group_id, position, 'turn', NULL, NULL, NULL, NULL, false, false, NULL, NULL, NULL)::seat
        FROM useful, weights AS w WHERE spent <= w.expansion_budget);
END $$;
