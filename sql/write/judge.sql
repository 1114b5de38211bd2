-- The judge's queue. A process claims a pair, asks a chat model with no transaction open, and finishes the pair.
-- Locks are taken in one order: the scope, the pair, judge_state.

CREATE VIEW judge_agent AS SELECT agents AS agent FROM agents WHERE name = 'pgrecall-judge';

-- An agent of this name that is already there, as after an import, keeps the rights that it has.
CREATE FUNCTION add_judge() RETURNS void LANGUAGE sql AS $$
    WITH added AS (INSERT INTO agents (name) VALUES ('pgrecall-judge') ON CONFLICT (name) DO NOTHING RETURNING id)
    INSERT INTO grants (agent_id, pattern, may_write) SELECT id, '*', true FROM added
$$;

CREATE FUNCTION why_not_judging(agent agents) RETURNS text LANGUAGE sql STABLE
RETURN CASE WHEN EXISTS (SELECT FROM agent_keys WHERE agent_id = agent.id)
            THEN format('The agent %s has a key, so the judge will not act as it.', agent.name)
            WHEN agent.revoked_at IS NOT NULL THEN format('The agent %s was revoked.', agent.name)
            WHEN NOT agent.is_admin AND NOT EXISTS (SELECT FROM grants WHERE agent_id = agent.id AND may_write)
            THEN format('The agent %s may write no scope. An operator can allow it with `pgrecall agent grant`.', agent.name) END;

CREATE FUNCTION budget_day() RETURNS date LANGUAGE sql STABLE RETURN (now() AT TIME ZONE 'UTC')::date;

CREATE FUNCTION calls_today(state judge_state) RETURNS integer LANGUAGE sql STABLE
RETURN CASE WHEN state.day >= budget_day() THEN state.calls ELSE 0 END;

-- A ruling reaches the repeats of both sides, so one that stands between those must not be overridden either.
CREATE FUNCTION is_undecided(pair similar_pairs) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
DECLARE
    same bigint[];
BEGIN
    IF NOT is_open(pair, NULL) THEN
        RETURN false;
    END IF;
    same := ARRAY(SELECT saying_the_same(pair.scope_id, pair.older_id, NULL, NULL));
    RETURN NOT EXISTS (
        SELECT FROM saying_the_same(pair.scope_id, pair.newer_id, NULL, NULL) AS one, LATERAL (
            SELECT other_id FROM rulings_in_force(pair.scope_id, NULL) WHERE memory_id = one
            UNION ALL
            SELECT memory_id FROM rulings_in_force(pair.scope_id, NULL) WHERE other_id = one OFFSET 0) AS ruled (other)
        WHERE other = ANY (same));
END $$;

-- Of the scopes that the agent may write, the one whose pair has waited longest. It reads one pair of each scope
-- that has any to judge.
CREATE FUNCTION scope_to_judge(agent agents) RETURNS integer LANGUAGE sql STABLE AS $$
    WITH RECURSIVE head (scope_id, judge_at) AS (
        SELECT 0, NULL::timestamptz
        UNION ALL
        SELECT next.* FROM head, LATERAL (
            SELECT scope_id, judge_at FROM similar_pairs WHERE scope_id > head.scope_id AND judge_at IS NOT NULL
            ORDER BY scope_id, judge_at LIMIT 1) AS next)
    SELECT scope_id FROM head
    WHERE judge_at <= now() AND may(agent, 'write', (SELECT name FROM scopes WHERE id = scope_id))
    ORDER BY judge_at LIMIT 1
$$;

-- Leases a pair and counts a call. NULL if there is nothing to do now, and {} if it only dropped pairs from the queue.
-- The oldest goes first: once a memory is outdated its pairs close, and what it outdates would stay current.
CREATE FUNCTION claim_pair(daily_calls integer, longest integer, lease interval) RETURNS jsonb
LANGUAGE plpgsql SET search_path = memory_private, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
    judge agents := (SELECT agent FROM judge_agent);
    in_scope integer;
    pair similar_pairs;
    older jsonb;
    newer jsonb;
    starts_at timestamptz;
