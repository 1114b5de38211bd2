-- The job `classify` has the service's classifier read a pair. Its probabilities become the pair's relation and confidence
-- here, and timeline/pairs.sql says what each level of confidence does.

CREATE FUNCTION queue_classifying() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO jobs (scope_id, kind, memory_id, other_id) VALUES (NEW.scope_id, 'classify', NEW.newer_id, NEW.older_id)
    ON CONFLICT DO NOTHING;
    RETURN NULL;
END $$;

CREATE TRIGGER queue_classifying AFTER INSERT ON similar_pairs FOR EACH ROW
WHEN (NEW.likeness IS NOT NULL OR NEW.relation IS NULL) EXECUTE FUNCTION queue_classifying();

-- The job with its two texts.
CREATE FUNCTION lease_pair(job jobs) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    longest CONSTANT integer := 2000;
BEGIN
    RETURN lease_job(job, '10 seconds', jsonb_build_object(
        'older', coalesce(summary_of(job.scope_id, job.other_id, longest) ->> 'text', ''),
        'newer', coalesce(summary_of(job.scope_id, job.memory_id, longest) ->> 'text', '')));
END $$;

CREATE FUNCTION claim_classification(after_scope integer) RETURNS jsonb LANGUAGE sql AS $$
    SELECT lease_pair(job) FROM claim_jobs('classify', after_scope, 1) AS job
$$;

-- For remember, whose reply needs them: the jobs for a memory's pairs, even if the background has begun one.
-- It compares the memory first, or waits for whoever is doing so.
CREATE FUNCTION claim_own_pairs(in_scope integer, memory bigint) RETURNS SETOF jsonb LANGUAGE plpgsql AS $$
BEGIN
    PERFORM run_comparison(job) FROM (
        SELECT job FROM jobs AS job WHERE (scope_id, memory_id, kind, other_id) = (in_scope, memory, 'compare', 0) FOR UPDATE) AS due;
    RETURN QUERY SELECT lease_pair(job) FROM jobs AS job WHERE (scope_id, memory_id, kind) = (in_scope, memory, 'classify');
    RETURN QUERY SELECT lease_pair(job) FROM jobs AS job WHERE (scope_id, other_id, kind) = (in_scope, memory, 'classify') AND other_id <> 0;
END $$;

-- `result` has a probability for each of replaces, repeats and coexists. If the classifier could not read the two, it has
-- only `differs_in`: numbers, little or much.
CREATE FUNCTION with_result(pair similar_pairs, result jsonb) RETURNS similar_pairs LANGUAGE plpgsql STABLE AS $$
DECLARE
    inherited CONSTANT real := pair.confidence;
BEGIN
    IF result ? 'differs_in' THEN
        SELECT 'replaces', CASE result ->> 'differs_in' WHEN 'numbers' THEN marked_confidence WHEN 'little' THEN offered_confidence ELSE 0 END
        INTO pair.relation, pair.confidence FROM weights;
    ELSE
        SELECT key, value::float8 * coalesce(pair.likeness, 1) INTO pair.relation, pair.confidence
        FROM jsonb_each(result) WHERE key <> 'coexists' OR pair.likeness IS NULL
        ORDER BY value DESC, key DESC LIMIT 1;
    END IF;
    -- What inherit_pairs knew still stands, unless the value has gone back.
    IF inherited > pair.confidence AND (pair.relation = 'replaces' OR pair.confidence < (SELECT offered_confidence FROM weights)) THEN
        pair.relation := 'replaces';
        pair.confidence := inherited;
    END IF;
    RETURN pair;
END $$;

-- Stores the result, and drops a pair that is not worth a look. The judge gets the rest.
CREATE FUNCTION finish_classification(claimed jsonb, result jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    job jobs := jsonb_populate_record(NULL::jobs, claimed);
    pair similar_pairs;
    newer_kind kind;
BEGIN
    -- A crash that loses the result also brings its job back.
    SET LOCAL synchronous_commit = off;
    -- A write locks the scope, a pair and its job in that order, and so must this. Only a fact's values need the first.
    PERFORM FROM similar_pairs AS p, scopes
    WHERE (p.scope_id, newer_id, older_id) = (job.scope_id, job.memory_id, job.other_id) AND likeness IS NULL AND scopes.id = p.scope_id
    FOR NO KEY UPDATE OF scopes;
    SELECT * INTO pair FROM similar_pairs WHERE (scope_id, newer_id, older_id) = (job.scope_id, job.memory_id, job.other_id) FOR UPDATE;
    job := reclaim_job(claimed);
    IF job.scope_id IS NULL THEN
        RETURN;
    END IF;
    PERFORM finish_job(job);
    pair := with_result(pair, result);
    newer_kind := (SELECT kind FROM memory_at(pair.scope_id, pair.newer_id));
    -- It is no news that a turn repeats a memory.
    IF pair.likeness IS NOT NULL AND (
        pair.confidence < (SELECT offered_confidence FROM weights) OR newer_kind = 'turn' AND pair.relation = 'repeats')
    THEN
        DELETE FROM similar_pairs WHERE (scope_id, newer_id, older_id) = (pair.scope_id, pair.newer_id, pair.older_id);
        RETURN;
    END IF;
    UPDATE similar_pairs SET (relation, confidence) = (pair.relation, pair.confidence)
    WHERE (scope_id, newer_id, older_id) = (pair.scope_id, pair.newer_id, pair.older_id);
    PERFORM queue_judging(pair);
    -- A value that probably still holds leaves history's index for the aliases', so that its own words find it.
    PERFORM refresh_timeline(pair.scope_id, ARRAY[pair.older_id]) WHERE pair.relation = 'coexists';
END $$;

-- What remember's reply says of a new memory's pairs.
CREATE FUNCTION guesses_about(in_scope integer, memory bigint) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN jsonb_build_object(
        'similar', (SELECT jsonb_agg(offer) FROM (
            SELECT summary_of(in_scope, older_id) || jsonb_build_object('relation', relation, 'confidence', confidence)
            FROM similar_pairs
            WHERE (scope_id, newer_id) = (in_scope, memory) AND likeness IS NOT NULL AND confidence IS NOT NULL
              AND is_open(scope_id, newer_id, older_id)
            ORDER BY confidence DESC LIMIT (SELECT earlier_pairs FROM weights)) AS likeliest (offer)),
        'earlier', earlier_values(in_scope, memory, unfiltered(in_scope, NULL)));
END $$;
