-- Keeps postings, their counts and the queue of vectors in step with passages. The caller holds the scope's lock,
-- so its counts are exact.

CREATE FUNCTION count_passages(in_scope integer, changed passages[], sign integer)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    unused tid[];
BEGIN
    WITH counted AS (
        INSERT INTO vocabulary (scope_id, term, document_frequency)
        SELECT in_scope, term, sign * count(*) FROM unnest(changed) AS p, unnest(p.terms) AS term
        WHERE p.partition IN ('notes', 'facts') GROUP BY term
        ON CONFLICT (scope_id, term)
        DO UPDATE SET document_frequency = vocabulary.document_frequency + excluded.document_frequency
        RETURNING ctid, document_frequency
    )
    SELECT array_agg(ctid) INTO unused FROM counted WHERE document_frequency = 0;
    DELETE FROM vocabulary WHERE ctid = ANY (unused);

    UPDATE scopes
    SET (passage_count, term_count, history_count) = (
        SELECT passage_count + sign * count(*) FILTER (WHERE partition IN ('notes', 'facts')),
               term_count + sign * coalesce(sum(length) FILTER (WHERE partition IN ('notes', 'facts')), 0),
               history_count + sign * count(*) FILTER (WHERE partition NOT IN ('notes', 'facts'))
        FROM unnest(changed))
    WHERE id = in_scope;
END $$;

-- Queues each original for every model whose vector it lacks, and each fact, entry and person's turn to be compared.
CREATE FUNCTION queue_work(in_scope integer, added passages[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    -- A change to the set of models waits for this lock. So a passage is queued for a new model either by its own write or
    -- by queue_older_passages.
    PERFORM pg_advisory_xact_lock_shared('models'::regclass::oid::bigint);
    INSERT INTO pending_embeddings (scope_id, model_id, group_id, position)
    SELECT in_scope, models.id, p.group_id, p.position FROM unnest(added) AS p, models
    WHERE p.original_group IS NULL AND models.state <> 'replaced' AND NOT EXISTS (
        SELECT FROM embeddings WHERE (scope_id, group_id, position, model_id) = (in_scope, p.group_id, p.position, models.id)
        OFFSET 0);
    INSERT INTO jobs (scope_id, kind, memory_id)
    SELECT in_scope, 'compare', memory_id FROM unnest(added)
    WHERE is_first AND (kind IN ('fact', 'entry') OR is_person(speaker) AND EXISTS (
        SELECT FROM memories WHERE scope_id = in_scope AND kind IN ('fact', 'entry')))
    ON CONFLICT DO NOTHING;
    INSERT INTO jobs (scope_id, kind, memory_id)
    SELECT DISTINCT in_scope, 'lasting', p.memory_id FROM unnest(added) AS p
    WHERE CASE p.kind WHEN 'turn' THEN is_person(p.speaker) WHEN 'document' THEN (
              SELECT rules_file(path) IS NOT NULL FROM memory_at(in_scope, p.memory_id) AS m, paths
              WHERE (paths.scope_id, paths.series_id) = (in_scope, m.series_id)) ELSE true END
    ON CONFLICT DO NOTHING;
END $$;

-- schema.sql describes the partitions. They keep anything old from taking a current memory's place among the candidates.
CREATE FUNCTION partition_for(t timeline_cache) RETURNS index_partition LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN CASE WHEN t.is_live AND NOT t.is_repeated THEN CASE t.kind WHEN 'fact' THEN 'facts' ELSE 'notes' END
                WHEN t.is_live OR t.is_linked AND t.kind IN ('fact', 'entry') AND NOT t.retired THEN 'aliases'
                WHEN t.is_linked AND t.kind = 'document' AND is_replaced_document(t.scope_id, t.id, 'infinity') THEN 'aliases'
                ELSE 'history' END;
END $$;

-- Moves the postings and vectors of these passages, or of their originals, to where they now belong. An original
-- stays among the notes while a copy of it is current, and is an alias while its last copy is in a replaced document.
CREATE FUNCTION repartition(in_scope integer, touched passages[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    instant CONSTANT timestamptz := clock_timestamp();
    moved_from passages[];
    moved_to passages[];
    moved passages;
BEGIN
    WITH due AS MATERIALIZED (
        SELECT stored.place, stored.passage, CASE
            WHEN (passage).kind = 'document' AND EXISTS (
                SELECT FROM passages
                WHERE (scope_id, original_group, original_position) = (in_scope, key.group_id, key.position)
                  AND end_of(holds) > instant OFFSET 0)
            THEN 'notes'
            WHEN (passage).kind = 'document' AND (
                SELECT has_relations AND is_replaced_document(in_scope, memory_id, 'infinity') FROM passages
                WHERE (scope_id, original_group, original_position) = (in_scope, key.group_id, key.position)
                ORDER BY end_of(holds) DESC LIMIT 1)
            THEN 'aliases' ELSE (SELECT partition_for(t) FROM cached(in_scope, (passage).memory_id) AS t) END AS partition
        FROM (SELECT DISTINCT coalesce(original_group, group_id), coalesce(original_position, position)
              FROM unnest(touched)) AS key (group_id, position), LATERAL (
            SELECT ctid AS place, p AS passage FROM passages AS p
            WHERE (scope_id, group_id, position) = (in_scope, key.group_id, key.position) OFFSET 0) AS stored
    ), updated AS (
        UPDATE passages AS p SET partition = due.partition
        FROM due WHERE p.ctid = due.place AND due.partition <> (due.passage).partition
        RETURNING due.passage AS before, p AS after
    )
    SELECT array_agg(before), array_agg(after) INTO moved_from, moved_to FROM updated;

    IF moved_to IS NOT NULL THEN
        PERFORM remove_postings(in_scope, moved_from);
        PERFORM add_postings(in_scope, moved_to);
        FOREACH moved IN ARRAY moved_to LOOP
            UPDATE embeddings SET partition = moved.partition, linked = false
            WHERE (scope_id, group_id, position) = (in_scope, moved.group_id, moved.position);
        END LOOP;
    END IF;
END $$;
