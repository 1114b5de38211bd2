-- What a hook adds at a prompt. The numbers in these rules are in search/weights.sql.

-- The IDF of the prompt's words that stand in a run of three which the passage also has, as in a pasted error.
CREATE FUNCTION quoted_idf(prompt_words text[], question question, p passages) RETURNS float8 LANGUAGE plpgsql STABLE AS $$
DECLARE
    said CONSTANT text := spaced(text_of(p));
    quoted CONSTANT text[] := ARRAY(
        SELECT unnest(prompt_words[start:start + 2]) FROM generate_series(1, cardinality(prompt_words) - 2) AS start
        WHERE strpos(said, ' ' || array_to_string(prompt_words[start:start + 2], ' ') || ' ') > 0);
BEGIN
    RETURN (SELECT coalesce(sum(idf), 0) FROM unnest(question.terms) WHERE word = ANY (quoted));
END $$;

-- The few matches of these kinds that are worth adding, best first, with their strength as the score. A strength of 1
-- is the relevance bar. Turns of the conversation `own` are left out from the instant `own_since`.
CREATE FUNCTION strong_matches(query text, query_vector halfvec, filters filters, options options, question question,
                               kinds kind[], own bigint[], own_since timestamptz) RETURNS match[] LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
DECLARE
    w CONSTANT weights := (SELECT weights FROM weights);
    asks CONSTANT boolean := is_question(query);
    -- "ok commit", "later" and 好的 have too few terms to name a subject, in whatever language.
    says_little CONSTANT boolean := (SELECT count(*) FROM unnest(question.terms)) + asks::integer
                                    + (question.periods IS NOT NULL)::integer < w.unasked_fewest_terms;
    rarest_idf CONSTANT float8 := (SELECT idf_of(greatest(passages, 1), 1) FROM size_of(filters.scope_ids));
    prompt_words CONSTANT text[] := string_to_array(btrim(spaced(query)), ' ');
BEGIN
    IF says_little AND options.lean_on_words THEN
        RETURN '{}';
    ELSIF kinds IS NOT NULL THEN
        filters.kinds := ARRAY(SELECT k FROM unnest(kinds) AS k WHERE (k = ANY (filters.kinds)) IS NOT FALSE);
        filters.narrowed := true;
    END IF;
    options.explain := true;
    RETURN ARRAY(
        WITH candidates AS MATERIALIZED (
            SELECT m, p, (m.explanation -> 'closeness')::float8 AS closeness, (m.explanation -> 'bar')::float8 AS bar
            FROM unnest(rank_matches(query, query_vector, filters, options, question)) AS m,
                 passage_at(m.scope_id, m.group_id, m.position) AS p
            -- "Run the tests" has been said in many conversations, and meant something else in each.
            WHERE m.kind <> 'turn' OR NOT says_little AND p.length >= w.unasked_fewest_terms AND NOT (own <> '{}' AND EXISTS (
                SELECT FROM memory_at(p.scope_id, p.memory_id) WHERE series_id = ANY (own) AND (at < own_since) IS NOT TRUE))
            LIMIT w.unasked_candidates
        ), weighed AS MATERIALIZED (
            SELECT DISTINCT ON (stands_for) m, (p).valid_from, closeness, strength
            FROM candidates, LATERAL (
                -- Old wordings and repeats take one place with the memory that they lead to.
                SELECT coalesce(CASE WHEN (m).has_relations AND (m).kind IN ('fact', 'entry') THEN (newest_repeat(
                    (m).scope_id, CASE WHEN (m).shown THEN (m).memory_id ELSE (correction_ids((m).scope_id, (m).memory_id, filters))[1] END,
                    filters)).id END, (m).group_id) AS stands_for) AS its_place, LATERAL (
                SELECT CASE (m).kind
                    WHEN 'document' THEN closeness * w.unasked_document_factor
                    WHEN 'turn' THEN closeness * w.unasked_turn_factor
                    -- A task or a pasted error is mostly words that the memory which it needs will not have.
                    ELSE closeness + CASE WHEN NOT (m).shares_words OR says_little THEN 0 ELSE (
                        w.unasked_quote_weight * quoted_idf(prompt_words, question, p)
                        + CASE WHEN asks THEN 0 ELSE w.unasked_rare_word_weight * (
                              SELECT coalesce(max(idf), 0) FROM unnest(question.stems) WHERE term = ANY ((p).terms)) END
                    ) / rarest_idf END
                END / greatest(bar, 0.01) AS strength OFFSET 0) AS own_weight
            ORDER BY stands_for, strength DESC, (m).position
        ), strongest AS (
            SELECT * FROM weighed WHERE strength >= w.unasked_strength AND (NOT says_little OR closeness >= w.unasked_short_closeness)
            ORDER BY strength DESC, valid_from DESC LIMIT 1
        )
        SELECT jsonb_populate_record(other.m, jsonb_build_object('score', other.strength, 'explanation', NULL))
        FROM strongest, weighed AS other
        -- What was said after the strongest may have changed it, in other words.
        WHERE other.strength >= greatest(
            CASE (other.m).kind WHEN 'turn' THEN w.unasked_strength ELSE w.unasked_other_strength END,
            CASE WHEN other.valid_from <= strongest.valid_from THEN w.unasked_share_of_strongest * strongest.strength END)
        ORDER BY other.strength DESC, other.valid_from DESC LIMIT w.unasked_matches);
