-- Postings are stored in blocks. A write changes one block for each of its terms, and a search unnests them.

CREATE TYPE posting AS (group_id bigint, position integer, frequency smallint, length smallint, is_turn boolean);

CREATE FUNCTION postings_in(block posting_blocks) RETURNS SETOF posting LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT unnest(block.group_ids), unnest(block.positions), unnest(block.frequencies), unnest(block.lengths),
           unnest(block.are_turns)
$$;

-- A term's postings, from its newest block back. A block's own are in no order.
CREATE FUNCTION newest_postings(in_scope integer, in_partition index_partition, wanted text, at_most bigint)
RETURNS SETOF posting LANGUAGE sql STABLE AS $$
    SELECT unnest(group_ids), unnest(positions), unnest(frequencies), unnest(lengths), unnest(are_turns)
    FROM posting_blocks WHERE (scope_id, partition, term) = (in_scope, in_partition, wanted COLLATE "C")
    ORDER BY first_group DESC, first_position DESC LIMIT at_most
$$;

-- These passages' postings, gathered by the block that each belongs in. One that precedes all of its term's blocks
-- belongs in a new one, which begins at 0.
CREATE FUNCTION blocks_of(in_scope integer, changed passages[]) RETURNS SETOF posting_blocks LANGUAGE sql STABLE AS $$
    SELECT in_scope, p.partition, coalesce(home.first_group, 0), coalesce(home.first_position, 0), tally.term,
           array_agg(p.group_id), array_agg(p.position), array_agg(tally.frequency),
           array_agg(least(p.length, 32767)::smallint), array_agg(p.kind = 'turn')
    FROM unnest(changed) AS p CROSS JOIN unnest(p.terms, p.frequencies) AS tally (term, frequency)
    LEFT JOIN LATERAL (
        SELECT first_group, first_position FROM posting_blocks
        WHERE (scope_id, partition, term) = (in_scope, p.partition, tally.term)
          AND (first_group, first_position) <= (p.group_id, p.position)
        ORDER BY first_group DESC, first_position DESC LIMIT 1) AS home ON true
    -- A speaker's term is only counted.
    WHERE tally.frequency > 0
    GROUP BY 2, 5, 3, 4
$$;

-- Larger blocks would save little more space, and each write rewrites those that it joins.
CREATE FUNCTION add_postings(in_scope integer, added passages[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    largest CONSTANT integer := 64;
    after_split CONSTANT integer := 48;
    overfull tid[];
BEGIN
    PERFORM count_passages(in_scope, added, 1);
    WITH written AS (
        INSERT INTO posting_blocks AS old SELECT * FROM blocks_of(in_scope, added)
        ON CONFLICT (scope_id, partition, term, first_group, first_position) DO UPDATE
        SET group_ids = old.group_ids || excluded.group_ids, positions = old.positions || excluded.positions,
            frequencies = old.frequencies || excluded.frequencies, lengths = old.lengths || excluded.lengths,
            are_turns = old.are_turns || excluded.are_turns
        RETURNING ctid, cardinality(group_ids) AS size
    )
    SELECT array_agg(ctid) INTO overfull FROM written WHERE size > largest;
    IF overfull IS NULL THEN
        RETURN;
    END IF;
    -- The keys are returned apart from the block, or the sort would carry a whole block with each of its postings.
    WITH taken AS (DELETE FROM posting_blocks AS b WHERE ctid = ANY (overfull) RETURNING ctid AS place, partition, term, b)
    INSERT INTO posting_blocks
    SELECT in_scope, partition, min(group_id), (min(ARRAY[group_id, position]))[2], term,
           array_agg(group_id), array_agg(position), array_agg(frequency), array_agg(length), array_agg(is_turn)
    FROM (SELECT place, partition, term, p.*,
                 (row_number() OVER (PARTITION BY place ORDER BY group_id, position) - 1) / after_split AS piece
          FROM taken, postings_in(b) AS p) AS numbered
    GROUP BY partition, term, place, piece;
END $$;

CREATE FUNCTION remove_postings(in_scope integer, removed passages[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM count_passages(in_scope, removed, -1);
    -- By ctid, because a join might be planned as a scan of all the scope's blocks.
    WITH remaining AS MATERIALIZED (
        SELECT stored.place, kept.* FROM blocks_of(in_scope, removed) AS leaving, LATERAL (
            SELECT ctid AS place, b FROM posting_blocks AS b
            WHERE (scope_id, partition, term, first_group, first_position)
                = (in_scope, leaving.partition, leaving.term, leaving.first_group, leaving.first_position)
            LIMIT 1) AS stored, LATERAL (
            SELECT array_agg(group_id) AS group_ids, array_agg(position) AS positions, array_agg(frequency) AS frequencies,
                   array_agg(length) AS lengths, array_agg(is_turn) AS are_turns
            FROM postings_in(b)
            WHERE group_id <> ALL (leaving.group_ids)
               OR NOT array_positions(leaving.group_ids, group_id) && array_positions(leaving.positions, position)) AS kept
    ), emptied AS (
        DELETE FROM posting_blocks WHERE ctid = ANY (ARRAY(SELECT place FROM remaining WHERE group_ids IS NULL))
    )
    UPDATE posting_blocks AS b
    SET (group_ids, positions, frequencies, lengths, are_turns) = (r.group_ids, r.positions, r.frequencies, r.lengths, r.are_turns)
    FROM remaining AS r WHERE b.ctid = r.place AND r.group_ids IS NOT NULL;
END $$;
