-- The queue of passages that await a vector. Nothing here takes a scope's lock or waits for a row, so
-- indexing neither slows writers nor deadlocks with an erasure.

-- A passage that the model keeps refusing is still retried now and then, but nothing waits for it.
-- The index pending_embeddings_refused has the same condition.
CREATE FUNCTION given_up(job pending_embeddings) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN job.refusals >= 3;

-- What one write left for the live model to embed, for its own request to finish.
CREATE FUNCTION embeddings_due(in_scope integer, memory_ids bigint[], at_most integer)
RETURNS TABLE (id bigint, text text, model_id integer) LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY
    SELECT job.id, embedded_text(p), job.model_id
    FROM passages AS own, LATERAL (
        SELECT * FROM pending_embeddings AS j
        WHERE (j.scope_id, j.group_id, j.position)
            = (in_scope, coalesce(own.original_group, own.group_id), coalesce(own.original_position, own.position))
        OFFSET 0) AS job, passage_at(in_scope, job.group_id, job.position) AS p
    WHERE own.scope_id = in_scope AND own.memory_id = ANY (memory_ids)
      AND job.model_id = (SELECT models.id FROM models WHERE state = 'live')
    LIMIT at_most;
END $$;

-- If the claimer dies, its jobs fall due again when the lease ends.
CREATE FUNCTION claim_embeddings(model integer, at_most integer, lease interval)
RETURNS TABLE (id bigint, text text) LANGUAGE plpgsql AS $$
DECLARE
    claimed bigint[] := ARRAY(
        SELECT job.id FROM pending_embeddings AS job WHERE model_id = model AND due_at <= now()
        ORDER BY due_at LIMIT at_most FOR UPDATE SKIP LOCKED);
BEGIN
    SET LOCAL synchronous_commit = off;
    UPDATE pending_embeddings AS job SET due_at = now() + lease WHERE job.id = ANY (claimed);
    RETURN QUERY
    SELECT job.id, embedded_text(p)
    FROM pending_embeddings AS job, passage_at(job.scope_id, job.group_id, job.position) AS p WHERE job.id = ANY (claimed);
END $$;

-- Hands jobs back. After an outage they are due at once; a refused one waits longer each time.
CREATE FUNCTION release_embeddings(job_ids bigint[], refused boolean) RETURNS void LANGUAGE sql AS $$
    UPDATE pending_embeddings
    SET refusals = refusals + refused::integer,
        due_at = CASE WHEN refused THEN backoff(refusals, '1 hour') ELSE now() END
    WHERE id = ANY (ARRAY(SELECT id FROM pending_embeddings WHERE id = ANY (job_ids) FOR UPDATE SKIP LOCKED))
$$;

-- Returns how many vectors it stored. A job whose passage was erased meanwhile is gone, and its vector is
-- dropped. One whose passage is being changed is left until its lease ends.
CREATE FUNCTION finish_embeddings(job_ids bigint[], vectors halfvec[]) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    stored bigint;
BEGIN
    -- A crash that loses the vectors also brings their jobs back.
    SET LOCAL synchronous_commit = off;
    WITH held AS (
        SELECT job.id, p.partition, vectors[array_position(job_ids, job.id)] AS vector
        FROM (SELECT * FROM pending_embeddings WHERE id = ANY (job_ids) FOR UPDATE SKIP LOCKED) AS job,
             LATERAL (SELECT partition FROM passages
                      WHERE (scope_id, group_id, position) = (job.scope_id, job.group_id, job.position)
                      FOR SHARE SKIP LOCKED) AS p
    ), finished AS (
        DELETE FROM pending_embeddings AS job USING held WHERE job.id = held.id AND job.id = ANY (job_ids)
        RETURNING job.scope_id, job.model_id, job.group_id, job.position, held.partition, held.vector
    )
    INSERT INTO embeddings (scope_id, model_id, group_id, position, partition, embedding)
    SELECT * FROM finished ON CONFLICT DO NOTHING;
    GET DIAGNOSTICS stored = ROW_COUNT;
    RETURN stored;
END $$;

-- The live model, or the first one while it is being built.
CREATE VIEW leading_model AS
SELECT id FROM models WHERE state <> 'replaced' ORDER BY state = 'live' DESC LIMIT 1;

-- Every search says how many jobs wait, so their number is kept. A trigger also sees those that go by foreign key.
-- It adds up the rows that nobody else is changing, and so never waits.
CREATE FUNCTION count_pending() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    WITH change AS (
        SELECT scope_id, model_id, count(*) * CASE TG_OP WHEN 'INSERT' THEN 1 ELSE -1 END AS jobs FROM changed GROUP BY 1, 2
    ), earlier AS (
        DELETE FROM queue_sizes WHERE ctid = ANY (ARRAY(
            SELECT free.ctid FROM change, LATERAL (
                SELECT ctid FROM queue_sizes WHERE (scope_id, model_id) = (change.scope_id, change.model_id)
                FOR UPDATE SKIP LOCKED) AS free))
        RETURNING scope_id, model_id, jobs
    )
    INSERT INTO queue_sizes (scope_id, model_id, jobs)
    SELECT scope_id, model_id, sum(jobs) FROM (TABLE change UNION ALL TABLE earlier) AS parts
    GROUP BY 1, 2 HAVING sum(jobs) <> 0;
    RETURN NULL;
END $$;

CREATE TRIGGER count_queued AFTER INSERT ON pending_embeddings REFERENCING NEW TABLE AS changed
EXECUTE FUNCTION count_pending();
CREATE TRIGGER count_finished AFTER DELETE ON pending_embeddings REFERENCING OLD TABLE AS changed
EXECUTE FUNCTION count_pending();
-- The revisions ran without those triggers.
DELETE FROM queue_sizes;
INSERT INTO queue_sizes (scope_id, model_id, jobs) SELECT scope_id, model_id, count(*) FROM pending_embeddings GROUP BY 1, 2;

-- These two count for the leading model, unless another is named.
CREATE FUNCTION pending_in(scope_ids integer[], model integer DEFAULT NULL) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT coalesce(sum(jobs), 0) FROM queue_sizes
            WHERE scope_id = ANY (scope_ids) AND model_id = coalesce(model, (SELECT id FROM leading_model)));
END $$;

CREATE FUNCTION refused_in(scope_ids integer[], model integer DEFAULT NULL) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT count(*) FROM pending_embeddings AS job
            WHERE scope_id = ANY (scope_ids) AND model_id = coalesce(model, (SELECT id FROM leading_model)) AND given_up(job));
END $$;

-- How many passages are still worth waiting for, for a progress bar.
CREATE FUNCTION backlog(scope text, as_agent text, model integer DEFAULT NULL) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
DECLARE
    scope_ids CONSTANT integer[] := readable_scopes(caller(as_agent), scope);
BEGIN
    RETURN pending_in(scope_ids, model) - refused_in(scope_ids, model);
END $$;