END $$;

-- What must be read with a turn: the other half of its exchange, and how its conversation ended, which may have undone it.
CREATE FUNCTION turns_around(turn passages, filters filters, own bigint[]) RETURNS SETOF passages LANGUAGE plpgsql STABLE AS $$
DECLARE
    conversation CONSTANT bigint := (SELECT series_id FROM memory_at(turn.scope_id, turn.memory_id));
    last_session CONSTANT bigint := group_of(turn.scope_id, (
        SELECT id FROM memories WHERE (scope_id, series_id) = (turn.scope_id, conversation) AND kind = 'turn'
          AND conversation <> ALL (own) AND retired_at IS NULL AND erased_at IS NULL
        ORDER BY session_date DESC, id DESC LIMIT 1));
BEGIN
    RETURN QUERY
    SELECT DISTINCT ON (group_id, position) * FROM (
        (SELECT * FROM passages WHERE is_person(turn.speaker) AND (scope_id, group_id) = (turn.scope_id, turn.group_id)
           AND position > turn.position AND is_first ORDER BY position LIMIT 1)
        UNION ALL
        (SELECT * FROM passages WHERE NOT is_person(turn.speaker) AND (scope_id, group_id) = (turn.scope_id, turn.group_id)
           AND position < turn.position AND is_first AND memory_id <> turn.memory_id ORDER BY position DESC LIMIT 1)
        UNION ALL
        (SELECT * FROM session_outline(turn.scope_id, last_session, filters)
         WHERE group_id <> turn.group_id OR position > turn.position ORDER BY position DESC LIMIT 2)) AS p
    WHERE may_show(p, filters);
END $$;

-- Saved memory comes first. An agent can open a document for itself, so one is named only if nothing else answers.
-- Each match's lines share its score: its corrections or its successor, and the turns around it, whose reason is `context`.
CREATE FUNCTION recall_unasked(query text, query_vector halfvec, filters filters, options options, question question,
                               own_path text, own_since timestamptz) RETURNS SETOF hit_row LANGUAGE plpgsql STABLE AS $$
DECLARE
    own CONSTANT bigint[] := ARRAY(SELECT series_id FROM unnest(filters.scope_ids) AS in_scope, path_at(in_scope, own_path));
    has_documents CONSTANT boolean := EXISTS (SELECT FROM documents WHERE scope_id = ANY (filters.scope_ids));
    matches match[] := strong_matches(query, query_vector, filters, options, question,
                                      CASE WHEN has_documents THEN '{fact,entry,conversation,turn}'::kind[] END, own, own_since);
BEGIN
    IF has_documents AND cardinality(matches) = 0 THEN
        matches := (strong_matches(query, query_vector, filters, options, question, '{document}', own, own_since))[:1];
    END IF;
    -- Chat may be left out of the matches, but a turn that corrects one still comes with it.
    filters.kinds := NULL;
    matches := matches || ARRAY(
        SELECT as_match(around, m.score, 'context')
        FROM unnest(matches) AS m, passage_at(m.scope_id, m.group_id, m.position) AS p, turns_around(p, filters, own) AS around
        WHERE m.kind = 'turn' AND (around.group_id, around.position) NOT IN (SELECT group_id, position FROM unnest(matches)));
    RETURN QUERY
    SELECT * FROM hit_rows(ARRAY(
        SELECT s FROM unnest(after_corrections(assign_seats(matches, filters, options.top_k), filters, of_history => true)) AS s
        -- One that is almost surely outdated is not worth its tokens beside its successor.
        WHERE ((s.newer).successor_id = (s.newer).id AND (s.newer).confidence >= (SELECT unasked_outdated_confidence FROM weights))
              IS NOT TRUE),
        filters, by_date => false, facts_first => false, explain => false);
END $$;
