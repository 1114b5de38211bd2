-- What change_memories would touch, and what it would leave. `action` is erase, retire, restore, pin or unpin.

-- Every memory of a scope that passes the filters and has the words. Turns are judged one by one, so a filter on a day
-- or an agent takes no more of a conversation than it names.
CREATE FUNCTION selected_by(in_scope integer, action text, filters filters, words text, only_retired boolean)
RETURNS list_item[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        WITH worded AS MATERIALIZED (
            SELECT * FROM having_words(in_scope, words) WHERE words IS NOT NULL
            UNION ALL
            SELECT id, NULL FROM memories WHERE scope_id = in_scope AND words IS NULL
        ), passing AS MATERIALIZED (
            SELECT m.id, m.kind, m.series_id, word
            FROM worded, memory_at(in_scope, worded.id) AS m, cached(in_scope, worded.id) AS t
            WHERE m.erased_at IS NULL AND (t.valid_from <= filters.as_of) IS NOT FALSE
              AND CASE WHEN only_retired OR action = 'restore' THEN t.retired
                       WHEN action = 'erase' THEN true
                       WHEN t.retired OR action <> 'retire' AND m.kind IN ('turn', 'conversation') THEN false
                       WHEN filters.include_history OR m.kind IN ('turn', 'conversation') THEN true
                       ELSE t.is_counted AND coalesce(t.holds @> filters.as_of, end_of(t.holds) > filters.instant) END
              -- A conversation passes whole only by its title or path, or if it has no turns to judge.
              AND CASE WHEN m.kind <> 'conversation' THEN true
                       ELSE NOT EXISTS (SELECT FROM turns_in(in_scope, m.id) AS turn
                                        WHERE words IS NULL OR NOT is_wanted(in_scope, turn.id, filters) OR filters.as_of IS NOT NULL) END
              AND is_wanted(in_scope, m.id, filters)
        )
        SELECT (in_scope, id, 'match', word, NULL)::list_item FROM passing
        UNION
        -- A turn comes back only with its conversation.
        SELECT (in_scope, series_id, 'match', NULL, NULL)::list_item FROM passing WHERE action = 'restore' AND kind = 'turn');
END $$;

