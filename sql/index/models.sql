-- A model's life: new, building, live, replaced.

-- Sets a model on its way, in place of any other that is. With only_if_first, it yields to any model at all.
CREATE FUNCTION add_model(
    its_spec jsonb, its_fingerprint float8[], unrelated float8, related float8, only_if_first boolean)
RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    added integer;
BEGIN
    PERFORM pg_advisory_xact_lock('models'::regclass::oid::bigint);  -- Waits for every write that is in queue_work.
    IF only_if_first AND EXISTS (SELECT FROM models WHERE state <> 'replaced') THEN
        RETURN NULL;
    END IF;
    PERFORM cancel_rebuild();
    INSERT INTO models (spec, fingerprint, unrelated_similarity, related_similarity)
    VALUES (its_spec, its_fingerprint, unrelated, related) RETURNING id INTO added;
    RETURN added;
END $$;

CREATE FUNCTION cancel_rebuild() RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    UPDATE models SET state = 'replaced', state_since = now() WHERE state IN ('new', 'building');
    RETURN FOUND;
END $$;

-- Returns whether any passage had neither a vector nor a job.
CREATE FUNCTION queue_older_passages(model integer) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO pending_embeddings (scope_id, model_id, group_id, position)
    SELECT scope_id, model, group_id, position FROM passages AS p
    WHERE original_group IS NULL
      AND NOT EXISTS (SELECT FROM embeddings AS e
                      WHERE (e.scope_id, e.group_id, e.position, e.model_id) = (p.scope_id, p.group_id, p.position, model))
      AND NOT EXISTS (SELECT FROM pending_embeddings AS j
                      WHERE (j.scope_id, j.group_id, j.position, j.model_id) = (p.scope_id, p.group_id, p.position, model))
    -- Passes over a passage that is being erased: waiting for it could deadlock.
    FOR KEY SHARE SKIP LOCKED
    ON CONFLICT DO NOTHING;
    RETURN FOUND;
END $$;

-- Takes a model that is on its way one step further, if it is ready. True if it did.
CREATE FUNCTION advance_model() RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    model models;
    awaited timestamptz;
BEGIN
    SELECT * INTO model FROM models WHERE state IN ('new', 'building') FOR UPDATE SKIP LOCKED;
    IF NOT FOUND THEN
        RETURN false;
    ELSIF model.state = 'new' THEN
        PERFORM queue_older_passages(model.id);
        UPDATE models SET state = 'building', state_since = clock_timestamp() WHERE id = model.id;
        RETURN true;
    END IF;

    -- The switch does not wait for the last moments' writes, or steady writing would put it off for ever. A
    -- first index has nothing to keep up with, and waits only for what was there when it began.
    awaited := greatest(model.state_since, (SELECT now() - interval '2 seconds' FROM models WHERE state = 'live'));
    IF EXISTS (SELECT FROM pending_embeddings AS job
               WHERE model_id = model.id AND queued_at <= awaited AND NOT given_up(job)) THEN
        RETURN false;
    -- A graph that is this far behind would make searches slow.
    ELSIF EXISTS (SELECT FROM graphs AS g WHERE g.model_id = model.id AND EXISTS (
        SELECT FROM embeddings
        WHERE (model_id, scope_id, partition) = (model.id, g.scope_id, g.partition) AND NOT linked OFFSET 5000)) THEN
        RETURN false;
    ELSIF queue_older_passages(model.id) THEN  -- An erasure that it passed over was rolled back.
        RETURN false;
    END IF;
    UPDATE models SET state = 'replaced', state_since = now() WHERE state = 'live';
    UPDATE models SET state = 'live', state_since = now() WHERE id = model.id;
    RETURN true;
END $$;

-- Deletes a batch of what a replaced model left, once searches that began with it are over. True if it did.
CREATE FUNCTION sweep_replaced_model() RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    model CONSTANT integer := (
        SELECT id FROM models WHERE state = 'replaced' AND state_since < now() - interval '1 minute'
        LIMIT 1 FOR UPDATE SKIP LOCKED);
BEGIN
    -- Dropping an index locks the table until this transaction ends, so it does nothing else.
    IF EXISTS (SELECT FROM graphs WHERE model_id = model) THEN
        RETURN drop_graphs(model);
    END IF;
    DELETE FROM pending_embeddings WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM pending_embeddings WHERE model_id = model LIMIT 5000 FOR UPDATE SKIP LOCKED));
    DELETE FROM embeddings WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM embeddings WHERE model_id = model LIMIT 5000 FOR UPDATE SKIP LOCKED));
    DELETE FROM models WHERE id = model
        AND NOT EXISTS (SELECT FROM pending_embeddings WHERE model_id = model)
        AND NOT EXISTS (SELECT FROM embeddings WHERE model_id = model);
    RETURN model IS NOT NULL;
END $$;

CREATE FUNCTION list_models() RETURNS SETOF models LANGUAGE sql STABLE AS $$
    SELECT * FROM models ORDER BY id
$$;

CREATE FUNCTION set_relevance_bar(bar float8) RETURNS void LANGUAGE sql AS $$
    UPDATE models SET relevance_bar = bar WHERE state = 'live'
$$;

-- For a server that has moved.
CREATE FUNCTION relocate_model(model integer, its_spec jsonb) RETURNS void LANGUAGE sql AS $$
    UPDATE models SET spec = its_spec WHERE id = model
$$;
