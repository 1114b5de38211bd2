-- Forgetting a topic is the two calls that confirming.sql describes: list_topic, and then forget_topic.

-- The matches, and what goes with them. Each memory is there once, with the first of its reasons.
CREATE FUNCTION with_consequences(in_scope integer, matches topic_match[]) RETURNS list_item[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        WITH saying AS MATERIALIZED (
            SELECT id, why, word, passage, 1 AS rank FROM unnest(matches)
            UNION ALL
            SELECT same.id, 'repeat', NULL, NULL, 2
            FROM (SELECT DISTINCT repeats_id FROM unnest(matches) AS m, cached(in_scope, m.id)) AS label, LATERAL (
                SELECT id FROM timeline_cache WHERE (scope_id, repeats_id) = (in_scope, label.repeats_id) OFFSET 0) AS same
            -- A label outlasts the ruling that made it.
            WHERE CASE WHEN same.id NOT IN (SELECT id FROM unnest(matches)) THEN EXISTS (
                SELECT FROM repeats_of(in_scope, same.id, 'infinity') WHERE id IN (SELECT id FROM unnest(matches))) END
            UNION ALL
            -- "Forget my illness" and the memory that the distiller took it to mean go together.
            SELECT side, 'request', NULL, NULL, 2 FROM link_periods, unnest(ARRAY[newer_id, older_id]) AS side
            WHERE (scope_id, relation) = (in_scope, 'forgets') AND undone_at IS NULL
              AND ARRAY[newer_id, older_id] && ARRAY(SELECT id FROM unnest(matches))
        ), said AS MATERIALIZED (
            TABLE saying
            UNION ALL
            SELECT turn_id, 'source', NULL, NULL, 3 FROM distilled_from AS d, memory_at(in_scope, turn_id) AS turn
            WHERE d.scope_id = in_scope AND memory_id = ANY (ARRAY(SELECT id FROM saying)) AND turn.erased_at IS NULL
            UNION ALL
            SELECT turn.id, 'conversation', NULL, NULL, 4 FROM unnest(matches) AS m, LATERAL (
                SELECT id FROM memories WHERE (scope_id, series_id) = (in_scope, m.id) AND kind = 'turn' OFFSET 0) AS turn
        )
        SELECT DISTINCT ON (id) (in_scope, id, why, word, passage)::list_item
        FROM (TABLE said
              UNION ALL
              -- A conversation also stands for its turns that have outlived keep_turns_days.
              SELECT memory_id, 'distilled', NULL, NULL, 5 FROM distilled_from
              WHERE scope_id = in_scope AND turn_id = ANY (ARRAY(SELECT id FROM said))) AS reasons
        WHERE (SELECT erased_at IS NULL FROM memory_at(in_scope, reasons.id)) ORDER BY id, rank, why);
END $$;

CREATE FUNCTION list_topic(
    as_agent text, scope text, topic text, query_vector halfvec, given jsonb, longest integer, token text, skipped integer, at_most integer)
RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
DECLARE
    in_scope CONSTANT integer := (SELECT id FROM scopes WHERE name = scope_name(scope));
    listed list_item[];
BEGIN
    PERFORM require(caller(as_agent), 'erase', scope_name(scope));
    listed := with_emptied(with_consequences(in_scope, topic_matches(in_scope, topic, query_vector, read_options(given))));
    IF cardinality(listed) > longest THEN
        PERFORM refuse(413, format('topic: it would erase %s memories, and a list may have %s. Name a narrower one, or use erase_scope.',
                                   cardinality(listed), longest));
    END IF;
    RETURN page_of_list(listed, token, skipped, at_most);
END $$;

CREATE FUNCTION forget_topic(
    as_agent text, scope text, topic text, query_vector halfvec, given jsonb, token text, keep text[], request_id text)
RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    write CONSTANT write := begin_write(caller(as_agent), 'erase', scope, 'forget_topic', request_id, (token || keep)::text);
    in_scope CONSTANT integer := write.scope_id;
    matches topic_match[];
    listed list_item[];
    kept bigint[];
    erasing bigint[];
BEGIN
    IF write.earlier_outcome IS NOT NULL THEN
        RETURN write.earlier_outcome;
    END IF;
    matches := topic_matches(in_scope, topic, query_vector, read_options(given));
    listed := with_emptied(with_consequences(in_scope, matches));
    PERFORM require_same_list(token, listed);
    kept := ARRAY(SELECT (memory_with(in_scope, id)).id FROM unnest(keep) AS id);
    PERFORM refuse(400, format('keep[%s]: it is not in the list, so nothing was erased.', place - 1), jsonb_build_object('item', place - 1))
    FROM unnest(kept) WITH ORDINALITY AS named (id, place) WHERE id IS NULL OR id NOT IN (SELECT id FROM unnest(listed));

    -- Keeping a conversation keeps the turns that were listed only because they are in it.
    matches := ARRAY(SELECT item FROM unnest(matches) AS item, memory_at(in_scope, item.id) AS m
                     WHERE m.kind <> 'conversation' OR m.id <> ALL (kept));
    listed := ARRAY(SELECT item FROM unnest(with_consequences(in_scope, matches)) AS item WHERE id <> ALL (kept));
    erasing := ARRAY(SELECT id FROM unnest(with_emptied(listed)) WHERE id <> ALL (kept));
    PERFORM refuse(400, format('keep: the turn %s cannot stay without its conversation, so nothing was erased. Keep %s too.',
                               turn.public_id, conversation.public_id), jsonb_build_object('item', place - 1))
    FROM unnest(kept) WITH ORDINALITY AS named (id, place), memory_at(in_scope, named.id) AS turn,
         memory_at(in_scope, turn.series_id) AS conversation
    WHERE turn.kind = 'turn' AND conversation.id = ANY (erasing);

    PERFORM erase(write, erasing);
    RETURN finish_write(write, tally(in_scope, erasing));
END $$;
