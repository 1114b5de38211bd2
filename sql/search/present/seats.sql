-- A seat is one of a reply's top_k places. They are counted before passages merge into hits, and go in four tiers:
--   1. the best note's corrections, and then that note
--   2. the best facts, up to one seat in seats_per_fact
--   3. the other notes, each after its corrections
--   4. the other facts
-- Notes that are only near the query come after all facts.

CREATE TYPE seat AS (
    -- NULL for a fact that got no seat, and is kept only because it makes the reply relevant.
    number integer,
    scope_id integer, group_id bigint, position integer, memory_id bigint, kind kind,
    score float8, similarity float8, reason text, explanation jsonb,
    -- It makes the reply relevant, or corrects the match that does.
    relevant boolean,
    -- It is in tier 1.
    is_best_note boolean,
    -- Newest first.
    correction_ids bigint[],
    -- A later memory that may have outdated this fact or entry.
    newer_id bigint
);

-- A fact or an entry is shown whole, so it takes one seat however many passages it has.
CREATE FUNCTION seat_position(of_kind kind, place integer) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN of_kind IN ('fact', 'entry') THEN 1 ELSE place END;

CREATE FUNCTION correction_ids(in_scope integer, corrected bigint, filters filters) RETURNS bigint[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(SELECT id FROM current_corrections(in_scope, corrected, filters.as_of) ORDER BY at DESC, id DESC);
END $$;

-- `matches` come best first.
CREATE FUNCTION assign_seats(matches match[], filters filters, top_k integer) RETURNS seat[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    closest CONSTANT match := (SELECT m FROM unnest(matches) AS m WHERE m.makes_relevant LIMIT 1);
    has_facts CONSTANT boolean := EXISTS (SELECT FROM unnest(matches) WHERE kind = 'fact');
    -- The notes before this place fill every seat, so later ones need no work.
    cutoff_place CONSTANT bigint := (
        SELECT ordinality FROM unnest(matches) WITH ORDINALITY
        WHERE shown AND kind <> 'fact' AND NOT only_near AND position = seat_position(kind, position) OFFSET top_k LIMIT 1);
BEGIN
    RETURN ARRAY(
        WITH distinct_matches AS MATERIALIZED (
            SELECT DISTINCT ON (group_id, seat_position(kind, position))
                   ordinality AS place,
                   scope_id, group_id, seat_position(kind, position) AS position, memory_id, kind, shown, only_near,
                   score, similarity, reason, explanation,
                   (group_id, seat_position(kind, position)) IS NOT DISTINCT FROM
                       (closest.group_id, seat_position(closest.kind, closest.position)) AS relevant,
                   CASE WHEN has_relations THEN correction_ids(scope_id, memory_id, filters) END AS correction_ids
            FROM unnest(matches) WITH ORDINALITY
            WHERE kind = 'fact' OR (ordinality < cutoff_place) IS NOT FALSE
            ORDER BY group_id, seat_position(kind, position), ordinality
        ), with_corrections AS (
            -- Each correction takes the place and score of what it corrects. `step` puts it first.
            SELECT m.place, fix.step, m.scope_id, p.group_id, 1 AS position, p.memory_id,
                   p.kind, m.score, m.similarity, 'correction' AS reason, m.explanation, m.relevant,
                   NULL::bigint[] AS correction_ids, m.only_near
            FROM distinct_matches AS m, unnest(m.correction_ids) WITH ORDINALITY AS fix (id, step),
                 passage_at(m.scope_id, fix.id, 1) AS own,
                 -- Its newest repeat stands for it, unless a hit names it in `replaced`.
                 passage_at(m.scope_id, CASE WHEN m.shown THEN fix.id ELSE (with_repeats(own, filters))[1] END, 1) AS p
            WHERE m.correction_ids IS NOT NULL AND may_show(own, filters)
            UNION ALL
            SELECT place, NULL, scope_id, group_id, position, memory_id,
                   kind, score, similarity, reason, explanation, relevant, correction_ids, only_near
            FROM distinct_matches WHERE shown
        ), ranked AS (
            SELECT *, dense_rank() OVER (PARTITION BY kind = 'fact', yields ORDER BY place) AS rank
            FROM with_corrections, LATERAL (SELECT only_near AND has_facts AND kind <> 'fact' AS yields) AS to_facts
        ), tiered AS (
            -- A correction that also matched by itself keeps the better of its two places.
            SELECT DISTINCT ON (group_id, position) ranked.*,
                   bool_or(relevant) OVER (PARTITION BY group_id, position) AS relevant_either_way,
                   CASE WHEN yields THEN 5
                        WHEN kind <> 'fact' AND rank = 1 THEN 1
                        WHEN kind = 'fact' AND rank <= ceil(top_k::float8 / w.seats_per_fact) THEN 2
                        WHEN kind <> 'fact' THEN 3
                        ELSE 4 END AS tier
            FROM weights AS w, ranked ORDER BY group_id, position, yields, place, step
        ), numbered AS (
            SELECT *, row_number() OVER (ORDER BY tier, place, step NULLS LAST) AS number FROM tiered
        )
        SELECT (CASE WHEN number <= top_k THEN number END, scope_id, group_id, position, memory_id, kind,
                score, similarity, reason, explanation, relevant_either_way, tier = 1, correction_ids,
                CASE WHEN kind IN ('fact', 'entry') THEN newer_than(scope_id, group_id, filters) END)::seat
        FROM numbered WHERE number <= top_k OR (kind = 'fact' AND relevant));
END $$;

-- For a listing that has no tiers: each match takes the next seat, and names its corrections without bringing them.
CREATE FUNCTION seats_in_order(matches match[], filters filters) RETURNS seat[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT (ordinality, scope_id, group_id, seat_position(kind, position), memory_id, kind, score, NULL, reason, NULL,
                false, false, CASE WHEN has_relations THEN correction_ids(scope_id, memory_id, filters) END,
                CASE WHEN kind IN ('fact', 'entry') THEN newer_than(scope_id, group_id, filters) END)::seat
        FROM unnest(matches) WITH ORDINALITY);
END $$;
