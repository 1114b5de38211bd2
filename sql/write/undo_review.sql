-- Undoing adds a `reopens` link, so history, exports and erasure treat it as they do any other.

-- Refuses if any of these has gone, or if something has taken its place since a decision was made.
CREATE FUNCTION require_undoable(write write, sides bigint[], decided_at timestamptz) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    reason CONSTANT text := (
        SELECT min(m.public_id || ' has ' || CASE
            WHEN m.erased_at IS NOT NULL THEN 'been erased'
            WHEN (SELECT retired FROM cached(m.scope_id, m.id)) THEN 'been retired'
            WHEN m.expires_at BETWEEN decided_at AND write.now THEN 'expired'
            -- Editing a document must not make a ruling on it final.
            WHEN m.kind IN ('fact', 'entry') AND EXISTS (
                SELECT FROM memories WHERE (scope_id, series_id) = (m.scope_id, m.series_id) AND id > m.id
                                       AND saved_at > decided_at AND at >= m.at AND retired_at IS NULL
                                       AND is_added IS NULL AND m.is_added IS NULL)
            THEN 'been given a later value'
            WHEN EXISTS (SELECT FROM link_periods
                         WHERE (scope_id, older_id, relation) = (m.scope_id, m.id, 'replaces') AND upper_inf(during)
                           AND saved_at > decided_at)
            THEN 'been replaced' END)
        FROM unnest(sides) AS side, memory_at(write.scope_id, side) AS m);
BEGIN
    IF reason IS NOT NULL THEN
        PERFORM refuse(409, format('That cannot be undone: the memory %s since.', reason));
    END IF;
END $$;

-- A memory and the others that one decision covers with it: its repeats, or the other values of a fact in conflict.
CREATE FUNCTION decided_with(decision links, side bigint) RETURNS SETOF bigint LANGUAGE sql STABLE AS $$
    SELECT id FROM repeats_of(decision.scope_id, side, decision.saved_at) WHERE decision.relation <> 'settles'
    UNION ALL
    SELECT value.id FROM memory_at(decision.scope_id, side) AS m JOIN memories AS value USING (scope_id, series_id)
    WHERE decision.relation = 'settles'
$$;

-- Reopens every link that a ruling or a settlement made, and takes back the value or the pin that came with it.
CREATE FUNCTION undo(write write, as_agent text, decision links) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    newer CONSTANT memories := (SELECT m FROM memory_at(write.scope_id, decision.newer_id) AS m);
    saved_again CONSTANT memories := (
        SELECT m FROM memories AS m
        WHERE (scope_id, series_id, saved_at) = (write.scope_id, newer.series_id, decision.saved_at) AND retired_at IS NULL
          AND decision.relation = 'settles');
    made CONSTANT link_periods[] := ARRAY(
        SELECT link FROM link_periods AS link
        WHERE scope_id = write.scope_id AND newer_id = ANY (ARRAY(SELECT decided_with(decision, decision.newer_id)))
          AND older_id IN (SELECT decided_with(decision, decision.older_id))
          AND (saved_at, relation) = (decision.saved_at, decision.relation) AND undone_at IS NULL AND NOT lapsed);
BEGIN
    IF decision.relation = 'settles' THEN
        PERFORM require_other_than_opener(caller(as_agent), write.scope_id, newer.id);
    END IF;
    PERFORM require_undoable(write, ARRAY[newer.id, decision.older_id, saved_again.id], decision.saved_at);
    IF EXISTS (SELECT FROM conflicts WHERE (scope_id, newer_id, older_id) = (write.scope_id, newer.id, decision.older_id)
                                       AND revoked_at IS NOT NULL AND decision.relation = 'settles') THEN
        PERFORM refuse(409, 'That cannot be undone: the agent whose value was replaced has been revoked, which ends the conflict.');
    END IF;

    IF decision.relation = 'settles' THEN
        -- as_of never shows a retired value, so it must not count the settlement that saved one either.
        PERFORM add_links(write, array_agg(newer_id), array_agg(older_id), 'reopens',
                          CASE WHEN saved_again.id IS NULL THEN write.now ELSE decision.at END),
                record_changes(write, 'reopen', array_agg(newer_id))
        FROM unnest(made);
    ELSE
        PERFORM rule(write, newer_id, array_agg(older_id ORDER BY older_id), 'reopens', write.now) FROM unnest(made) GROUP BY newer_id;
    END IF;
    IF saved_again.id IS NOT NULL THEN
        PERFORM set_retired(as_agent, saved_again.public_id, all_versions => false, retire => true, request_id => NULL);
    END IF;
    -- A pin that came with the memory itself stays.
    PERFORM set_pins(write, ARRAY[newer.id], false, NULL) FROM pin_in_force(write.scope_id, newer.series_id, NULL) AS pin
    WHERE pin.saved_at = decision.saved_at AND newer.saved_at < decision.saved_at;
