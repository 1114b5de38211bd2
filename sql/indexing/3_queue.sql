-- The queue of passages that await a vector. Nothing here takes a scope's lock or waits for a row, so
-- indexing neither slows writers nor deadlocks with an erasure.

CREATE OR REPLACE VIEW embedding_jobs AS
SELECT job.id, job.model_id, job.scope_id, p.memory_id, concat_ws(E'\n', p.context, btrim(p.text, E' \n\r\t')) AS text
FROM pending_embeddings AS job
JOIN passages AS p USING (scope_id, group_id, position);

-- What one write left to embed, for its own request to finish.
CREATE OR REPLACE FUNCTION jobs_of(in_scope integer, memory_ids bigint[], model integer, at_most integer)
RETURNS TABLE (id bigint, text text) LANGUAGE plpgsql STABLE SET search_path = memory_private, pg_temp AS $$
BEGIN
    RETURN QUERY
    SELECT job.id, job.text FROM embedding_jobs AS job
    WHERE job.scope_id = in_scope AND job.memory_id = ANY (memory_ids) AND job.model_id = model
    LIMIT at_most;
END $$;

-- If the claimer dies, its jobs fall due again when the lease ends.
CREATE OR REPLACE FUNCTION claim_jobs(model integer, at_most integer, lease interval)
RETURNS TABLE (id bigint, text text) LANGUAGE plpgsql SET search_path = memory_private, pg_temp AS $$
DECLARE
    claimed bigint[] := ARRAY(
        SELECT job.id FROM pending_embeddings AS job WHERE model_id = model AND due_at <= now()
        ORDER BY due_at LIMIT at_most FOR UPDATE SKIP LOCKED);
BEGIN
    SET LOCAL synchronous_commit = off;
    UPDATE pending_embeddings AS job SET due_at = now() + lease WHERE job.id = ANY (claimed);
    RETURN QUERY SELECT job.id, job.text FROM embedding_jobs AS job WHERE job.id = ANY (claimed);
END $$;

-- Puts off jobs that the model failed, for longer each time, so that they never hold up the rest.
CREATE OR REPLACE FUNCTION postpone_jobs(job_ids bigint[])
RETURNS void LANGUAGE sql SET search_path = memory_private, pg_temp AS $$
    UPDATE pending_embeddings
    SET attempts = attempts + 1, due_at = now() + 2 ^ least(attempts, 10) * interval '1 second'
    WHERE id IN (SELECT id FROM pending_embeddings WHERE id = ANY (job_ids) FOR UPDATE SKIP LOCKED)
$$;

-- A job whose passage was erased meanwhile is gone, and its vector is dropped.
CREATE OR REPLACE FUNCTION finish_jobs(job_ids bigint[], vectors halfvec[])
RETURNS void LANGUAGE plpgsql SET search_path = memory_private, pg_temp AS $$
BEGIN
    -- A crash that loses the vectors also brings their jobs back.
    SET LOCAL synchronous_commit = off;
    WITH held AS (
        SELECT job.id, p.kind, vectors[array_position(job_ids, job.id)] AS vector
        FROM pending_embeddings AS job JOIN passages AS p USING (scope_id, group_id, position)
        WHERE job.id = ANY (job_ids)
        FOR UPDATE OF job SKIP LOCKED FOR KEY SHARE OF p SKIP LOCKED
    ), finished AS (
        DELETE FROM pending_embeddings AS job USING held WHERE job.id = held.id
        RETURNING job.scope_id, job.model_id, job.group_id, job.position, held.kind = 'fact', held.vector
    )
    INSERT INTO embeddings (scope_id, model_id, group_id, position, is_fact, embedding)
    SELECT * FROM finished ON CONFLICT DO NOTHING;
END $$;

-- Counted for the live model, or for the first one while it is being built.
CREATE OR REPLACE FUNCTION pending_in(scope_ids integer[]) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT count(*) FROM pending_embeddings
            WHERE scope_id = ANY (scope_ids)
              AND model_id = (SELECT id FROM models WHERE state <> 'replaced' ORDER BY state = 'live' DESC LIMIT 1));
END $$;

CREATE OR REPLACE FUNCTION pending(scope text, as_agent text) RETURNS bigint
LANGUAGE sql STABLE SET search_path = memory_private, pg_temp
RETURN pending_in(readable_scopes(caller(as_agent), scope));
