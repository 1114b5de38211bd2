-- Those sides of a ruling whose pins it needs leave from: what it outdates or hides, and both if it changes what was decided
-- on the two before. A writer may change its own decision, and a `coexists` between two series, which bound nobody.
CREATE FUNCTION ruled_against(write write, memory bigint, others bigint[], ruled text) RETURNS bigint[] LANGUAGE sql STABLE
RETURN ARRAY(
    SELECT unnest(CASE
        WHEN ruled = 'repeats' OR one.series_id = other.series_id OR EXISTS (
            SELECT FROM last_link(write.scope_id, memory, other.id)
            WHERE relation NOT IN ('coexists', 'reopens', 'settles') AND writer_id <> write.writer_id
              AND (relation, ruled) <> ('proposes', 'replaces'))
        THEN ARRAY[one.id, other.id]
        WHEN ruled IN ('replaces', 'corrects') THEN ARRAY[other.id] END)
    FROM memory_at(write.scope_id, memory) AS one, unnest(others) AS wanted, memory_at(write.scope_id, wanted) AS other);

-- Adds a ruling on a memory and each of the others, unless it already stands. True if it added any.
CREATE FUNCTION rule(write write, memory bigint, others bigint[], ruled text, counts_from timestamptz)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    changed CONSTANT bigint[] := ARRAY(
        SELECT other FROM unnest(others) AS other WHERE NOT EXISTS (
            SELECT FROM last_link(write.scope_id, memory, other)
            WHERE relation = ruled AND (newer_id = memory OR ruled NOT IN ('replaces', 'corrects'))));
BEGIN
    IF changed = '{}' THEN
        RETURN false;
    END IF;
    PERFORM require_unpinned(write, ruled_against(write, memory, changed, ruled));
    PERFORM add_links(write, array_fill(memory, ARRAY[cardinality(changed)]), changed, ruled, counts_from);
    IF ruled = 'replaces' AND EXISTS (SELECT FROM unnest(changed) AS other WHERE is_in_circle(write.scope_id, other)) THEN
        PERFORM refuse(409, 'The other memory already replaces this one, by way of a third, so neither would be current. '
                            'Undo one of those rulings first.');
    ELSIF ruled = 'replaces' THEN
        PERFORM inherit_pairs(write.scope_id, memory, other) FROM unnest(changed) AS other;
        PERFORM inherit_pin(write, memory, changed, counts_from);
    END IF;
    -- One that is current again was not compared with what was saved meanwhile.
    PERFORM compare(write.scope_id, older_id) FROM link_periods
    WHERE scope_id = write.scope_id AND newer_id = ANY (memory || changed) AND older_id = ANY (memory || changed)
      AND (relation = 'replaces' AND saved_at < write.now OR keeps_value AND saved_at = write.now);
    PERFORM record_changes(write, CASE ruled WHEN 'reopens' THEN 'reopen' ELSE 'relate' END, memory || changed);
    RETURN true;
END $$;

-- A reader is shown only the newest of memories that say the same, so a ruling on it covers the rest. Otherwise the
-- next would take its place. One said after both is left alone: the value may have gone back.
CREATE FUNCTION repeats_to_rule_on(write write, memory bigint, other bigint) RETURNS SETOF bigint LANGUAGE plpgsql AS $$
DECLARE
    same CONSTANT bigint[] := ARRAY(SELECT id FROM repeats_of(write.scope_id, other, write.now) WHERE id <> other);
BEGIN
    IF same <> '{}' AND memory <> ALL (same) THEN
        RETURN QUERY
        SELECT m.id FROM unnest(same) AS repeat_id, memory_at(write.scope_id, repeat_id) AS m,
                         standing_in_series(write.scope_id, m.series_id, greatest(write.now, m.at)) AS standing
        WHERE m.at <= (SELECT max(at) FROM memories WHERE scope_id = write.scope_id AND id IN (memory, other))
          AND m.id = standing.id AND m.erased_at IS NULL;
    END IF;
END $$;

-- Rules that two values of one fact coexist. The link keeps its older side, so that is the one which no longer holds, or
-- else one that is apart already.
CREATE FUNCTION keep_both(write write, one memories, other memories) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    sides CONSTANT timeline_cache[] := ARRAY(
        SELECT t FROM unnest(ARRAY[one, other]) AS m, cached(m.scope_id, m.id) AS t WHERE t.is_counted
        ORDER BY end_of(t.holds) > write.now DESC, is_apart(m, write.now), m.at DESC, m.id DESC);
BEGIN
    IF cardinality(sides) < 2 OR end_of((sides[1]).holds) <= write.now THEN
        PERFORM refuse(409, 'Two values of one fact can coexist only if one of them holds, and neither is an ending.');
    END IF;
    RETURN rule(write, (sides[1]).id, ARRAY[(sides[2]).id], 'coexists', write.now);
END $$;

