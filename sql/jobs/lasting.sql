-- The job `lasting` has the service's probe read a fact, an entry, a person's turn or a rules file.

-- The passages that are read: of a long turn, which is mostly pasted, only those at either end.
CREATE FUNCTION lasting_input(job jobs) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
DECLARE
    file CONSTANT text := (SELECT rules_file(path) FROM memory_at(job.scope_id, job.memory_id) AS m, paths
                           WHERE m.kind = 'document' AND (paths.scope_id, paths.series_id) = (m.scope_id, m.series_id));
BEGIN
    RETURN (
        SELECT coalesce(jsonb_agg(jsonb_build_object(
                   'position', (p).position, 'text', text_of(p), 'context', (p).context,
                   'kind', coalesce(file, (p).kind::text)) ORDER BY place), '[]')
        FROM (SELECT p, row_number() OVER (ORDER BY p.position) AS place, count(*) OVER () AS total
              FROM passages_of(job.scope_id, ARRAY[job.memory_id]) AS p) AS own
        WHERE CASE (p).kind WHEN 'document' THEN place <= 60 AND file IS NOT NULL
                            WHEN 'turn' THEN is_person((p).speaker) AND (place <= 2 OR place > total - 2)
                            ELSE place = 1 END);
END $$;

CREATE FUNCTION lease_lasting(job jobs) RETURNS jsonb LANGUAGE plpgsql AS $$
BEGIN
    RETURN lease_job(job, '30 seconds', lasting_input(job));
END $$;

CREATE FUNCTION claim_lasting(after_scope integer) RETURNS jsonb LANGUAGE plpgsql AS $$
BEGIN
    SET LOCAL synchronous_commit = off;
    RETURN (SELECT lease_lasting(job) FROM claim_jobs('lasting', after_scope, 1) AS job);
END $$;

-- For a write, which does its own jobs before it answers, even if the background has begun one.
CREATE FUNCTION claim_own_lasting(in_scope integer, memory_ids bigint[]) RETURNS SETOF jsonb LANGUAGE plpgsql AS $$
BEGIN
    SET LOCAL synchronous_commit = off;
    RETURN QUERY SELECT lease_lasting(job) FROM jobs AS job WHERE scope_id = in_scope AND memory_id = ANY (memory_ids) AND kind = 'lasting';
END $$;

-- For each of a turn's sentences, numbered from 1, the two nearest sayings of the same speaker in other turns.
-- One of each pair is lasting.
CREATE FUNCTION nearest_sayings(in_scope integer, turn bigint, vectors halfvec[], confidences real[])
RETURNS TABLE (number bigint, id bigint, sentence text, cosine float8, is_earlier boolean) LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    WITH latest AS MATERIALIZED (
        SELECT DISTINCT ON (saying) guess, saying FROM (
            SELECT guess, saying, id FROM lasting_guesses AS guess WHERE scope_id = in_scope AND embedding IS NOT NULL
            ORDER BY id DESC LIMIT (SELECT compared_sentences FROM weights)) AS recent
        ORDER BY saying, id DESC
    )
    SELECT sent.number, near.*
    FROM first_passage(in_scope, turn) AS own, unnest(vectors, confidences) WITH ORDINALITY AS sent (vector, confidence, number), LATERAL (
        SELECT (guess).id, sentence_of(guess, p), cosine, (p.valid_from, p.memory_id) < (own.valid_from, turn)
        FROM (SELECT guess, -distance((guess).embedding, vector) AS cosine FROM latest
              WHERE greatest((guess).confidence, sent.confidence) >= (SELECT lasting_confidence FROM weights) ORDER BY 2 DESC LIMIT 8) AS nearest,
             passage_at(in_scope, (guess).group_id, (guess).position) AS p
        WHERE p.speaker = own.speaker AND p.memory_id <> turn ORDER BY cosine DESC LIMIT 2) AS near;
END $$;

