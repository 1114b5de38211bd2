-- Finds the pairs that are worth the classifier's time: the facts and entries that a memory may outdate or repeat, and what
-- may outdate it. Likeness cannot decide that, as "allergic to peanuts" and "allergic to penicillin" are more alike than
-- most real updates.
--
--   likeness = topic_free_cosine + similar_words_weight * (shared IDF / the smaller text's IDF)
--
-- Nothing here takes a scope's lock.

-- The vectors of a scope's latest facts, or of its latest entries.
CREATE FUNCTION latest_vectors(in_scope integer, of_kind kind, model integer, at_most integer, except_memory bigint)
RETURNS SETOF embeddings LANGUAGE sql STABLE AS $$
    SELECT e.* FROM (
        SELECT id FROM memories
        WHERE (scope_id, kind) = (in_scope, of_kind) AND kind IN ('fact', 'entry') AND id IS DISTINCT FROM except_memory
        ORDER BY session_date DESC, id DESC LIMIT at_most) AS latest, LATERAL (
        SELECT * FROM embeddings WHERE (scope_id, group_id, position, model_id) = (in_scope, latest.id, 1, model) LIMIT 1) AS e
$$;

-- A cosine on the scale where the model's unrelated texts are 0.
CREATE FUNCTION above_unrelated(a halfvec, b halfvec, unrelated float8) RETURNS float8 LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (-distance(a, b) - unrelated) / (1 - unrelated);

-- (a - topic) · (b - topic), so that two memories are not alike merely because both are about the clinic. The discount
-- is capped for a scope that holds little but one subject.
CREATE FUNCTION topic_free_cosine(a halfvec, b halfvec, topic halfvec, trust float8, unrelated float8, most_discount float8)
RETURNS float8 LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN above_unrelated(a, b, unrelated) - least(most_discount, trust * (
    above_unrelated(a, topic, unrelated) + above_unrelated(b, topic, unrelated) - trust * above_unrelated(topic, topic, unrelated)));

-- The passages worth comparing with this one: the nearest by meaning, and the best by words.
CREATE FUNCTION similar_candidates(own passages, own_terms query_term[], own_vector halfvec, model models, filters filters)
RETURNS TABLE (group_id bigint, "position" integer) LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    WITH pools AS MATERIALIZED (
        -- No term is in the topic, so the pools by words leave turns out.
        SELECT way, pool.group_id, pool.position, (SELECT kind FROM memory_at(pool.scope_id, pool.group_id))
        FROM weights AS w, size_of(filters.scope_ids), unnest(partitions_read(filters)) AS in_partition,
             unnest('{words,meaning}'::text[]) AS way,
             pool_by(way, in_partition, filters, w.similar_pool_size, NULL, own_terms, mean_length,
                     w.similar_scan_cap * cardinality(own_terms), own_vector, model.id) AS pool
        WHERE in_partition <> 'aliases' AND (way = 'words' OR own_vector IS NOT NULL)
    )
    SELECT group_id, CASE kind WHEN 'turn' THEN position ELSE 1 END FROM pools WHERE kind <> 'document'
    UNION
    -- Turns and documents share the entries' partition, and may have taken their places.
    (SELECT group_id, 1 FROM weights AS w, latest_vectors(own.scope_id, 'entry', model.id, w.similar_scan_cap, NULL)
     WHERE EXISTS (SELECT FROM pools WHERE way = 'meaning' AND kind IN ('turn', 'document'))
     ORDER BY distance(embedding, own_vector) LIMIT (SELECT similar_pool_size FROM weights));
END $$;

-- An erasure waits for these locks, and then deletes the pair. One that has begun is not waited for.
CREATE FUNCTION lock_pair(in_scope integer, one bigint, other bigint) RETURNS boolean LANGUAGE sql AS $$
    SELECT count(*) = 2 AND may_store_pair(one, other)
    FROM (SELECT FROM passages WHERE scope_id = in_scope AND memory_id IN (one, other) AND is_first FOR KEY SHARE SKIP LOCKED) AS locked
$$;

-- Pairs a fact's value with the values before it, back to an ending, unless a later value is known to have replaced them.
CREATE FUNCTION pair_with_earlier_values(own memories) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    WITH latest AS (
        SELECT m.id, m.at, respelled(f.object) AS value, bool_or(f.object IS NULL) OVER (ORDER BY m.at DESC, m.id DESC) AS ended
        FROM (SELECT id, at FROM memories
              WHERE (scope_id, series_id) = (own.scope_id, own.series_id) AND kind = 'fact' AND (at, id) <= (own.at, own.id)
                AND retired_at IS NULL AND is_added IS NULL AND own.is_added IS NULL
              ORDER BY at DESC, id DESC LIMIT 1 + (SELECT most_earlier_values FROM weights)) AS m,
             LATERAL (SELECT object FROM facts WHERE (scope_id, id) = (own.scope_id, m.id) LIMIT 1) AS f
    )
    INSERT INTO similar_pairs (scope_id, newer_id, older_id)
    SELECT own.scope_id, own.id, id FROM (SELECT DISTINCT ON (value) id FROM latest WHERE NOT ended ORDER BY value, at DESC, id DESC) AS each
    WHERE CASE WHEN id <> own.id AND NOT holds(own.scope_id, id, greatest(own.at, clock_timestamp())) AND NOT EXISTS (
                   SELECT FROM similar_pairs
                   WHERE (scope_id, older_id) = (own.scope_id, id) AND likeness IS NULL AND relation <> 'coexists')
               THEN lock_pair(own.scope_id, own.id, id) END
    ON CONFLICT DO NOTHING;
END $$;

-- Stores this memory's pairs: with the likeliest earlier facts and entries, and with the likeliest later statement and
-- later turn. A turn is only ever the newer side. A long memory is compared by its first passage. Returns whether it had a vector.
CREATE FUNCTION compare(in_scope integer, memory bigint) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    filters CONSTANT filters := unfiltered(in_scope, NULL);
    own CONSTANT passages := (SELECT p FROM first_passage(in_scope, memory) AS p);
    model CONSTANT models := (SELECT m FROM models AS m WHERE state = 'live');
    own_vector CONSTANT embeddings.embedding%TYPE := (SELECT embedding FROM vector_of(own, model.id));
    own_terms query_term[];
    mean_idf float8;
    own_repeats bigint[];
    topic own_vector%TYPE;
    trust float8;
BEGIN
    -- History has nothing to be compared for. A value that is yet to hold does.
    IF own.memory_id IS NULL OR own.kind = 'document' OR end_of(own.holds) <= filters.instant THEN
        RETURN true;
    END IF;
    PERFORM pair_with_earlier_values(m) FROM memory_at(in_scope, memory) AS m WHERE m.kind = 'fact';
    own_terms := weigh_terms(own.terms, false, filters.scope_ids);
    mean_idf := (SELECT avg(idf) FROM unnest(own_terms));
    own_repeats := with_repeats(own, filters);
    -- The topic is what the scope's other facts and entries have in common: the mean of the latest. A mean of few is trusted less.
    SELECT mean_of(array_agg(embedding)), count(*) / (count(*) + min(topic_trust_offset)) INTO topic, trust
    FROM weights, unnest('{fact,entry}'::kind[]) AS wanted, latest_vectors(in_scope, wanted, model.id, sample_size, memory);

    WITH other AS MATERIALIZED (
        SELECT p.memory_id AS id, p.kind = 'turn' AS is_turn, is_earlier,
               -- A shorter text's IDF is estimated from its length, which saves looking up each of its terms.
               least(1, coalesce((SELECT sum(idf) FROM unnest(own_terms) WHERE term = ANY (p.terms))
                                 / (mean_idf * least(cardinality(own_terms), cardinality(p.terms))), 0)) AS shared,
               (SELECT topic_free_cosine(embedding, own_vector, topic, trust, model.unrelated_similarity, most_topic_discount)
                FROM vector_of(p, model.id), weights) AS cosine
        FROM similar_candidates(own, own_terms, own_vector, model, filters) AS candidate,
             passage_at(in_scope, candidate.group_id, candidate.position) AS p,
             LATERAL (SELECT (p.valid_from, p.memory_id) < (own.valid_from, memory) AS is_earlier) AS placed
        WHERE CASE WHEN is_earlier THEN p.kind ELSE own.kind END <> 'turn' AND is_person(p.speaker) IS NOT FALSE AND p.is_first
          AND may_show(p, filters) AND p.memory_id <> ALL (own_repeats)
          AND (NOT p.has_relations OR (with_repeats(p, filters))[1] = p.memory_id)
    ), alike AS (
        SELECT id, is_earlier, row_number() OVER (PARTITION BY is_earlier, is_turn ORDER BY likeness DESC, id DESC) AS place,
               -- The classifier more often misreads a pair that is less alike, or that another candidate is far ahead of.
               least(1, likeness / w.full_likeness)
                   * likeness / CASE WHEN is_earlier THEN max(likeness) FILTER (WHERE is_earlier) OVER () ELSE max(likeness) OVER () END
                   AS weight
        FROM weights AS w, other, coalesce(cosine + w.similar_words_weight * shared, shared) AS likeness
        WHERE likeness > 0
    )
    INSERT INTO similar_pairs (scope_id, newer_id, older_id, likeness)
    SELECT in_scope, CASE WHEN is_earlier THEN memory ELSE id END, CASE WHEN is_earlier THEN id ELSE memory END, weight
    FROM weights AS w, alike
    -- Whatever the classifier said, a pair of less weight would not be offered.
    WHERE CASE WHEN (place = 1 OR is_earlier AND place <= w.earlier_pairs) AND weight >= w.offered_confidence
               THEN lock_pair(in_scope, memory, id) END
    ON CONFLICT DO NOTHING;
    RETURN own_vector IS NOT NULL;
END $$;
