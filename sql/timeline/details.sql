-- A memory's own words: a fact's value, an entry's statement, a document's Markdown or a turn's text.
CREATE VIEW contents AS
SELECT scope_id, id, object AS text FROM facts
UNION ALL SELECT scope_id, id, statement FROM entries
UNION ALL SELECT scope_id, id, markdown FROM documents
UNION ALL SELECT scope_id, id, text FROM turns;

-- Every memory that is not erased, with its content, whatever its kind.
CREATE VIEW memory_details AS
SELECT m.scope_id, m.id AS memory_id, m.series_id, m.writer_id,
       m.public_id AS id, m.kind,
       (SELECT name FROM scopes WHERE id = m.scope_id) AS scope,
       (SELECT name FROM agents WHERE id = m.writer_id) AS source,
       m.at, m.saved_at, m.session_date, m.expires_at, t.retired, t.holds @> statement_timestamp() AS current,
       CASE WHEN NOT t.retired THEN nullif(greatest(t.valid_from, end_of(t.holds)), 'infinity') END AS valid_to,
       CASE WHEN m.kind IN ('fact', 'entry', 'document') AND is_pinned(m.scope_id, m.id, NULL)
            THEN nullif(end_of(t.holds) > statement_timestamp(), false) END AS pinned,
       CASE m.kind WHEN 'entry' THEN daily_path(m.session_date) ELSE paths.path END AS note_path,
       CASE m.kind WHEN 'turn' THEN (SELECT public_id FROM memory_at(m.scope_id, m.series_id)) END AS note_id,
       coalesce(documents.title, paths.title) AS title,
       coalesce(facts.statement, entries.statement, documents.markdown, turns.text) AS text,
       facts.subject, facts.predicate, facts.object, turns.speaker, turns.ref,
       coalesce(facts.via, entries.via) AS via, nullif(coalesce(facts.paths, entries.paths), '{}') AS paths,
       metadata_of(m.scope_id, m.id, m.kind) AS metadata,
       CASE m.kind WHEN 'document' THEN (
           SELECT saved_at FROM memories
           WHERE (scope_id, series_id) = (m.scope_id, m.series_id) AND id < m.id AND retired_at IS NULL AND erased_at IS NULL
           ORDER BY id LIMIT 1) END AS first_saved_at,
       CASE m.kind WHEN 'fact' THEN writer_conflict(m, NULL) END AS writer_conflict
FROM memories AS m
JOIN timeline_cache AS t USING (scope_id, id)
LEFT JOIN facts USING (scope_id, id)
LEFT JOIN entries USING (scope_id, id)
LEFT JOIN documents USING (scope_id, id)
LEFT JOIN turns USING (scope_id, id)
LEFT JOIN paths USING (scope_id, series_id)
WHERE m.erased_at IS NULL;

CREATE FUNCTION details_at(in_scope integer, wanted bigint) RETURNS SETOF memory_details LANGUAGE sql STABLE AS $$
    SELECT * FROM memory_details WHERE (scope_id, memory_id) = (in_scope, wanted) LIMIT 1
$$;

-- A memory as replies carry it, with at most `longest` characters of its text.
CREATE FUNCTION described(memory memory_details, longest integer DEFAULT NULL) RETURNS jsonb
LANGUAGE plpgsql STABLE SET timezone = 'UTC' AS $$
BEGIN
    RETURN CASE WHEN length(memory.text) > longest
        THEN to_jsonb(memory) - 'text' || jsonb_build_object('preview', left(memory.text, longest))
        ELSE to_jsonb(memory) END;
END $$;

-- Each fact, entry and turn as one text.
CREATE VIEW statements AS
SELECT scope_id, id, statement AS text FROM entries
UNION ALL
SELECT scope_id, id, format('%s — %s: %s', subject, predicate, coalesce(object, concat_ws(' ', '(ended)', statement))) FROM facts
UNION ALL
SELECT scope_id, id, format('%s: %s', speaker, text) FROM turns;

-- One side of a pair, as replies carry it. A long text is cut.
CREATE FUNCTION summary_of(in_scope integer, memory bigint, longest integer DEFAULT 400) RETURNS jsonb
LANGUAGE plpgsql STABLE STRICT SET timezone = 'UTC' AS $$
BEGIN
    RETURN (
        SELECT jsonb_build_object(
            'id', m.public_id, 'kind', m.kind, 'at', m.at, 'session_date', m.session_date,
            'source', (SELECT name FROM agents WHERE id = m.writer_id),
            'text', CASE WHEN length(words) > longest THEN left(words, longest) || '…' ELSE words END)
        FROM memory_at(in_scope, memory) AS m,
             LATERAL (SELECT text FROM statements WHERE (scope_id, id) = (in_scope, memory)
                      UNION ALL
                      SELECT markdown FROM documents WHERE m.kind = 'document' AND (scope_id, id) = (in_scope, memory)) AS said (words));
END $$;
