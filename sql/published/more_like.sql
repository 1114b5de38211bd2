CREATE OR REPLACE FUNCTION memory.more_like(
    id text, scope text DEFAULT NULL, top_k integer DEFAULT 10, include_history boolean DEFAULT false,
    as_of timestamptz DEFAULT NULL, since date DEFAULT NULL, until date DEFAULT NULL,
    kinds text[] DEFAULT NULL, writers text[] DEFAULT NULL, as_agent text DEFAULT NULL)
RETURNS SETOF memory.hit_line LANGUAGE plpgsql STABLE SECURITY DEFINER
SET search_path = memory_private, pg_temp SET enable_seqscan = off SET jit = off AS $$
#variable_conflict use_column
DECLARE
    target memories;
    own_ids bigint[];
    centre embeddings.embedding%TYPE;
    own_passages integer;
    words text;
BEGIN
    PERFORM FROM agents LIMIT 0;  -- Waits out a migration.
    target := readable_memory(caller(as_agent), more_like.id);
    PERFORM read_options(jsonb_build_object('top_k', top_k));  -- Refuses one that is out of range.
    -- A conversation stands for its turns.
    own_ids := ARRAY(
        SELECT v.id FROM versions_of(target, target.kind = 'conversation') AS m, cached(m.scope_id, m.id) AS v
        WHERE NOT v.retired);
    IF own_ids = '{}' THEN
        PERFORM refuse_unknown_id();
    END IF;
    SELECT count(*), left(string_agg(text_of(p), ' ' ORDER BY group_id, position), 2000), mean_of(array_agg(e.embedding))
    INTO own_passages, words, centre
    FROM passages_of(target.scope_id, own_ids) AS p
    LEFT JOIN vector_of(p, (SELECT models.id FROM models WHERE state = 'live')) AS e (embedding) ON true;
    IF centre IS NULL AND coalesce(words, '') !~ '\S' THEN
        RETURN;
    END IF;

    RETURN QUERY
    WITH others AS (
        SELECT line
        FROM memory.search(
            CASE WHEN centre IS NULL THEN words END,
            coalesce(more_like.scope, (SELECT name FROM scopes WHERE id = target.scope_id)),
            -- Its own passages will take the first seats, and make all others look weak.
            jsonb_build_object(
                'top_k', least(top_k + own_passages, 200), 'include_weak', true, 'ranked_by', 'score',
                'include_history', include_history, 'as_of', as_of, 'since', since, 'until', until, 'kinds', kinds,
                'writers', writers),
            centre, as_agent) AS line
        WHERE line.hit IS NOT NULL AND line.score IS NOT NULL
          AND target.public_id NOT IN (line.id, coalesce(line.note_id, ''))
        ORDER BY line.score DESC, line.seat LIMIT top_k
    ), placed AS (
        -- A search puts facts first. Here the closest leads, whatever its kind.
        SELECT line, dense_rank() OVER (ORDER BY (line).hit_score DESC, (line).hit) AS place FROM others
    )
    SELECT renumbered.* FROM placed, jsonb_populate_record(line, jsonb_build_object('hit', place)) AS renumbered
    ORDER BY place, renumbered.position;
END $$;
COMMENT ON FUNCTION memory.more_like IS
    'Calls search_memory with the stored vector of a fact, entry, document, turn or conversation, or with its words if it has no vector. It leaves out that memory and session expansion. The scope defaults to the memory''s own.';
