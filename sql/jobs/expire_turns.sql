-- The job `expire_turns` erases the turns that are older than their scope's keep_turns_days. What was distilled from
-- them stays. A scope has one job, which is due when its oldest turn is.

-- A turn's age counts from when it was said, or saved if that is earlier.
CREATE FUNCTION turns_by_age(in_scope integer, said_by timestamptz) RETURNS SETOF memories LANGUAGE sql STABLE AS $$
    SELECT * FROM memories WHERE scope_id = in_scope AND kind = 'turn' AND erased_at IS NULL AND least(at, saved_at) <= said_by
    ORDER BY least(at, saved_at)
$$;

-- The caller holds the scope's lock.
CREATE FUNCTION queue_expiry(in_scope integer, not_before timestamptz DEFAULT NULL) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    kept_for CONSTANT interval := (SELECT make_interval(days => keep_turns_days) FROM scopes WHERE id = in_scope);
BEGIN
    IF kept_for IS NOT NULL THEN
        INSERT INTO jobs (scope_id, kind, due_at)
        SELECT in_scope, 'expire_turns', greatest(least(at, saved_at) + kept_for, not_before)
        FROM turns_by_age(in_scope, 'infinity') LIMIT 1
        ON CONFLICT ON CONSTRAINT jobs_pkey DO UPDATE SET due_at = excluded.due_at WHERE jobs.due_at <> excluded.due_at;
    END IF;
END $$;

-- An old chat that has just been imported gets a day in which to be distilled.
CREATE FUNCTION awaits_distilling(turn memories) RETURNS boolean LANGUAGE sql STABLE
RETURN turn.saved_at > now() - interval '1 day' AND EXISTS (
    SELECT FROM jobs WHERE (scope_id, memory_id, kind) = (turn.scope_id, turn.series_id, 'distil')
                       AND due_at IS NOT NULL AND done_through < turn.id);

-- Erases a batch in one scope. Returns NULL if none was due, or that scope is busy.
CREATE FUNCTION expire_turns(after_scope integer) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    job CONSTANT jobs := (SELECT claimed FROM claim_jobs('expire_turns', after_scope, 1) AS claimed);
    days integer;
    write write;
    expired bigint[];
BEGIN
    SELECT keep_turns_days INTO days FROM scopes WHERE id = job.scope_id FOR NO KEY UPDATE SKIP LOCKED;
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;
    write := begin_write(caller(NULL), 'erase', job.scope_id, 'erase_memory', NULL);
    expired := ARRAY(SELECT id FROM turns_by_age(job.scope_id, write.now - make_interval(days => days)) AS turn
                     WHERE NOT awaits_distilling(turn) LIMIT 200);
    -- A conversation's path and title go with its last turn.
    PERFORM erase(write, expired || ARRAY(
        SELECT series_id FROM (SELECT DISTINCT series_id FROM unnest(expired) AS turn, memory_at(job.scope_id, turn)) AS touched
        WHERE NOT EXISTS (SELECT FROM turns_in(job.scope_id, series_id) WHERE id <> ALL (expired))))
    WHERE expired <> '{}';
    PERFORM finish_job(job);
    PERFORM queue_expiry(job.scope_id, CASE WHEN expired = '{}' THEN now() + interval '5 seconds' END);
    RETURN to_jsonb(job);
END $$;