-- These, and what the action takes with them. Each is there once, and none that it would not change.
-- Undoing a pin spares its repeats' own pins.
CREATE FUNCTION touched_by(action text, named list_item[], all_versions boolean, is_undo boolean)
RETURNS list_item[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    touched list_item[];
BEGIN
    IF action IN ('pin', 'unpin') THEN
        RETURN ARRAY(
            SELECT DISTINCT ON (m.series_id)
                   (m.scope_id, m.id, CASE m.id WHEN item.id THEN 'match' ELSE 'related' END, item.word, NULL)::list_item
            FROM unnest(named) AS item, memory_at(item.scope_id, item.id) AS target,
                 unnest(covered_by_pin(target, action = 'pin' OR is_undo IS TRUE)) AS covered, memory_at(item.scope_id, covered) AS m
            WHERE m.erased_at IS NULL AND is_pinned(m.scope_id, m.id, NULL) <> (action = 'pin')
            ORDER BY m.series_id, m.id DESC, m.id <> item.id);
    END IF;
    touched := ARRAY(
        WITH whole AS MATERIALIZED (
            SELECT DISTINCT m.scope_id, m.series_id, m.kind = 'conversation' AS is_conversation
            FROM unnest(named) AS item, memory_at(item.scope_id, item.id) AS m
            WHERE CASE m.kind WHEN 'conversation' THEN action = 'erase' OR (m.retired_at IS NULL) = (action = 'retire')
                              WHEN 'turn' THEN false ELSE all_versions END
        ), reached AS MATERIALIZED (
            SELECT scope_id, id, why, word, 1 AS rank FROM unnest(named) AS item, LATERAL (
                SELECT retired_at FROM memory_at(item.scope_id, item.id)) AS m
            WHERE action = 'erase' OR (retired_at IS NULL) = (action = 'retire')
            UNION ALL
            -- A conversation's own flag hides its turns, so those that come and go with it have none.
            SELECT scope_id, id, CASE WHEN is_conversation THEN 'conversation' ELSE 'version' END, NULL, 2 FROM whole, LATERAL (
                SELECT id, retired_at FROM memories WHERE (scope_id, series_id) = (whole.scope_id, whole.series_id) OFFSET 0) AS m
            WHERE action = 'erase' OR (retired_at IS NULL) = (action = 'retire' OR is_conversation)
        )
        SELECT DISTINCT ON (item.id) (item.scope_id, item.id, why, word, NULL)::list_item
        FROM (TABLE reached
              UNION ALL
              -- Turns that have outlived keep_turns_days count here too.
              SELECT scope_id, memory_id, 'distilled', NULL, 3 FROM reached, LATERAL (
                  SELECT memory_id FROM distilled_from WHERE (scope_id, turn_id) = (reached.scope_id, reached.id) OFFSET 0) AS d
              WHERE action = 'erase') AS item, memory_at(item.scope_id, item.id) AS m
        WHERE m.erased_at IS NULL AND CASE action WHEN 'restore' THEN NOT is_unsaved_proposal(m)
                                                  WHEN 'retire' THEN (SELECT NOT retired FROM cached(m.scope_id, m.id)) ELSE true END
        ORDER BY item.id, rank);
    RETURN CASE action WHEN 'restore' THEN touched ELSE with_emptied(touched) END;
END $$;

-- Why an agent cannot do this to a memory. NULL if it can.
CREATE FUNCTION obstacle_to(action text, agent agents, m memories) RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN CASE
        WHEN action = 'erase' THEN NULL
        WHEN action = 'pin' AND (m.kind IN ('turn', 'conversation') OR m.retired_at IS NOT NULL OR m.expires_at <= clock_timestamp())
            THEN 'unpinnable'
        WHEN pinned_against(m.scope_id, agent.id, ARRAY[m.id], action = 'pin') <> '{}' THEN 'pinned' END;
END $$;

-- What is left beside these, and may say the same.
CREATE FUNCTION left_beside(going list_item[]) RETURNS list_item[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        WITH series AS MATERIALIZED (
            SELECT m.scope_id, min(m.id) AS first_id, array_agg(m.id) AS ids
            FROM unnest(going) AS item, memory_at(item.scope_id, item.id) AS m GROUP BY m.scope_id, m.series_id
        ), beside AS (
            SELECT other.scope_id, other.id, CASE WHEN other.kind = 'turn' THEN 'source'
                                                  WHEN other.series_id = target.series_id THEN 'version' ELSE 'related' END AS why
            FROM series, memory_at(series.scope_id, first_id) AS target, left_by_erasure(target, ids) AS other
            WHERE target.kind <> 'conversation' OR other.series_id <> target.series_id
            UNION ALL
            SELECT same.scope_id, same.id, 'repeat'
            FROM (SELECT t.scope_id, min(t.id) AS id FROM unnest(going) AS item, cached(item.scope_id, item.id) AS t
                  WHERE repeats_id IS NOT NULL GROUP BY t.scope_id, repeats_id) AS one, repeats_of(one.scope_id, one.id, 'infinity') AS same
            WHERE (SELECT erased_at IS NULL FROM memory_at(same.scope_id, same.id))
        )
        SELECT DISTINCT ON (id) (scope_id, id, why, NULL, NULL)::list_item FROM beside
        WHERE id NOT IN (SELECT id FROM unnest(going)) ORDER BY id, why <> 'version', why <> 'repeat');
END $$;

-- `asked` has the action, and either ids or a scope with filters. `barred` is what was selected but cannot be changed.
CREATE FUNCTION select_memories(as_agent text, asked jsonb, longest integer, OUT going list_item[], OUT barred list_item[])
LANGUAGE plpgsql STABLE AS $$
DECLARE
    agent CONSTANT agents := caller(as_agent);
    action CONSTANT text := asked ->> 'action';
    act CONSTANT text := CASE action WHEN 'erase' THEN 'erase' ELSE 'write' END;
    filters filters;
    named list_item[];
    allowed integer[];
BEGIN
    IF asked ->> 'ids' IS NOT NULL THEN
        named := ARRAY(SELECT DISTINCT (m.scope_id, m.id, 'match', NULL, NULL)::list_item
                       FROM jsonb_array_elements_text(asked -> 'ids') AS wanted, readable_memory(agent, wanted) AS m
                       WHERE m.erased_at IS NULL);
    ELSE
        filters := read_filters(as_agent, asked ->> 'scope', asked -> 'filters');
        IF asked ->> 'scope' !~ '[,*]' THEN
            PERFORM require(agent, act, scope_name(asked ->> 'scope'));
        END IF;
        named := ARRAY(SELECT item FROM unnest(filters.scope_ids) AS in_scope,
                                        unnest(selected_by(in_scope, action, filters, asked ->> 'words', (asked -> 'retired')::boolean)) AS item);
    END IF;
    allowed := ARRAY(SELECT id FROM scopes WHERE id = ANY (ARRAY(SELECT DISTINCT scope_id FROM unnest(named))) AND may(agent, act, name));
    PERFORM require(agent, act, name) FROM scopes WHERE id = (named[1]).scope_id AND allowed = '{}';
    barred := ARRAY(SELECT (scope_id, id, 'rights', word, NULL)::list_item FROM unnest(named) WHERE scope_id <> ALL (allowed));
    going := ARRAY(SELECT item FROM unnest(named) AS item WHERE scope_id = ANY (allowed));
    IF cardinality(going) <= longest THEN
        going := touched_by(action, going, (asked -> 'all_versions')::boolean, (asked -> 'undoing')::boolean);
    END IF;
    IF cardinality(going) > longest THEN
        PERFORM refuse(413, format('That is at least %s memories, and one action takes %s, so nothing was changed. '
                                   'Narrow the filters. To erase a whole scope, use erase_scope.', cardinality(going), longest));
    END IF;
    SELECT array_agg(item) FILTER (WHERE obstacle IS NULL),
           barred || array_agg((item.scope_id, item.id, obstacle, item.word, NULL)::list_item) FILTER (WHERE obstacle IS NOT NULL)
    INTO going, barred
    FROM unnest(going) AS item, memory_at(item.scope_id, item.id) AS m, obstacle_to(action, agent, m) AS obstacle;
    going := coalesce(going, '{}');
END $$;
