-- The table `jobs`: how every kind of job is claimed, finished and put off.
--
-- A kind has a function that claims, and returns NULL if nothing is due. If SQL can do the work, it does so there and
-- then. Otherwise it returns the job with an `input`, the service works with no transaction open, and a second function
-- takes the job back with the result.
--
-- Locks are taken in one order: the scope, the job, model_calls, chat_workers. A claim locks its jobs first, so it must never wait
-- for a scope.

-- Has a row while the live model has yet to embed this memory. Unlike a boolean function, it is inlined.
CREATE FUNCTION awaited_vector(job jobs) RETURNS SETOF pending_embeddings LANGUAGE sql STABLE AS $$
    SELECT pending.* FROM first_passage(job.scope_id, job.memory_id) AS p, pending_embeddings AS pending
    WHERE (pending.scope_id, pending.group_id, pending.position) = (p.scope_id, p.group_id, p.position)
      AND model_id = (SELECT id FROM models WHERE state = 'live') OFFSET 0
$$;

-- Locks and returns jobs that are due, each scope's oldest first. Scopes take turns, so that one's backlog holds up no
-- other: it begins after the scope that the caller served last, and goes round.
-- A scope outside `scope_ids`, or that `writer` may not write, or where it has made its `daily_calls`, is passed over
-- without reading its jobs.
CREATE FUNCTION claim_jobs(
    of_kind text, after_scope integer, at_most integer,
    scope_ids integer[] DEFAULT NULL, writer agents DEFAULT NULL, needs_vector boolean DEFAULT false, daily_calls integer DEFAULT NULL)
RETURNS SETOF jobs LANGUAGE plpgsql AS $$
DECLARE
    in_scope integer := after_scope;
    claimed jobs[] := '{}';
BEGIN
    WHILE cardinality(claimed) < at_most LOOP
        SELECT scope_id INTO in_scope FROM jobs WHERE kind = of_kind AND scope_id > in_scope AND due_at <= now()
        ORDER BY scope_id, due_at LIMIT 1;
        EXIT WHEN NOT FOUND;
        CONTINUE WHEN in_scope <> ALL (scope_ids);
        CONTINUE WHEN writer.id IS NOT NULL AND NOT (
            may(writer, 'write', (SELECT name FROM scopes WHERE id = in_scope)) AND calls_today(writer.name, in_scope) < daily_calls);
        claimed := claimed || ARRAY(
            SELECT job FROM jobs AS job
            WHERE (kind, scope_id) = (of_kind, in_scope) AND due_at <= now()
              AND NOT (needs_vector AND EXISTS (SELECT FROM awaited_vector(job)))
            ORDER BY due_at, memory_id LIMIT at_most - cardinality(claimed) FOR UPDATE SKIP LOCKED);
    END LOOP;
    IF cardinality(claimed) = 0 AND after_scope > 0 THEN
        RETURN QUERY SELECT * FROM claim_jobs(of_kind, 0, at_most, scope_ids, writer, needs_vector, daily_calls);
    END IF;
    RETURN QUERY SELECT * FROM unnest(claimed);
END $$;

-- The job with its `input`. It is leased, unless another transaction has it just now.
CREATE FUNCTION lease_job(job jobs, lease interval, input jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
BEGIN
    UPDATE jobs SET due_at = now() + lease WHERE ctid = (
        SELECT ctid FROM jobs WHERE (scope_id, memory_id, kind, other_id) = (job.scope_id, job.memory_id, job.kind, job.other_id)
        FOR UPDATE SKIP LOCKED);
    RETURN to_jsonb(job) || jsonb_build_object('input', input);
END $$;

-- Locks a job again when the service hands it back. NULL if it has since been erased, switched off or moved on by
-- another process, so a late or repeated result changes nothing.
CREATE FUNCTION reclaim_job(claimed jsonb) RETURNS jobs LANGUAGE plpgsql AS $$
DECLARE
    was CONSTANT jobs := jsonb_populate_record(NULL::jobs, claimed);
    job jobs;
BEGIN
    SELECT * INTO job FROM jobs
    WHERE (scope_id, memory_id, kind, other_id) = (was.scope_id, was.memory_id, was.kind, was.other_id) FOR UPDATE;
    RETURN CASE WHEN job.due_at IS NOT NULL AND job.done_through = was.done_through THEN job END;
END $$;

-- Stores a locked job as the caller has changed it.
CREATE FUNCTION update_job(job jobs) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE jobs SET (due_at, done_through, attempts, bad_answers, given_up)
                  = (job.due_at, job.done_through, job.attempts, job.bad_answers, job.given_up)
    WHERE (scope_id, memory_id, kind, other_id) = (job.scope_id, job.memory_id, job.kind, job.other_id);
END $$;

-- Deletes a locked job. With `through`, it only ends a step, and the job goes to the back of its scope's queue.
CREATE FUNCTION finish_job(job jobs, through bigint DEFAULT NULL) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF through IS NULL THEN
        DELETE FROM jobs WHERE (scope_id, memory_id, kind, other_id) = (job.scope_id, job.memory_id, job.kind, job.other_id);
    ELSE
        job.done_through := greatest(job.done_through, through);
        job.due_at := CASE WHEN job.done_through < job.last_id THEN now() END;
        job.attempts := 0;
        job.bad_answers := 0;
        PERFORM update_job(job);
    END IF;
END $$;

-- When to try again: after a second, and twice as long for each failure.
CREATE FUNCTION backoff(failures integer, longest interval) RETURNS timestamptz LANGUAGE sql STABLE
RETURN now() + least(interval '1 second' * 2 ^ least(failures, 20), longest);

-- Whether these scopes have a job of any of these kinds that is not idle.
CREATE FUNCTION has_jobs(kinds text[], scope_ids integer[]) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (SELECT FROM jobs WHERE kind = ANY (kinds) AND scope_id = ANY (scope_ids) AND due_at IS NOT NULL);
END $$;
