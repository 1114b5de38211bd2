-- Who gets one of the top_k seats. They go, in order, to the best note's corrections, that note, the
-- best facts up to a fifth of the seats, the other notes each after its corrections, and the other facts.

CALL declare_type('seat', $$
    -- NULL for the closest match, if it is a fact that got none.
    number integer,
    scope_id integer, group_id bigint, position integer, memory_id bigint, kind kind,
    score float8, similarity float8, reason text, parts jsonb,
    -- It is the closest match, or corrects it.
    vouches boolean,
    -- Newest first.
    correction_ids bigint[]
$$);

-- A fact or an entry is shown whole, so it takes one seat however many passages it has.
CREATE OR REPLACE FUNCTION seat_position(of_kind kind, place integer) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN of_kind IN ('fact', 'entry') THEN 1 ELSE place END;

CREATE OR REPLACE FUNCTION correction_ids(in_scope integer, corrected bigint, lens lens) RETURNS bigint[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(SELECT id FROM current_corrections(in_scope, corrected, lens.as_of) ORDER BY at DESC, id DESC);
END $$;

-- `matches` come best first.
CREATE OR REPLACE FUNCTION assign_seats(matches match[], closest match, lens lens, top_k integer)
RETURNS seat[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    -- Once this many notes are sure to want a seat, those after them stand no chance.
    last_hope CONSTANT bigint := (
        SELECT ordinality FROM unnest(matches) WITH ORDINALITY
        WHERE shown AND kind <> 'fact' AND position = seat_position(kind, position) OFFSET top_k LIMIT 1);
BEGIN
    RETURN ARRAY(
        WITH distinct_matches AS MATERIALIZED (
            SELECT DISTINCT ON (group_id, seat_position(kind, position))
                   ordinality AS place,
                   scope_id, group_id, seat_position(kind, position) AS position, memory_id, kind, shown,
                   score, reason, parts,
                   coalesce(similarity, CASE WHEN (group_id, position) = (closest.group_id, closest.position)
                                             THEN closest.similarity END) AS similarity,
                   (group_id, seat_position(kind, position)) IS NOT DISTINCT FROM
                       (closest.group_id, seat_position(closest.kind, closest.position)) AS vouches,
                   CASE WHEN amended THEN correction_ids(scope_id, memory_id, lens) END AS correction_ids
            FROM unnest(matches) WITH ORDINALITY
            WHERE kind = 'fact' OR (ordinality < last_hope) IS NOT FALSE
            ORDER BY group_id, seat_position(kind, position), ordinality
        ), claims AS (
            -- A match claims a seat for each of its corrections, at its own score, and then one for itself.
            SELECT m.place, fix.step, m.scope_id, fix.id AS group_id, 1 AS position, fix.id AS memory_id,
                   'entry'::kind AS kind, m.score, m.similarity, 'correction' AS reason, m.parts, m.vouches,
                   NULL::bigint[] AS correction_ids
            FROM distinct_matches AS m, unnest(m.correction_ids) WITH ORDINALITY AS fix (id, step),
                 passage_at(m.scope_id, fix.id, 1) AS p
            WHERE m.correction_ids IS NOT NULL AND may_show(p, lens)
            UNION ALL
            SELECT place, NULL, scope_id, group_id, position, memory_id,
                   kind, score, similarity, reason, parts, vouches, correction_ids
            FROM distinct_matches WHERE shown
        ), ranked AS (
            SELECT *, dense_rank() OVER (PARTITION BY kind = 'fact' ORDER BY place) AS rank FROM claims
        ), first_claims AS (
            SELECT DISTINCT ON (group_id, position) ranked.*,
                   bool_or(vouches) OVER (PARTITION BY group_id, position) AS ever_vouches,
                   CASE WHEN kind <> 'fact' AND rank = 1 THEN 1
                        WHEN kind = 'fact' AND rank <= ceil(top_k / 5.0) THEN 2
                        WHEN kind <> 'fact' THEN 3
                        ELSE 4 END AS tier
            FROM ranked ORDER BY group_id, position, place, step
        ), queue AS (
            SELECT *, row_number() OVER (ORDER BY tier, place, step NULLS LAST) AS number FROM first_claims
        )
        SELECT (CASE WHEN number <= top_k THEN number END, scope_id, group_id, position, memory_id, kind,
                score, similarity, reason, parts, ever_vouches, correction_ids)::seat
        FROM queue WHERE number <= top_k OR (kind = 'fact' AND vouches));
END $$;
