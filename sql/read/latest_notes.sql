-- What a briefing with no query says of conversations and documents.

-- A document that has no date of its own counts from when it was saved. The index passages_latest has the same expression.
CREATE FUNCTION day_of(p passages) RETURNS date LANGUAGE sql IMMUTABLE
RETURN coalesce(p.session_date, (p.valid_from AT TIME ZONE 'UTC')::date);

-- The group_ids of a scope's latest sessions or documents that may be shown, latest day first. `of_kind` is turn or
-- document, and `prefiltered` is from prefiltered_memories.
CREATE FUNCTION latest_groups(in_scope integer, of_kind kind, filters filters, prefiltered memory_key[], at_most integer)
RETURNS SETOF bigint LANGUAGE plpgsql STABLE AS $$
DECLARE
    last_day CONSTANT date := least(filters.until, filters.instant::date + 2);
    may_pass_over CONSTANT integer := 500;
    in_group bigint;
    wanted integer := at_most;
BEGIN
    IF of_kind <> ALL (filters.kinds) THEN
        RETURN;
    END IF;
    FOR in_group IN
        -- Each step is one lookup, however many turns a session has.
        WITH RECURSIVE latest (day, id, step) AS (
            SELECT last_day + 1, 0::bigint, 0 WHERE prefiltered IS NULL
            UNION ALL
            SELECT earlier.day, group_id, step + 1 FROM latest, LATERAL (
                SELECT day_of(p) AS day, group_id FROM passages AS p
                WHERE (scope_id, kind) = (in_scope, of_kind) AND kind IN ('turn', 'document') AND is_first
                  AND (day_of(p), group_id) < (latest.day, latest.id)
                ORDER BY day_of(p) DESC, group_id DESC LIMIT 1) AS earlier
            WHERE step < at_most + may_pass_over AND (earlier.day < filters.since) IS NOT TRUE
        )
        SELECT id FROM latest WHERE step > 0
        UNION ALL
        (SELECT own.id FROM unnest(prefiltered) AS key, memory_at(key.scope_id, key.id) AS m, LATERAL (
             SELECT coalesce(m.session_date, m.at::date), m.id WHERE (m.kind, of_kind) = ('document', 'document')
             UNION ALL
             (SELECT session_date, opening_turn(in_scope, m.id, session_date) FROM memories
              WHERE (m.kind, of_kind) = ('conversation', 'turn') AND (scope_id, series_id) = (in_scope, m.id) AND kind = 'turn'
                AND session_date <= last_day AND at <= filters.instant AND is_selected(scope_id, id, kind, filters.condition, NULL)
              ORDER BY session_date DESC LIMIT 1)) AS own (day, id)
         WHERE key.scope_id = in_scope ORDER BY own.day DESC, own.id DESC)
    LOOP
        CONTINUE WHEN NOT EXISTS (
            SELECT FROM (SELECT p FROM passages AS p WHERE (scope_id, group_id) = (in_scope, in_group) ORDER BY position
                         LIMIT CASE WHEN filters.condition IS NULL THEN 5 END) AS opening
            WHERE may_show(p, filters));
        RETURN NEXT in_group;
        wanted := wanted - 1;
        EXIT WHEN wanted = 0;
    END LOOP;
END $$;

-- The beginning of a text, on one line and without its code blocks.
CREATE FUNCTION in_brief(words text, longest integer) RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    prose CONSTANT text := btrim(regexp_replace(
        regexp_replace(left(words, 8000), '```(?:(?!```).)*(?:```)?', '…', 'g'), '\s+', ' ', 'g'));
BEGIN
    RETURN CASE WHEN length(prose) <= longest THEN prose ELSE regexp_replace(left(prose, longest), ' \S{0,25}$', '') || '…' END;
END $$;

-- Whether an exchange is more than a greeting, an "ok" or a "thanks".
CREATE FUNCTION has_substance(prompt text, reply text) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN octet_length(concat(prompt, reply)) >= CASE
    WHEN length(prompt) < 50 AND prompt COLLATE letters
         ~* '^(?:hi|hello|hey)\W*(?:there\W*)?$|\m(?:thanks?|thx|ta|cheers|(?:good)?bye|merci|danke|gracias|grazie|obrigad[oa])\M'
    THEN 200 ELSE 50 END;

-- The turns that say what a session was asked, and how it ended: its first prompt, and its last exchange, of those that
-- have substance. An exchange is a person's turn, and the last reply before the next.
CREATE FUNCTION session_outline(in_scope integer, session bigint, filters filters) RETURNS SETOF passages
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY
    WITH ends AS (
        (SELECT position FROM passages AS p WHERE (scope_id, group_id) = (in_scope, session) AND is_first AND passes_filters(p, filters)
         ORDER BY position LIMIT 8)
        UNION
        (SELECT position FROM passages AS p
         WHERE (scope_id, group_id) = (in_scope, session) AND is_first AND valid_from <= filters.instant AND passes_filters(p, filters)
         ORDER BY position DESC LIMIT 24)
    ), said AS (
        SELECT p.position, p.text, is_person(p.speaker) AS is_prompt,
               count(*) FILTER (WHERE is_person(p.speaker)) OVER (ORDER BY p.position) AS exchange
        FROM ends, passage_at(in_scope, session, ends.position) AS p
        WHERE may_show(p, filters) AND lower(p.speaker COLLATE "C") NOT IN ('system', 'developer', 'tool', 'function')
    ), exchanges AS (
        SELECT exchange, min(position) AS prompt, max(position) AS reply,
               exchange > 0 AND has_substance(min(text) FILTER (WHERE is_prompt),
                                              (array_agg(text ORDER BY position DESC) FILTER (WHERE NOT is_prompt))[1]) AS counts
        FROM said GROUP BY exchange
    )
    SELECT p.* FROM (
        (SELECT prompt FROM exchanges ORDER BY counts DESC, exchange LIMIT 1)
        UNION
        SELECT unnest(ARRAY[prompt, reply]) FROM (SELECT * FROM exchanges ORDER BY counts DESC, exchange DESC LIMIT 1) AS last
    ) AS chosen (place), passage_at(in_scope, session, place) AS p;
END $$;

-- The outlines of the last few sessions, with each one's place from the latest.
CREATE FUNCTION latest_sessions(filters filters, prefiltered memory_key[]) RETURNS TABLE (p passages, place bigint)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    shown CONSTANT integer := 3;
BEGIN
    RETURN QUERY
    WITH latest AS (
        -- Within a day they come in the order in which they began, so some more are read to find those that ended last.
        SELECT in_scope, session, row_number() OVER (ORDER BY ended DESC, session DESC) AS from_last
        FROM unnest(filters.scope_ids) AS in_scope, latest_groups(in_scope, 'turn', filters, prefiltered, 4 * shown) AS session, LATERAL (
            SELECT valid_from AS ended FROM passages WHERE (scope_id, group_id) = (in_scope, session) AND valid_from <= filters.instant
            ORDER BY position DESC LIMIT 1) AS last
        ORDER BY from_last LIMIT shown
    )
    SELECT turn, from_last FROM latest, session_outline(in_scope, session, filters) AS turn;
END $$;