-- `result` has the `input` that was read, and `guesses`. One that is a turn's sentence may name other guesses: the one that it
-- `repeats`, those that it `overturns`, and those that it is `overturned_by`.
CREATE FUNCTION finish_lasting(claimed jsonb, result jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    job jobs := jsonb_populate_record(NULL::jobs, claimed);
    own CONSTANT passages := (SELECT p FROM first_passage(job.scope_id, job.memory_id) AS p);
    -- The later word is ranked this far ahead of what it overturns, so it is lasting if that is.
    lead CONSTANT real := 1e-5;
    sent jsonb;
    guess lasting_guesses;
BEGIN
    -- A crash that loses the guesses also brings their job back.
    SET LOCAL synchronous_commit = off;
    -- An erasure locks passages and then jobs, in no order that this could follow, so it is not waited for.
    IF (SELECT count(*) FROM (SELECT FROM passages WHERE (scope_id, memory_id) = (job.scope_id, job.memory_id) FOR KEY SHARE SKIP LOCKED) AS free)
       < (SELECT count(*) FROM passages WHERE (scope_id, memory_id) = (job.scope_id, job.memory_id))
    THEN
        RETURN;
    END IF;
    job := reclaim_job(claimed);
    -- A text rebuild may have cut it afresh. It is then read again when the lease ends.
    IF job.scope_id IS NULL OR lasting_input(job) <> result -> 'input' THEN
        RETURN;
    END IF;
    PERFORM finish_job(job);
    DELETE FROM lasting_guesses AS old USING passages_of(job.scope_id, ARRAY[job.memory_id]) AS p
    WHERE (old.scope_id, old.group_id, old.position) = (p.scope_id, p.group_id, p.position);
    FOR sent IN SELECT jsonb_array_elements(result -> 'guesses') LOOP
        guess := jsonb_populate_record(NULL::lasting_guesses, sent - 'overturns');
        guess.scope_id := own.scope_id;
        guess.group_id := own.group_id;
        guess.id := nextval('lasting_guesses_id_seq');
        IF own.kind = 'turn' THEN
            guess.said_at := own.valid_from;
            guess.saying := guess.id;
            SELECT coalesce(min(saying) FILTER (WHERE id = (sent ->> 'repeats')::bigint), guess.id),
                   greatest(guess.confidence, max(confidence) FILTER (WHERE sent -> 'overturns' @> to_jsonb(id)) + lead)
            INTO guess.saying, guess.confidence FROM lasting_guesses
            WHERE scope_id = own.scope_id AND embedding IS NOT NULL
              AND id = ANY ((sent ->> 'repeats')::bigint || ARRAY(SELECT jsonb_array_elements(sent -> 'overturns')::bigint));
            guess.confidence := least(guess.confidence, 1);
            -- A repeat is shown in place of what it repeats, so it overturns the same.
            SELECT array_agg(DISTINCT turn) INTO guess.overturns
            FROM lasting_guesses AS other, passage_at(other.scope_id, other.group_id, other.position) AS p,
                 unnest(CASE WHEN other.id = (sent ->> 'repeats')::bigint THEN other.overturns ELSE ARRAY[p.memory_id] END) AS turn
            WHERE other.scope_id = own.scope_id AND other.embedding IS NOT NULL
              AND other.id = ANY ((sent ->> 'repeats')::bigint || ARRAY(SELECT jsonb_array_elements(sent -> 'overturns')::bigint));
            UPDATE lasting_guesses SET confidence = greatest(confidence, least(guess.confidence + lead, 1)), overturns = overturns || own.memory_id
            WHERE ctid = ANY (ARRAY(
                SELECT ctid FROM lasting_guesses
                WHERE scope_id = own.scope_id AND embedding IS NOT NULL
                  AND id = ANY (ARRAY(SELECT jsonb_array_elements(sent -> 'overturned_by')::bigint)) FOR UPDATE SKIP LOCKED));
        END IF;
        INSERT INTO lasting_guesses VALUES (guess.*);
    END LOOP;
END $$;
