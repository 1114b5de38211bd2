-- What one read may see. A new filter is a field here, named as its argument is, and a condition in may_match.
CREATE TYPE filters AS (
    scope_ids integer[], include_history boolean,
    -- What is current is judged at this instant: as_of, or else now.
    instant timestamptz,
    -- Whether any of the fields below is set. NULL filters nothing.
    narrowed boolean,
    as_of timestamptz, since date, until date, kinds kind[], writer_ids integer[],
    -- `where`, compiled.
    condition jsonpath, path_prefix text
);

-- mem0 filters on a memory's user, dates and words as if they were metadata. Here that would match nothing, so it is refused,
-- unless the application does keep such a key. It may be about to save its first, so only clear signs of mem0 count: the
-- user has a scope, or an operator has no $.
CREATE FUNCTION refuse_mem0_fields(agent agents, scope_ids integer[], wanted jsonb) RETURNS void LANGUAGE plpgsql STABLE AS $$
BEGIN
    PERFORM refuse(400, format('where.%s: no memory here has that key in its metadata. %s', field, advice))
    FROM (VALUES ('user_id', 'To read a user''s memory, give the scope user:<id>.'),
                 ('created_at', 'To filter by date, give since and until.'),
                 ('updated_at', 'To filter by date, give since and until.'),
                 ('keywords', 'To find words, use search_text.'),
                 ('memory_ids', 'To read by id, use read_memory.')) AS mem0 (field, advice),
         jsonb_path_query(wanted, ('strict $.**.' || field)::jsonpath, silent => true) AS asked
    WHERE CASE WHEN (CASE field
        WHEN 'user_id' THEN EXISTS (
            SELECT FROM jsonb_path_query(asked, 'strict $.**') AS user_id, scopes
            WHERE name = 'user:' || (user_id #>> '{}') AND may(agent, 'read', name))
        ELSE jsonb_typeof(asked) IN ('object', 'array') AND strpos(asked::text, '"$') = 0
             AND EXISTS (SELECT FROM memories WHERE scope_id = ANY (scope_ids)) END)
        THEN NOT EXISTS (SELECT FROM metadata WHERE scope_id = ANY (scope_ids) AND fields @? ('strict $.**.' || field)::jsonpath) END;
END $$;

-- It also checks the caller's rights.
CREATE FUNCTION read_filters(as_agent text, scope text, given jsonb) RETURNS filters LANGUAGE plpgsql STABLE AS $$
DECLARE
    scope_ids CONSTANT integer[] := readable_scopes(caller(as_agent), scope);
    filters filters;
BEGIN
    IF NOT nullif(given -> 'kinds', 'null') <@ '["fact", "entry", "document", "conversation"]' THEN
        PERFORM refuse(400, 'kinds: each must be fact, entry, document or conversation.');
    END IF;
    filters := jsonb_populate_record(NULL::filters, given - '{scope_ids,include_history,instant,narrowed,writer_ids,condition}'::text[]);
    -- As in the API, a bare date means the end of that day.
    IF given ->> 'as_of' ~ '^\s*\d{4}-\d\d?-\d\d?\s*$' THEN
        filters.as_of := ((given ->> 'as_of')::date + time '23:59:59.999999') AT TIME ZONE 'UTC';
    END IF;
    PERFORM check_as_of(filters.as_of);
    IF filters.since > filters.until THEN
        PERFORM refuse(400, 'since is later than until, so nothing could match.');
    END IF;
    -- A conversation is found through its turns.
    IF 'conversation' = ANY (filters.kinds) THEN
        filters.kinds := filters.kinds || 'turn'::kind;
    END IF;
    IF given -> 'writers' <> 'null' THEN
        filters.writer_ids := ARRAY(SELECT id FROM agents WHERE given -> 'writers' ? name);
    END IF;
    filters.condition := compiled_where(given -> 'where');
    IF filters.condition IS NOT NULL THEN
        PERFORM refuse_mem0_fields(caller(as_agent), scope_ids, given -> 'where');
    END IF;
    IF jsonb_typeof(given -> 'path_prefix') NOT IN ('string', 'null') THEN
        PERFORM refuse(400, 'path_prefix: give a string.');
    END IF;
    filters.path_prefix := normalize(nullif(filters.path_prefix, ''));
    filters.narrowed := NOT (filters IS NULL);
    filters.scope_ids := scope_ids;
    -- The statement may have begun before a write that its snapshot has, and that write has moved a passage to history.
    filters.instant := coalesce(filters.as_of, clock_timestamp());
    filters.include_history := coalesce((given ->> 'include_history')::boolean, false);
    RETURN filters;
END $$;

CREATE FUNCTION unfiltered(in_scope integer, as_of timestamptz, include_history boolean DEFAULT false) RETURNS filters
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN jsonb_populate_record(NULL::filters, jsonb_build_object(
        'scope_ids', ARRAY[in_scope], 'include_history', include_history, 'as_of', as_of,
        'instant', coalesce(as_of, clock_timestamp()), 'narrowed', as_of IS NOT NULL));
END $$;

-- Those of a scope's partitions that are worth reading. partition_for, in sql/index/postings.sql, says what each holds.
CREATE FUNCTION partitions_read(filters filters) RETURNS index_partition[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN array_remove(ARRAY[
        CASE WHEN (filters.kinds <@ '{fact}') IS NOT TRUE THEN 'notes' END,
        CASE WHEN ('fact' = ANY (filters.kinds)) IS NOT FALSE
              AND EXISTS (SELECT FROM facts WHERE scope_id = ANY (filters.scope_ids)) THEN 'facts' END,
        CASE WHEN (filters.kinds && '{fact,entry,document}') IS NOT FALSE
              AND EXISTS (SELECT FROM posting_blocks WHERE scope_id = ANY (filters.scope_ids) AND partition = 'aliases')
             THEN 'aliases' END,
        CASE WHEN filters.include_history OR filters.as_of IS NOT NULL THEN 'history' END]::index_partition[], NULL);
END $$;

CREATE FUNCTION is_historical(passage passages, filters filters) RETURNS boolean LANGUAGE sql STABLE PARALLEL SAFE
RETURN NOT passage.holds @> filters.instant;

-- Whether a memory passes `where` and `path_prefix`. A fact has no path.
CREATE FUNCTION is_selected(in_scope integer, memory bigint, of_kind kind, condition jsonpath, prefix text)
RETURNS boolean LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
    IF condition IS NOT NULL AND (CASE of_kind WHEN 'conversation' THEN passing_metadata(in_scope, memory, condition) IS NULL
                                  ELSE NOT coalesce(metadata_of(in_scope, memory, of_kind), '{}') @@ condition END) THEN
        RETURN false;
    ELSIF prefix IS NULL THEN
        RETURN true;
    END IF;
    RETURN EXISTS (
        SELECT FROM memory_at(in_scope, memory) AS m
        WHERE CASE m.kind WHEN 'entry' THEN daily_path(m.session_date) ELSE (
            SELECT normalize(path) FROM paths WHERE (scope_id, series_id) = (in_scope, m.series_id)) END ^@ prefix);
END $$;

-- The filters that a passage's own columns decide.
CREATE FUNCTION has_columns_wanted(passage passages, filters filters) RETURNS boolean LANGUAGE sql STABLE PARALLEL SAFE
RETURN (filters.since IS NULL OR passage.session_date >= filters.since)
   AND (filters.until IS NULL OR passage.session_date <= filters.until)
   AND (filters.kinds IS NULL OR passage.kind = ANY (filters.kinds))
   AND (filters.writer_ids IS NULL OR passage.writer_id = ANY (filters.writer_ids));

CREATE FUNCTION passes_filters(passage passages, filters filters) RETURNS boolean LANGUAGE sql STABLE PARALLEL SAFE
RETURN NOT filters.narrowed OR has_columns_wanted(passage, filters) AND (
    filters.condition IS NULL AND filters.path_prefix IS NULL
    OR is_selected(passage.scope_id, passage.memory_id, passage.kind, filters.condition, filters.path_prefix));

-- The same for a memory, which may be a fact's ending and have no passage.
CREATE FUNCTION is_wanted(in_scope integer, memory bigint, filters filters) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
DECLARE
    p passages;
BEGIN
    IF filters.narrowed THEN
        SELECT scope_id, id, kind, writer_id, session_date INTO p.scope_id, p.memory_id, p.kind, p.writer_id, p.session_date
        FROM memory_at(in_scope, memory);
    END IF;
    RETURN passes_filters(p, filters);
END $$;

-- A replaced fact, entry or document is not shown. It may match, because that is one way to find its correction.
CREATE FUNCTION may_match(passage passages, filters filters) RETURNS boolean LANGUAGE sql STABLE PARALLEL SAFE
RETURN (passage.holds @> filters.instant
        OR (filters.include_history OR passage.has_relations AND (
                passage.kind IN ('fact', 'entry')
                OR passage.kind = 'document' AND is_replaced_document(passage.scope_id, passage.memory_id, filters.instant)))
           AND passage.valid_from <= filters.instant AND NOT passage.retired)
   AND passes_filters(passage, filters);

-- If so, a sort of the partition need keep only its best.
CREATE FUNCTION all_may_match(in_partition index_partition, filters filters) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN in_partition = 'notes' AND NOT filters.narrowed
       AND NOT EXISTS (SELECT FROM timeline_cache WHERE scope_id = ANY (filters.scope_ids) AND changes_at <= filters.instant)
       AND NOT EXISTS (SELECT FROM passages
                       WHERE scope_id = ANY (filters.scope_ids) AND partition = 'notes' AND valid_from > filters.instant);
END $$;

CREATE FUNCTION may_show(passage passages, filters filters) RETURNS boolean LANGUAGE sql STABLE
RETURN may_match(passage, filters) AND (filters.include_history OR NOT is_historical(passage, filters));
