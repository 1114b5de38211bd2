-- set_retired, with the other memories that it makes current or ends. A dry run does it all and rolls it back, so what a
-- person is asked to confirm is what will happen.
CREATE FUNCTION retire_or_restore(as_agent text, target_id text, all_versions boolean, retire boolean, dry_run boolean)
RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    agent CONSTANT agents := caller(as_agent);
    target CONSTANT memories := readable_memory(agent, target_id);
    write CONSTANT write := begin_write(agent, 'write', target.scope_id, 'retire_or_restore', NULL);
    around CONSTANT bigint[] := ARRAY(
        SELECT DISTINCT m.id FROM versions_of(target, all_versions) AS version, affected_by(write.scope_id, version.id) AS other,
                                  memory_at(write.scope_id, other) AS m
        WHERE m.kind IN ('fact', 'entry', 'document'));
    held CONSTANT bigint[] := ARRAY(SELECT id FROM unnest(around) AS id WHERE holds(write.scope_id, id, write.now));
    result jsonb := jsonb_build_object('seen', mark_of(write.scope_id, ARRAY[target.id]));
BEGIN
    result := result || set_retired(as_agent, target_id, all_versions, retire, NULL);
    result := result || jsonb_build_object('others', ARRAY(
        SELECT summary_of(write.scope_id, m.id) || jsonb_build_object(
                   'current', m.id <> ALL (held), 'pinned', is_pinned(write.scope_id, m.id, NULL))
        FROM unnest(around) AS other, memory_at(write.scope_id, other) AS m
        WHERE holds(write.scope_id, m.id, write.now) <> (m.id = ANY (held)) AND NOT result -> 'changed' ? m.public_id
        ORDER BY m.id DESC));
    IF dry_run THEN
        RAISE SQLSTATE 'PD000';
    END IF;
    RETURN result;
EXCEPTION WHEN SQLSTATE 'PD000' THEN
    RETURN result;
END $$;
