-- A person decides on what a page showed, perhaps an hour ago. The page carries a mark of that state, and the decision
-- is refused if those memories have changed since. A mark is `change:microseconds:id:id...`, where `change` is the
-- number of the scope's last change. It must be read in the same statement as what is shown.
CREATE FUNCTION mark_of(in_scope integer, memory_ids bigint[]) RETURNS text LANGUAGE sql STABLE
RETURN (SELECT concat_ws(':', last_change, (extract(epoch FROM statement_timestamp()) * 1e6)::bigint, (
            SELECT string_agg(public_id, ':' ORDER BY place)
            FROM unnest(memory_ids) WITH ORDINALITY AS shown (memory, place), memory_at(in_scope, memory)))
        FROM scopes WHERE id = in_scope);

-- The latest change to these memories, their other versions, or whether what replaced them stands. NULL if there is none.
CREATE FUNCTION change_since(in_scope integer, shown memories[], last_seen bigint) RETURNS text LANGUAGE sql STABLE
RETURN (
    SELECT format('%s %s', (SELECT name FROM agents WHERE id = change.agent_id), CASE
        WHEN action IN ('store', 'supersede', 'backfill') THEN CASE m.kind WHEN 'fact' THEN 'saved another value' ELSE 'saved another version' END
        ELSE '{"retire": "retired", "restore": "restored", "erase": "erased", "relate": "ruled on", "propose": "proposed",
               "settle": "settled", "reopen": "undid a decision on", "pin": "pinned", "unpin": "unpinned"}'::jsonb ->> action END)
        || CASE WHEN action IN ('store', 'supersede', 'backfill') THEN ', ' ELSE ' ' END || m.public_id
    FROM changes AS change, LATERAL (SELECT * FROM memories WHERE public_id = change.public_id LIMIT 1) AS m
    WHERE change.scope_id = in_scope AND change.number > last_seen AND action NOT IN ('append', 'retitle') AND EXISTS (
        SELECT FROM unnest(shown) AS side
        WHERE m.series_id = side.series_id AND (m.kind <> 'turn' OR m.id = side.id)
           OR action IN ('retire', 'restore')
              AND EXISTS (SELECT FROM links WHERE (scope_id, newer_id, older_id, relation) = (in_scope, m.id, side.id, 'replaces')))
    ORDER BY change.number DESC LIMIT 1);

-- Caller.decide wraps a write's `as_agent` in this, which returns it. It takes the scope's lock, so nothing can change
-- between it and the write. A request that was answered before passes, to be given its answer again.
CREATE FUNCTION if_unchanged(as_agent text, mark text, operation text, request_id text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    parts CONSTANT text[] := string_to_array(mark, ':');
    agent agents;
    shown memories[];
    write write;
    seen_at timestamptz;
    change text;
BEGIN
    IF mark !~ '^[0-9]{1,18}:[0-9]{1,16}(:[^:]+){1,3}$' THEN
        PERFORM refuse(400, 'That form is damaged, so nothing was changed. Reload its page.');
    END IF;
    agent := caller(as_agent);
    shown := ARRAY(SELECT readable_memory(agent, wanted) FROM unnest(parts[3:]) AS wanted);
    write := begin_write(agent, 'write', (shown[1]).scope_id, operation, NULL);
    IF EXISTS (SELECT FROM requests WHERE (scope_id, digest) = (write.scope_id, request_digest_of(agent, operation, request_id))) THEN
        RETURN as_agent;
    END IF;
    seen_at := to_timestamp(parts[2]::bigint / 1e6);
    change := coalesce(change_since(write.scope_id, shown, parts[1]::bigint), (
        -- Expiry, and the start of a value that was dated ahead, are in no list of changes.
        SELECT min(side.public_id || CASE WHEN t.holds @> write.now THEN ' has begun to hold' ELSE ' has stopped holding' END)
        FROM unnest(shown) AS side, cached(write.scope_id, side.id) AS t WHERE t.holds @> seen_at <> t.holds @> write.now));
    IF change IS NOT NULL THEN
        PERFORM refuse(409, format('Nothing was changed, because that page was out of date: %s. This is how it stands now.', change),
                       jsonb_build_object('currentId', (
                           SELECT public_id FROM latest_in_series(write.scope_id, (shown[1]).series_id, write.now)
                           WHERE kind IN ('fact', 'entry', 'document') AND id <> (shown[1]).id AND erased_at IS NULL
                             AND NOT holds(write.scope_id, (shown[1]).id, write.now))));
    END IF;
    RETURN as_agent;
END $$;
