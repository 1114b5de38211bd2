-- A page of a conversation's turns or a day's entries starts after the id in `after`.
CREATE FUNCTION page_start(agent agents, after text) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN CASE WHEN after IS NOT NULL THEN (readable_memory(agent, after)).id END;
EXCEPTION WHEN SQLSTATE 'PR404' THEN
    PERFORM refuse(400, 'cursor: that is not a nextCursor from this operation.');
END $$;

CREATE FUNCTION with_corrections(memory memory_details) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN described(memory) || jsonb_build_object('corrections', (
        SELECT jsonb_agg(described(fix, 500) ORDER BY fix.at DESC, fix.memory_id DESC)
        FROM current_corrections(memory.scope_id, memory.memory_id, NULL) AS m, details_at(m.scope_id, m.id) AS fix));
END $$;

-- The ten newest that stand.
CREATE FUNCTION rulings_on(memory memory_details, instant timestamptz) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT jsonb_agg(jsonb_build_object(
                   'id', one.public_id, 'other', other.public_id, 'relation', r.relation, 'at', r.since,
                   'source', (SELECT name FROM agents WHERE id = r.writer_id)) ORDER BY r.saved_at DESC)
        FROM (SELECT * FROM rulings WHERE (scope_id, newer_id) = (memory.scope_id, memory.memory_id) AND during @> instant
              UNION ALL
              SELECT * FROM rulings WHERE (scope_id, older_id) = (memory.scope_id, memory.memory_id) AND during @> instant
              ORDER BY saved_at DESC LIMIT 10) AS r,
             memory_at(r.scope_id, r.newer_id) AS one, memory_at(r.scope_id, r.older_id) AS other
        WHERE one.erased_at IS NULL AND other.erased_at IS NULL);
END $$;

CREATE FUNCTION read_day(in_scope integer, day text, after bigint, at_most integer) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
DECLARE
    page jsonb;
BEGIN
    SELECT jsonb_agg(with_corrections(entry) ORDER BY entry.memory_id) INTO page
    FROM (SELECT id FROM memories
          WHERE scope_id = in_scope AND kind = 'entry' AND session_date = day::date AND id > coalesce(after, 0)
            AND retired_at IS NULL AND erased_at IS NULL
          ORDER BY id LIMIT at_most) AS m, details_at(in_scope, m.id) AS entry;
    RETURN CASE WHEN page IS NOT NULL THEN jsonb_build_object(
        'kind', 'entry', 'scope', page -> 0 -> 'scope', 'note_path', 'daily/' || day, 'entries', page) END;
END $$;

CREATE FUNCTION read_memory(
    as_agent text, wanted_id text, scope text, wanted_path text, after text, at_most integer,
    with_retired boolean DEFAULT false)
RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
DECLARE
    agent CONSTANT agents := caller(as_agent);
    day CONSTANT text := substring(wanted_path FROM '^daily/(\d{4}-\d\d-\d\d)$');
    start CONSTANT bigint := page_start(agent, after);
    in_scope integer;
    target memories;
    memory memory_details;
    entries jsonb;
BEGIN
    IF wanted_id IS NOT NULL THEN
        target := readable_memory(agent, wanted_id);
    ELSE
        in_scope := (readable_scopes(agent, scope_name(scope)))[1];
        IF pg_input_is_valid(day, 'date') THEN
            entries := read_day(in_scope, day, start, at_most);
        END IF;
        SELECT m.* INTO target FROM path_at(in_scope, wanted_path) AS p, LATERAL (
            SELECT * FROM memory_at(p.scope_id, p.series_id) WHERE p.kind = 'conversation'
            UNION ALL
            SELECT * FROM latest_version(p.scope_id, p.series_id) WHERE p.kind = 'document') AS m;
    END IF;

    SELECT * INTO memory FROM details_at(target.scope_id, target.id) WHERE with_retired OR NOT retired;
    IF entries IS NOT NULL THEN
        RETURN entries;
    ELSIF memory.id IS NULL AND wanted_id IS NOT NULL THEN
        PERFORM refuse(404, format('That is a proposal against a pinned memory, and waits for %s. list_reviews shows it.', name))
        FROM proposals JOIN agents ON agents.id = owner_id WHERE (scope_id, newer_id) = (target.scope_id, target.id) AND is_open;
        PERFORM refuse_unknown_id();
    ELSIF memory.id IS NULL THEN
        PERFORM refuse(404, 'Nothing is at that path in this scope. list_memories shows what there is.');
    END IF;

    RETURN with_corrections(memory) || jsonb_build_object('rulings', rulings_on(memory, statement_timestamp())) || CASE memory.kind
        WHEN 'turn' THEN '{}'
        WHEN 'conversation' THEN jsonb_build_object('turns', ARRAY(
            SELECT with_corrections(turn) || jsonb_build_object('metadata', CASE
                WHEN (SELECT has_changed_metadata(memory.scope_id, memory.series_id)) THEN coalesce(turn.metadata, '{}') END)
            FROM (SELECT id FROM memories
                  WHERE (scope_id, series_id) = (memory.scope_id, memory.series_id) AND id > coalesce(start, series_id)
                    AND (with_retired OR retired_at IS NULL) AND erased_at IS NULL
                  ORDER BY id LIMIT at_most) AS m, details_at(memory.scope_id, m.id) AS turn
            ORDER BY m.id))
        ELSE jsonb_build_object(
            'corrects', (SELECT public_id FROM memory_at(memory.scope_id, correction_target(memory.scope_id, memory.series_id, 'infinity'))
                         WHERE erased_at IS NULL),
            'distilled_from', distilled_turns(memory.scope_id, memory.memory_id),
            'history', ARRAY(
                SELECT described(version, 200) - 'first_saved_at'
                FROM (SELECT id, row_number() OVER (ORDER BY CASE kind WHEN 'fact' THEN at END DESC, id DESC) AS age
                      FROM versions_of(target, true) WHERE with_retired OR retired_at IS NULL ORDER BY age LIMIT 25) AS m,
                     details_at(memory.scope_id, m.id) AS version
                ORDER BY age),
            'versions', (SELECT count(*) FROM versions_of(target, true) WHERE with_retired OR retired_at IS NULL))
    END;
END $$;
