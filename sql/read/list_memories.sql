-- What a listing has of one scope. `prefiltered` is from worth_listing.
CREATE FUNCTION listed(in_scope integer, filters filters, only_retired boolean, prefiltered memory_key[])
RETURNS SETOF memory_key LANGUAGE sql STABLE AS $$
    SELECT t.scope_id, t.id FROM timeline_cache AS t
    WHERE scope_id = in_scope
      -- For a listing of what is current, this is the predicate of timeline_cache_listed.
      AND (only_retired OR filters.include_history OR filters.as_of IS NOT NULL OR is_live AND kind <> 'turn')
      AND EXISTS (
          SELECT FROM memory_at(t.scope_id, t.id)
          WHERE erased_at IS NULL AND (retired_at IS NOT NULL) = only_retired AND (writer_id = ANY (filters.writer_ids)) IS NOT FALSE)
      -- A conversation stands for its turns, except one that was retired by itself.
      AND (kind <> 'turn' OR only_retired)
      AND (filters.kinds IS NULL OR kind = ANY (filters.kinds))
      AND (prefiltered IS NULL OR id IN (SELECT key.id FROM unnest(prefiltered) AS key))
      AND CASE WHEN num_nonnulls(filters.as_of, filters.since, filters.until) = 0 THEN true
               -- A conversation has no day of its own: any of its turns may pass for it.
               WHEN kind = 'conversation' THEN EXISTS (
                   SELECT FROM memories
                   WHERE (scope_id, series_id, kind) = (t.scope_id, t.id, 'turn') AND erased_at IS NULL AND retired_at IS NULL
                     AND session_date BETWEEN coalesce(filters.since, '-infinity') AND coalesce(filters.until, 'infinity')
                     AND least(at, saved_at) <= filters.instant OFFSET 0)
               ELSE (valid_from <= filters.as_of AND session_date >= filters.since AND session_date <= filters.until) IS NOT FALSE END
      AND (filters.condition IS NULL AND filters.path_prefix IS NULL
           OR is_selected(scope_id, id, kind, filters.condition, filters.path_prefix))
      AND CASE WHEN only_retired OR filters.include_history OR kind = 'conversation' THEN true
               -- With no as_of, what is yet to hold is listed too. A fact's ending is not counted.
               ELSE is_counted AND coalesce(holds @> filters.as_of, end_of(holds) > filters.instant) END
$$;

-- The only memories that a listing need read, or NULL for all. A conversation has the words if one of its turns does.
CREATE FUNCTION worth_listing(filters filters, only_retired boolean, words text) RETURNS memory_key[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF words IS NOT NULL THEN
        RETURN ARRAY(
            SELECT DISTINCT (in_scope, unnest(ARRAY[m.id, CASE m.kind WHEN 'turn' THEN m.series_id ELSE m.id END]))::memory_key
            FROM unnest(filters.scope_ids) AS in_scope, having_words(in_scope, words) AS worded, memory_at(in_scope, worded.id) AS m);
    END IF;
    -- A conversation's key would not find a turn that was retired by itself.
    RETURN CASE WHEN NOT only_retired THEN prefiltered_memories(filters) END;
END $$;

-- Newest first. The cursor is the last item's id: a number would tell how much other scopes have saved.
CREATE FUNCTION list_memories(
    as_agent text, scope text, given_filters jsonb, only_retired boolean, after text, at_most integer)
RETURNS SETOF jsonb LANGUAGE plpgsql STABLE AS $$
DECLARE
    filters CONSTANT filters := read_filters(as_agent, scope, given_filters);
    before CONSTANT bigint := coalesce(page_start(caller(as_agent), after), 9223372036854775807);
    prefiltered CONSTANT memory_key[] := worth_listing(filters, only_retired, given_filters ->> 'words');
    unread integer[] := ARRAY(
        SELECT in_scope FROM unnest(filters.scope_ids) AS in_scope
        ORDER BY (SELECT max(id) FROM memories WHERE scope_id = in_scope AND id < before) DESC NULLS LAST);
    taken integer := 4;
    page memory_key[] := '{}';
BEGIN
    -- The scopes that saved last mostly fill the page, and then the others are read only above its last item.
    WHILE unread <> '{}' LOOP
        page := ARRAY(
            SELECT (scope_id, id)::memory_key FROM (
                SELECT * FROM unnest(page)
                UNION ALL
                SELECT m.* FROM unnest(unread[:taken]) AS in_scope, LATERAL (
                    SELECT * FROM listed(in_scope, filters, only_retired, prefiltered)
                    WHERE id < before AND id > coalesce(page[at_most].id, 0) ORDER BY id DESC LIMIT at_most) AS m) AS found
            ORDER BY id DESC LIMIT at_most);
        unread := unread[taken + 1:];
        taken := taken * 16;
    END LOOP;
    RETURN QUERY
    SELECT described(memory, 500) || jsonb_build_object('corrected', CASE WHEN memory.kind IN ('fact', 'entry', 'document') AND (
               SELECT is_linked AND holds @> filters.instant FROM cached(key.scope_id, key.id))
               THEN nullif(correction_ids(key.scope_id, key.id, unfiltered(key.scope_id, filters.as_of)) <> '{}', false) END)
           || CASE WHEN filters.as_of IS NULL OR only_retired THEN '{}' ELSE jsonb_build_object(
               'current', held, 'pinned', nullif(held AND is_pinned(key.scope_id, key.id, filters.as_of), false)) END
           || CASE WHEN memory.kind <> 'conversation' OR filters.condition IS NULL THEN '{}' ELSE jsonb_build_object(
               'metadata', nullif(passing_metadata(key.scope_id, key.id, filters.condition), '{}')) END
    FROM unnest(page) AS key, details_at(key.scope_id, key.id) AS memory,
         LATERAL (SELECT memory.kind = 'conversation' OR holds(key.scope_id, key.id, filters.as_of) AS held) AS state
    ORDER BY key.id DESC;
END $$;

CREATE FUNCTION count_memories(as_agent text, scope text, given_filters jsonb, only_retired boolean, at_most integer)
RETURNS bigint LANGUAGE plpgsql STABLE AS $$
DECLARE
    filters CONSTANT filters := read_filters(as_agent, scope, given_filters);
    prefiltered CONSTANT memory_key[] := worth_listing(filters, only_retired, given_filters ->> 'words');
BEGIN
    RETURN (SELECT count(*) FROM (
        SELECT FROM unnest(filters.scope_ids) AS in_scope,
                    LATERAL (SELECT FROM listed(in_scope, filters, only_retired, prefiltered) OFFSET 0) AS m
        LIMIT at_most) AS counted);
END $$;
