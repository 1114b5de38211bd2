-- Derives what search reads from what was said. The caller holds the scope's lock.

CREATE TYPE split_memory AS (
    memory_id bigint,
    -- How the service cut its text: [{text, context?, status?, dates?: [{phrase, first, last}]}].
    passages jsonb,
    -- How many positions before it to leave empty, for turns that were erased.
    gap integer
);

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
DECLARE
    language CONSTANT text := (SELECT s.language FROM scopes AS s WHERE id = in_scope);
BEGIN
    RETURN ARRAY(
        WITH memory AS MATERIALIZED (
            SELECT m.id, m.kind, m.writer_id, m.session_date, m.undated, t.valid_from, t.holds, t.retired,
                   is_related(t) AS has_relations, partition_for(t) AS partition,
                   s.passages AS cut, jsonb_array_length(s.passages) AS count, s.gap,
                   CASE m.kind WHEN 'turn' THEN (SELECT speaker FROM turns WHERE (scope_id, id) = (in_scope, m.id)) END
                       AS speaker,
                   (SELECT path FROM paths WHERE (scope_id, series_id) = (in_scope, m.series_id) AND m.kind <> 'fact') AS path,
                   CASE m.kind WHEN 'turn' THEN (SELECT * FROM opening_turn(in_scope, m.series_id, m.session_date))
                               ELSE m.id END AS group_id
            FROM unnest(split) AS s, memory_at(in_scope, s.memory_id) AS m, cached(in_scope, m.id) AS t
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
        SELECT ROW(in_scope, m.before + cut.number, m.group_id, m.id, m.valid_from, m.holds, m.kind, m.partition,
                   m.writer_id, m.session_date, m.retired, m.has_relations, cut.number = 1, cut.number = m.count,
                   m.kind = 'turn' AND strpos(cut.text, '?') > 0, coalesce(words.length, 0), m.speaker,
                   (SELECT range_agg(daterange(first, last, '[]'))
                    FROM jsonb_to_recordset(known.dates) AS phrase (first date, last date)),
                   known.dates, cut.context, cut.text, coalesce(words.terms, '{}'), coalesce(words.frequencies, '{}'),
                   NULL, NULL, CASE m.kind WHEN 'turn' THEN voice_of(cut.text) END,
                   CASE m.kind WHEN 'turn' THEN has_name(cut.text) END, cut.status)::passages
        FROM placed AS m,
             ROWS FROM (jsonb_to_recordset(m.cut) AS (text text, context text, dates jsonb, status text))
                 WITH ORDINALITY AS cut (text, context, dates, status, number),
             -- The service reads all time phrases as English. Only here, under the lock, is the language certain.
             LATERAL (SELECT CASE WHEN m.undated IS NOT TRUE AND language = 'english' THEN cut.dates END AS dates) AS known,
             LATERAL (
                 SELECT sum(in_text) AS length, array_agg(term) AS terms, array_agg(least(frequency, 32767)) AS frequencies
                 FROM (SELECT term COLLATE "C", sum(counted) AS in_text, greatest(sum(counted), 1) AS frequency
                       FROM (SELECT terms(concat_ws(E'\n', cut.context, cut.text), false, language), 1
                             UNION ALL
                             -- A path makes no passage longer. A conversation's is only on the turn that opens each day.
                             SELECT path_terms(m.path, whole => m.before + cut.number = 1, language => language), 0
                             WHERE m.kind = 'document' OR m.kind = 'turn' AND m.before + cut.number = 1
                            ) AS found (term, counted)
                       GROUP BY 1
                       UNION ALL
                       SELECT term, 0, 0 FROM speaker_term(m.speaker) AS term WHERE term IS NOT NULL) AS tally) AS words);
END $$;

-- Each later version of a document must be indexed by itself, after the one before. The rest can go together.
CREATE FUNCTION in_indexing_order(in_scope integer, split split_memory[]) RETURNS SETOF split_memory[]
LANGUAGE sql STABLE AS $$
    SELECT array_agg(s)
    FROM unnest(split) AS s, memory_at(in_scope, s.memory_id) AS m,
         LATERAL (SELECT CASE WHEN m.kind = 'document' AND m.id <> m.series_id THEN m.id ELSE 0 END) AS step (number)
    GROUP BY step.number ORDER BY step.number
$$;

CREATE FUNCTION add_passages(in_scope integer, split split_memory[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    added CONSTANT passages[] := with_copies(in_scope, derive_passages(in_scope, split));
BEGIN
    INSERT INTO passages SELECT * FROM unnest(added);
    PERFORM add_postings(in_scope, added);
    PERFORM queue_work(in_scope, added);
    IF (added[1]).kind = 'document' THEN
        PERFORM repartition(in_scope, added);
    END IF;
END $$;

-- Their vectors and queued jobs follow by foreign key.
CREATE FUNCTION drop_passages(in_scope integer, memory_ids bigint[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    -- Copies are newer than their originals, so few of them are left to take one's place.
    newest_first CONSTANT bigint[] := ARRAY(SELECT unnest(memory_ids) ORDER BY 1 DESC);
    slice bigint[];
    dropped passages[];
BEGIN
    -- In slices, because an array holds at most 1 GB.
    FOR start IN 1..cardinality(memory_ids) BY 100 LOOP
        slice := newest_first[start:start + 99];
        PERFORM promote_copies(in_scope, ARRAY(
            SELECT p FROM passages AS p WHERE scope_id = in_scope AND memory_id = ANY (slice) AND kind = 'document'), slice);
        WITH deleted AS (
            DELETE FROM passages WHERE scope_id = in_scope AND memory_id = ANY (slice) RETURNING passages AS passage
        )
        SELECT array_agg(passage) INTO dropped FROM deleted;
        PERFORM remove_postings(in_scope, dropped);
        PERFORM repartition(in_scope, dropped);
    END LOOP;
END $$;
