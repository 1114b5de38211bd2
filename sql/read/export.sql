-- An export is one statement of a STABLE function, so all of it is read from one snapshot, with no lock.

-- Every memory in the order of saving, after a header and the writers. An erased one keeps its line, with
-- no text, or it would make the value before it current.
CREATE FUNCTION export_lines(as_agent text, scope text) RETURNS SETOF json LANGUAGE plpgsql STABLE SET timezone = 'UTC' AS $$
DECLARE
    scope_ids CONSTANT integer[] := readable_scopes(caller(as_agent), scope);
BEGIN
    RETURN NEXT json_build_object(
        'format', 'pgrecall-export', 'version', 3, 'exported_at', statement_timestamp(),
        'scopes', ARRAY(SELECT name FROM scopes WHERE id = ANY (scope_ids) ORDER BY id),
        'languages', (SELECT coalesce(jsonb_object_agg(name, language), '{}') FROM scopes
                      WHERE id = ANY (scope_ids) AND language <> 'english'),
        -- Loading an export must never start sending text to a model.
        'settings', (SELECT coalesce(jsonb_object_agg(name, carried), '{}')
                     FROM scopes, LATERAL (SELECT chosen - '{language,distil,judge}'::text[]) AS own (carried)
                     WHERE id = ANY (scope_ids) AND carried <> '{}'));

    RETURN QUERY
    SELECT json_strip_nulls(json_build_object('kind', 'agent', 'name', name, 'revoked_at', revoked_at))
    FROM agents WHERE id IN (SELECT writer_id FROM memories WHERE scope_id = ANY (scope_ids)
                             UNION SELECT writer_id FROM links WHERE scope_id = ANY (scope_ids)
                             UNION SELECT writer_id FROM pins WHERE scope_id = ANY (scope_ids)) ORDER BY name;

    RETURN QUERY
    SELECT json_strip_nulls(json_build_object(
        'kind', m.kind, 'id', m.public_id, 'scope', (SELECT name FROM scopes WHERE id = m.scope_id),
        'series', (SELECT public_id FROM memory_at(m.scope_id, m.series_id) WHERE id <> m.id),
        'source', (SELECT name FROM agents WHERE id = m.writer_id),
        'at', m.at, 'saved_at', m.saved_at, 'session_date', m.session_date, 'undated', m.undated, 'is_added', m.is_added,
        'lasting', m.lasting, 'expires_at', m.expires_at, 'retired_at', m.retired_at, 'erased_at', m.erased_at,
        'path', paths.path, 'title', coalesce(documents.title, paths.title),
        'subject', facts.subject, 'predicate', facts.predicate, 'object', facts.object,
        'speaker', turns.speaker, 'ref', turns.ref, 'via', coalesce(facts.via, entries.via),
        'text', coalesce(facts.statement, entries.statement, documents.markdown, turns.text),
        'paths', nullif(coalesce(facts.paths, entries.paths), '{}'),
        -- As a string, which keeps its nulls from being stripped. The service writes it out as an object.
        'metadata', CASE WHEN m.erased_at IS NULL THEN metadata_of(m.scope_id, m.id, m.kind)::text END,
        'gap', CASE m.kind WHEN 'turn' THEN nullif(gap_before(m.scope_id, m.id), 0) END,
        'distilled', CASE WHEN turns.id IS NOT NULL THEN (
            SELECT true FROM jobs
            WHERE (scope_id, memory_id, kind) = (m.scope_id, m.series_id, 'distil') AND done_through >= m.id) END,
        'distilled_from', CASE WHEN m.kind IN ('fact', 'entry') THEN distilled_turns(m.scope_id, m.id) END,
        'corrects', (SELECT public_id FROM memory_at(m.scope_id, own.corrected_id)),
        'conflict', (SELECT json_build_object('replaced', replaced.public_id, 'settled_at', c.settled_at)
                     FROM conflicts AS c, memory_at(c.scope_id, c.older_id) AS replaced
                     WHERE m.kind = 'fact' AND (c.scope_id, c.newer_id) = (m.scope_id, m.id)),
        -- Every other link is a ruling, on the line of whichever side was saved later.
        'rulings', (SELECT json_agg(json_build_object(
                               'id', (SELECT public_id FROM memory_at(r.scope_id, r.newer_id)),
                               'other', (SELECT public_id FROM memory_at(r.scope_id, r.older_id)),
                               'relation', r.relation,
                               'source', (SELECT name FROM agents WHERE id = r.writer_id), 'at', r.at, 'saved_at', r.saved_at)
                           ORDER BY r.saved_at, r.newer_id, r.older_id)
                    FROM (SELECT * FROM links WHERE (scope_id, newer_id) = (m.scope_id, m.id) AND older_id < m.id
                                                AND (older_id, saved_at) IS DISTINCT FROM (own.corrected_id, m.saved_at)
                          UNION ALL
                          SELECT * FROM links WHERE (scope_id, older_id) = (m.scope_id, m.id) AND newer_id < m.id) AS r
                    WHERE r.relation NOT IN ('conflicts', 'answers')),
        -- Pins are on the first line of their series.
        'pins', (SELECT json_agg(json_build_object(
                            'pinned', pinned, 'source', (SELECT name FROM agents WHERE id = pins.writer_id),
                            'at', pins.at, 'saved_at', pins.saved_at) ORDER BY pins.saved_at)
                 FROM pins WHERE (scope_id, series_id) = (m.scope_id, m.id)),
        'origins', (SELECT json_agg(json_build_object(
                               'origin', encode(origin, 'hex'), 'dated', dated, 'is_last', is_last, 'owned', owned, 'pruned', pruned)
                           ORDER BY origin, dated)
                    FROM sources WHERE (scope_id, id) = (m.scope_id, m.id))))
    FROM memories AS m
    CROSS JOIN LATERAL (SELECT CASE m.kind WHEN 'entry' THEN correction_target(m.scope_id, m.id, '-infinity') END OFFSET 0)
        AS own (corrected_id)
    LEFT JOIN facts USING (scope_id, id)
    LEFT JOIN entries USING (scope_id, id)
    LEFT JOIN documents USING (scope_id, id)
    LEFT JOIN turns USING (scope_id, id)
    LEFT JOIN paths ON (paths.scope_id, paths.series_id, paths.kind) = (m.scope_id, m.series_id, m.kind)
                   AND m.erased_at IS NULL
    WHERE m.scope_id = ANY (scope_ids) ORDER BY m.id;
