-- A model's life: new, building, live, replaced.

-- A write holds this while it queues its passages, and a change to the set of models waits for it. So a
-- passage is queued for a new model either by its own write or by queue_older_passages.
CREATE OR REPLACE FUNCTION hold_models() RETURNS void LANGUAGE sql
RETURN pg_advisory_xact_lock_shared('models'::regclass::oid::bigint);

CREATE OR REPLACE FUNCTION lock_models() RETURNS void LANGUAGE sql
RETURN pg_advisory_xact_lock('models'::regclass::oid::bigint);

-- Gives a database its first model. Does nothing if it has one.
CREATE OR REPLACE FUNCTION adopt_model(its_spec jsonb, size integer, unrelated float8, related float8)
RETURNS void LANGUAGE plpgsql SET search_path = memory_private, pg_temp AS $$
BEGIN
    PERFORM lock_models();
    INSERT INTO models (spec, dimensions, unrelated_similarity, related_similarity)
    SELECT its_spec, size, unrelated, related WHERE NOT EXISTS (SELECT FROM models WHERE state <> 'replaced');
END $$;

CREATE OR REPLACE FUNCTION queue_older_passages(model integer) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO pending_embeddings (scope_id, model_id, group_id, position)
    SELECT scope_id, model, group_id, position FROM passages AS p
    WHERE NOT EXISTS (SELECT FROM embeddings AS e
                      WHERE (e.scope_id, e.group_id, e.position, e.model_id)
                          = (p.scope_id, p.group_id, p.position, model))
    -- Passes over a passage that is being erased: waiting for it could deadlock.
    FOR KEY SHARE SKIP LOCKED
    ON CONFLICT DO NOTHING;
END $$;

-- Takes a model that is on its way one step further, if it is ready. True if it did.
CREATE OR REPLACE FUNCTION advance_model() RETURNS boolean
LANGUAGE plpgsql SET search_path = memory_private, pg_temp AS $$
DECLARE
    model models;
BEGIN
    SELECT * INTO model FROM models WHERE state IN ('new', 'building') FOR UPDATE SKIP LOCKED;
    IF model.state = 'new' THEN
        PERFORM queue_older_passages(model.id);
        UPDATE models SET state = 'building', state_since = clock_timestamp() WHERE id = model.id;
        RETURN true;
    END IF;
    -- Passages saved since are left out, or steady writing would put the switch off for ever.
    IF model.state = 'building' AND NOT EXISTS (
        SELECT FROM pending_embeddings WHERE model_id = model.id AND queued_at <= model.state_since
    ) THEN
        UPDATE models SET state = 'replaced', state_since = now() WHERE state = 'live';
        UPDATE models SET state = 'live', state_since = now() WHERE id = model.id;
        RETURN true;
    END IF;
    RETURN false;
END $$;
