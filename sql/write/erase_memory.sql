-- Erasure deletes content and all that was derived from it. Nothing else holds a copy: links, stored
-- outcomes and the feed refer to text by id. erasures.sql keeps it from coming back.

CREATE FUNCTION tally(in_scope integer, memory_ids bigint[]) RETURNS jsonb LANGUAGE sql STABLE
RETURN (SELECT jsonb_build_object('erased', count(*), 'counts', by_kind(array_agg(kind)))
        FROM memories WHERE scope_id = in_scope AND id = ANY (memory_ids));

CREATE FUNCTION erase(write write, memory_ids bigint[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    touched_series CONSTANT bigint[] := ARRAY(
        SELECT DISTINCT series_id FROM memories WHERE scope_id = write.scope_id AND id = ANY (memory_ids));
    emptied_series bigint[];
    request_marks bytea[];
BEGIN
    PERFORM record_erasure(write.scope_id, memory_ids, write.now);
    PERFORM forget_reads(write.scope_id, memory_ids);
    PERFORM drop_passages(write.scope_id, memory_ids);
    DELETE FROM facts WHERE scope_id = write.scope_id AND id = ANY (memory_ids);
    DELETE FROM entries WHERE scope_id = write.scope_id AND id = ANY (memory_ids);
    DELETE FROM documents WHERE scope_id = write.scope_id AND id = ANY (memory_ids);
    DELETE FROM turns WHERE scope_id = write.scope_id AND id = ANY (memory_ids);
    PERFORM erase_metadata(write.scope_id, memory_ids);
    UPDATE memories SET erased_at = write.now, lasting = NULL WHERE scope_id = write.scope_id AND id = ANY (memory_ids);
    PERFORM refresh_timeline(write.scope_id, memory_ids);
    DELETE FROM distilled_from WHERE scope_id = write.scope_id AND memory_id = ANY (memory_ids);
    DELETE FROM similar_pairs WHERE scope_id = write.scope_id AND newer_id = ANY (memory_ids);
    DELETE FROM similar_pairs WHERE scope_id = write.scope_id AND older_id = ANY (memory_ids);
    DELETE FROM jobs WHERE scope_id = write.scope_id AND memory_id = ANY (memory_ids);
    DELETE FROM jobs WHERE scope_id = write.scope_id AND other_id = ANY (memory_ids) AND other_id <> 0;
    -- A digest would confirm a guess at the text. A request that changed nothing names its memory too.
    WITH emptied AS (
        UPDATE requests SET content = NULL WHERE ctid = ANY (ARRAY(
            SELECT r.ctid FROM requests AS r, jsonb_array_elements_text(r.outcome -> 'memory_ids') AS named
            WHERE r.scope_id = write.scope_id AND r.content IS NOT NULL AND named::bigint IN (SELECT unnest(memory_ids))))
        RETURNING digest
    )
    SELECT array_agg(request_mark((SELECT name FROM scopes WHERE id = write.scope_id), digest)) INTO request_marks FROM emptied;
    PERFORM add_marks(request_marks, write.now);
    DELETE FROM sources WHERE scope_id = write.scope_id AND id = ANY (memory_ids);

    emptied_series := ARRAY(
        SELECT series FROM unnest(touched_series) AS series WHERE NOT EXISTS (
            SELECT FROM memories WHERE (scope_id, series_id) = (write.scope_id, series) AND erased_at IS NULL OFFSET 0));
    DELETE FROM pins WHERE scope_id = write.scope_id AND series_id = ANY (emptied_series);
    -- A path is text too, and goes with the last thing stored at it.
    DELETE FROM paths WHERE scope_id = write.scope_id AND series_id = ANY (emptied_series);

    -- A conversation's record stands for its turns.
    PERFORM record_changes(write, 'erase', ARRAY(
        SELECT id FROM memories AS m
        WHERE scope_id = write.scope_id AND id = ANY (memory_ids)
          AND (kind <> 'turn' OR (SELECT erased_at IS NULL FROM memory_at(m.scope_id, m.series_id)))
        ORDER BY id));
END $$;

-- What erasing a memory takes: the versions or turns that its id stands for, and what was distilled from them.
CREATE FUNCTION covered_by_erasure(target memories, all_versions boolean) RETURNS bigint[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    named CONSTANT bigint[] := ARRAY(SELECT id FROM versions_of(target, all_versions OR target.kind = 'conversation'));
BEGIN
    IF named = '{}' THEN
        PERFORM refuse_unknown_id();
    END IF;
    -- A conversation also stands for its turns that have outlived keep_turns_days.
    RETURN named || ARRAY(SELECT DISTINCT memory_id FROM distilled_from WHERE scope_id = target.scope_id AND turn_id = ANY (named || ARRAY(
        SELECT id FROM memories WHERE target.kind = 'conversation' AND (scope_id, series_id) = (target.scope_id, target.id))));
END $$;

-- What it leaves that may say the same. Callers take one more than the 100 that a reply lists, to know that there are more.
CREATE FUNCTION left_by_erasure(target memories, erasing bigint[]) RETURNS SETOF memories LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY
    SELECT * FROM (
        SELECT * FROM versions_of(target, true)
        UNION ALL
        SELECT turn.* FROM (SELECT DISTINCT turn_id FROM distilled_from WHERE scope_id = target.scope_id AND memory_id = ANY (erasing)) AS source,
                           memory_at(target.scope_id, turn_id) AS turn
        UNION ALL
        SELECT * FROM pruned_copies(target, erasing) WHERE series_id <> target.series_id OR kind = 'turn'
        UNION ALL
        -- A repeat was hidden behind this one, and what it replaced or was replaced by may say much the same.
        SELECT m.* FROM (
            SELECT same.id FROM unnest(erasing) AS version, LATERAL (
                SELECT id FROM repeats_of(target.scope_id, version, 'infinity') LIMIT 101) AS same
            WHERE target.kind IN ('fact', 'entry')
            UNION
            -- A ruling that has lapsed counts too: a memory is often retired before it is erased.
            SELECT other_id FROM unnest(erasing) AS version, links_of(target.scope_id, version)
            WHERE (link).is_ruling AND (link).relation <> 'coexists' AND (link).undone_at IS NULL
        ) AS related (id), memory_at(target.scope_id, related.id) AS m
        WHERE m.series_id <> target.series_id
        UNION ALL
        -- What it corrected is current again.
        SELECT corrected.* FROM link_periods AS link, memory_at(link.scope_id, link.older_id) AS corrected
        WHERE link.scope_id = target.scope_id AND newer_id = ANY (erasing) AND saved_with_entry
          AND corrected.kind NOT IN ('fact', 'entry')
        UNION ALL
        SELECT wording.* FROM link_periods AS link, memory_at(link.scope_id, link.newer_id) AS fix, versions_of(fix, true) AS wording
        WHERE link.scope_id = target.scope_id AND older_id = ANY (erasing) AND saved_with_entry AND wording.id >= fix.id) AS other
    WHERE erased_at IS NULL AND id NOT IN (SELECT unnest(erasing));
END $$;

CREATE FUNCTION erase_memory(
    as_agent text, target_id text, all_versions boolean, request_id text, if_newest text DEFAULT NULL)
RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    agent CONSTANT agents := caller(as_agent);
    target CONSTANT memories := readable_memory(agent, target_id);
    write CONSTANT write := begin_write(
        agent, 'erase', target.scope_id, 'erase_memory', request_id, concat_ws(' ', target_id, all_versions));
    erasing bigint[];
    remaining text[];
BEGIN
    IF write.earlier_outcome IS NOT NULL THEN
        RETURN write.earlier_outcome;
    END IF;
    erasing := covered_by_erasure(target, all_versions);
    IF if_newest IS NOT NULL AND (readable_memory(agent, if_newest)).id < ANY (erasing) THEN
        PERFORM refuse(409, 'It has gained a version, a turn or a distilled memory since it was counted. Count it again.');
    END IF;
    remaining := ARRAY(SELECT public_id FROM left_by_erasure(target, erasing) LIMIT 101);
    PERFORM erase(write, erasing);
    RETURN finish_write(write, outcome(target, 'erase') || tally(write.scope_id, erasing)
                               || jsonb_build_object('remaining', remaining));
END $$;

-- The totals that erasing these would give. What several of them cover counts once.
CREATE FUNCTION count_erasure(as_agent text, ids text[], all_versions boolean) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
DECLARE
    agent CONSTANT agents := caller(as_agent);
    targets CONSTANT memories[] := ARRAY(SELECT readable_memory(agent, id) FROM unnest(ids) AS id);
BEGIN
    PERFORM require(agent, 'erase', name) FROM scopes WHERE id IN (SELECT scope_id FROM unnest(targets));
    RETURN (
        WITH named AS MATERIALIZED (
            SELECT target::memories, covered_by_erasure(target, all_versions) AS erasing FROM unnest(targets) AS target
        ), covered AS (
            SELECT DISTINCT m.id, m.public_id, m.kind
            FROM named, unnest(erasing) AS wanted, memory_at((target).scope_id, wanted) AS m
        )
        SELECT jsonb_build_object(
                   'erased', count(*), 'counts', by_kind(array_agg(kind)),
                   'newest', (SELECT public_id FROM covered ORDER BY id DESC LIMIT 1),
                   'remaining', ARRAY(
                       SELECT DISTINCT public_id FROM (
                           SELECT other.public_id FROM named, left_by_erasure(target, erasing) AS other
                           WHERE other.id NOT IN (SELECT id FROM covered) LIMIT 101) AS others))
        FROM covered);
END $$;
