-- Merges seats into hits, one for each fact, entry, document version, or day of a conversation, and puts them in order.

-- One seat of one hit. The fields that analysts also get are described in sql/published/search.sql.
CREATE TYPE hit_row AS (
    hit integer, hit_score float8, seat integer,
    kind text, scope text, note_path text, note_id text, title text, session_date date,
    id text, source text, speaker text, ref text, context text, text text, dates jsonb,
    position integer, is_first boolean, is_last boolean,
    subject text, predicate text, object text, writer_conflict text,
    historical boolean, replaced_by text, replaced_at timestamptz, replaced_source text,
    score float8, reason text, similarity float8, score_parts jsonb, relevant boolean,
    is_best_note boolean, expires_at timestamptz,
    -- A later memory that may have outdated it, as summary_of gives it, and the ids of those that say the same.
    newer jsonb, repeats text[],
    pinned boolean,
    -- It is lasting, or its passage holds a sentence that is.
    lasting boolean,
    -- On each of its seats that is a match.
    metadata jsonb,
    -- The line in which its document says that it is superseded.
    status text,
    -- The files and folders that it takes to exist.
    files text[],
    -- As earlier_values gives them.
    earlier jsonb,
    -- It has a correction, but the filters leave that out of replaced_by.
    has_hidden_correction boolean
);

-- Whether a hit's passage is lasting, or holds a sentence that is. It returns a table so that the planner inlines it.
CREATE FUNCTION holds_lasting(p passages, m memories, repeat_ids bigint[]) RETURNS TABLE (lasting boolean) LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN p.kind IN ('fact', 'entry') THEN is_lasting(m, repeat_ids)
                -- Someone may have said that the guess about a turn is wrong.
                ELSE m.lasting IS NOT FALSE AND EXISTS (
                    SELECT FROM lasting_guesses WHERE (scope_id, group_id, position) = (p.scope_id, p.group_id, p.position)
                      AND confidence >= (SELECT lasting_confidence FROM weights) OFFSET 0) END
$$;

CREATE FUNCTION hit_rows(seats seat[], filters filters, by_date boolean, facts_first boolean, explain boolean)
RETURNS SETOF hit_row LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
DECLARE
    has_pins CONSTANT boolean := EXISTS (SELECT FROM pins WHERE scope_id = ANY (filters.scope_ids));
    has_metadata CONSTANT boolean := EXISTS (SELECT FROM metadata WHERE scope_id = ANY (filters.scope_ids));
