-- Ties facts and entries to a project's files: by the `paths` that they were given, and by those in their words.

CREATE FUNCTION given_paths(in_scope integer, memory bigint) RETURNS text[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN coalesce((SELECT paths FROM entries WHERE (scope_id, id) = (in_scope, memory)),
                    (SELECT paths FROM facts WHERE (scope_id, id) = (in_scope, memory)), '{}');
END $$;

-- Its own or, if it has none, those of the memories that it was later ruled to replace.
CREATE FUNCTION paths_in_force(in_scope integer, memory bigint) RETURNS text[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        WITH RECURSIVE replaced (id, globs) AS (
            SELECT memory, given_paths(in_scope, memory)
            UNION
            SELECT older_id, given_paths(in_scope, older_id) FROM replaced, memory_at(in_scope, replaced.id) AS m, LATERAL (
                SELECT older_id FROM link_periods
                WHERE (scope_id, newer_id, relation) = (in_scope, m.id, 'replaces') AND saved_at > m.saved_at AND undone_at IS NULL
                OFFSET 0) AS ruling
            WHERE globs = '{}'
        )
        SELECT unnest(globs) FROM replaced);
END $$;

-- A write that gives none is a repeat, whatever the memory has.
CREATE FUNCTION repeats_paths(in_scope integer, memory bigint, sent jsonb) RETURNS boolean LANGUAGE sql STABLE
RETURN sent ->> 'paths' IS NULL OR sent -> 'paths' = to_jsonb(given_paths(in_scope, memory));

-- A write that gives none takes those of the memories that it follows or replaces.
CREATE FUNCTION with_paths_of(in_scope integer, memory_ids bigint[], sent jsonb) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF sent ->> 'paths' IS NOT NULL THEN
        RETURN sent;
    END IF;
    RETURN sent || jsonb_build_object('paths', nullif(ARRAY(
        SELECT glob FROM unnest(memory_ids) AS id, unnest(paths_in_force(in_scope, id)) WITH ORDINALITY AS given (glob, place)
        GROUP BY glob ORDER BY min(place), glob LIMIT 50), '{}'));
END $$;

-- Only what holds, or is going to, has ties. So a lookup does not grow with a scope's history.
CREATE FUNCTION refresh_ties(in_scope integer, memory_ids bigint[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM file_ties WHERE scope_id = in_scope AND id = ANY (memory_ids);
    INSERT INTO file_ties (scope_id, id, glob, anchor, regex, is_given, is_certain)
    SELECT in_scope, t.id, glob, anchor_of(glob), glob_as_regex(glob), bool_or(is_given), bool_and(is_certain)
    FROM unnest(memory_ids) AS wanted, cached(in_scope, wanted) AS t, LATERAL (
        SELECT paths, statement AS words FROM entries WHERE t.kind = 'entry' AND t.is_live AND (scope_id, id) = (in_scope, t.id)
        UNION ALL
        SELECT paths, concat_ws(' ', subject, replace(predicate, '_', ' '), object, statement) FROM facts
        WHERE t.kind = 'fact' AND t.is_live AND (scope_id, id) = (in_scope, t.id) AND object IS NOT NULL OFFSET 0) AS own, LATERAL (
        SELECT glob, true, glob !~ '[*?{\[]'
        FROM unnest(CASE WHEN t.is_linked THEN paths_in_force(in_scope, t.id) ELSE own.paths END) AS glob
        UNION ALL
        -- Most statements fail this test, which costs far less than reading their words.
        (SELECT glob, false, is_certain FROM paths_in(words) WHERE words ~ '/|\.[a-z{]|file\M|CODEOWNERS|LICENSE' LIMIT 50)
    ) AS tie (glob, is_given, is_certain)
    GROUP BY t.id, glob;
END $$;

-- A revision that changes how ties are made empties the table, and this fills it again.
DO $$
BEGIN
    SET LOCAL jit = off;
    SET LOCAL enable_seqscan = off;
    PERFORM refresh_ties(scope_id, array_agg(id)) FROM timeline_cache
    WHERE kind IN ('fact', 'entry') AND is_live AND NOT EXISTS (SELECT FROM file_ties) GROUP BY scope_id;
    RESET enable_seqscan;
END $$;
