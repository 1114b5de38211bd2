CREATE FUNCTION may_settle(agent agents, in_scope integer, fact bigint) RETURNS boolean LANGUAGE sql STABLE
RETURN agent.is_admin OR agent.id <> (SELECT writer_id FROM memory_at(in_scope, fact));

CREATE FUNCTION require_other_than_opener(agent agents, in_scope integer, fact bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF NOT may_settle(agent, in_scope, fact) THEN
        PERFORM refuse(403, format('The agent %s opened this conflict, so another writer or an admin must settle it.', agent.name));
    END IF;
END $$;

-- A person who corrects a fact has seen its conflicts, and so settles those that they may.
CREATE FUNCTION settle_by_correcting(write write, series bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM add_links(write, array_agg(newer_id), array_agg(older_id), 'settles', write.now)
    FROM unnest(open_conflicts(write.scope_id, series, write.now)) AS open, agents AS agent
    WHERE agent.id = write.writer_id AND may_settle(agent, scope_id, newer_id);
END $$;

-- Decides a proposal, or closes the conflicts that a fact's writerConflict names.
-- To keep the replaced value, it saves that again as the caller's, so that history still shows both.
CREATE FUNCTION settle_conflict(as_agent text, target_id text, keep text, today date, request_id text, with_answered boolean)
RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    agent CONSTANT agents := caller(as_agent);
    target CONSTANT memories := readable_memory(agent, target_id);
    write CONSTANT write := begin_write(
        agent, 'write', target.scope_id, 'settle_conflict', request_id, concat_ws(' ', target_id, keep));
    unsettled conflicts[];
    newest conflicts;
    holds_from timestamptz;
    result jsonb := outcome(target, 'settle');
BEGIN
    IF write.earlier_outcome IS NOT NULL THEN
        RETURN write.earlier_outcome;
    ELSIF EXISTS (SELECT FROM proposals WHERE (scope_id, newer_id) = (write.scope_id, target.id) AND is_open) THEN
        IF keep <> 'replaced' THEN
            RETURN finish_write(write, settle_proposal(write, target, keep = 'proposed', today) || '{"action": "settle"}');
        ELSIF writer_conflict(target, NULL) IS NULL OR is_unsaved_proposal(target) THEN
            PERFORM refuse(409, 'That is a proposal, and has replaced nothing. Keep `current` to decline it, or `proposed` to accept it.');
        END IF;
    ELSIF keep = 'proposed' OR is_unsaved_proposal(target) AND target.erased_at IS NULL THEN
        PERFORM refuse(409, 'That memory is no open proposal. list_reviews shows those that are.');
    ELSIF NOT EXISTS (SELECT FROM versions_of(target, false) WHERE retired_at IS NULL) THEN
        PERFORM refuse_unknown_id();
    END IF;
    unsettled := ARRAY(SELECT carried_by(target, open_conflicts(write.scope_id, target.series_id, write.now)));
    IF cardinality(unsettled) = 0 AND with_answered THEN
        unsettled := ARRAY(SELECT c FROM answered_conflict(write.scope_id, target.series_id, write.now) AS c WHERE newer_id = target.id);
    END IF;
    newest := unsettled[1];
    IF newest.newer_id IS NULL THEN
        PERFORM refuse(409, 'That memory has no open conflict. list_reviews shows those that do.');
    END IF;
    PERFORM require_other_than_opener(agent, write.scope_id, newest.newer_id);

    PERFORM add_links(write, array_agg(newer_id), array_agg(older_id), 'settles', write.now)
    FROM unnest(unsettled) WHERE may_settle(agent, scope_id, newer_id);
    PERFORM record_changes(write, 'settle', ARRAY[target.id]);
    IF keep = 'replaced' THEN
        holds_from := greatest(write.now, newest.opened_at);
        PERFORM require_unpinned(write, ARRAY[target.id]);
        SELECT remember_fact(write, as_sent(m) - 'paths' || jsonb_build_object(
            'at', CASE WHEN holds_from > write.now THEN holds_from END, 'session_date', today, 'lasting', m.lasting,
            -- A third agent's later value is overruled as by any other write.
            'settles_conflict', (SELECT writer_id FROM value_at(m.scope_id, target.series_id, holds_from)) = newest.writer_id))
        INTO result FROM memory_at(write.scope_id, newest.older_id) AS m;
        PERFORM with_lasting(write, '{}', result);
    ELSE
        result := coalesce((SELECT outcome(m, 'settle') FROM value_at(write.scope_id, target.series_id, write.now) AS m
                            WHERE holds(write.scope_id, m.id, write.now)), result);
    END IF;
    RETURN finish_write(write, result || '{"action": "settle"}');
END $$;
