-- What the judge and the distiller share: an agent each, a daily budget in each scope, and pauses that hold across processes.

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

-- A running worker says which model it has, so that any process can report it. With no model, it says that it has stopped.
-- Returns why_stopped.
CREATE FUNCTION announce_worker(worker text, its_model text, its_daily_calls integer) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    UPDATE chat_workers SET (model, daily_calls, seen_at) = (its_model, its_daily_calls, now())
    WHERE name = worker AND (its_model IS NULL OR model IS NULL OR seen_at < now() - interval '1 minute');
    RETURN why_stopped(worker);
END $$;

CREATE FUNCTION budget_day() RETURNS date LANGUAGE sql STABLE RETURN (now() AT TIME ZONE 'UTC')::date;

CREATE FUNCTION calls_today(of_worker text, in_scope integer) RETURNS integer LANGUAGE sql STABLE
RETURN coalesce((SELECT calls FROM model_calls WHERE (scope_id, day, worker) = (in_scope, budget_day(), of_worker)), 0);

-- The worker's next jobs, in scopes that it may write and whose budget is not spent. None while it is stopped or paused.
CREATE FUNCTION claim_for_worker(worker text, of_kind text, after_scope integer, daily_calls integer, at_most integer)
RETURNS SETOF jobs LANGUAGE plpgsql AS $$
DECLARE
    agent CONSTANT agents := worker_agent(worker);
BEGIN
    IF why_stopped(worker) IS NULL AND (SELECT paused_until <= now() FROM chat_workers WHERE name = worker) THEN
        RETURN QUERY SELECT * FROM claim_jobs(of_kind, after_scope, at_most, writer => agent, daily_calls => daily_calls);
    END IF;
END $$;

-- Counts a call, and leases the job for it. NULL if another process has just spent the day's last.
CREATE FUNCTION begin_call(worker text, daily_calls integer, job jobs, lease interval, input jsonb) RETURNS jsonb
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO model_calls AS used (scope_id, day, worker, calls) VALUES (job.scope_id, budget_day(), begin_call.worker, 1)
    ON CONFLICT ON CONSTRAINT model_calls_pkey DO UPDATE SET calls = used.calls + 1 WHERE used.calls < daily_calls;
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;
    job.due_at := now() + lease;
    job.attempts := job.attempts + 1;
    PERFORM update_job(job);
    RETURN to_jsonb(job) || jsonb_build_object('input', input, 'day', budget_day());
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

-- The service adds a call's tokens to the job that it hands back.
CREATE FUNCTION count_tokens(of_worker text, claimed jsonb) RETURNS void LANGUAGE sql AS $$
    UPDATE model_calls SET input_tokens = input_tokens + (claimed -> 'input_tokens')::bigint,
                           output_tokens = output_tokens + (claimed -> 'output_tokens')::bigint
    WHERE (scope_id, day, worker) = ((claimed -> 'scope_id')::integer, (claimed ->> 'day')::date, of_worker) AND claimed ? 'input_tokens'
$$;

CREATE FUNCTION call_succeeded(worker text, claimed jsonb) RETURNS void LANGUAGE sql AS $$
    SELECT count_tokens(worker, claimed);
    UPDATE chat_workers SET failures = 0, paused_until = '-infinity' WHERE name = worker AND failures > 0
$$;

-- Every process pauses, and the job backs off too, in case it is the cause. Its step is given up after three bad
-- answers. No other failure counts towards that, so an outage loses nothing. A bad answer may be one scope's doing,
-- so the others wait only briefly for it.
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
    PERFORM count_tokens(worker, claimed);
    UPDATE chat_workers
    SET failures = failures + 1, paused_until = backoff(failures, CASE WHEN bad_answer THEN '30 seconds' ELSE interval '30 minutes' END)
    WHERE name = worker;
END $$;

-- An idle service announces itself once an hour.
CREATE FUNCTION worker_status(of_worker text, of_kind text, scope_ids integer[]) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT to_jsonb(used) || to_jsonb(queue) || jsonb_build_object(
               'model', CASE WHEN seen_at > now() - interval '2 hours' THEN model END, 'daily_calls', daily_calls,
               'message', coalesce(why_stopped(name), CASE WHEN failures > 0 THEN 'The last call to the model failed. The service''s log says why.' END))
    FROM chat_workers,
         (SELECT coalesce(sum(calls), 0) AS calls_today, coalesce(sum(input_tokens), 0) AS input_tokens_today,
                 coalesce(sum(output_tokens), 0) AS output_tokens_today
          FROM model_calls WHERE scope_id = ANY (scope_ids) AND (day, worker) = (budget_day(), of_worker)) AS used,
         -- A judge with no model is not reported, and its jobs may be many.
         LATERAL (SELECT count(*) AS pending FROM jobs
                  WHERE kind = of_kind AND scope_id = ANY (scope_ids) AND due_at IS NOT NULL AND (model IS NOT NULL OR of_kind <> 'judge')) AS queue
    WHERE name = of_worker
$$;
