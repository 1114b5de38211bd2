-- retire_memory and restore_memory. Only a flag changes: the view `timeline` does the rest.

CREATE FUNCTION flag_retired(write write, changed bigint[], retire boolean) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    statements bigint[];
BEGIN
    PERFORM require_unpinned(write, changed, with_repeats => false);
    IF NOT retire THEN
        -- Its rulings return with it.
        PERFORM require_unpinned(write, ARRAY(
            SELECT unnest(ARRAY[other_id, CASE (link).relation WHEN 'repeats' THEN version.id END])
            FROM (SELECT unnest(changed)
                  UNION
                  SELECT turn.id FROM unnest(changed) AS one, turns_in(write.scope_id, one) AS turn) AS version (id),
                 LATERAL (SELECT * FROM links_of(write.scope_id, version.id) OFFSET 0) AS own
            WHERE (link).undone_at IS NULL
              AND ((link).relation = 'repeats' OR (link).relation = 'replaces' AND (link).newer_id = version.id)));
    END IF;
    UPDATE memories SET retired_at = CASE WHEN retire THEN write.now END
    WHERE scope_id = write.scope_id AND id = ANY (changed);
    IF NOT retire AND EXISTS (
        SELECT FROM links
        WHERE scope_id = write.scope_id AND (newer_id = ANY (changed) OR older_id = ANY (changed)) AND relation = 'replaces'
          AND is_in_circle(scope_id, older_id))
    THEN
        PERFORM refuse(409, 'Its rulings would return with it, and with those made since, it would replace what replaces it. '
                            'Undo one of the later rulings first.');
    END IF;
    -- It is now an agent's decision, which no import undoes.
    UPDATE sources SET pruned = false WHERE scope_id = write.scope_id AND id = ANY (changed) AND pruned;
    PERFORM refresh_timeline(write.scope_id, changed);
    -- One that is current again was not compared with what was saved meanwhile. Each takes up to 35 ms under the scope's
    -- lock, so many are left to the background.
    statements := ARRAY(
        SELECT DISTINCT m.id FROM unnest(changed) AS version, affected_by(write.scope_id, version) AS other, memory_at(write.scope_id, other) AS m
        WHERE m.kind IN ('fact', 'entry') AND (SELECT is_live FROM cached(write.scope_id, other)));
    IF cardinality(statements) <= 20 THEN
        PERFORM compare(write.scope_id, id) FROM unnest(statements) AS id;
    ELSE
        INSERT INTO jobs (scope_id, kind, memory_id) SELECT write.scope_id, 'compare', unnest(statements) ON CONFLICT DO NOTHING;
    END IF;
    PERFORM record_changes(write, CASE WHEN retire THEN 'retire' ELSE 'restore' END, changed);
END $$;

CREATE FUNCTION set_retired(
    as_agent text, target_id text, all_versions boolean, retire boolean, request_id text)
RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    agent CONSTANT agents := caller(as_agent);
    target CONSTANT memories := readable_memory(agent, target_id);
    action CONSTANT text := CASE WHEN retire THEN 'retire' ELSE 'restore' END;
    write CONSTANT write := begin_write(
        agent, 'write', target.scope_id, action, request_id, concat_ws(' ', target_id, all_versions));
    changed bigint[];
BEGIN
    IF write.earlier_outcome IS NOT NULL THEN
        RETURN write.earlier_outcome;
    ELSIF NOT EXISTS (SELECT FROM versions_of(target, false)) THEN
        PERFORM refuse_unknown_id();
    ELSIF NOT retire AND is_unsaved_proposal(target) THEN
        PERFORM refuse(409, 'That was proposed, and never held. To accept it, call settle_conflict with keep: proposed.');
    END IF;

    -- A conversation's turns are hidden by its own flag, so restoring it leaves retired turns retired.
    changed := ARRAY(SELECT id FROM versions_of(target, all_versions AND target.kind <> 'conversation') AS m
                     WHERE (retired_at IS NOT NULL) <> retire AND NOT is_unsaved_proposal(m) ORDER BY id);
    PERFORM flag_retired(write, changed, retire);
    RETURN finish_write(write, outcome(target, CASE changed WHEN '{}' THEN 'nochange' ELSE action END)
                               || jsonb_build_object('count', cardinality(changed)));
END $$;
