-- Derives what search reads from what was said. The caller holds the scope's lock.

-- `pieces` is how the service split one memory: [{text, context?, dates?: [{phrase, first, last}]}].
CALL declare_type('split_memory', 'memory_id bigint, group_id bigint, speaker text, pieces jsonb');

-- A replaced entry stays among the notes, where it leads to its correction. A value with a successor
-- dated in the future stays among the facts, where the lens hides it once that day comes.
CREATE OR REPLACE FUNCTION shelf_for(m validity) RETURNS shelf LANGUAGE sql VOLATILE
RETURN CASE
    WHEN m.retired OR m.kind = 'document' AND m.valid_to < 'infinity' THEN 'history'
    WHEN m.kind <> 'fact' THEN 'notes'
    WHEN m.valid_to <= clock_timestamp() THEN 'history'
    ELSE 'facts' END::shelf;

CREATE OR REPLACE FUNCTION add_passages(in_scope integer, split split_memory[])
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    added passages[];
BEGIN
    WITH pieces AS (
        SELECT s.memory_id, s.group_id, s.speaker, piece.text, piece.context, piece.dates,
               piece.number = 1 AS is_first,
               piece.number = jsonb_array_length(s.pieces) AS is_last,
               row_number() OVER (PARTITION BY s.group_id ORDER BY s.memory_id, piece.number) + coalesce(
                   (SELECT max(position) FROM passages WHERE (scope_id, group_id) = (in_scope, s.group_id)),
                   0) AS position
        FROM unnest(split) AS s,
             ROWS FROM (jsonb_to_recordset(s.pieces) AS (text text, context text, dates jsonb))
                 WITH ORDINALITY AS piece (text, context, dates, number)
    ), stored AS (
        INSERT INTO passages (scope_id, group_id, position, memory_id, kind, shelf, writer_id, session_date,
                              valid_from, valid_to, is_first, is_last, asks, speaker, context, text, dates,
                              refers_to, length, terms, frequencies)
        SELECT in_scope, group_id, position, memory_id, m.kind, shelf_for(m), m.writer_id, m.session_date,
               m.valid_from, m.valid_to, is_first, is_last, m.kind = 'turn' AND strpos(text, '?') > 0,
               speaker, context, text, dates,
               (SELECT range_agg(daterange(first, last, '[]'))
                FROM jsonb_to_recordset(dates) AS phrase (first date, last date)),
               coalesce(words.length, 0), coalesce(words.terms, '{}'), coalesce(words.frequencies, '{}')
        FROM pieces, validity_at(in_scope, pieces.memory_id) AS m, LATERAL (
            SELECT sum(frequency) AS length, array_agg(term) AS terms, array_agg(least(frequency, 32767)) AS frequencies
            FROM (SELECT term COLLATE "C", count(*) AS frequency
                  FROM terms(concat_ws(' ', pieces.context, pieces.text)) AS term GROUP BY 1
                  UNION ALL
                  SELECT term, 0 FROM speaker_term(pieces.speaker) AS term WHERE term IS NOT NULL) AS tally) AS words
        RETURNING passages AS passage
    )
    SELECT array_agg(passage) INTO added FROM stored;
    PERFORM post(in_scope, added);

    PERFORM hold_models();
    INSERT INTO pending_embeddings (scope_id, model_id, group_id, position)
    SELECT in_scope, models.id, p.group_id, p.position FROM unnest(added) AS p, models WHERE models.state <> 'replaced';
END $$;

-- Copies the view `validity` onto the passages of memories whose standing may have changed.
CREATE OR REPLACE FUNCTION refresh_passages(in_scope integer, memory_ids bigint[])
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    moved_from passages[];
    moved_to passages[];
    moved passages;
BEGIN
    WITH stale AS MATERIALIZED (
        SELECT was.place, was.passage, v.valid_to, v.retired, shelf_for(v) AS shelf
        FROM unnest(memory_ids) AS changed, validity_at(in_scope, changed) AS v, LATERAL (
            SELECT ctid AS place, p AS passage FROM passages AS p
            WHERE (scope_id, memory_id) = (in_scope, changed) AND (valid_to, retired) <> (v.valid_to, v.retired)
            OFFSET 0) AS was
    ), refreshed AS (
        UPDATE passages AS p SET valid_to = stale.valid_to, retired = stale.retired, shelf = stale.shelf
        FROM stale WHERE p.ctid = stale.place
        RETURNING stale.passage AS before, p AS after
    )
    SELECT array_agg(before), array_agg(after) INTO moved_from, moved_to
    FROM refreshed WHERE (before).shelf <> (after).shelf;

    IF moved_to IS NOT NULL THEN
        PERFORM unpost(in_scope, moved_from);
        PERFORM post(in_scope, moved_to);
        FOREACH moved IN ARRAY moved_to LOOP
            UPDATE embeddings SET shelf = moved.shelf, linked = false
            WHERE (scope_id, group_id, position) = (in_scope, moved.group_id, moved.position);
        END LOOP;
    END IF;
END $$;

-- Their vectors and queued jobs follow by foreign key.
CREATE OR REPLACE FUNCTION drop_passages(in_scope integer, memory_ids bigint[]) RETURNS void LANGUAGE plpgsql AS $$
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
        PERFORM unpost(in_scope, dropped);
    END LOOP;
END $$;
