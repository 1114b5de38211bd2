-- The job `judge` has a chat model rule on a similar pair, in a scope that asks for it. chat_workers.sql has its agent, budget and pauses.

-- Jobs are claimed in the order in which they fell due, so the likelier a pair, the longer ago it is made due.
-- What was distilled is not judged: the model has already read it beside what it may replace.
CREATE FUNCTION queue_judging(pair similar_pairs) RETURNS void LANGUAGE sql AS $$
    INSERT INTO jobs (scope_id, kind, memory_id, other_id, due_at)
    SELECT scopes.id, 'judge', pair.newer_id, pair.older_id, to_timestamp(-pair.confidence)
    FROM scopes, memory_at(scopes.id, pair.newer_id) AS newer
    WHERE scopes.id = pair.scope_id AND judge AND pair.likeness IS NOT NULL AND newer.kind <> 'turn'
      AND NOT is_worker(newer.writer_id)
    ON CONFLICT DO NOTHING
$$;

-- Follows a change of the setting `judge`.
CREATE FUNCTION switch_judging(in_scope integer, wanted boolean) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF wanted THEN
        PERFORM queue_judging(pair) FROM similar_pairs AS pair WHERE scope_id = in_scope AND confidence IS NOT NULL;
    ELSE
        DELETE FROM jobs WHERE (kind, scope_id) = ('judge', in_scope) AND due_at IS NOT NULL;
    END IF;
END $$;

-- Stricter than is_open, which sees only the current repeats. A ruling reaches all the repeats of both sides,
-- so one that stands between any of those must not be overridden either.
CREATE FUNCTION is_undecided(job jobs) RETURNS boolean LANGUAGE sql STABLE
RETURN is_open(job.scope_id, job.memory_id, job.other_id) AND relation_between(
    job.scope_id, ARRAY(SELECT id FROM repeats_of(job.scope_id, job.other_id, 'infinity')),
    ARRAY(SELECT id FROM repeats_of(job.scope_id, job.memory_id, 'infinity')), 'infinity') IS NULL;

-- Leases the first pair that is worth a call, and drops those before it.
CREATE FUNCTION claim_pair(worker text, after_scope integer, daily_calls integer, lease interval) RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
    longest CONSTANT integer := 2000;
    job jobs;
    older jsonb;
    newer jsonb;
BEGIN
    FOR job IN SELECT * FROM claim_for_worker(worker, 'judge', after_scope, daily_calls, at_most => 10) LOOP
        older := summary_of(job.scope_id, job.other_id, longest + 1);
        newer := summary_of(job.scope_id, job.memory_id, longest + 1);
        -- A ruling on part of a text would hide the rest unread.
        IF greatest(length(older ->> 'text'), length(newer ->> 'text')) <= longest AND is_undecided(job)
           AND (SELECT judge FROM scopes WHERE id = job.scope_id)
        THEN
            RETURN begin_call(worker, daily_calls, job, lease, jsonb_build_object('older', older, 'newer', newer));
        END IF;
        -- A pair with a value that is yet to hold opens then.
        job.due_at := newer ->> 'at';
        PERFORM CASE WHEN job.due_at > now() THEN update_job(job) ELSE finish_job(job) END;
    END LOOP;
    RETURN CASE WHEN FOUND THEN to_jsonb(job) END;
END $$;

-- Rules as the model answered, unless the pair has been decided meanwhile.
CREATE FUNCTION finish_pair(worker text, claimed jsonb, result jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    saving CONSTANT record := begin_saving(worker, claimed, 'relate_memories');
    job CONSTANT jobs := saving.job;
    answer CONSTANT text := result ->> 'relation';
BEGIN
    IF job.scope_id IS NOT NULL THEN
        PERFORM finish_job(job);
        IF answer <> 'unsure' AND is_undecided(job) THEN
            PERFORM relate(saving.write, one, other, answer)
            FROM memory_at(job.scope_id, job.memory_id) AS one, memory_at(job.scope_id, job.other_id) AS other;
        END IF;
    END IF;
    PERFORM call_succeeded(worker, claimed);
END $$;
