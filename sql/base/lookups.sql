-- Lookups by key. LIMIT stops the planner from turning a few of these into a scan of the whole scope.

CREATE FUNCTION memory_at(in_scope integer, memory_id bigint)
RETURNS SETOF memories LANGUAGE sql STABLE AS $$
    SELECT * FROM memories WHERE (scope_id, id) = (in_scope, memory_id) LIMIT 1
$$;

CREATE FUNCTION passage_at(in_scope integer, in_group bigint, place integer)
RETURNS SETOF passages LANGUAGE sql STABLE AS $$
    SELECT * FROM passages WHERE (scope_id, group_id, position) = (in_scope, in_group, place) LIMIT 1
$$;

CREATE FUNCTION passages_of(in_scope integer, memory_ids bigint[]) RETURNS SETOF passages LANGUAGE sql STABLE AS $$
    SELECT p.* FROM unnest(memory_ids) AS wanted,
                    LATERAL (SELECT * FROM passages WHERE (scope_id, memory_id) = (in_scope, wanted) OFFSET 0) AS p
$$;

-- The passage with which a memory's text begins.
CREATE FUNCTION first_passage(in_scope integer, memory bigint) RETURNS SETOF passages LANGUAGE sql STABLE AS $$
    SELECT * FROM passages WHERE (scope_id, memory_id) = (in_scope, memory) AND is_first LIMIT 1
$$;

-- A path matches in either Unicode form: macOS writes é as two characters.
CREATE FUNCTION path_at(in_scope integer, wanted text) RETURNS SETOF paths LANGUAGE sql STABLE AS $$
    SELECT * FROM paths WHERE (scope_id, normalize(path)) = (in_scope, normalize(wanted)) ORDER BY path = wanted DESC LIMIT 1
$$;

CREATE FUNCTION memory_with(in_scope integer, wanted text) RETURNS memories LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT m FROM memories AS m WHERE public_id = wanted AND scope_id = in_scope);
END $$;

-- The memories that an id stands for. A turn has no versions: its series is its conversation.
CREATE FUNCTION versions_of(target memories, all_versions boolean) RETURNS SETOF memories
LANGUAGE sql STABLE AS $$
    SELECT * FROM memories
    WHERE (scope_id, series_id) = (target.scope_id, target.series_id) AND erased_at IS NULL
      AND all_versions AND target.kind <> 'turn'
    UNION
    SELECT * FROM memory_at(target.scope_id, target.id) WHERE erased_at IS NULL
$$;

-- The turn that opened a conversation's day. That session has its id.
CREATE FUNCTION opening_turn(in_scope integer, conversation bigint, day date) RETURNS SETOF bigint LANGUAGE sql STABLE AS $$
    SELECT id FROM memories WHERE (scope_id, series_id, session_date) = (in_scope, conversation, day) AND kind = 'turn'
    ORDER BY id LIMIT 1
$$;

-- An entry's notePath.
CREATE FUNCTION daily_path(day date) RETURNS text LANGUAGE sql STABLE PARALLEL SAFE
RETURN 'daily/' || to_char(day::timestamp, 'YYYY-MM-DD');