BEGIN
    IF judge.id IS NULL THEN
        PERFORM add_judge();
        judge := (SELECT agent FROM judge_agent);
    END IF;
    IF why_not_judging(judge) IS NOT NULL THEN
        RETURN jsonb_build_object('stopped', why_not_judging(judge));
    ELSIF (SELECT calls_today(state) >= daily_calls OR paused_until > now() FROM judge_state AS state) THEN
        RETURN NULL;
    END IF;
    in_scope := scope_to_judge(judge);
    FOR pair IN SELECT * FROM similar_pairs WHERE scope_id = in_scope AND judge_at <= now()
                ORDER BY judge_at, newer_id LIMIT 100 FOR NO KEY UPDATE SKIP LOCKED LOOP
        older := summary_of(in_scope, pair.older_id, longest + 1);
        newer := summary_of(in_scope, pair.newer_id, longest + 1);
        -- A ruling on part of a text would hide the rest unread.
        IF greatest(length(older ->> 'text'), length(newer ->> 'text')) <= longest AND is_undecided(pair) THEN
            UPDATE judge_state AS state SET day = greatest(day, budget_day()), calls = calls_today(state) + 1
            WHERE calls_today(state) < daily_calls;
            IF NOT FOUND THEN
                RETURN NULL;
            END IF;
            UPDATE similar_pairs SET judge_at = now() + lease, judge_calls = judge_calls + 1
            WHERE (scope_id, newer_id, older_id) = (in_scope, pair.newer_id, pair.older_id);
            RETURN jsonb_build_object('older', older, 'newer', newer, 'key', jsonb_build_object(
                'scope_id', in_scope, 'newer_id', pair.newer_id, 'older_id', pair.older_id));
        END IF;
        -- A pair with a value that is yet to hold opens then.
        starts_at := (newer ->> 'at')::timestamptz;
        UPDATE similar_pairs SET judge_at = CASE WHEN starts_at > now() THEN starts_at END
        WHERE (scope_id, newer_id, older_id) = (in_scope, pair.newer_id, pair.older_id);
    END LOOP;
    RETURN CASE WHEN FOUND THEN '{}'::jsonb END;
END $$;

-- Rules as the model answered, unless the pair or the judge's rights have changed meanwhile.
CREATE FUNCTION finish_pair(in_scope integer, newer bigint, older bigint, answer text) RETURNS void
LANGUAGE plpgsql SET search_path = memory_private, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
    judge CONSTANT agents := (SELECT agent FROM judge_agent);
    scope CONSTANT text := (SELECT name FROM scopes WHERE id = in_scope);
    write write;
    pair similar_pairs;
BEGIN
    IF why_not_judging(judge) IS NULL AND may(judge, 'write', scope) THEN
        write := begin_write(judge, 'write', in_scope, 'relate_memories', NULL);
        UPDATE similar_pairs SET judge_at = NULL WHERE (scope_id, newer_id, older_id) = (in_scope, newer, older)
        RETURNING * INTO pair;
        IF FOUND AND answer <> 'unsure' AND is_undecided(pair) THEN
            PERFORM relate(write, one, other, answer) FROM memory_at(in_scope, newer) AS one, memory_at(in_scope, older) AS other;
        END IF;
    END IF;
    UPDATE judge_state SET failures = 0, paused_until = '-infinity' WHERE failures > 0;
END $$;

-- After a failed call, every process pauses, and the pair waits longer each time in case it is the cause. Only bad
-- answers count towards giving it up, so an outage loses none.
CREATE FUNCTION release_pair(in_scope integer, newer bigint, older bigint, bad_answer boolean) RETURNS void
LANGUAGE plpgsql SET search_path = memory_private, pg_temp AS $$
DECLARE
    most_bad_answers CONSTANT integer := 3;
BEGIN
    UPDATE similar_pairs
    SET bad_answers = bad_answers + bad_answer::integer,
        judge_at = CASE WHEN bad_answers + bad_answer::integer < most_bad_answers
                        THEN now() + least(interval '1 second' * 3 ^ least(judge_calls, 20), '1 day') END
    WHERE (scope_id, newer_id, older_id) = (in_scope, newer, older) AND judge_at IS NOT NULL;
    UPDATE judge_state
    SET failures = failures + 1, paused_until = now() + least(interval '1 second' * 2 ^ least(failures, 20), '30 minutes');
END $$;

CREATE FUNCTION judge_status() RETURNS jsonb LANGUAGE sql STABLE SET search_path = memory_private, pg_temp AS $$
    SELECT jsonb_build_object('calls_today', calls_today(state), 'message', coalesce(
        (SELECT why_not_judging(agent) FROM judge_agent),
        CASE WHEN failures > 0 THEN 'The last call to the model failed. The service''s log says why.' END))
    FROM judge_state AS state
$$;
