-- Start here. A search has two halves:
--
--   question.sql, candidates.sql, score.sql and verdict.sql give scored matches, best first. README.md walks through them.
--   seats.sql chooses among them, and hits.sql merges those into hits, one for each day of a conversation (sessions.sql).
--   present_matches, below, is the outline of that half.
--
-- rerank.sql is an optional step between them.
--
-- Memory is facts, and notes: entries, documents and conversations. A correction is a current memory that
-- replaces or amends a match, such as an entry's latest wording.
-- A passage is what is indexed and scored: a fact, an entry, a turn, a section of a document, or part of a long one.
-- Its group is the passages that merge with it into one hit: a fact, an entry, a version of a document, or one day
-- of a conversation. Its position is its place in that group. Current notes, current facts, history and aliases are
-- indexed apart, as four partitions of each scope. An alias is a replaced memory or an older repeat, which leads to another.
--
-- The service's one statement calls prepare_search (sql/read/prepare_search.sql) and then search_hits. The published
-- functions in sql/published/search.sql call search_memory and search_text. `given` holds the filters and options.

-- Turns matches, best first, into a search's hits. It changes no match's score.
CREATE FUNCTION present_matches(matches match[], filters filters, options options) RETURNS SETOF hit_row
LANGUAGE plpgsql STABLE AS $$
DECLARE
    seats seat[] := assign_seats(
        spread_out(CASE WHEN options.include_weak THEN matches ELSE without_weak(matches) END), filters, options.top_k);
BEGIN
    seats := after_corrections(seats, filters, options.top_k, of_history => true);
    IF options.evidence_items > 0 THEN
        seats := within_room(seats, options.top_k - options.evidence_items);
    END IF;
    RETURN QUERY
    SELECT * FROM hit_rows(seats || expand_sessions(seats, filters), filters,
                           options.ranked_by = 'session_date', options.facts_first, options.explain);
END $$;

-- `question` is what prepare_search made of the query. If it is NULL, the ranking reads the query itself.
CREATE FUNCTION search_hits(query text, query_vector halfvec, filters filters, options options, question question)
RETURNS SETOF hit_row LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY SELECT * FROM present_matches(rank_matches(query, query_vector, filters, options, question), filters, options);
END $$;

CREATE FUNCTION search_memory(as_agent text, scope text, query text, query_vector halfvec, given jsonb)
RETURNS SETOF hit_row LANGUAGE sql STABLE AS $$
    SELECT * FROM search_hits(query, query_vector, read_filters(as_agent, scope, given), read_options(given), NULL)
$$;

-- The second half alone. Memory may have changed since the first, so each match is checked again.
CREATE FUNCTION present_found(as_agent text, scope text, found_matches jsonb, given jsonb)
RETURNS SETOF hit_row LANGUAGE plpgsql STABLE AS $$
DECLARE
    filters CONSTANT filters := read_filters(as_agent, scope, given);
    matches CONSTANT match[] := ARRAY(
        SELECT jsonb_populate_record(
                   NULL::match, listed || jsonb_build_object('shown', may_show(p, filters), 'has_relations', p.has_relations))
        FROM jsonb_array_elements(found_matches) WITH ORDINALITY AS matches (listed, place),
             jsonb_populate_record(NULL::match, listed) AS m, passage_at(m.scope_id, m.group_id, m.position) AS p
        WHERE p.scope_id = ANY (filters.scope_ids) AND p.memory_id = m.memory_id AND may_match(p, filters)
        ORDER BY place);
BEGIN
    RETURN QUERY SELECT * FROM present_matches(matches, filters, read_options(given));
END $$;

CREATE FUNCTION search_text(as_agent text, scope text, query text, given jsonb)
RETURNS SETOF hit_row LANGUAGE plpgsql STABLE AS $$
DECLARE
    filters CONSTANT filters := read_filters(as_agent, scope, given);
    top_k CONSTANT integer := (read_options(given)).top_k;
    -- Words alone decide here, so a guessed successor only marks a hit, and outranks nothing.
    seats CONSTANT seat[] := ARRAY(
        SELECT CASE WHEN (newer).successor_id IS NULL THEN s ELSE jsonb_populate_record(s, '{"newer": {"successor_id": null}}') END
        FROM unnest(seats_in_order(rank_by_keywords(query, filters, top_k), filters)) AS s);
BEGIN
    RETURN QUERY
    SELECT * FROM hit_rows(after_corrections(seats, filters, top_k), filters, by_date => false, facts_first => false, explain => false);
END $$;
