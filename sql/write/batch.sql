-- Several writes in one transaction. Each is the ordinary write, and the first that is refused undoes them all.

-- Refuses again what was just caught, naming its place in the list.
CREATE FUNCTION refuse_item(list text, place integer, state text, message text, details text)
RETURNS void LANGUAGE sql
RETURN refuse(right(state, 3)::integer, format('%s[%s]: %s Nothing was changed.', list, place, message),
              jsonb_build_object('field', list, 'item', place, 'reason', message) || details::jsonb);

CREATE FUNCTION remember_many(as_agent text, scope text, items jsonb, request_id text, request_digest text)
RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    write CONSTANT write := begin_write(caller(as_agent), 'write', scope, 'remember_many', request_id, request_digest);
    whole jsonb := write.earlier_outcome;
    results jsonb := '[]';
    item jsonb;
    details text;
BEGIN
    IF whole IS NULL THEN
        BEGIN
            FOR item IN SELECT jsonb_array_elements(items) LOOP
                results := results || (remember(as_agent, scope, item) - 'closed');
            END LOOP;
        EXCEPTION WHEN SQLSTATE 'PR000' THEN
            GET STACKED DIAGNOSTICS details = PG_EXCEPTION_DETAIL;
            PERFORM refuse_item('items', jsonb_array_length(results), SQLSTATE, SQLERRM, details);
        END;
        whole := finish_write(write, jsonb_build_object(
            'results', results, 'memory_ids', jsonb_path_query_array(results, '$[*].memory_ids[*]')));
    END IF;
    RETURN to_jsonb(ARRAY(SELECT with_closed(result) FROM jsonb_array_elements(whole -> 'results') AS result));
END $$;

-- Retires, restores or erases these ids, which may be in several scopes. Returns the outcome of each.
CREATE FUNCTION change_many(as_agent text, action text, ids text[], all_versions boolean, request_id text, if_newest text)
RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    agent CONSTANT agents := caller(as_agent);
    act CONSTANT text := CASE action WHEN 'erase' THEN 'erase' ELSE 'write' END;
    targets memories[];
    place integer;
    in_scope integer;
    write write;
    results jsonb := '[]';
    details text;
BEGIN
    FOR n IN 1 .. cardinality(ids) LOOP
        place := n - 1;
        targets[n] := readable_memory(agent, ids[n]);
        PERFORM require(agent, act, name) FROM scopes WHERE id = targets[n].scope_id;
    END LOOP;
    place := NULL;
    -- Scopes are locked in one order, so two such calls cannot deadlock. The first remembers the request.
    FOR in_scope IN SELECT DISTINCT scope_id FROM unnest(targets) ORDER BY 1 LOOP
        IF write.scope_id IS NULL THEN
            write := begin_write(agent, act, in_scope, action || '_many', request_id, concat_ws(' ', ids, all_versions));
        ELSE
            PERFORM begin_write(agent, act, in_scope, action, NULL);
        END IF;
    END LOOP;
    IF write.earlier_outcome IS NOT NULL THEN
        RETURN write.earlier_outcome -> 'results';
    END IF;

    FOR n IN 1 .. cardinality(ids) LOOP
        place := n - 1;
        results := results || CASE
            WHEN action <> 'erase' THEN set_retired(as_agent, ids[n], all_versions, action = 'retire', NULL)
            -- An earlier id of this call covered it.
            WHEN (SELECT erased_at >= write.now FROM memory_at(targets[n].scope_id, targets[n].id))
                THEN outcome(targets[n], 'erase') || tally(NULL, '{}') || '{"remaining": []}'
            ELSE erase_memory(as_agent, ids[n], all_versions, NULL, if_newest) END;
    END LOOP;
    IF action = 'erase' THEN
        results := to_jsonb(ARRAY(
            SELECT result || jsonb_build_object('remaining', ARRAY(
                SELECT other FROM jsonb_array_elements_text(result -> 'remaining') AS other
                WHERE (SELECT erased_at IS NULL FROM memories WHERE public_id = other)))
            FROM jsonb_array_elements(results) AS result));
    END IF;
    RETURN finish_write(write, jsonb_build_object('results', results)) -> 'results';
EXCEPTION WHEN SQLSTATE 'PR000' THEN
    IF place IS NULL THEN
        RAISE;
    END IF;
    GET STACKED DIAGNOSTICS details = PG_EXCEPTION_DETAIL;
    PERFORM refuse_item('ids', place, SQLSTATE, SQLERRM, details);
END $$;
