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

-- A conversation's turns. Each id is the memory's, so that an order by id follows the index of the series.
CREATE FUNCTION turns_in(in_scope integer, conversation bigint) RETURNS SETOF turns LANGUAGE sql STABLE AS $$
    SELECT t.scope_id, m.id, t.conversation_id, t.speaker, t.text, t.ref, t.digest, t.captured, t.prompt_id
    FROM memories AS m, LATERAL (SELECT * FROM turns WHERE (scope_id, id) = (m.scope_id, m.id) OFFSET 0) AS t
    WHERE (m.scope_id, m.series_id) = (in_scope, conversation)
$$;

-- The series of a subject's predicate, or NULL if it has had no value.
CREATE FUNCTION fact_series(in_scope integer, its_subject text, its_predicate text)
RETURNS bigint LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT m.series_id FROM facts AS f, memory_at(f.scope_id, f.id) AS m
            WHERE (f.scope_id, f.subject_key, f.predicate_key)
                = (in_scope, subject_key_of(its_subject), predicate_key_of(its_predicate))
            LIMIT 1);
END $$;

-- The turn that opened a conversation's day. That session has its id.
CREATE FUNCTION opening_turn(in_scope integer, conversation bigint, day date) RETURNS SETOF bigint LANGUAGE sql STABLE AS $$
    SELECT id FROM memories WHERE (scope_id, series_id, session_date) = (in_scope, conversation, day) AND kind = 'turn'
    ORDER BY id LIMIT 1
$$;

-- An entry's notePath.
CREATE FUNCTION daily_path(day date) RETURNS text LANGUAGE sql STABLE PARALLEL SAFE
RETURN 'daily/' || to_char(day::timestamp, 'YYYY-MM-DD');
