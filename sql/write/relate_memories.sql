-- Adds a ruling on a memory and each of the others, unless it already stands. True if it added any.
CREATE FUNCTION rule(write write, memory bigint, others bigint[], ruled text, counts_from timestamptz)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    changed bigint[];
BEGIN
    IF cardinality(others) = 0 THEN
        RETURN false;
    END IF;
    WITH added AS (
        INSERT INTO rulings (scope_id, memory_id, other_id, relation, writer_id, at, saved_at)
        SELECT write.scope_id, memory, other, ruled, write.writer_id, counts_from, write.now FROM unnest(others) AS other
        WHERE CASE ruled
            WHEN 'replaces' THEN NOT EXISTS (SELECT FROM rulings_in_force(write.scope_id, 'infinity')
                                             WHERE (memory_id, other_id, relation) = (memory, other, ruled) OFFSET 0)
            ELSE relation_between(write.scope_id, memory, other, 'infinity') IS DISTINCT FROM ruled END
        ON CONFLICT DO NOTHING RETURNING other_id
    )
    SELECT array_agg(other_id) INTO changed FROM added;
    IF changed IS NULL THEN
        RETURN false;
    ELSIF ruled = 'replaces' AND EXISTS (SELECT FROM unnest(changed) AS other WHERE is_in_circle(write.scope_id, other)) THEN
        PERFORM refuse(409, 'The other memory already replaces this one, by way of a third, so neither would be current. '
                            'Undo one of those rulings first.');
    END IF;
    PERFORM refresh_passages(write.scope_id, memory || changed);
    IF ruled = 'replaces' THEN
        PERFORM inherit_pairs(write.scope_id, memory, other) FROM unnest(changed) AS other;
        PERFORM inherit_pin(write, memory, changed, counts_from);
    END IF;
    -- One that is current again was not compared with what was saved meanwhile.
    PERFORM compare(write.scope_id, other_id) FROM rulings
    WHERE scope_id = write.scope_id AND memory_id = ANY (memory || changed) AND other_id = ANY (memory || changed)
      AND relation = 'replaces' AND saved_at < write.now;
    PERFORM record_changes(write, CASE ruled WHEN 'reopens' THEN 'reopen' ELSE 'relate' END, memory || changed);
    RETURN true;
END $$;

-- A reader is shown only the newest of memories that say the same, so a ruling on it covers the rest. Otherwise the
-- next would take its place. One said after both is left alone: the value may have gone back.
CREATE FUNCTION repeats_to_rule_on(write write, memory bigint, other bigint) RETURNS SETOF bigint LANGUAGE plpgsql AS $$
DECLARE
    same CONSTANT bigint[] := ARRAY(SELECT saying_the_same(write.scope_id, other, NULL, NULL));
    latest CONSTANT timestamptz := (SELECT max(at) FROM memories WHERE scope_id = write.scope_id AND id IN (memory, other));
BEGIN
    RETURN QUERY
    SELECT m.id FROM unnest(same) AS repeat_id, validity_at(write.scope_id, repeat_id) AS m
    WHERE memory <> ALL (same) AND m.id <> other AND m.at <= latest
      AND NOT m.retired AND m.erased_at IS NULL AND m.superseded_at > write.now;
END $$;

-- From when a ruling made now counts. A value that is yet to hold replaces nothing before it does.
CREATE FUNCTION ruled_from(write write, one memories, relation text) RETURNS timestamptz LANGUAGE sql IMMUTABLE
RETURN greatest(write.now, CASE WHEN one.kind = 'fact' AND relation = 'replaces' THEN one.at END);

CREATE FUNCTION relate(write write, one memories, other memories, relation text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    changed boolean;
BEGIN
    IF one.scope_id <> other.scope_id THEN
        PERFORM refuse(400, 'id and other are in different scopes, and a ruling is on two memories of one.');
    ELSIF EXISTS (SELECT FROM memories WHERE scope_id = write.scope_id AND id IN (one.id, other.id)
                                         AND num_nonnulls(retired_at, erased_at) > 0) THEN
        PERFORM refuse_unknown_id();
    ELSIF NOT ARRAY[one.kind, other.kind] <@ '{fact,entry}' THEN
        PERFORM refuse(400, 'A ruling is on facts and entries. To correct a document or turn, use remember with replaces.');
    ELSIF one.id = other.id THEN
        PERFORM refuse(400, 'id and other are the same memory.');
    ELSIF one.series_id = other.series_id THEN
        IF relation = 'replaces' AND (one.kind = 'entry' AND one.id > other.id
                                      OR one.kind = 'fact' AND (one.at, one.id) > (other.at, other.id)) THEN
            RETURN false;
        END IF;
        PERFORM refuse(409, 'These are two values of one fact, or two wordings of one entry, and the later has replaced the '
                            'earlier. To bring that back, retire the later one.');
    END IF;
    changed := rule(write, one.id, other.id || ARRAY(SELECT repeats_to_rule_on(write, one.id, other.id) WHERE relation <> 'repeats'),
                    relation, ruled_from(write, one, relation));
    -- An earlier ruling may have covered this side's repeats, and is undone for them too.
    PERFORM rule(write, same, ARRAY[other.id], relation, ruled_from(write, one, relation))
    FROM repeats_to_rule_on(write, other.id, one.id) AS same
    WHERE relation <> 'repeats' AND relation_between(write.scope_id, same, other.id, 'infinity') = 'replaces' AND changed;
    RETURN changed;
END $$;

CREATE FUNCTION relate_memories(as_agent text, id text, other_id text, relation text, request_id text)
RETURNS jsonb LANGUAGE plpgsql SET search_path = memory_private, pg_temp
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    agent CONSTANT agents := caller(as_agent);
    one CONSTANT memories := readable_memory(agent, id);
    other CONSTANT memories := readable_memory(agent, other_id);
    write CONSTANT write := begin_write(
        agent, 'write', one.scope_id, 'relate_memories', request_id,
        concat_ws(' ', id, other_id, relation));
BEGIN
    RETURN coalesce(write.earlier_outcome, finish_write(
        write, outcome(one, CASE WHEN relate(write, one, other, relation) THEN 'relate' ELSE 'nochange' END)));
END $$;
