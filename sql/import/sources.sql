-- An origin is the folder, file or record that something was imported from. Two agents' folders are
-- different origins, even if they have the same name.
CREATE FUNCTION origin_digest(agent agents, origin text) RETURNS bytea LANGUAGE sql STABLE
RETURN sha256(convert_to(agent.name || ' ' || origin, 'UTF8'));

-- Marks what an origin gave but found already there. That is somebody else's, so pruning does not take it.
CREATE FUNCTION seen_by(its_origin bytea) RETURNS bytea LANGUAGE sql IMMUTABLE
RETURN sha256(its_origin);

-- What erasure leaves of a mark: that an import saved it, and not from where.
CREATE FUNCTION erased_origin() RETURNS bytea LANGUAGE sql IMMUTABLE
RETURN ''::bytea;

CREATE FUNCTION has_mark(m memories, VARIADIC origins bytea[]) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(SELECT origin FROM imported WHERE (scope_id, id) = (m.scope_id, m.id)) && origins;
END $$;

CREATE FUNCTION mark_imported(write write, its_origin bytea, memory_ids bigint[])
RETURNS void LANGUAGE sql AS $$
    INSERT INTO imported (scope_id, id, origin)
    SELECT write.scope_id, id, its_origin FROM unnest(memory_ids) AS id WHERE its_origin IS NOT NULL
    ON CONFLICT DO NOTHING
$$;

CREATE FUNCTION imported_in(in_scope integer, series bigint, its_origin bytea)
RETURNS SETOF memories LANGUAGE sql STABLE AS $$
    SELECT * FROM memories AS m
    WHERE (scope_id, series_id) = (in_scope, series) AND erased_at IS NULL
      AND EXISTS (SELECT FROM imported WHERE (scope_id, id, origin) = (m.scope_id, m.id, its_origin) OFFSET 0)
$$;

-- Retires these of what an origin put in a series, and restores any other that it had retired. What an
-- agent retired stays so. True if anything changed.
CREATE FUNCTION set_pruned(write write, series bigint, its_origin bytea, gone bigint[])
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    leaving bigint[];
    coming_back bigint[];
BEGIN
    SELECT coalesce(array_agg(m.id) FILTER (WHERE m.id IN (SELECT unnest(gone)) AND m.retired_at IS NULL), '{}'),
           coalesce(array_agg(m.id) FILTER (WHERE mark.pruned AND m.id NOT IN (SELECT unnest(gone))), '{}')
    INTO leaving, coming_back
    FROM imported_in(write.scope_id, series, its_origin) AS m, LATERAL (
        SELECT pruned FROM imported WHERE (scope_id, id, origin) = (m.scope_id, m.id, its_origin) LIMIT 1) AS mark;
    IF leaving || coming_back = '{}' THEN
        RETURN false;
    END IF;

    UPDATE memories SET retired_at = CASE WHEN id IN (SELECT unnest(leaving)) THEN write.now END
    WHERE scope_id = write.scope_id AND id = ANY (leaving || coming_back);
    UPDATE imported SET pruned = id IN (SELECT unnest(leaving))
    WHERE scope_id = write.scope_id AND id = ANY (leaving || coming_back);
    PERFORM refresh_passages(write.scope_id, ARRAY(
        SELECT id FROM memories WHERE (scope_id, series_id) = (write.scope_id, series)));
    PERFORM record_changes(write, 'retire', leaving);
    PERFORM record_changes(write, 'restore', coming_back);
    RETURN true;
END $$;

-- The notes that an origin keeps alive, other than those at `kept` paths.
CREATE FUNCTION prunable_paths(as_agent text, scope text, origin_name text, kept text[])
RETURNS SETOF text LANGUAGE plpgsql STABLE SET search_path = memory_private, pg_temp AS $$
DECLARE
    agent CONSTANT agents := caller(as_agent);
    in_scope CONSTANT integer := (SELECT id FROM scopes WHERE name = scope_name(scope));
BEGIN
    PERFORM require(agent, 'write', scope_name(scope));
    RETURN QUERY
    SELECT DISTINCT p.path FROM imported AS mark
    JOIN memories AS m ON (m.scope_id, m.id) = (mark.scope_id, mark.id)
    JOIN paths AS p ON (p.scope_id, p.series_id) = (m.scope_id, m.series_id)
    WHERE (mark.scope_id, mark.origin) = (in_scope, origin_digest(agent, origin_name))
      AND p.series_id NOT IN (SELECT series_id FROM unnest(kept) AS wanted, path_at(in_scope, wanted))
      AND CASE m.kind
          WHEN 'turn' THEN NOT (SELECT retired FROM validity_at(m.scope_id, m.id))
          -- A version that an agent has saved over is history already, and the note is the agent's.
          WHEN 'document' THEN m.id = (SELECT id FROM latest_version(m.scope_id, m.series_id)) END
    ORDER BY 1;
