-- The judge's queue, in which a job is a similar pair. chat_workers.sql has its agent, budget and pauses.

-- Stricter than is_open, which sees only the newest current repeats. A ruling reaches all the repeats of both sides,
-- so one that stands between any of those must not be overridden either.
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
    judge CONSTANT agents := worker_agent('pgrecall-judge');
    in_scope integer;
    pair similar_pairs;
    older jsonb;
    newer jsonb;
    starts_at timestamptz;
BEGIN
    IF why_stopped(judge) IS NOT NULL THEN
        RETURN jsonb_build_object('stopped', why_stopped(judge));
    ELSIF must_wait(judge.name, daily_calls) THEN
        RETURN NULL;
    END IF;
    in_scope := scope_to_judge(judge);
    FOR pair IN SELECT * FROM similar_pairs WHERE scope_id = in_scope AND judge_at <= now()
                ORDER BY judge_at, newer_id LIMIT 100 FOR NO KEY UPDATE SKIP LOCKED LOOP
        older := summary_of(in_scope, pair.older_id, longest + 1);
        newer := summary_of(in_scope, pair.newer_id, longest + 1);
        -- A ruling on part of a text would hide the rest unread.
        IF greatest(length(older ->> 'text'), length(newer ->> 'text')) <= longest AND is_undecided(pair) THEN
            IF NOT spend_call(judge.name, daily_calls) THEN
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
    judge CONSTANT agents := worker_agent('pgrecall-judge');
    scope CONSTANT text := (SELECT name FROM scopes WHERE id = in_scope);
    write write;
    pair similar_pairs;
BEGIN
    IF why_stopped(judge) IS NULL AND may(judge, 'write', scope) THEN
        write := begin_write(judge, 'write', in_scope, 'relate_memories', NULL);
        UPDATE similar_pairs SET judge_at = NULL WHERE (scope_id, newer_id, older_id) = (in_scope, newer, older)
        RETURNING * INTO pair;
        IF FOUND AND answer <> 'unsure' AND is_undecided(pair) THEN
            PERFORM relate(write, one, other, answer) FROM memory_at(in_scope, newer) AS one, memory_at(in_scope, older) AS other;
        END IF;
    END IF;
    PERFORM note_success(judge.name);
END $$;

CREATE FUNCTION release_pair(in_scope integer, newer bigint, older bigint, bad_answer boolean) RETURNS void
LANGUAGE plpgsql SET search_path = memory_private, pg_temp AS $$
BEGIN
    UPDATE similar_pairs
    SET bad_answers = bad_answers + bad_answer::integer, judge_at = retry_at(judge_calls, bad_answers + bad_answer::integer)
    WHERE (scope_id, newer_id, older_id) = (in_scope, newer, older) AND judge_at IS NOT NULL;
    PERFORM note_failure('pgrecall-judge');
END $$;