-- The pinned memories for which a `replaces` ruling must wait as a proposal. There are none if it would take the place of a
-- ruling on the same two, which a proposal's link would end: `rule` then refuses it.
CREATE FUNCTION to_propose_on(write write, one memories, other memories) RETURNS bigint[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    pinned CONSTANT bigint[] := pinned_against(write.scope_id, write.writer_id, ARRAY[other.id]);
BEGIN
    RETURN CASE WHEN EXISTS (
        SELECT FROM unnest(pinned) AS wanted, memory_at(write.scope_id, wanted) AS m
        WHERE m.series_id = one.series_id OR m.id <> other.id AND m.kind = 'document'
           OR (SELECT relation FROM last_link(write.scope_id, one.id, m.id)) IN ('replaces', 'corrects', 'repeats'))
    THEN '{}' ELSE pinned END;
END $$;

-- True if it changed anything.
CREATE FUNCTION relate(write write, one memories, other memories, relation text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    pinned bigint[];
    changed boolean;
BEGIN
    IF one.scope_id <> other.scope_id THEN
        PERFORM refuse(400, 'id and other are in different scopes, and a ruling is on two memories of one.');
    ELSIF EXISTS (SELECT FROM unnest(ARRAY[one.id, other.id]) AS side, memory_at(write.scope_id, side) AS m, cached(m.scope_id, m.id) AS t
                  WHERE t.retired OR m.erased_at IS NOT NULL) THEN
        PERFORM refuse_unknown_id();
    ELSIF 'conversation' IN (one.kind, other.kind) THEN
        PERFORM refuse(400, 'That id is a whole conversation''s. Give the id of a turn.');
    ELSIF relation = 'repeats' AND NOT ARRAY[one.kind, other.kind] <@ '{fact,entry}' THEN
        PERFORM refuse(400, 'Only facts and entries repeat one another. If a document or turn says the same, rule that they coexist.');
    ELSIF one.id = other.id THEN
        PERFORM refuse(400, 'id and other are the same memory.');
    ELSIF other.kind = 'turn' THEN
        -- What was said stays on record.
        relation := replace(relation, 'replaces', 'corrects');
    ELSIF one.series_id = other.series_id AND one.kind = 'fact' AND relation = 'coexists' THEN
        RETURN keep_both(write, one, other);
    ELSIF one.series_id = other.series_id AND one.is_added IS NULL AND other.is_added IS NULL THEN
        IF relation <> 'replaces' OR (CASE one.kind WHEN 'fact' THEN (one.at, one.id) < (other.at, other.id) ELSE one.id < other.id END) THEN
            PERFORM refuse(409, 'These are two values of one fact, or two versions of one note, which follow one another. '
                                'To bring back the earlier, retire the later one, or rule that the two values coexist.');
        -- The later has replaced it already. That is worth a ruling only if a hit lists it in `earlier`.
        ELSIF NOT is_apart(other, write.now) AND NOT EXISTS (
            SELECT FROM similar_pairs AS pair WHERE (pair.scope_id, older_id, pair.relation) = (write.scope_id, other.id, 'coexists'))
        THEN
            RETURN false;
        END IF;
    END IF;
    pinned := CASE relation WHEN 'replaces' THEN to_propose_on(write, one, other) END;
    IF pinned <> '{}' THEN
        RETURN propose_ruling(write, one.id, pinned);
    ELSIF is_worker(write.writer_id) AND pinned_against(write.scope_id, write.writer_id, ruled_against(write, one.id, ARRAY[other.id], relation)) <> '{}' THEN
        -- The pair stays open for a person.
        RETURN false;
    END IF;
    changed := rule(write, one.id, other.id || ARRAY(SELECT repeats_to_rule_on(write, one.id, other.id) WHERE relation <> 'repeats'),
                    relation, write.now);
    PERFORM inherit_lasting(write, one.id, other.id) WHERE changed AND relation = 'replaces';
    -- An earlier ruling may have covered this side's repeats, and is undone for them too.
    PERFORM rule(write, same, ARRAY[other.id], relation, write.now)
    FROM repeats_to_rule_on(write, other.id, one.id) AS same
    WHERE relation <> 'repeats' AND changed
      AND relation_between(write.scope_id, ARRAY[same], ARRAY[other.id], 'infinity') IN ('replaces', 'corrects');
    RETURN changed;
END $$;

-- Rules on each of `other_ids` in turn. The first that is refused undoes them all.
CREATE FUNCTION relate_memories(as_agent text, id text, other_ids text[], is_list boolean, relation text, request_id text)
RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    agent CONSTANT agents := caller(as_agent);
    one CONSTANT memories := readable_memory(agent, id);
    write CONSTANT write := begin_write(
        agent, 'write', one.scope_id, 'relate_memories', request_id, array_to_string(id || other_ids || relation, ' '));
    changed boolean := false;
    place integer := 0;
    details text;
BEGIN
    IF write.earlier_outcome IS NOT NULL THEN
        RETURN write.earlier_outcome;
    END IF;
    BEGIN
        WHILE place < cardinality(other_ids) LOOP
            changed := relate(write, one, readable_memory(agent, other_ids[place + 1]), relation) OR changed;
            place := place + 1;
        END LOOP;
    EXCEPTION WHEN SQLSTATE 'PR000' THEN
        IF NOT is_list THEN
            RAISE;
        END IF;
        GET STACKED DIAGNOSTICS details = PG_EXCEPTION_DETAIL;
        PERFORM refuse_item('others', place, SQLSTATE, SQLERRM, details);
    END;
    RETURN finish_write(write, with_proposal(write, outcome(one, CASE WHEN changed THEN 'relate' ELSE 'nochange' END),
                                             CASE relation WHEN 'replaces' THEN other_ids END));
END $$;
