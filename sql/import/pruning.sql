-- Pruning retires what an origin saved and no longer has, and restores it if it comes back. It never takes what an
-- agent saved, nor restores what an agent retired, and it leaves alone what another agent has pinned.

-- The versions or turns of a note that an origin saved, and a conversation's own row.
CREATE FUNCTION owned_by(in_scope integer, series bigint, its_origin bytea)
RETURNS TABLE (id bigint, kind kind, retired boolean, pruned boolean) LANGUAGE sql STABLE AS $$
    SELECT m.id, m.kind, m.retired_at IS NOT NULL, source.pruned FROM memories AS m, source_of(m, its_origin) AS source
    WHERE (m.scope_id, m.series_id) = (in_scope, series) AND source.owned
$$;

-- Retires those that are `gone`, and restores any other that the origin had pruned. True if anything changed.
CREATE FUNCTION set_pruned(write write, series bigint, its_origin bytea, gone bigint[])
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    leaving bigint[];
    coming_back bigint[];
BEGIN
    SELECT coalesce(array_agg(id) FILTER (WHERE NOT retired AND id IN (SELECT unnest(gone))), '{}'),
           coalesce(array_agg(id) FILTER (WHERE pruned AND id NOT IN (SELECT unnest(gone))), '{}')
    INTO leaving, coming_back FROM owned_by(write.scope_id, series, its_origin);
    IF leaving || coming_back = '{}' OR pinned_against(write.scope_id, write.writer_id, leaving || coming_back) <> '{}' THEN
        RETURN false;
    END IF;

    UPDATE memories SET retired_at = CASE WHEN id IN (SELECT unnest(leaving)) THEN write.now END
    WHERE scope_id = write.scope_id AND id = ANY (leaving || coming_back);
    UPDATE sources SET pruned = id IN (SELECT unnest(leaving))
    WHERE scope_id = write.scope_id AND id = ANY (leaving || coming_back) AND origin = its_origin;
    PERFORM refresh_timeline(write.scope_id, leaving || coming_back);
    PERFORM record_changes(write, 'retire', leaving);
    PERFORM record_changes(write, 'restore', coming_back);
    RETURN true;
END $$;

-- The notes that an origin keeps alive, other than those at `kept` paths.
CREATE FUNCTION prunable_paths(as_agent text, scope text, origin_name text, kept text[])
RETURNS TABLE (note_path text, is_held_by_pin boolean) LANGUAGE plpgsql STABLE AS $$
DECLARE
    agent CONSTANT agents := caller(as_agent);
    in_scope CONSTANT integer := (SELECT id FROM scopes WHERE name = scope_name(scope));
BEGIN
    PERFORM require(agent, 'write', scope_name(scope));
    RETURN QUERY
    SELECT p.path, bool_and(pinned_against(in_scope, agent.id, ARRAY[m.id]) <> '{}')
    FROM sources JOIN memories AS m USING (scope_id, id) JOIN paths AS p USING (scope_id, series_id)
    WHERE (scope_id, origin) = (in_scope, origin_digest(agent, origin_name)) AND owned
      AND p.series_id NOT IN (SELECT series_id FROM unnest(kept) AS wanted, places_of(in_scope, wanted))
      AND CASE m.kind
          WHEN 'turn' THEN NOT (SELECT retired FROM cached(m.scope_id, m.id))
          -- A version that an agent has saved over is history already, and the note is the agent's.
          WHEN 'document' THEN m.id = (SELECT id FROM latest_version(m.scope_id, m.series_id)) END
    GROUP BY 1 ORDER BY 1;
END $$;

