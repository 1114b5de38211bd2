CREATE FUNCTION may_settle(agent agents, in_scope integer, fact bigint) RETURNS boolean LANGUAGE sql STABLE
RETURN agent.is_admin OR agent.id <> (SELECT writer_id FROM memory_at(in_scope, fact));

CREATE FUNCTION require_other_than_opener(agent agents, in_scope integer, fact bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF NOT may_settle(agent, in_scope, fact) THEN
        PERFORM refuse(403, format('The agent %s opened this conflict, so another writer or an admin must settle it.', agent.name));
    END IF;
END $$;

-- conflicts.settled_at says how a conflict stands now. Its rulings say who settled or reopened it, and when.
CREATE FUNCTION rule_on_conflicts(write write, fact_ids bigint[], ruled text, counts_from timestamptz)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO rulings (scope_id, memory_id, other_id, relation, writer_id, at, saved_at)
    SELECT scope_id, fact_id, replaced_id, ruled, write.writer_id, counts_from, write.now
    FROM conflicts WHERE scope_id = write.scope_id AND fact_id = ANY (fact_ids);
    PERFORM refresh_passages(write.scope_id, fact_ids || ARRAY(
        SELECT replaced_id FROM conflicts WHERE scope_id = write.scope_id AND fact_id = ANY (fact_ids)));
END $$;

-- Closes the conflicts that a fact's writerConflict names. To keep the replaced value, it saves that again as the
-- caller's, so that history still shows both.
CREATE FUNCTION settle_conflict(as_agent text, target_id text, keep text, today date, request_id text)
RETURNS jsonb LANGUAGE plpgsql SET search_path = memory_private, pg_temp SET enable_seqscan = off AS $$
DECLARE
    agent CONSTANT agents := caller(as_agent);
    target CONSTANT memories := readable_memory(agent, target_id);
    write CONSTANT write := begin_write(
        agent, 'write', target.scope_id, 'settle_conflict', request_id,
        concat_ws(' ', target_id, keep));
    unsettled conflicts[];
    newest conflicts;
    settling bigint[];
    holds_from timestamptz;
    result jsonb := outcome(target, 'settle');
BEGIN
    IF write.earlier_outcome IS NOT NULL THEN
        RETURN write.earlier_outcome;
    ELSIF NOT EXISTS (SELECT FROM versions_of(target, false) WHERE retired_at IS NULL) THEN
        PERFORM refuse_unknown_id();
    END IF;
    unsettled := ARRAY(
        SELECT c FROM writer_conflicts AS w JOIN conflicts AS c USING (scope_id, fact_id)
        WHERE (w.scope_id, w.series_id) = (target.scope_id, target.series_id) AND closed_at IS NULL
          AND (opened_at, fact_id) <= (target.at, target.id)
        ORDER BY opened_at DESC, fact_id DESC);
    newest := unsettled[1];
    IF newest.fact_id IS NULL THEN
        PERFORM refuse(409, 'That memory has no open conflict. list_reviews shows those that do.');
    END IF;
    PERFORM require_other_than_opener(agent, write.scope_id, newest.fact_id);

    settling := ARRAY(SELECT c.fact_id FROM unnest(unsettled) AS c WHERE may_settle(agent, c.scope_id, c.fact_id));
    UPDATE conflicts SET settled_at = write.now WHERE scope_id = write.scope_id AND fact_id = ANY (settling);
    PERFORM rule_on_conflicts(write, settling, 'settles', write.now);
    PERFORM record_changes(write, 'settle', ARRAY[target.id]);
    IF keep = 'replaced' THEN
        holds_from := greatest(write.now, (SELECT at FROM memory_at(write.scope_id, newest.fact_id)));
        SELECT remember_fact(write, jsonb_build_object(
            'subject', subject, 'predicate', predicate, 'object', object, 'statement', statement, 'via', via,
            'at', CASE WHEN holds_from > write.now THEN holds_from END,
            'session_date', today, 'expires_at', (SELECT expires_at FROM memory_at(f.scope_id, f.id)),
            'metadata', metadata_at(f.scope_id, f.id),
            -- A third agent's later value is overruled as by any other write.
            'settles_conflict', (SELECT writer_id FROM value_at(f.scope_id, target.series_id, holds_from))
                                = (SELECT writer_id FROM memory_at(f.scope_id, newest.fact_id)),
            'passages', (SELECT jsonb_agg(jsonb_build_object('text', text) ORDER BY position) FROM passages
                         WHERE (scope_id, memory_id) = (f.scope_id, f.id))))
        INTO result FROM facts AS f WHERE (scope_id, id) = (write.scope_id, newest.replaced_id);
    END IF;
    RETURN finish_write(write, result || '{"action": "settle"}');
END $$;
