-- Derives what search reads from what was said. The caller holds the scope's lock.

CREATE TYPE split_memory AS (
    memory_id bigint,
    -- How the service cut its text: [{text, context?, dates?: [{phrase, first, last}]}].
    passages jsonb,
    -- How many positions before it to leave empty, for turns that were erased.
    gap integer
);

-- A replaced entry stays among the notes, where it leads to its correction. A value with a successor
-- dated in the future stays among the facts, where the filters hide it once that day comes.
CREATE FUNCTION partition_for(m validity) RETURNS index_partition LANGUAGE sql VOLATILE
RETURN CASE
    WHEN m.retired OR m.kind = 'document' AND m.valid_to < 'infinity' THEN 'history'
    WHEN m.kind <> 'fact' THEN 'notes'
    WHEN m.valid_to <= clock_timestamp() THEN 'history'
    ELSE 'facts' END::index_partition;

CREATE FUNCTION embedded_text(p passages) RETURNS text LANGUAGE sql STABLE PARALLEL SAFE
RETURN concat_ws(E'\n', p.context, btrim(p.text, E' \n\r\t'));

-- Erased turns leave a gap among their day's passages, which ranking and hits both see. Only positions record it.
CREATE FUNCTION gap_before(in_scope integer, memory bigint) RETURNS integer LANGUAGE sql STABLE AS $$
    SELECT first.position - 1 - coalesce((
        SELECT max(position) FROM passages
        WHERE (scope_id, group_id) = (first.scope_id, first.group_id) AND position < first.position), 0)
    FROM passages AS first WHERE (scope_id, memory_id) = (in_scope, memory) AND is_first
$$;

-- The rows that these memories should have in `passages`. Those of one group must be consecutive memories.
CREATE FUNCTION derive_passages(in_scope integer, split split_memory[]) RETURNS passages[] LANGUAGE plpgsql AS $$
BEGIN
    RETURN ARRAY(
        WITH memory AS MATERIALIZED (
            SELECT m.id, m.kind, m.writer_id, m.session_date, m.valid_from, m.valid_to, m.retired, m.corrected,
                   partition_for(m) AS partition, s.passages AS cut, jsonb_array_length(s.passages) AS count, s.gap,
                   CASE m.kind WHEN 'turn' THEN (SELECT speaker FROM turns WHERE (scope_id, id) = (in_scope, m.id)) END
                       AS speaker,
                   -- The turns of one day join the group that the day's first turn opened.
                   CASE m.kind WHEN 'turn' THEN (
                       SELECT id FROM memories AS opener
                       WHERE (scope_id, series_id, session_date) = (in_scope, m.series_id, m.session_date) AND kind = 'turn'
                       ORDER BY id LIMIT 1) ELSE m.id END AS group_id
            FROM unnest(split) AS s, validity_at(in_scope, s.memory_id) AS m
        ), earlier AS MATERIALIZED (
            SELECT group_id, coalesce((
                SELECT position FROM passages
                WHERE (scope_id, group_id) = (in_scope, touched.group_id) AND touched.group_id < first_id
                  AND memory_id + 0 < first_id  -- Adding 0 keeps this to the primary key.
                ORDER BY position DESC LIMIT 1), 0) AS last_position
            FROM (SELECT group_id, min(id) AS first_id FROM memory GROUP BY group_id) AS touched
        ), placed AS MATERIALIZED (
            SELECT memory.*, last_position - count + sum(coalesce(gap, 0) + count) OVER (PARTITION BY group_id ORDER BY id)
                       AS before
            FROM memory JOIN earlier USING (group_id)
        )
        SELECT ROW(in_scope, m.before + cut.number, m.group_id, m.id, m.valid_from, m.valid_to, m.kind, m.partition,
                   m.writer_id, m.session_date, m.retired, m.corrected, cut.number = 1, cut.number = m.count,
                   m.kind = 'turn' AND strpos(cut.text, '?') > 0, coalesce(words.length, 0), m.speaker,
                   (SELECT range_agg(daterange(first, last, '[]'))
                    FROM jsonb_to_recordset(cut.dates) AS phrase (first date, last date)),
                   cut.dates, cut.context, cut.text, coalesce(words.terms, '{}'), coalesce(words.frequencies, '{}'))::passages
        FROM placed AS m,
             ROWS FROM (jsonb_to_recordset(m.cut) AS (text text, context text, dates jsonb))
                 WITH ORDINALITY AS cut (text, context, dates, number),
             LATERAL (
                 SELECT sum(frequency) AS length, array_agg(term) AS terms, array_agg(least(frequency, 32767)) AS frequencies
                 FROM (SELECT term COLLATE "C", count(*) AS frequency
                       FROM terms(concat_ws(' ', cut.context, cut.text)) AS term GROUP BY 1
                       UNION ALL
                       SELECT term, 0 FROM speaker_term(m.speaker) AS term WHERE term IS NOT NULL) AS tally) AS words);
