-- Erases, retires, restores, pins or unpins a selection, in the two calls that confirming.sql describes.

CREATE FUNCTION list_selection(as_agent text, asked jsonb, longest integer, token text, skipped integer, at_most integer)
RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
DECLARE
    chosen record := select_memories(as_agent, asked, longest);
    staying list_item[] := chosen.barred;
BEGIN
    IF asked ->> 'action' IN ('erase', 'retire') THEN
        staying := staying || ARRAY(
            SELECT item FROM unnest(left_beside(chosen.going)) AS item, cached(item.scope_id, item.id) AS t
            WHERE item.id NOT IN (SELECT id FROM unnest(chosen.barred)) AND (asked ->> 'action' = 'erase' OR NOT t.retired));
    END IF;
    RETURN page_of_list(chosen.going, token, skipped, at_most) || jsonb_build_object(
        'staying', cardinality(staying), 'barred', cardinality(chosen.barred),
        -- What was selected comes before what is only related.
        'stays', (described_items(chosen.barred, 0, at_most) || described_items(staying[cardinality(chosen.barred) + 1:], 0, at_most))[:at_most]);
END $$;

CREATE FUNCTION change_selection(as_agent text, asked jsonb, longest integer, token text) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    action CONSTANT text := asked ->> 'action';
    going list_item[] := (select_memories(as_agent, asked, longest)).going;
    writes write[];
    write write;
    ids bigint[];
    changed text[] := '{}';
    returned list_item[] := '{}';
BEGIN
    PERFORM require_same_list(token, going);
    -- Scopes are locked in one order, so two such calls cannot deadlock.
    writes := ARRAY(SELECT begin_write(caller(as_agent), CASE action WHEN 'erase' THEN 'erase' ELSE 'write' END, scope_id, action, NULL)
                    FROM (SELECT DISTINCT scope_id FROM unnest(going) ORDER BY 1) AS in_order);
    going := (select_memories(as_agent, asked, longest)).going;
    PERFORM require_same_list(token, going);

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
            PERFORM set_pins(write, ids, action = 'pin', NULL);
        ELSE
            returned := returned || ARRAY(
                SELECT (write.scope_id, id, 'returned', NULL, NULL)::list_item FROM unnest(flag_retired(write, ids, action = 'retire')) AS id);
        END CASE;
    END LOOP;
    RETURN totals_of(going) || jsonb_build_object('changed', changed, 'stays', described_items(returned, 0, longest));
END $$;
