-- Erases, retires, restores, pins or unpins a selection, in the two calls that confirming.sql describes.

-- Scopes are locked in one order, so two such calls cannot deadlock.
CREATE FUNCTION begin_writes(as_agent text, action text, going list_item[]) RETURNS write[] LANGUAGE sql
RETURN ARRAY(SELECT begin_write(caller(as_agent), CASE action WHEN 'erase' THEN 'erase' ELSE 'write' END, scope_id, action, NULL)
             FROM (SELECT DISTINCT scope_id FROM unnest(going) ORDER BY 1) AS in_order);

-- The other memories that retiring or restoring these would make current, or end. It sets their flags, asks the view
-- `timeline`, and rolls back, so the answer follows from the one definition of what is current. Unpinning closes proposals.
CREATE FUNCTION side_effects(as_agent text, action text, going list_item[]) RETURNS list_item[] LANGUAGE plpgsql AS $$
DECLARE
    others list_item[] := ARRAY(
        SELECT DISTINCT (m.scope_id, m.id, CASE WHEN holds(m.scope_id, m.id, clock_timestamp()) THEN 'displaced' ELSE 'returned' END,
                         NULL, NULL)::list_item
        FROM unnest(going) AS item, affected_by(item.scope_id, item.id) AS other, memory_at(item.scope_id, other) AS m
        WHERE action IN ('retire', 'restore') AND m.kind IN ('fact', 'entry', 'document') AND m.id NOT IN (SELECT id FROM unnest(going)));
BEGIN
    IF action = 'unpin' THEN
        RETURN ARRAY(SELECT DISTINCT (p.scope_id, p.newer_id, 'proposal', NULL, NULL)::list_item
                     FROM proposals AS p JOIN unnest(going) AS item ON (item.scope_id, item.id) = (p.scope_id, p.current_id)
                     WHERE p.scope_id = ANY (ARRAY(SELECT scope_id FROM unnest(going))) AND is_open);
    ELSIF others <> '{}' THEN
        PERFORM begin_writes(as_agent, action, going);
        UPDATE memories AS m SET retired_at = CASE action WHEN 'retire' THEN clock_timestamp() END
        FROM unnest(going) AS item WHERE (m.scope_id, m.id) = (item.scope_id, item.id);
        others := ARRAY(
            SELECT other FROM unnest(others) AS other,
                 LATERAL (SELECT holds FROM timeline WHERE (scope_id, id) = (other.scope_id, other.id) OFFSET 0) AS t
            WHERE (t.holds @> clock_timestamp()) = (why = 'returned'));
        RAISE SQLSTATE 'PD000';
    END IF;
    RETURN others;
EXCEPTION WHEN SQLSTATE 'PD000' THEN
    RETURN others;
END $$;

CREATE FUNCTION list_selection(as_agent text, asked jsonb, longest integer, token text, skipped integer, at_most integer)
RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    chosen record := select_memories(as_agent, asked, longest);
    others CONSTANT list_item[] := side_effects(as_agent, asked ->> 'action', chosen.going);
    staying list_item[] := chosen.barred;
BEGIN
    IF asked ->> 'action' IN ('erase', 'retire') THEN
        staying := staying || ARRAY(
            SELECT item FROM unnest(left_beside(chosen.going)) AS item, cached(item.scope_id, item.id) AS t
            WHERE item.id NOT IN (SELECT id FROM unnest(chosen.barred || others)) AND (asked ->> 'action' = 'erase' OR NOT t.retired));
    END IF;
    RETURN page_of_list(chosen.going, token, skipped, at_most, others) || jsonb_build_object(
        'others', described_items(others, 0, NULL), 'staying', cardinality(staying), 'barred', cardinality(chosen.barred),
        -- What was selected comes before what is only related.
        'stays', (described_items(chosen.barred, 0, at_most) || described_items(staying[cardinality(chosen.barred) + 1:], 0, at_most))[:at_most]);
END $$;

