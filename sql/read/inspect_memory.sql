-- The rulings and settlements that stand on a memory, all of them, and the latest hundred on its other versions.
CREATE FUNCTION decisions_on(target memories) RETURNS jsonb[] LANGUAGE sql STABLE
RETURN ARRAY(
    SELECT jsonb_build_object(
               'relation', relation, 'at', saved_at, 'source', (SELECT name FROM agents WHERE id = writer_id),
               'proposed', relation = 'settles' AND is_proposed(scope_id, newer_id, older_id),
               'newer', summary_of(scope_id, newer_id, 200), 'older', summary_of(scope_id, older_id, 200))
    FROM (SELECT *, row_number() OVER (ORDER BY saved_at DESC) AS age FROM (
              SELECT DISTINCT (link).scope_id, (link).newer_id, (link).older_id, (link).relation, (link).writer_id, (link).saved_at
              FROM versions_of(target, target.kind <> 'conversation') AS version, links_of(version.scope_id, version.id),
                   memory_at(version.scope_id, (link).newer_id) AS newer, memory_at(version.scope_id, (link).older_id) AS older
              WHERE ((link).is_ruling OR (link).relation = 'settles') AND (link).undone_at IS NULL AND NOT (link).lapsed
                AND newer.erased_at IS NULL AND older.erased_at IS NULL
                -- A value that named the one before it decided nothing that its place in the series does not.
                AND NOT ((link).relation = 'replaces' AND (newer.series_id, newer.saved_at) = (older.series_id, (link).saved_at))
          ) AS standing) AS numbered
    WHERE age <= 100 OR target.id IN (newer_id, older_id) ORDER BY age);

-- For a person, who also sees what is retired. A version comes with the one before it, and a turn with those around it.
CREATE FUNCTION inspect_memory(as_agent text, wanted_id text, after text, at_most integer, as_of timestamptz)
RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
DECLARE
    target CONSTANT memories := readable_memory(caller(as_agent), wanted_id);
BEGIN
    RETURN read_memory(as_agent, wanted_id, NULL, NULL, after, at_most, true) || jsonb_build_object(
        'seen', mark_of(target.scope_id, ARRAY[target.id]), 'decisions', decisions_on(target), 'marked_lasting', target.lasting,
        'proposals', ARRAY(SELECT public_id FROM versions_of(target, target.kind <> 'conversation') AS version
                           WHERE version.retired_at = version.saved_at AND is_unsaved_proposal(version)),
        'current_then', CASE WHEN as_of IS NOT NULL THEN ARRAY(
            SELECT public_id FROM versions_of(target, target.kind <> 'conversation') WHERE holds(scope_id, id, as_of)) END,
        'lasting', CASE WHEN target.kind IN ('fact', 'entry') THEN
            is_lasting(target, ARRAY(SELECT id FROM repeats_of(target.scope_id, target.id, statement_timestamp()))) END,
        'lasting_sentences', CASE WHEN target.kind IN ('turn', 'document') THEN ARRAY(
            SELECT sentence_of(guess, p) FROM passages_of(target.scope_id, ARRAY[target.id]) AS p
            JOIN lasting_guesses AS guess USING (scope_id, group_id, position)
            WHERE confidence >= (SELECT lasting_confidence FROM weights) ORDER BY position, start) END
    ) || CASE target.kind
        WHEN 'conversation' THEN '{}'
        WHEN 'turn' THEN jsonb_build_object('conversation', read_memory(
            as_agent, (SELECT public_id FROM memory_at(target.scope_id, target.series_id)), NULL, NULL,
            (SELECT public_id FROM memories
             WHERE (scope_id, series_id) = (target.scope_id, target.series_id) AND id < target.id AND erased_at IS NULL
             ORDER BY id DESC OFFSET least(3, at_most - 2) LIMIT 1),
            at_most, true))
        ELSE jsonb_build_object('previous', (
            SELECT described(version)
            FROM (SELECT id, lag(id) OVER (ORDER BY CASE kind WHEN 'fact' THEN at END, id) AS previous_id
                  FROM versions_of(target, true)) AS m, details_at(target.scope_id, m.previous_id) AS version
            WHERE m.id = target.id))
    END;
END $$;
