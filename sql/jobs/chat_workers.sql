-- What the judge and the distiller share: an agent each, a daily budget, and pauses that hold across processes.

-- It is made on first use. One that is already there, as after an import, keeps the rights that it has.
CREATE FUNCTION worker_agent(worker text) RETURNS agents LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM agents WHERE name = worker) THEN
        WITH added AS (INSERT INTO agents (name) VALUES (worker) ON CONFLICT (name) DO NOTHING RETURNING id)
        INSERT INTO grants (agent_id, pattern, may_write) SELECT id, '*', true FROM added;
    END IF;
    RETURN (SELECT agents FROM agents WHERE name = worker);
END $$;

CREATE FUNCTION why_stopped(worker text) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN EXISTS (SELECT FROM agent_keys WHERE agent_id = agents.id)
                THEN format('The agent %s has a key, so the service will not act as it.', name)
                WHEN revoked_at IS NOT NULL THEN format('The agent %s was revoked.', name)
                WHEN NOT is_admin AND NOT EXISTS (SELECT FROM grants WHERE agent_id = agents.id AND may_write)
                THEN format('The agent %s may write no scope. An operator can allow it with `pgrecall agent grant`.', name) END
    FROM agents WHERE name = worker
$$;

CREATE FUNCTION budget_day() RETURNS date LANGUAGE sql STABLE RETURN (now() AT TIME ZONE 'UTC')::date;

CREATE FUNCTION calls_today(state chat_workers) RETURNS integer LANGUAGE sql STABLE
RETURN CASE WHEN state.day >= budget_day() THEN state.calls ELSE 0 END;

-- The worker's next jobs, in scopes that it may write. None while it is stopped or paused, or has spent its budget.
CREATE FUNCTION claim_for_worker(worker text, of_kind text, after_scope integer, daily_calls integer, at_most integer)
RETURNS SETOF jobs LANGUAGE plpgsql AS $$
DECLARE
    agent CONSTANT agents := worker_agent(worker);
BEGIN
    IF why_stopped(worker) IS NULL AND (
        SELECT calls_today(state) < daily_calls AND paused_until <= now() FROM chat_workers AS state WHERE name = worker)
    THEN
        RETURN QUERY SELECT * FROM claim_jobs(of_kind, after_scope, at_most, writer => agent);
    END IF;
END $$;

-- Counts a call, and leases the job for it. NULL if another process has just spent the day's last.
CREATE FUNCTION begin_call(worker text, daily_calls integer, job jobs, lease interval, input jsonb) RETURNS jsonb
LANGUAGE plpgsql AS $$
BEGIN
    UPDATE chat_workers AS state SET day = greatest(day, budget_day()), calls = calls_today(state) + 1
    WHERE name = worker AND calls_today(state) < daily_calls;
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;
    job.due_at := now() + lease;
    job.attempts := job.attempts + 1;
    PERFORM update_job(job);
    RETURN to_jsonb(job) || jsonb_build_object('input', input);
END $$;

-- Locks the scope and the job, to save the model's answer. Both are NULL if the worker has lost its rights meanwhile.
CREATE FUNCTION begin_saving(worker text, claimed jsonb, operation text, OUT write write, OUT job jobs) LANGUAGE plpgsql AS $$
DECLARE
    agent CONSTANT agents := worker_agent(worker);
    in_scope CONSTANT integer := claimed ->> 'scope_id';
BEGIN
    IF why_stopped(worker) IS NULL AND may(agent, 'write', (SELECT name FROM scopes WHERE id = in_scope)) THEN
        write := begin_write(agent, 'write', in_scope, operation, NULL);
        job := reclaim_job(claimed);
    END IF;
END $$;

CREATE FUNCTION call_succeeded(worker text) RETURNS void LANGUAGE sql AS $$
    UPDATE chat_workers SET failures = 0, paused_until = '-infinity' WHERE name = worker AND failures > 0
$$;

-- Every process pauses, and the job backs off too, in case it is the cause. Its step is given up after three bad
-- answers. No other failure counts towards that, so an outage loses nothing.
CREATE FUNCTION call_failed(worker text, claimed jsonb, bad_answer boolean) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    job jobs := reclaim_job(claimed);
BEGIN
    job.bad_answers := job.bad_answers + bad_answer::integer;
    IF job.bad_answers >= 3 THEN
        job.given_up := job.given_up + 1;
        PERFORM finish_job(job, (claimed ->> 'through')::bigint);
    ELSIF job.scope_id IS NOT NULL THEN
        job.due_at := backoff(job.attempts, '1 day');
        PERFORM update_job(job);
    END IF;
    UPDATE chat_workers SET failures = failures + 1, paused_until = backoff(failures, '30 minutes') WHERE name = worker;
END $$;

CREATE FUNCTION worker_status(worker text) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object('calls_today', calls_today(state), 'message', coalesce(
        why_stopped(worker), CASE WHEN failures > 0 THEN 'The last call to the model failed. The service''s log says why.' END))
    FROM chat_workers AS state WHERE name = worker
$$;
