-- An origin is the folder, file or record that something was imported from. Two agents' folders are
-- different origins, even if they have the same name.
CREATE FUNCTION origin_digest(agent agents, origin text) RETURNS bytea LANGUAGE sql STABLE
RETURN sha256(convert_to(agent.name || ' ' || origin, 'UTF8'));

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
    SELECT coalesce(array_agg(m.id) FILTER (WHERE m.id = ANY (gone) AND m.retired_at IS NULL), '{}'),
           coalesce(array_agg(m.id) FILTER (WHERE m.id <> ALL (gone) AND mark.pruned), '{}')
    INTO leaving, coming_back
    FROM imported_in(write.scope_id, series, its_origin) AS m, LATERAL (
        SELECT pruned FROM imported WHERE (scope_id, id, origin) = (m.scope_id, m.id, its_origin) LIMIT 1) AS mark;
    IF leaving || coming_back = '{}' THEN
        RETURN false;
    END IF;

    UPDATE memories SET retired_at = CASE WHEN id = ANY (leaving) THEN write.now END
    WHERE scope_id = write.scope_id AND id = ANY (leaving || coming_back);
    UPDATE imported SET pruned = id = ANY (leaving) WHERE scope_id = write.scope_id AND id = ANY (leaving || coming_back);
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
BEGIN
    PERFORM require(agent, 'write', scope_name(scope));
    RETURN QUERY
    SELECT p.path FROM scopes AS s
    JOIN imported AS mark ON mark.scope_id = s.id
    JOIN validity AS m ON (m.scope_id, m.id) = (mark.scope_id, mark.id)
    JOIN paths AS p ON (p.scope_id, p.series_id) = (m.scope_id, m.series_id)
    WHERE (s.name, mark.origin) = (scope_name(scope), origin_digest(agent, origin_name))
      AND m.kind <> 'conversation' AND NOT m.retired AND m.erased_at IS NULL
      -- A version that an agent has saved over is history already, and the note is the agent's.
      AND m.valid_to = 'infinity'
    EXCEPT SELECT unnest(kept) ORDER BY 1;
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
