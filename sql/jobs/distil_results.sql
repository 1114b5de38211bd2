-- Saves what the distiller's model answered. The model only names what an item bears on. These rules decide what follows:
--
--   it replaces what the distiller saved earlier, and a fact's value. Another writer's value becomes a conflict
--   against a pin, that is a proposal, whatever its dates
--   against another writer's other memories, it is a likely pair, for that writer or a person to rule on
--   something temporary replaces nothing that is permanent, which would be lost when it expires
--
-- A result has `turns`, the `known` memories that it replaces, and remember's arguments as an `entry` and perhaps as a `fact`.

CREATE FUNCTION save_distilled(write write, sent jsonb, turn_ids bigint[]) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    saved CONSTANT jsonb := with_lasting(write, sent, remember_and_replace(write, sent || jsonb_build_object(
        'metadata', metadata_of_turn(write.scope_id, (SELECT max(turn) FROM unnest(turn_ids) AS turn)))));
    m CONSTANT memories := memory_with(write.scope_id, saved ->> 'id');
BEGIN
    -- What was already on file does not come from these turns.
    INSERT INTO distilled_from (scope_id, memory_id, turn_id)
    SELECT write.scope_id, m.id, unnest(turn_ids) WHERE m.saved_at = write.now ON CONFLICT DO NOTHING;
    RETURN CASE WHEN NOT saved ? 'proposed' THEN m.id END;
END $$;

-- An entry that gives notice of a change is saved in one write with that change. If the notice is outdated, the change is off,
-- and is retired. Returns the ids of those notices.
CREATE FUNCTION call_off(write write, outdated memories[]) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    coming record;
    notices text[] := '{}';
BEGIN
    FOR coming IN
        SELECT DISTINCT notice.public_id AS notice_id, change.public_id AS change_id FROM unnest(outdated) AS notice
        JOIN distilled_from AS source ON (source.scope_id, source.memory_id) = (notice.scope_id, notice.id)
        JOIN distilled_from AS sibling ON (sibling.scope_id, sibling.turn_id) = (source.scope_id, source.turn_id),
             memory_at(sibling.scope_id, sibling.memory_id) AS change
        WHERE (change.saved_at, change.at) = (notice.saved_at, notice.expires_at)
          AND pinned_against(write.scope_id, write.writer_id, ARRAY[notice.id, change.id]) = '{}'
    LOOP
        PERFORM set_retired((SELECT name FROM agents WHERE id = write.writer_id), coming.change_id, false, true, NULL);
        notices := notices || coming.notice_id;
    END LOOP;
    RETURN notices;
END $$;

CREATE FUNCTION save_result(write write, result jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    turn_ids CONSTANT bigint[] := ARRAY(SELECT jsonb_array_elements(result -> 'turns')::bigint);
    named CONSTANT bigint[] := ARRAY(SELECT jsonb_array_elements(result -> 'known')::bigint);
    said_at CONSTANT timestamptz := result #>> '{entry,at}';
    expiry CONSTANT timestamptz := result #>> '{entry,expires_at}';
    series bigint := fact_series(write.scope_id, result #>> '{fact,subject}', result #>> '{fact,predicate}');
    before CONSTANT memories := (SELECT m FROM value_at(write.scope_id, series, said_at) AS m WHERE holds(m.scope_id, m.id, said_at));
    is_same_value CONSTANT boolean := EXISTS (
        SELECT FROM facts WHERE (scope_id, id) = (write.scope_id, before.id) AND respelled(object) = respelled(result #>> '{fact,object}'));
    is_repeat CONSTANT boolean := is_same_value AND before.expires_at IS NOT DISTINCT FROM expiry;
    meets_pin CONSTANT boolean := pinned_against(write.scope_id, write.writer_id, array_remove(named || series, NULL)) <> '{}';
    -- An old chat that is read late outdates nothing that was said after it.
    outdated memories[] := ARRAY(
        SELECT m FROM unnest(named) AS wanted, memory_at(write.scope_id, wanted) AS m
        WHERE holds(m.scope_id, m.id, write.now) AND NOT (is_repeat AND m.id = before.id)
          AND (is_pinned(m.scope_id, m.id, NULL) OR m.at <= said_at AND (m.expires_at IS NOT NULL OR expiry IS NULL)));
    sent jsonb := coalesce(result -> 'fact', result -> 'entry');
    begins timestamptz := result ->> 'since';
    notices text[];
    replaces text[];
    saved bigint;
BEGIN
    IF is_repeat AND cardinality(outdated) = 0 THEN
        RETURN;
    ELSIF is_repeat OR expiry IS NOT NULL AND before.id IS NOT NULL AND before.expires_at IS NULL AND NOT (is_same_value OR meets_pin) THEN
        sent := result -> 'entry';
        series := NULL;
    END IF;
    notices := call_off(write, outdated);
    replaces := ARRAY(SELECT public_id FROM unnest(outdated)
                      WHERE writer_id = write.writer_id OR series_id = series OR is_pinned(scope_id, id, NULL));

    IF begins > greatest(said_at, write.now) AND (sent ? 'subject' OR replaces <> '{}') THEN
        -- No read shows it until it begins, so an entry tells of it meanwhile.
        PERFORM save_distilled(write, result -> 'entry' || jsonb_build_object('expires_at', begins, 'replaces', notices), turn_ids)
        WHERE NOT meets_pin;
        sent := sent || jsonb_build_object('at', begins);
        replaces := ARRAY(SELECT unnest(replaces) EXCEPT SELECT unnest(notices));
        outdated := ARRAY(SELECT m FROM unnest(outdated) AS m WHERE public_id <> ALL (notices));
    ELSIF begins <= write.now AND sent ? 'subject' THEN
        -- Dated before the value that it replaces, it would be history from the start.
        sent := sent || jsonb_build_object('at', greatest(begins, before.at, (SELECT max(at) FROM unnest(outdated))));
    END IF;
    saved := save_distilled(write, sent || jsonb_build_object('replaces', replaces), turn_ids);

    INSERT INTO similar_pairs (scope_id, newer_id, older_id, likeness, relation, confidence)
    SELECT write.scope_id, saved, id, 1, 'replaces', (SELECT marked_confidence FROM weights) FROM unnest(outdated)
    WHERE public_id <> ALL (replaces) AND id <> saved ON CONFLICT DO NOTHING;
END $$;

-- A person asked to forget something. It links their turn to what says it, for list_reviews, and erases nothing.
-- If the model named nothing, that is the best match for its words.
CREATE FUNCTION propose_forgetting(write write, worker text, result jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    request CONSTANT bigint := (SELECT max(turn::bigint) FROM jsonb_array_elements(result -> 'turns') AS turn);
    named bigint[] := ARRAY(
        SELECT id::bigint FROM jsonb_array_elements((result -> 'known') || (result -> 'turns')) AS id WHERE id::bigint <> request);
BEGIN
    IF named = '{}' THEN
        named := ARRAY(
            SELECT m.id FROM search_text(worker, (SELECT name FROM scopes WHERE id = write.scope_id), result ->> 'topic',
                                         '{"kinds": ["fact", "entry", "conversation"], "top_k": 5}') AS found,
                             memory_with(write.scope_id, found.id) AS m
            WHERE m.id < request ORDER BY found.seat LIMIT 1);
    END IF;
    IF named <> '{}' THEN
        PERFORM add_links(write, array_fill(request, ARRAY[cardinality(named)]), named, 'forgets', write.now);
        PERFORM record_changes(write, 'propose', ARRAY[request]);
    END IF;
END $$;
