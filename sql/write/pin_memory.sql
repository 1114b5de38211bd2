-- The guard of every change that cannot wait as a proposal.
CREATE FUNCTION require_unpinned(write write, memory_ids bigint[], with_repeats boolean DEFAULT true) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM refuse(403, format('%1$s is pinned by %2$s, so only %2$s or an admin may do that. '
                               'To propose a change, save the new words with `replaces`.', m.public_id, agents.name))
    FROM memory_at(write.scope_id, (pinned_against(write.scope_id, write.writer_id, memory_ids, with_repeats))[1]) AS m,
         pin_in_force(write.scope_id, m.series_id, NULL) AS pin, agents
    WHERE agents.id = pin.writer_id;
END $$;

-- Pins or unpins the series of these memories. True if that changed any. The pin is the writer's, unless it has an `owner`.
CREATE FUNCTION set_pins(write write, memory_ids bigint[], pin boolean, counts_from timestamptz, owner integer DEFAULT NULL)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    changed CONSTANT bigint[] := ARRAY(
        SELECT max(m.id) FROM unnest(memory_ids) AS wanted, memory_at(write.scope_id, wanted) AS m
        WHERE m.erased_at IS NULL AND m.kind <> 'turn' AND is_pinned(write.scope_id, wanted, NULL) <> pin
          -- Pinning a repeat of another agent's pinned memory would give the writer a say over that one.
          AND NOT (pin AND owner IS NULL AND pinned_against(write.scope_id, write.writer_id, ARRAY[wanted]) <> '{}')
        GROUP BY m.series_id ORDER BY 1);
BEGIN
    PERFORM require_unpinned(write, changed, with_repeats => false) WHERE NOT pin;
    INSERT INTO pins (scope_id, series_id, pinned, writer_id, at, saved_at)
    SELECT write.scope_id, m.series_id, pin, coalesce(owner, write.writer_id), least(counts_from, write.now), write.now
    FROM unnest(changed) AS wanted, memory_at(write.scope_id, wanted) AS m
    ON CONFLICT (scope_id, series_id, saved_at) DO UPDATE SET (pinned, writer_id) = (pin, excluded.writer_id);
    PERFORM record_changes(write, CASE WHEN pin THEN 'pin' ELSE 'unpin' END, changed);
    RETURN changed <> '{}';
END $$;

-- A memory that is ruled to replace a pinned one is pinned too, unless it is a turn. The pin keeps its owner.
CREATE FUNCTION inherit_pin(write write, successor bigint, outdated bigint[], counts_from timestamptz)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_pins(write, ARRAY[successor], true, greatest(counts_from, min(pin.at)),
                     (array_agg(pin.writer_id ORDER BY pin.saved_at))[1])
    FROM unnest(outdated) AS wanted, memory_at(write.scope_id, wanted) AS m, pin_in_force(write.scope_id, m.series_id, NULL) AS pin,
         standing_in_series(write.scope_id, m.series_id, greatest(m.at, least(counts_from, write.now))) AS standing
    -- A pin is on a series, so an old value of a pinned fact has none to pass on.
    WHERE pin.pinned AND m.id = standing.id
    HAVING count(*) > 0;
END $$;

-- An id stands for whatever has replaced it. A hit is pinned if any of its repeats is, so unpinning covers those too.
CREATE FUNCTION covered_by_pin(target memories, pin boolean) RETURNS bigint[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    covered CONSTANT bigint[] := ARRAY(SELECT with_successors(target.scope_id, target.id, clock_timestamp()));
BEGIN
    RETURN CASE WHEN pin THEN covered ELSE ARRAY(
        SELECT same.id FROM unnest(covered) AS wanted, repeats_of(target.scope_id, wanted, 'infinity') AS same) END;
END $$;

-- Obeys a saving operation's `pinned`, and adds to its outcome whether the memory is now pinned.
CREATE FUNCTION with_pin(write write, sent jsonb, result jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    pin CONSTANT boolean := sent ->> 'pinned';
    saved CONSTANT memories := memory_with(write.scope_id, result ->> 'id');
BEGIN
    IF result ? 'proposed' THEN
        RETURN result;
    ELSIF pin IS NOT NULL AND saved.id IS NOT NULL THEN
        PERFORM set_pins(write, covered_by_pin(saved, pin), pin, CASE WHEN saved.saved_at = write.now THEN saved.at END);
    END IF;
    RETURN CASE WHEN is_pinned(write.scope_id, saved.id, NULL) THEN result || '{"pinned": true}' ELSE result END;
END $$;

CREATE FUNCTION pin_memory(as_agent text, target_id text, pin boolean, request_id text) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    agent CONSTANT agents := caller(as_agent);
    target CONSTANT memories := readable_memory(agent, target_id);
    write CONSTANT write := begin_write(
        agent, 'write', target.scope_id, 'pin_memory', request_id, concat_ws(' ', target_id, pin));
    covered bigint[];
BEGIN
    IF write.earlier_outcome IS NOT NULL THEN
        RETURN write.earlier_outcome;
    ELSIF NOT EXISTS (SELECT FROM versions_of(target, false) WHERE retired_at IS NULL) THEN
        PERFORM refuse_unknown_id();
    ELSIF target.kind IN ('conversation', 'turn') THEN
        PERFORM refuse(400, 'A pin is on a fact, an entry or a document. Save what matters with remember, and pin that.');
    END IF;
    covered := covered_by_pin(target, pin);
    IF pin AND (SELECT every((head.expires_at <= write.now) IS TRUE)
                FROM unnest(covered) AS wanted, memory_at(write.scope_id, wanted) AS m
                LEFT JOIN standing_in_series(write.scope_id, m.series_id, write.now) AS head ON true) THEN
        PERFORM refuse(409, 'That memory has expired, so no briefing would show it. Save it again, with pinned.');
    END IF;
    -- A repeat of another agent's pinned memory is pinned with it. Its correction is not.
    PERFORM require_unpinned(write, ARRAY(SELECT id FROM unnest(covered) AS id WHERE NOT is_pinned(write.scope_id, id, NULL)),
                             with_repeats => false) WHERE pin;
    RETURN finish_write(write, outcome(target, CASE WHEN NOT set_pins(write, covered, pin, NULL) THEN 'nochange'
                                                    WHEN pin THEN 'pin' ELSE 'unpin' END)
                               || jsonb_build_object('pinned', pin));
END $$;