-- Undoes the writer's unpinning: each pin returns to its owner, and the proposals that it closed are open again.
CREATE FUNCTION give_back_pins(write write, memory_ids bigint[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    unpinnings CONSTANT pins[] := ARRAY(
        SELECT last FROM unnest(memory_ids) AS wanted, memory_at(write.scope_id, wanted) AS m,
                         pin_in_force(write.scope_id, m.series_id, NULL) AS last
        WHERE last.writer_id = write.writer_id);
    proposal proposals;
    by_proposer write := write;
BEGIN
    PERFORM set_pins(write, array_agg(m.id), true, NULL, before.writer_id)
    FROM unnest(memory_ids) AS wanted, memory_at(write.scope_id, wanted) AS m JOIN unnest(unpinnings) USING (series_id),
         LATERAL (SELECT writer_id FROM pins WHERE (scope_id, series_id) = (write.scope_id, m.series_id) AND pinned
                  ORDER BY saved_at DESC LIMIT 1) AS before
    GROUP BY before.writer_id;
    FOR proposal IN
        SELECT * FROM proposals WHERE scope_id = write.scope_id AND NOT lapsed AND (
            (SELECT series_id FROM memory_at(scope_id, older_id)), closed_at) IN (SELECT series_id, saved_at FROM unnest(unpinnings))
          AND (SELECT relation FROM last_link(scope_id, newer_id, older_id)) IN ('proposes', 'reopens')
    LOOP
        by_proposer.writer_id := proposal.writer_id;
        PERFORM add_links(by_proposer, ARRAY[proposal.newer_id], ARRAY[proposal.older_id], 'proposes', write.now);
    END LOOP;
END $$;

-- Undoes the rest of the writer's saving of these values: the conflicts that it closed are open again.
CREATE FUNCTION reopen_conflicts(write write, memory_ids bigint[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM add_links(write, array_agg(newer_id), array_agg(older_id), 'reopens', link.at), record_changes(write, 'reopen', array_agg(newer_id))
    FROM unnest(memory_ids) AS wanted, memory_at(write.scope_id, wanted) AS saved JOIN memories AS value USING (scope_id, series_id),
         LATERAL (SELECT * FROM link_periods WHERE (scope_id, newer_id) = (write.scope_id, value.id) OFFSET 0) AS link
    WHERE (link.saved_at, link.writer_id) = (saved.saved_at, write.writer_id) AND relation IN ('settles', 'answers') AND undone_at IS NULL
    GROUP BY link.at;
END $$;

CREATE FUNCTION change_selection(as_agent text, asked jsonb, longest integer, token text) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    action CONSTANT text := asked ->> 'action';
    is_undo CONSTANT boolean := asked -> 'undoing';
    before_locking CONSTANT list_item[] := (select_memories(as_agent, asked, longest)).going;
    writes CONSTANT write[] := begin_writes(as_agent, action, before_locking);
    going CONSTANT list_item[] := (select_memories(as_agent, asked, longest)).going;
    write write;
    ids bigint[];
    changed text[] := '{}';
BEGIN
    PERFORM require_same_list(token_for(before_locking), going);
    PERFORM require_same_list(token, going || side_effects(as_agent, action, going));
    FOREACH write IN ARRAY writes LOOP
        ids := ARRAY(
            SELECT m.id FROM unnest(going) AS item, memory_at(item.scope_id, item.id) AS m
            WHERE item.scope_id = write.scope_id AND CASE
                WHEN m.kind <> 'turn' OR action = 'erase' THEN true
                -- A conversation's own flag hides its turns.
                WHEN action = 'retire' THEN m.series_id NOT IN (SELECT id FROM unnest(going))
                ELSE m.retired_at IS NOT NULL END
            ORDER BY m.id);
        changed := changed || ARRAY(SELECT public_id FROM unnest(ids) AS one, memory_at(write.scope_id, one));
        CASE WHEN action = 'erase' THEN
            PERFORM erase(write, ids);
        WHEN action IN ('pin', 'unpin') THEN
            PERFORM give_back_pins(write, ids) WHERE is_undo AND action = 'pin';
            PERFORM set_pins(write, ids, action = 'pin', NULL);
        ELSE
            PERFORM reopen_conflicts(write, ids) WHERE is_undo AND action = 'retire';
            PERFORM flag_retired(write, ids, action = 'retire');
        END CASE;
    END LOOP;
    RETURN totals_of(going) || jsonb_build_object('changed', changed);
END $$;
