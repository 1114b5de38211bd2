-- What a briefing holds: pinned_hits, then lasting_hits, then a search's hits or, with no query, those of get_context.

-- The row with these words in place of its passage's, unless they are NULL.
CREATE FUNCTION saying(line hit_row, words text) RETURNS hit_row LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF words IS NOT NULL THEN
        line.dates := (SELECT jsonb_agg(day) FROM jsonb_array_elements(line.dates) AS day WHERE strpos(words, day ->> 'phrase') > 0);
        SELECT words, NULL, true, true INTO line.text, line.context, line.is_first, line.is_last;
    END IF;
    RETURN line;
END $$;

-- A scope's latest facts or entries that pass the filters, with one for each set of repeats, and none that is
-- very likely outdated. `prefiltered` is from prefiltered_memories.
CREATE FUNCTION latest_statements(in_scope integer, of_kind kind, filters filters, prefiltered memory_key[], at_most integer)
RETURNS SETOF passages LANGUAGE plpgsql STABLE AS $$
DECLARE
    -- Otherwise an older repeat may have to stand for the rest, or an old value may be the one that holds.
    is_plain CONSTANT boolean := NOT (filters.narrowed OR filters.include_history OR EXISTS (
        SELECT FROM timeline_cache WHERE scope_id = in_scope AND changes_at <= filters.instant));
    p passages;
    covered bigint[] := '{}';
    wanted integer := at_most;
    -- An agent that logs its progress leaves a chain of guesses, which would otherwise be read to its end.
    may_pass_over integer := 500;
BEGIN
    FOR p IN
        SELECT latest.* FROM (
            (SELECT id FROM timeline_cache
             WHERE is_plain AND (scope_id, kind) = (in_scope, of_kind) AND kind IN ('fact', 'entry') AND is_live AND NOT is_repeated
             ORDER BY session_date DESC, id DESC)
            UNION ALL
            (SELECT m.id FROM unnest(prefiltered) AS key, memory_at(key.scope_id, key.id) AS m
             WHERE (key.scope_id, m.kind) = (in_scope, of_kind) ORDER BY m.session_date DESC, m.id DESC)
            UNION ALL
            (SELECT id FROM memories
             WHERE NOT is_plain AND prefiltered IS NULL AND (scope_id, kind) = (in_scope, of_kind) AND kind IN ('fact', 'entry')
               AND session_date <= filters.instant::date + 2
             ORDER BY session_date DESC, id DESC)) AS m, passage_at(in_scope, m.id, 1) AS latest
        WHERE may_show(latest, filters)
    LOOP
        CONTINUE WHEN p.memory_id = ANY (covered);
        IF NOT is_plain AND p.has_relations AND NOT is_historical(p, filters) THEN
            covered := covered || ARRAY(SELECT id FROM repeats_of(in_scope, p.memory_id, filters.instant) WHERE holds @> filters.instant);
            SELECT * INTO p FROM passage_at(in_scope, (with_repeats(p, filters))[1], 1);
        END IF;
        IF NOT filters.include_history AND EXISTS (
            SELECT FROM similar_pairs, weights WHERE (scope_id, older_id) = (in_scope, p.memory_id) AND confidence >= promoted_confidence)
        THEN
            IF (newer_than(in_scope, p.memory_id, NULL, filters)).successor_id IS NOT NULL THEN
                EXIT WHEN may_pass_over = 0;
                may_pass_over := may_pass_over - 1;
                CONTINUE;
            END IF;
        END IF;
        RETURN NEXT p;
        wanted := wanted - 1;
        EXIT WHEN wanted = 0;
    END LOOP;
END $$;

