-- The job `distil` has a chat model turn a conversation into facts and entries, a few turns at a call. The results and
-- the step past those turns commit together, so none is distilled twice. distil_input.sql has what a call is shown, and
-- distil_results.sql what becomes of its answer.

CREATE FUNCTION queue_distilling(in_scope integer, conversations bigint[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF (SELECT distil FROM scopes WHERE id = in_scope) THEN
        INSERT INTO jobs AS job (scope_id, kind, memory_id, last_id)
        SELECT in_scope, 'distil', conversation, (SELECT max(id) FROM memories WHERE (scope_id, series_id) = (in_scope, conversation))
        FROM unnest(conversations) AS conversation
        ON CONFLICT ON CONSTRAINT jobs_pkey DO UPDATE SET due_at = coalesce(job.due_at, now()), last_id = excluded.last_id;
    END IF;
END $$;

-- Follows a change of the setting `distil`.
CREATE FUNCTION switch_distilling(in_scope integer, wanted boolean) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF wanted THEN
        PERFORM queue_distilling(in_scope, ARRAY(SELECT series_id FROM paths WHERE (scope_id, kind) = (in_scope, 'conversation')));
    ELSE
        UPDATE jobs SET due_at = NULL WHERE (kind, scope_id) = ('distil', in_scope) AND due_at IS NOT NULL;
    END IF;
END $$;

-- When a conversation will have been quiet for long enough. An old chat that is being saved bit by bit needs only a pause.
CREATE FUNCTION quiet_at(job jobs, quiet interval) RETURNS timestamptz LANGUAGE sql STABLE
RETURN (SELECT greatest(least(at, saved_at) + quiet, saved_at + least(quiet, '5 seconds')) FROM memory_at(job.scope_id, job.last_id));

-- Leases a conversation's next turns. It puts them off while the conversation goes on, and passes over those that hold nothing.
CREATE FUNCTION claim_turns(worker text, after_scope integer, daily_calls integer, lease interval, quiet interval) RETURNS jsonb
LANGUAGE plpgsql SET timezone = 'UTC' AS $$
DECLARE
    job jobs;
    batch record;
    settings jsonb;
    earlier jsonb;
BEGIN
    SELECT * INTO job FROM claim_for_worker(worker, 'distil', after_scope, daily_calls, at_most => 1);
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;
    batch := next_turns(job);
    job.due_at := quiet_at(job, quiet);
    IF job.due_at > now() AND NOT batch.is_full THEN
        PERFORM update_job(job);
        RETURN to_jsonb(job);
    END IF;

    settings := (SELECT settings_of(name) FROM scopes WHERE id = job.scope_id);
    earlier := earlier_turns(job);
    IF NOT is_worth_a_call(batch.shown, earlier, settings ->> 'instructions') THEN
        PERFORM finish_job(job, coalesce(batch.through, job.last_id));
        RETURN to_jsonb(job);
    END IF;
    RETURN begin_call(worker, daily_calls, job, lease, settings || jsonb_build_object(
               'turns', batch.shown, 'earlier', earlier, 'known', known_memories(worker, job.scope_id, batch.shown)))
           || jsonb_build_object('through', batch.through);
END $$;

-- Any result may draw on anything that was `shown`. If some of that has gone meanwhile, none is saved, and the rest is asked about again.
CREATE FUNCTION finish_turns(worker text, claimed jsonb, result jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    job CONSTANT jobs := (SELECT saving.job FROM begin_saving(worker, claimed, 'remember') AS saving);
    write write;
    item jsonb;
BEGIN
    IF job.scope_id IS NOT NULL AND (
        SELECT every(CASE m.kind WHEN 'turn' THEN turn_stands(m.scope_id, m.id) ELSE num_nonnulls(m.erased_at, m.retired_at) = 0 END)
        FROM jsonb_array_elements(result -> 'shown') AS shown, memory_at(job.scope_id, shown::bigint) AS m)
    THEN
        FOR item IN SELECT jsonb_array_elements(result -> 'items') LOOP
            -- Each is a write of its own instant, since links and pins are ordered by that.
            write := begin_write(worker_agent(worker), 'write', job.scope_id, 'remember', NULL);
            PERFORM CASE WHEN item ? 'topic' THEN propose_forgetting(write, worker, item) ELSE save_result(write, item) END;
        END LOOP;
        PERFORM finish_job(job, (claimed ->> 'through')::bigint);
    ELSIF job.scope_id IS NOT NULL THEN
        PERFORM finish_job(job, job.done_through);
    END IF;
    PERFORM call_succeeded(worker, claimed);
END $$;

-- The ids of the turns that a memory came from. NULL if it was not distilled, or they have all outlived keep_turns_days.
CREATE FUNCTION distilled_turns(in_scope integer, memory bigint) RETURNS text[] LANGUAGE sql STABLE
RETURN (SELECT array_agg(turn.public_id ORDER BY turn.id) FROM distilled_from AS d, memory_at(d.scope_id, d.turn_id) AS turn
        WHERE (d.scope_id, d.memory_id) = (in_scope, memory) AND turn.erased_at IS NULL);
