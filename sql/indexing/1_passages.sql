-- Derives what search reads from what was said. The caller holds the scope's lock.

-- `pieces` is how the service split one memory: [{text, context?, dates?: [{phrase, first, last}]}].
CALL declare_type('split_memory', 'memory_id bigint, group_id bigint, speaker text, pieces jsonb');

CREATE OR REPLACE FUNCTION add_passages(in_scope integer, split split_memory[])
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM hold_models();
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
    ), counted AS MATERIALIZED (
        SELECT pieces.*, m.kind, m.writer_id, m.session_date, m.valid_from, m.valid_to, vocabulary.*
        FROM pieces,
             LATERAL (SELECT * FROM validity WHERE (scope_id, id) = (in_scope, pieces.memory_id) LIMIT 1) AS m,
             LATERAL (SELECT coalesce(array_agg(term), '{}') AS terms, array_agg(frequency) AS frequencies,
                             coalesce(sum(frequency), 0) AS length
                      FROM (SELECT term COLLATE "C", count(*) AS frequency
                            FROM terms(concat_ws(' ', pieces.context, pieces.text)) AS term GROUP BY 1
                            UNION ALL
                            SELECT term, 0 FROM speaker_term(pieces.speaker) AS term WHERE term IS NOT NULL
                           ) AS tally) AS vocabulary
    ), stored AS (
        INSERT INTO passages (scope_id, group_id, position, memory_id, kind, writer_id, session_date, valid_from,
                              valid_to, is_first, is_last, length, speaker, context, text, terms, dates, refers_to)
        SELECT in_scope, group_id, position, memory_id, kind, writer_id, session_date, valid_from,
               valid_to, is_first, is_last, length, speaker, context, text, terms, dates,
               (SELECT range_agg(daterange(first, last, '[]'))
                FROM jsonb_to_recordset(dates) AS phrase (first date, last date))
        FROM counted
    ), posted AS (
        INSERT INTO postings (scope_id, term, group_id, position, frequency, length, kind)
        SELECT in_scope, term, group_id, position, least(frequency, 32767), least(length, 32767), kind
        FROM counted, unnest(terms, frequencies) AS tally (term, frequency)
    ), queued AS (
        INSERT INTO pending_embeddings (scope_id, model_id, group_id, position)
        SELECT in_scope, models.id, group_id, position FROM counted, models WHERE models.state <> 'replaced'
    )
    UPDATE scopes
    SET passage_count = passage_count + (SELECT count(*) FROM counted),
        term_count = term_count + (SELECT coalesce(sum(length), 0) FROM counted)
    WHERE id = in_scope;
END $$;

-- Copies the view `validity` onto the passages of memories whose standing may have changed.
CREATE OR REPLACE FUNCTION refresh_passages(in_scope integer, memory_ids bigint[])
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE passages AS p SET valid_to = v.valid_to, retired = v.retired
    FROM unnest(memory_ids) AS changed (id),
         LATERAL (SELECT * FROM validity WHERE (scope_id, id) = (in_scope, changed.id) LIMIT 1) AS v
    WHERE (p.scope_id, p.memory_id) = (in_scope, changed.id) AND p.memory_id = ANY (memory_ids)
      AND (p.valid_to, p.retired) <> (v.valid_to, v.retired);
END $$;

-- Their vectors and queued jobs follow by foreign key.
CREATE OR REPLACE FUNCTION drop_passages(in_scope integer, memory_ids bigint[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    WITH dropped AS (
        DELETE FROM passages WHERE scope_id = in_scope AND memory_id = ANY (memory_ids)
        RETURNING group_id, position, terms, length
    ), unposted AS (
        -- By ctid, because a join might be planned as a scan of all the scope's postings.
        DELETE FROM postings WHERE ctid = ANY (ARRAY(
            SELECT (SELECT ctid FROM postings AS p
                    WHERE (p.scope_id, p.term, p.group_id, p.position) = (in_scope, word, d.group_id, d.position))
            FROM dropped AS d, unnest(d.terms) AS word))
    )
    UPDATE scopes
    SET passage_count = passage_count - (SELECT count(*) FROM dropped),
        term_count = term_count - (SELECT coalesce(sum(length), 0) FROM dropped)
    WHERE id = in_scope;
END $$;