END $$;

-- Queues each for every model whose vector it lacks.
CREATE FUNCTION queue_embeddings(in_scope integer, added passages[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM hold_models();
    INSERT INTO pending_embeddings (scope_id, model_id, group_id, position)
    SELECT in_scope, models.id, p.group_id, p.position FROM unnest(added) AS p, models
    WHERE models.state <> 'replaced' AND NOT EXISTS (
        SELECT FROM embeddings WHERE (scope_id, group_id, position, model_id) = (in_scope, p.group_id, p.position, models.id)
        OFFSET 0);
END $$;

CREATE FUNCTION add_passages(in_scope integer, split split_memory[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    added CONSTANT passages[] := derive_passages(in_scope, split);
BEGIN
    INSERT INTO passages SELECT * FROM unnest(added);
    PERFORM add_postings(in_scope, added);
    PERFORM queue_embeddings(in_scope, added);
END $$;

-- Copies the view `validity` onto the passages of memories for which it may have changed.
CREATE FUNCTION refresh_passages(in_scope integer, memory_ids bigint[])
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    moved_from passages[];
    moved_to passages[];
    moved passages;
BEGIN
    WITH stale AS MATERIALIZED (
        SELECT was.place, was.passage, v.valid_to, v.retired, v.corrected, v.partition
        FROM unnest(memory_ids) AS changed, LATERAL (
            SELECT valid_to, retired, corrected, partition_for(m) AS partition FROM validity_at(in_scope, changed) AS m
            OFFSET 0) AS v, LATERAL (
            SELECT ctid AS place, p AS passage FROM passages AS p
            WHERE (scope_id, memory_id) = (in_scope, changed)
              AND (valid_to, retired, corrected) <> (v.valid_to, v.retired, v.corrected)
            OFFSET 0) AS was
    ), refreshed AS (
        UPDATE passages AS p
        SET (valid_to, retired, corrected, partition) = (stale.valid_to, stale.retired, stale.corrected, stale.partition)
        FROM stale WHERE p.ctid = stale.place
        RETURNING stale.passage AS before, p AS after
    )
    SELECT array_agg(before), array_agg(after) INTO moved_from, moved_to
    FROM refreshed WHERE (before).partition <> (after).partition;

    IF moved_to IS NOT NULL THEN
        PERFORM remove_postings(in_scope, moved_from);
        PERFORM add_postings(in_scope, moved_to);
        FOREACH moved IN ARRAY moved_to LOOP
            UPDATE embeddings SET partition = moved.partition, linked = false
            WHERE (scope_id, group_id, position) = (in_scope, moved.group_id, moved.position);
        END LOOP;
    END IF;
END $$;

-- Their vectors and queued jobs follow by foreign key.
CREATE FUNCTION drop_passages(in_scope integer, memory_ids bigint[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    dropped passages[];
BEGIN
    -- In slices, because an array holds at most 1 GB.
    FOR start IN 1..cardinality(memory_ids) BY 100 LOOP
        WITH deleted AS (
            DELETE FROM passages WHERE scope_id = in_scope AND memory_id = ANY (memory_ids[start:start + 99])
            RETURNING passages AS passage
        )
        SELECT array_agg(passage) INTO dropped FROM deleted;
        PERFORM remove_postings(in_scope, dropped);
    END LOOP;
END $$;