END $$;

-- What is current, with each file's memories together.
CREATE FUNCTION export_current(as_agent text, wanted_scope text) RETURNS SETOF jsonb LANGUAGE plpgsql STABLE AS $$
DECLARE
    scope_ids CONSTANT integer[] := readable_scopes(caller(as_agent), wanted_scope);
BEGIN
    RETURN QUERY
    SELECT described(memory) || jsonb_build_object('corrections', ARRAY(
        SELECT described(fix)
        FROM current_corrections(memory.scope_id, memory.memory_id, NULL) AS m, details_at(m.scope_id, m.id) AS fix
        ORDER BY m.id))
    FROM memory_details AS memory
    WHERE scope_id = ANY (scope_ids) AND current AND (kind <> 'fact' OR object IS NOT NULL)
    ORDER BY scope, note_path, fold(subject), fold(predicate), memory_id;
END $$;

-- Notes an export in the read log. False if that met an erasure, and must be tried again.
CREATE FUNCTION log_export(as_agent text, scope text, at timestamptz, nonce integer) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    agent CONSTANT agents := caller(as_agent);
    scope_ids CONSTANT integer[] := readable_scopes(agent, scope);
BEGIN
    -- A standby can be exported, and keeps no log.
    RETURN current_setting('transaction_read_only')::boolean OR '{}' = log_reads(jsonb_build_array(jsonb_build_object(
        'at', at, 'nonce', nonce, 'agent', agent.name, 'operation', 'export',
        'ids', ARRAY(SELECT public_id FROM memories WHERE scope_id = ANY (scope_ids) AND erased_at IS NULL))));
END $$;
