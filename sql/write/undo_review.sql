-- Undoing adds a `reopens` row to the pair's rulings, so history, exports and erasure treat it as they do any other.

-- Refuses if any of these has gone, or if something has taken its place since a decision was made.
CREATE FUNCTION require_unchanged(write write, sides bigint[], since timestamptz) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    reason CONSTANT text := (
        SELECT min(m.public_id || ' has ' || CASE
            WHEN m.erased_at IS NOT NULL THEN 'been erased'
            WHEN m.retired_at IS NOT NULL THEN 'been retired'
            WHEN m.expires_at BETWEEN since AND write.now THEN 'expired'
            WHEN EXISTS (SELECT FROM memories WHERE (scope_id, series_id) = (m.scope_id, m.series_id) AND id > m.id
                                                AND saved_at > since AND at >= m.at AND retired_at IS NULL)
            THEN 'been given a later value'
            WHEN EXISTS (SELECT FROM rulings_in_force(m.scope_id, 'infinity')
                         WHERE (other_id, relation) = (m.id, 'replaces') AND saved_at > since)
            THEN 'been replaced' END)
        FROM unnest(sides) AS side, memory_at(write.scope_id, side) AS m);
BEGIN
    IF reason IS NOT NULL THEN
        PERFORM refuse(409, format('That cannot be undone: the memory %s since.', reason));
    END IF;
END $$;

-- With the ruling go those that it made on the repeats of either side.
CREATE FUNCTION undo_ruling(write write, ruling rulings) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM require_unchanged(write, ARRAY[ruling.memory_id, ruling.other_id], ruling.saved_at);
    PERFORM rule(write, one, array_agg(other ORDER BY other), 'reopens', write.now)
    FROM saying_the_same(write.scope_id, ruling.memory_id, ruling.saved_at, NULL) AS one,
         LATERAL (SELECT other_id FROM rulings_in_force(write.scope_id, 'infinity')
                  WHERE (memory_id, saved_at) = (one, ruling.saved_at) OFFSET 0) AS covered (other)
    WHERE other IN (SELECT saying_the_same(write.scope_id, ruling.other_id, ruling.saved_at, NULL))
    GROUP BY one;
END $$;

-- Reopens every conflict that the settlement closed, and retires the value that it saved again, if any.
CREATE FUNCTION undo_settlement(write write, as_agent text, settlement rulings) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    opening CONSTANT memories := (SELECT m FROM memory_at(write.scope_id, settlement.memory_id) AS m);
    saved_again CONSTANT memories := (
        SELECT m FROM memories AS m
        WHERE (scope_id, series_id, saved_at) = (write.scope_id, opening.series_id, settlement.saved_at) AND retired_at IS NULL);
    reopened bigint[];
BEGIN
    PERFORM require_other_than_opener(caller(as_agent), write.scope_id, opening.id);
    PERFORM require_unchanged(write, ARRAY[opening.id, settlement.other_id, saved_again.id], settlement.saved_at);
    WITH unsettled AS (
        UPDATE conflicts SET settled_at = NULL
        WHERE (scope_id, series_id, settled_at) = (write.scope_id, opening.series_id, settlement.saved_at) RETURNING fact_id
    )
    SELECT array_agg(fact_id) INTO reopened FROM unsettled;
    IF NOT EXISTS (SELECT FROM writer_conflicts WHERE (scope_id, fact_id) = (write.scope_id, opening.id) AND closed_at IS NULL) THEN
        PERFORM refuse(409, 'That cannot be undone: the agent whose value was replaced has been revoked, which ends the conflict.');
    END IF;
    -- as_of never shows a retired value, so it must not count the settlement that saved one either.
    PERFORM rule_on_conflicts(write, reopened, 'reopens', CASE WHEN saved_again.id IS NULL THEN write.now ELSE settlement.at END);
    PERFORM record_changes(write, 'reopen', reopened);
    IF saved_again.id IS NOT NULL THEN
        PERFORM set_retired(as_agent, saved_again.public_id, all_versions => false, retire => true, request_id => NULL);
    END IF;
END $$;

-- With no other_id, it undoes the last settlement of a fact.
CREATE FUNCTION undo_review(as_agent text, target_id text, other_id text, expected text, request_id text)
RETURNS jsonb LANGUAGE plpgsql SET search_path = memory_private, pg_temp SET enable_seqscan = off AS $$
DECLARE
    agent CONSTANT agents := caller(as_agent);
    target CONSTANT memories := readable_memory(agent, target_id);
    other CONSTANT memories := readable_memory(agent, coalesce(other_id, target_id));
    write CONSTANT write := begin_write(
        agent, 'write', target.scope_id, 'undo_review', request_id,
        concat_ws(' ', target_id, other_id, expected));
    decision rulings;
BEGIN
    IF write.earlier_outcome IS NOT NULL THEN
        RETURN write.earlier_outcome;
    ELSIF NOT ARRAY[target.kind, other.kind] <@ '{fact,entry}' THEN
        PERFORM refuse(400, 'A review is of facts and entries. To take back a correction of a document or turn, retire it.');
    ELSIF other_id IS NULL THEN
        SELECT r.* INTO decision FROM conflicts AS c, last_ruling(c.scope_id, c.fact_id, c.replaced_id, 'infinity') AS r
        WHERE (c.scope_id, c.series_id) = (write.scope_id, target.series_id) AND r.relation = 'settles'
        ORDER BY r.saved_at DESC, c.fact_id DESC LIMIT 1;
    ELSE
        SELECT * INTO decision FROM last_ruling(write.scope_id, target.id, other.id, 'infinity') WHERE relation <> 'reopens';
    END IF;

    IF NOT FOUND THEN
        PERFORM refuse(409, 'There is nothing to undo: ' || CASE WHEN other_id IS NULL
            THEN 'no conflict on that memory stands settled. For a ruling, name both memories.'
            ELSE 'no decision stands on those two.' END);
    ELSIF expected <> decision.relation OR expected = 'replaces' AND decision.memory_id <> target.id THEN
        PERFORM refuse(409, format('That cannot be undone: %s has since ruled otherwise.',
                                   (SELECT name FROM agents WHERE id = decision.writer_id)));
    ELSIF decision.relation = 'settles' THEN
        PERFORM undo_settlement(write, as_agent, decision);
    ELSE
        PERFORM undo_ruling(write, decision);
    END IF;
    -- A pin that came with the decision goes with it. One that came with the memory itself stays.
    PERFORM set_pins(write, ARRAY[m.id], false, NULL)
    FROM memory_at(write.scope_id, decision.memory_id) AS m, pin_in_force(m.scope_id, m.series_id, NULL) AS pin
    WHERE pin.saved_at = decision.saved_at AND m.saved_at < decision.saved_at;
    RETURN finish_write(write, outcome(target, 'reopen'));
END $$;