-- A briefing with no query: the latest sessions, facts and entries. They take seats in turn, so that a tight budget
-- leaves some of each. A scope with no fact or entry names its latest documents.
CREATE FUNCTION get_context(as_agent text, scope text, given_filters jsonb, at_most integer)
RETURNS SETOF hit_row LANGUAGE plpgsql STABLE AS $$
DECLARE
    filters CONSTANT filters := read_filters(as_agent, scope, given_filters);
    prefiltered CONSTANT memory_key[] := prefiltered_memories(filters);
    most_documents CONSTANT integer := 10;
    matches CONSTANT match[] := ARRAY(
        WITH statements AS MATERIALIZED (
            SELECT p FROM unnest(filters.scope_ids) AS in_scope, unnest('{fact,entry}'::kind[]) AS wanted,
                          latest_statements(in_scope, wanted, filters, prefiltered, at_most) AS p
        ), documents AS (
            SELECT p FROM (SELECT unnest(filters.scope_ids) EXCEPT SELECT (p).scope_id FROM statements) AS bare (in_scope),
                          latest_groups(in_scope, 'document', filters, prefiltered, most_documents) AS id, passage_at(in_scope, id, 1) AS p
            ORDER BY day_of(p) DESC, p.group_id DESC LIMIT most_documents
        )
        SELECT as_match(p, NULL, 'recent') FROM (
            SELECT p, row_number() OVER (PARTITION BY (p).kind ORDER BY is_historical(p, filters), day_of(p) DESC, (p).group_id DESC)
            FROM (TABLE statements UNION ALL TABLE documents) AS latest
            UNION ALL
            SELECT * FROM latest_sessions(filters, prefiltered)) AS seated (p, place)
        ORDER BY place, (p).kind <> 'turn', (p).kind, (p).position
        LIMIT at_most);
    line hit_row;
BEGIN
    FOR line IN SELECT * FROM hit_rows(after_corrections(seats_in_order(matches, filters), filters), filters,
                                       by_date => true, facts_first => true, explain => false)
    LOOP
        IF line.reason = 'recent' AND line.kind = 'conversation' THEN
            -- A turn that rules on another memory is not cut.
            line := saying(line, (
                SELECT in_brief(text, CASE WHEN is_person(speaker) THEN 160 ELSE 280 END)
                FROM memories AS m JOIN turns USING (scope_id, id)
                WHERE public_id = line.id AND NOT EXISTS (SELECT FROM links WHERE (scope_id, newer_id) = (m.scope_id, m.id))));
        ELSIF line.reason = 'recent' AND line.kind = 'document' THEN
            line := saying(line, in_brief(line.text, 80));
        END IF;
        RETURN NEXT line;
    END LOOP;
END $$;

-- What follows the pins: lasting things, the most certain and the nearest to the query first. A turn or a rules file has a
-- row for each sentence that matters. `overturned_ids` are the turns that must not be shown without the row.
CREATE FUNCTION lasting_hits(as_agent text, scope text, given_filters jsonb, query_vector halfvec, model integer, at_most integer)
RETURNS TABLE (shown hit_row, overturned_ids text[]) LANGUAGE plpgsql STABLE AS $$
DECLARE
    filters CONSTANT filters := read_filters(as_agent, scope, given_filters || '{"include_history": false}');
    compared CONSTANT integer := greatest(at_most, CASE WHEN query_vector IS NOT NULL THEN 100 END);
    nearness_weight CONSTANT float8 := 0.2;
