-- The job `compare` finds the pairs of a new fact, entry or turn. search/similar.sql does the comparing.

-- A memory with no vector is compared by words, and its job stays, idle, until it has one.
CREATE FUNCTION run_comparison(job jobs) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    -- A crash that loses the pairs also brings their job back.
    SET LOCAL synchronous_commit = off;
    PERFORM finish_job(job, through => CASE WHEN NOT compare(job.scope_id, job.memory_id) THEN 0 END);
END $$;

-- Compares a batch, in these scopes or all. A memory waits for its vector unless no model can serve.
CREATE FUNCTION claim_comparisons(after_scope integer, scope text, no_model boolean) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    -- A request for one of these memories waits for the whole batch.
    at_most CONSTANT integer := 16;
    scope_ids CONSTANT integer[] := CASE WHEN scope IS NOT NULL THEN readable_scopes(caller(NULL), scope) END;
    batch jobs[];
BEGIN
    IF NOT no_model AND NOT EXISTS (SELECT FROM models WHERE state = 'live') THEN
        RETURN NULL;
    END IF;
    batch := ARRAY(SELECT claim_jobs('compare', after_scope, at_most, scope_ids, needs_vector => NOT no_model));
    -- With nothing new to compare, it goes back to those that were compared by words.
    IF cardinality(batch) = 0 AND NOT no_model THEN
        batch := ARRAY(
            SELECT job FROM jobs AS job
            WHERE kind = 'compare' AND due_at IS NULL AND (scope_id = ANY (scope_ids)) IS NOT FALSE
              AND NOT EXISTS (SELECT FROM awaited_vector(job))
            ORDER BY scope_id, memory_id LIMIT at_most FOR UPDATE SKIP LOCKED);
    END IF;
    PERFORM run_comparison(job) FROM unnest(batch) AS job;
    RETURN to_jsonb(batch[cardinality(batch)]) || jsonb_build_object('compared', cardinality(batch));
END $$;

-- Whether facts or entries are next to be compared. Turns do not count, or every captured prompt would make a search warn.
CREATE FUNCTION awaits_pairs(scope_ids integer[]) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM (SELECT scope_id, memory_id FROM jobs
                     WHERE kind = 'compare' AND scope_id = ANY (scope_ids) AND due_at IS NOT NULL LIMIT 50) AS job,
                    memory_at(job.scope_id, job.memory_id) AS m
        WHERE m.kind <> 'turn');
END $$;
