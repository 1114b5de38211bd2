-- What the judge and the distiller share: an agent each, a daily budget, and pauses that hold across processes.
-- A process claims a job, asks a chat model with no transaction open, and finishes or releases the job.
-- Locks are taken in one order: the scope, the job, chat_workers.

-- It is made on first use. One that is already there, as after an import, keeps the rights that it has.
CREATE FUNCTION worker_agent(worker text) RETURNS agents LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM agents WHERE name = worker) THEN
        WITH added AS (INSERT INTO agents (name) VALUES (worker) ON CONFLICT (name) DO NOTHING RETURNING id)
        INSERT INTO grants (agent_id, pattern, may_write) SELECT id, '*', true FROM added;
    END IF;
    RETURN (SELECT agents FROM agents WHERE name = worker);
END $$;

CREATE FUNCTION why_stopped(agent agents) RETURNS text LANGUAGE sql STABLE
RETURN CASE WHEN EXISTS (SELECT FROM agent_keys WHERE agent_id = agent.id)
            THEN format('The agent %s has a key, so the service will not act as it.', agent.name)
            WHEN agent.revoked_at IS NOT NULL THEN format('The agent %s was revoked.', agent.name)
            WHEN NOT agent.is_admin AND NOT EXISTS (SELECT FROM grants WHERE agent_id = agent.id AND may_write)
            THEN format('The agent %s may write no scope. An operator can allow it with `pgrecall agent grant`.', agent.name) END;

CREATE FUNCTION budget_day() RETURNS date LANGUAGE sql STABLE RETURN (now() AT TIME ZONE 'UTC')::date;

CREATE FUNCTION calls_today(state chat_workers) RETURNS integer LANGUAGE sql STABLE
RETURN CASE WHEN state.day >= budget_day() THEN state.calls ELSE 0 END;

CREATE FUNCTION must_wait(worker text, daily_calls integer) RETURNS boolean LANGUAGE sql STABLE
RETURN (SELECT calls_today(state) >= daily_calls OR paused_until > now() FROM chat_workers AS state WHERE name = worker);

-- False if another process has just spent the last.
CREATE FUNCTION spend_call(worker text, daily_calls integer) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    UPDATE chat_workers AS state SET day = greatest(day, budget_day()), calls = calls_today(state) + 1
    WHERE name = worker AND calls_today(state) < daily_calls;
    RETURN FOUND;
END $$;

CREATE FUNCTION note_success(worker text) RETURNS void LANGUAGE sql AS $$
    UPDATE chat_workers SET failures = 0, paused_until = '-infinity' WHERE name = worker AND failures > 0
$$;

-- Every process pauses.
CREATE FUNCTION note_failure(worker text) RETURNS void LANGUAGE sql AS $$
    UPDATE chat_workers
    SET failures = failures + 1, paused_until = now() + least(interval '1 second' * 2 ^ least(failures, 20), '30 minutes')
    WHERE name = worker
$$;

-- A job waits longer after each failed call, in case it is the cause. NULL gives it up. Only bad answers count
-- towards that, so an outage loses none.
CREATE FUNCTION retry_at(calls integer, bad_answers integer) RETURNS timestamptz LANGUAGE sql STABLE
RETURN CASE WHEN bad_answers < 3 THEN now() + least(interval '1 second' * 3 ^ least(calls, 20), '1 day') END;

CREATE FUNCTION worker_status(worker text) RETURNS jsonb LANGUAGE sql STABLE SET search_path = memory_private, pg_temp AS $$
    SELECT jsonb_build_object('calls_today', calls_today(state), 'message', coalesce(
        (SELECT why_stopped(agents) FROM agents WHERE name = worker),
        CASE WHEN failures > 0 THEN 'The last call to the model failed. The service''s log says why.' END))
    FROM chat_workers AS state WHERE name = worker
$$;