BEGIN
    RETURN QUERY
    WITH known AS MATERIALIZED (
        -- A sentence that a fact or an entry also says is left to it.
        SELECT * FROM (
            SELECT p, sentence, confidence, ordinality,
                   bool_or(sentence IS NULL) OVER (PARTITION BY lower(btrim(coalesce(sentence, text_of(p)), '-*.! '))) AS is_stated,
                   (SELECT -distance(embedding, query_vector) FROM vector_of(p, model) WHERE query_vector IS NOT NULL) AS similarity
            FROM lasting_sentences(filters, compared) WITH ORDINALITY) AS found
        WHERE sentence IS NULL OR NOT is_stated
    ), weighed AS MATERIALIZED (
        -- Nearness is counted in standard deviations, since each model has a scale of its own.
        SELECT p, sentence, ordinality,
               confidence + nearness_weight * coalesce(
                   (similarity - avg(similarity) OVER ()) / nullif(stddev(similarity) OVER (), 0), 0) AS worth,
               (SELECT overturns FROM lasting_guesses AS guess
                WHERE overturns IS NOT NULL AND (p).kind = 'turn' AND sentence_of(guess, p) = sentence
                  AND (scope_id, group_id, position) = ((p).scope_id, (p).group_id, (p).position) LIMIT 1) AS overturns
        FROM known
    ), chosen AS MATERIALIZED (
        -- lasting_sentences puts a later word ahead of what it overturns, and nearness must not undo that.
        SELECT p, sentence, overturns, row_number() OVER (ORDER BY greatest(worth, (
                   SELECT max(earlier.worth) FROM weighed AS earlier
                   WHERE own.overturns IS NOT NULL AND (earlier.p).scope_id = (own.p).scope_id
                     AND (earlier.p).memory_id = ANY (own.overturns))) DESC, ordinality) AS place
        FROM weighed AS own ORDER BY place LIMIT at_most
    ), sentences AS (
        SELECT m.public_id, (p).position, sentence, strpos(text_of(p), sentence) AS start,
               ARRAY(SELECT earlier.public_id FROM unnest(overturns) AS turn, memory_at((p).scope_id, turn) AS earlier) AS earlier_ids
        FROM chosen, memory_at((p).scope_id, (p).memory_id) AS m WHERE sentence IS NOT NULL
    )
    SELECT said, earlier_ids
    FROM hit_rows(after_corrections(seats_in_order(ARRAY(SELECT as_match(p, NULL, 'lasting') FROM chosen ORDER BY place), filters), filters),
                  filters, by_date => false, facts_first => false, explain => false) AS line
    LEFT JOIN sentences ON (sentences.public_id, sentences.position, 'lasting') = (line.id, line.position, line.reason)
    CROSS JOIN saying(line, sentence) AS said
    ORDER BY line.seat, start;
END $$;

-- What leads every briefing: current pinned memory, last pinned first, each after its corrections.
-- A document takes a seat for each of its first `most_passages` passages.
CREATE FUNCTION pinned_hits(as_agent text, scope text, given_filters jsonb, at_most integer, most_passages integer)
RETURNS SETOF hit_row LANGUAGE plpgsql STABLE AS $$
DECLARE
    filters CONSTANT filters := read_filters(as_agent, scope, given_filters || '{"include_history": false}');
    matches match[];
BEGIN
    IF NOT EXISTS (SELECT FROM pins WHERE scope_id = ANY (filters.scope_ids)) THEN
        RETURN;
    END IF;
    matches := ARRAY(
        WITH pinned AS MATERIALIZED (
            SELECT opening, row_number() OVER (ORDER BY saved_at DESC, (opening).group_id DESC) AS place
            FROM unnest(filters.scope_ids) AS in_scope, LATERAL (
                SELECT opening, pin.saved_at
                FROM pins AS pin, pin_in_force(in_scope, pin.series_id, filters.as_of) AS last,
                     standing_in_series(in_scope, pin.series_id, filters.instant) AS head, passage_at(in_scope, head.id, 1) AS opening
                WHERE pin.scope_id = in_scope AND pin.pinned AND last.saved_at = pin.saved_at AND may_show(opening, filters)
                ORDER BY pin.saved_at DESC, head.id DESC LIMIT at_most) AS shown
            ORDER BY place LIMIT at_most
        ), share AS (
            -- Documents share the passages, as they will the budget.
            SELECT most_passages / greatest(count(*), 1) + 2 AS passages FROM pinned WHERE (opening).kind = 'document'
        )
        SELECT as_match(own, NULL, 'pinned') FROM pinned, LATERAL (
            SELECT own FROM passages AS own
            WHERE (own.scope_id, own.group_id) = ((opening).scope_id, (opening).group_id)
              AND own.position <= CASE (opening).kind WHEN 'document' THEN (SELECT passages FROM share) ELSE 1 END OFFSET 0) AS part
        ORDER BY place, (own).position);
    RETURN QUERY
    SELECT * FROM hit_rows(after_corrections(seats_in_order(matches, filters), filters), filters,
                           by_date => false, facts_first => false, explain => false);
END $$;