END $$;

-- Opens a proposal again, and retires what accepting it saved.
CREATE FUNCTION reopen_proposal(write write, as_agent text, decision links) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    proposal CONSTANT memories := (SELECT m FROM memory_at(write.scope_id, decision.newer_id) AS m);
    saved_again CONSTANT memories := (
        SELECT m FROM memories AS m
        WHERE scope_id = write.scope_id AND id > proposal.id AND saved_at = decision.saved_at ORDER BY id LIMIT 1);
BEGIN
    PERFORM require_unpinned(write, ARRAY[decision.older_id]);
    PERFORM require_undoable(write, ARRAY[saved_again.id, CASE WHEN proposal.erased_at IS NOT NULL THEN proposal.id END], decision.saved_at);
    PERFORM add_links(write, array_agg(newer_id), array_agg(older_id), 'reopens', write.now) FROM links
    WHERE (scope_id, newer_id, relation, saved_at) = (write.scope_id, proposal.id, 'settles', decision.saved_at);
    PERFORM record_changes(write, 'reopen', ARRAY[proposal.id]);
    PERFORM set_retired(as_agent, saved_again.public_id, all_versions => false, retire => true, request_id => NULL)
    WHERE saved_again.id IS NOT NULL;
END $$;

-- With no other_id, it undoes the last settlement of a fact.
CREATE FUNCTION undo_review(as_agent text, target_id text, other_id text, expected text, request_id text)
RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    agent CONSTANT agents := caller(as_agent);
    target CONSTANT memories := readable_memory(agent, target_id);
    other CONSTANT memories := readable_memory(agent, coalesce(other_id, target_id));
    write CONSTANT write := begin_write(
        agent, 'write', target.scope_id, 'undo_review', request_id, concat_ws(' ', target_id, other_id, expected));
    decision links;
BEGIN
    IF write.earlier_outcome IS NOT NULL THEN
        RETURN write.earlier_outcome;
    ELSIF is_unsaved_proposal(target) OR other_id IS NULL AND EXISTS (
        SELECT FROM proposals WHERE (scope_id, newer_id) = (write.scope_id, target.id))
    THEN
        SELECT last.* INTO decision FROM proposals AS p, last_link(p.scope_id, p.newer_id, p.older_id) AS last
        WHERE (p.scope_id, p.newer_id) = (write.scope_id, target.id) AND last.relation IN ('settles', 'replaces')
        ORDER BY last.saved_at DESC LIMIT 1;
    ELSIF other_id IS NULL THEN
        SELECT link.* INTO decision FROM memories AS value, LATERAL (
            SELECT last.* FROM links, last_link(scope_id, newer_id, older_id) AS last
            WHERE (links.scope_id, links.newer_id) = (value.scope_id, value.id) AND links.relation IN ('conflicts', 'settles')
              AND NOT is_proposed(links.scope_id, links.newer_id, links.older_id)) AS link
        WHERE (value.scope_id, value.series_id) = (write.scope_id, target.series_id) AND link.relation = 'settles'
        ORDER BY link.saved_at DESC, link.newer_id DESC LIMIT 1;
    ELSE
        SELECT * INTO decision FROM last_link(write.scope_id, target.id, other.id)
        WHERE relation IN ('replaces', 'corrects', 'repeats', 'coexists', 'settles');
        expected := CASE other.kind WHEN 'turn' THEN replace(expected, 'replaces', 'corrects') ELSE expected END;
    END IF;

    IF decision.relation IS NULL THEN
        PERFORM refuse(409, 'There is nothing to undo: ' || CASE WHEN other_id IS NULL
            THEN 'no conflict on that memory stands settled. For a ruling, name both memories.'
            ELSE 'no decision stands on those two.' END);
    ELSIF expected <> decision.relation OR expected IN ('replaces', 'corrects') AND decision.newer_id <> target.id THEN
        PERFORM refuse(409, format('That cannot be undone: %s has since ruled otherwise.',
                                   (SELECT name FROM agents WHERE id = decision.writer_id)));
    END IF;
    PERFORM CASE WHEN decision.relation = 'settles' AND is_proposed(write.scope_id, decision.newer_id, decision.older_id)
                 THEN reopen_proposal(write, as_agent, decision) ELSE undo(write, as_agent, decision) END;
    RETURN finish_write(write, outcome(target, 'reopen'));
END $$;