CREATE FUNCTION prune_path(as_agent text, scope text, origin_name text, note_path text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    agent CONSTANT agents := caller(as_agent);
    write CONSTANT write := begin_write(agent, 'write', scope, 'prune', NULL);
    its_origin CONSTANT bytea := origin_digest(agent, origin_name);
    series CONSTANT bigint := (SELECT series_id FROM paths WHERE (scope_id, path) = (write.scope_id, note_path));
    is_shared CONSTANT boolean := EXISTS (
        SELECT id FROM memories WHERE (scope_id, series_id) = (write.scope_id, series) AND erased_at IS NULL
        EXCEPT SELECT id FROM owned_by(write.scope_id, series, its_origin));
BEGIN
    -- A conversation is retired as one. If others have added to it, it stays, and only this origin's turns go.
    RETURN set_pruned(write, series, its_origin, ARRAY(
        SELECT id FROM owned_by(write.scope_id, series, its_origin)
        WHERE CASE kind WHEN 'conversation' THEN NOT is_shared WHEN 'turn' THEN is_shared OR retired ELSE true END));
END $$;

-- A path holds one kind. When a file changes between document and transcript, what it was is retired and moved
-- aside, unless an agent has added to it, retired it or pinned it.
CREATE FUNCTION vacate_path(write write, its_origin bytea, wanted text, new_kind kind)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    series CONSTANT bigint := (SELECT series_id FROM path_at(write.scope_id, wanted) WHERE kind <> new_kind);
BEGIN
    IF series IS NULL OR pinned_against(write.scope_id, write.writer_id, ARRAY[series]) <> '{}' OR EXISTS (
        SELECT id FROM memories WHERE (scope_id, series_id) = (write.scope_id, series) AND erased_at IS NULL
        EXCEPT SELECT id FROM owned_by(write.scope_id, series, its_origin) WHERE pruned OR NOT retired OR kind = 'turn')
    THEN
        RETURN;
    END IF;
    PERFORM set_pruned(write, series, its_origin, ARRAY(SELECT id FROM owned_by(write.scope_id, series, its_origin)));
    UPDATE paths SET path = left(path, 200) || '~' || (SELECT public_id FROM memory_at(write.scope_id, series))
    WHERE (scope_id, series_id) = (write.scope_id, series);
END $$;

CREATE FUNCTION lines_of(m memories) RETURNS SETOF text LANGUAGE sql STABLE AS $$
    SELECT DISTINCT btrim(line, E' \t\r') FROM contents, string_to_table(text, E'\n') AS line
    WHERE (scope_id, id) = (m.scope_id, m.id)
$$;

-- What the target's folder pruned that is a copy of these memories, as a renamed file leaves behind. As in git, it is
-- one if they share half of its text, by whole lines. A document's other versions come with it.
CREATE FUNCTION pruned_copies(target memories, memory_ids bigint[]) RETURNS SETOF memories LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY
    WITH origins AS (
        SELECT DISTINCT origin FROM memories JOIN sources USING (scope_id, id)
        WHERE (scope_id, series_id) = (target.scope_id, target.series_id) AND target.kind NOT IN ('fact', 'entry')
    ), pruned_series AS (
        SELECT DISTINCT m.series_id FROM origins JOIN sources USING (origin), memory_at(sources.scope_id, sources.id) AS m
        WHERE sources.scope_id = target.scope_id AND owned AND pruned
    ), copies AS (
        SELECT DISTINCT min(CASE WHEN m.kind = 'turn' AND target.kind = 'turn' THEN m.id ELSE m.series_id END) AS id
        FROM pruned_series JOIN memories AS m USING (series_id), lines_of(m) AS line
        WHERE m.scope_id = target.scope_id AND m.id NOT IN (SELECT unnest(memory_ids))
          AND (SELECT retired FROM cached(m.scope_id, m.id))
        GROUP BY CASE WHEN m.kind = 'turn' AND target.kind <> 'turn' THEN m.series_id ELSE m.id END
        HAVING sum(length(line)) <= 2 * sum(length(line)) FILTER (WHERE line IN (
            SELECT lines_of(own) FROM unnest(memory_ids) AS own_id, memory_at(target.scope_id, own_id) AS own))
    )
    SELECT version.* FROM copies, memory_at(target.scope_id, copies.id) AS m, versions_of(m, m.kind = 'document') AS version;
END $$;