BEGIN
    RETURN QUERY
    WITH RECURSIVE merged AS MATERIALIZED (
        SELECT scope_id, group_id, kind, max(score) AS score, min(number) AS best_seat
        FROM unnest(seats) GROUP BY group_id, scope_id, kind
    ), corrects_directly AS (
        SELECT group_of(scope_id, unnest(correction_ids)) AS correction_id, group_id AS corrected_id
        FROM unnest(seats) WHERE correction_ids <> '{}'
        UNION ALL
        SELECT (newer).successor_id, group_id FROM unnest(seats) WHERE (newer).successor_id IS NOT NULL
    ), corrects AS (
        TABLE corrects_directly
        UNION
        SELECT further.correction_id, corrects.corrected_id
        FROM corrects JOIN corrects_directly AS further ON further.corrected_id = corrects.correction_id
    ), headed AS (
        -- A correction takes the score of the hit that it corrects, if that is higher.
        SELECT hit.scope_id, hit.group_id, hit.best_seat, facts_first AND hit.kind = 'fact' AS leads, heading.*,
               greatest(hit.score, (SELECT max(wrong.score) FROM corrects JOIN merged AS wrong
                                    ON wrong.group_id = corrected_id WHERE correction_id = hit.group_id)) AS score
        FROM merged AS hit, LATERAL (
            SELECT session_date, note_path, title, note_id FROM sessions
            WHERE hit.kind = 'turn' AND (scope_id, id) = (hit.scope_id, hit.group_id)
            UNION ALL
            SELECT m.session_date,
                   CASE m.kind WHEN 'entry' THEN daily_path(m.session_date) WHEN 'document' THEN (
                       SELECT path FROM paths WHERE (scope_id, series_id) = (m.scope_id, m.series_id)) END,
                   CASE m.kind WHEN 'document' THEN (SELECT title FROM documents WHERE (scope_id, id) = (m.scope_id, m.id)) END,
                   NULL
            FROM memory_at(hit.scope_id, hit.group_id) AS m WHERE hit.kind <> 'turn' LIMIT 1) AS heading
    ), placed AS MATERIALIZED (
        SELECT *, row_number() OVER (
            ORDER BY best_seat IS NULL, leads DESC, CASE WHEN by_date AND NOT leads THEN session_date END DESC NULLS LAST,
                     score DESC, best_seat) AS place
        FROM headed
    ), hits AS MATERIALIZED (
        -- A correction moves up to just before the first hit that it corrects, and no further.
        SELECT hit.*, (SELECT name FROM scopes WHERE id = hit.scope_id) AS scope,
               row_number() OVER (
                   ORDER BY least(hit.place, (SELECT min(wrong.place) - 0.5::float8 FROM corrects JOIN placed AS wrong
                                              ON wrong.group_id = corrected_id WHERE correction_id = hit.group_id)),
                            (SELECT count(*) FROM corrects WHERE corrected_id = hit.group_id), hit.place)::integer AS number
        FROM placed AS hit
    )
    SELECT CASE WHEN s.number IS NOT NULL THEN hit.number END, hit.score, s.number,
           CASE s.kind WHEN 'turn' THEN 'conversation' ELSE s.kind::text END,
           hit.scope, hit.note_path, hit.note_id, hit.title, hit.session_date,
           m.public_id, (SELECT name FROM agents WHERE id = m.writer_id), p.speaker,
           CASE WHEN explain THEN (SELECT ref FROM turns WHERE (scope_id, id) = (m.scope_id, m.id)) END,
           p.context,
           CASE s.kind WHEN 'fact' THEN fact.statement
                       WHEN 'entry' THEN (SELECT statement FROM entries WHERE (scope_id, id) = (m.scope_id, m.id))
                       ELSE text_of(p) END,
           p.dates, p.position, p.is_first, p.is_last,
           fact.subject, fact.predicate, fact.object, CASE s.kind WHEN 'fact' THEN writer_conflict(m, filters.as_of) END,
           is_historical(p, filters), fix.public_id, fix.at, fix.source,
           s.score, s.reason, s.similarity, s.explanation, s.relevant, s.is_best_note,
           CASE WHEN has_pins AND m.expires_at IS NOT NULL THEN expiry_with_pins(m, filters) ELSE m.expires_at END,
           summary_of(s.scope_id, (s.newer).id, 300) || jsonb_build_object('confidence', (s.newer).confidence),
           CASE WHEN s.repeat_ids[2] IS NOT NULL THEN ARRAY(
               SELECT same.public_id FROM unnest(s.repeat_ids) AS id, memory_at(s.scope_id, id) AS same WHERE same.id <> m.id) END,
           has_pins AND s.kind <> 'turn' AND NOT is_historical(p, filters) AND has_pin(p, filters),
           NOT is_historical(p, filters) AND (SELECT * FROM holds_lasting(p, m, s.repeat_ids)),
           CASE WHEN has_metadata AND s.reason IS NOT NULL THEN metadata_of(m.scope_id, m.id, m.kind) END, p.status,
           CASE WHEN s.kind IN ('fact', 'entry') THEN ARRAY(
               SELECT glob FROM file_ties WHERE (scope_id, id) = (m.scope_id, m.id) AND is_certain) END,
           CASE WHEN s.kind = 'fact' AND m.id <> m.series_id THEN earlier_values(m.scope_id, m.id, filters) END,
           filters.narrowed AND p.has_relations AND fix.public_id IS NULL
               AND EXISTS (SELECT FROM current_corrections(m.scope_id, m.id, filters.instant))
    FROM unnest(seats) AS s
    JOIN hits AS hit USING (group_id)
    CROSS JOIN passage_at(s.scope_id, s.group_id, s.position) AS p
    CROSS JOIN memory_at(s.scope_id, p.memory_id) AS m
    LEFT JOIN LATERAL (SELECT * FROM facts WHERE s.kind = 'fact' AND (scope_id, id) = (m.scope_id, m.id) LIMIT 1) AS fact ON true
    LEFT JOIN LATERAL (SELECT public_id, at, (SELECT name FROM agents WHERE id = writer_id) AS source
                       FROM memory_at(s.scope_id, s.correction_ids[1]) WHERE s.correction_ids <> '{}' OFFSET 0) AS fix ON true
    ORDER BY hit.number, s.position;
END $$;