END $$;

CREATE FUNCTION prune_path(as_agent text, scope text, origin_name text, note_path text)
RETURNS boolean LANGUAGE plpgsql SET search_path = memory_private, pg_temp SET enable_seqscan = off AS $$
DECLARE
    agent CONSTANT agents := caller(as_agent);
    write CONSTANT write := begin_write(agent, 'write', scope, 'prune', NULL);
    its_origin CONSTANT bytea := origin_digest(agent, origin_name);
    note CONSTANT paths := (SELECT p FROM paths AS p WHERE (scope_id, path) = (write.scope_id, note_path));
    gone bigint[] := ARRAY(SELECT id FROM imported_in(write.scope_id, note.series_id, its_origin));
BEGIN
    -- A conversation goes as one, unless others have added turns to it.
    IF note.kind = 'conversation' THEN
        gone := CASE
            WHEN EXISTS (SELECT id FROM memories WHERE (scope_id, series_id) = (write.scope_id, note.series_id)
                                                   AND erased_at IS NULL
                         EXCEPT SELECT unnest(gone))
            THEN array_remove(gone, note.series_id)
            ELSE ARRAY(SELECT id FROM imported_in(write.scope_id, note.series_id, its_origin)
                       WHERE kind = 'conversation' OR retired_at IS NOT NULL) END;
    END IF;
    RETURN set_pruned(write, note.series_id, its_origin, gone);
END $$;

-- A path holds one kind. When a file changes between document and transcript, what it was is retired and moved
-- aside, unless an agent has added to it or retired it.
CREATE FUNCTION vacate_path(write write, its_origin bytea, wanted text, new_kind kind)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    series CONSTANT bigint := (SELECT series_id FROM path_at(write.scope_id, wanted) WHERE kind <> new_kind);
BEGIN
    IF series IS NULL OR EXISTS (
        SELECT FROM memories AS m
        WHERE (scope_id, series_id) = (write.scope_id, series) AND erased_at IS NULL AND NOT EXISTS (
            SELECT FROM imported WHERE (scope_id, id, origin) = (m.scope_id, m.id, its_origin)
                                   AND (pruned OR m.retired_at IS NULL OR m.kind = 'turn')))
    THEN
        RETURN;
    END IF;
    PERFORM set_pruned(write, series, its_origin, ARRAY(SELECT id FROM imported_in(write.scope_id, series, its_origin)));
    UPDATE paths SET path = left(path, 200) || '~' || (SELECT public_id FROM memory_at(write.scope_id, series))
    WHERE (scope_id, series_id) = (write.scope_id, series);
END $$;

CREATE FUNCTION lines_of(m memories) RETURNS SETOF text LANGUAGE sql STABLE AS $$
    SELECT DISTINCT btrim(line, E' \t\r') FROM string_to_table(coalesce(
        (SELECT markdown FROM documents WHERE (scope_id, id) = (m.scope_id, m.id)),
        (SELECT text FROM turns WHERE (scope_id, id) = (m.scope_id, m.id))), E'\n') AS line
$$;

-- What the target's folder pruned that is a copy of these memories, as a renamed file leaves behind. As in git, it is
-- one if they share half of its text, by whole lines. A document's other versions come with it.
CREATE FUNCTION pruned_copies(target memories, memory_ids bigint[]) RETURNS SETOF memories LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY
    WITH origins AS (
        SELECT DISTINCT origin FROM memories JOIN imported USING (scope_id, id)
        WHERE (scope_id, series_id) = (target.scope_id, target.series_id) AND target.kind NOT IN ('fact', 'entry')
    ), pruned_series AS (
        SELECT DISTINCT m.series_id FROM origins JOIN imported AS mark USING (origin), memory_at(mark.scope_id, mark.id) AS m
        WHERE mark.scope_id = target.scope_id AND mark.pruned
    ), copies AS (
        SELECT DISTINCT min(CASE WHEN m.kind = 'turn' AND target.kind = 'turn' THEN m.id ELSE m.series_id END) AS id
        FROM pruned_series JOIN memories AS m USING (series_id), lines_of(m) AS line
        WHERE m.scope_id = target.scope_id AND m.id NOT IN (SELECT unnest(memory_ids))
          AND (SELECT retired FROM validity_at(m.scope_id, m.id))
        GROUP BY CASE WHEN m.kind = 'turn' AND target.kind <> 'turn' THEN m.series_id ELSE m.id END
        HAVING sum(length(line)) <= 2 * sum(length(line)) FILTER (WHERE line IN (
            SELECT lines_of(own) FROM unnest(memory_ids) AS own_id, memory_at(target.scope_id, own_id) AS own))
    )
    SELECT version.* FROM copies, memory_at(target.scope_id, copies.id) AS m, versions_of(m, m.kind = 'document') AS version;
END $$;
