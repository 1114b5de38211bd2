-- The whole search, step by step. Each step is one of this folder's numbered files.
CREATE OR REPLACE FUNCTION memory.search_memory(
    query text, query_vector halfvec DEFAULT NULL, scope text DEFAULT 'global', top_k integer DEFAULT 50,
    include_history boolean DEFAULT false, ranked_by text DEFAULT 'session_date', as_of timestamptz DEFAULT NULL,
    since date DEFAULT NULL, until date DEFAULT NULL, kinds text[] DEFAULT NULL, writers text[] DEFAULT NULL,
    periods datemultirange DEFAULT '{}', period_words text DEFAULT '', explain boolean DEFAULT false,
    model_id integer DEFAULT NULL, as_agent text DEFAULT NULL)
RETURNS SETOF memory.hit_line LANGUAGE plpgsql STABLE SECURITY DEFINER
SET search_path = memory_private, pg_temp
-- Planning would take longer than running, and a plan made while the tables were empty must still be good.
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_memoize = off SET jit = off
AS $$
DECLARE
    lens CONSTANT lens := lens_for(as_agent, scope, as_of, include_history, since, until, kinds, writers);
    model CONSTANT models := (
        SELECT m FROM models AS m WHERE query_vector IS NOT NULL AND coalesce(id = model_id, state = 'live'));
    pool_size CONSTANT integer := greatest(top_k, (SELECT pool FROM weights));
    question CONSTANT question := read_question(checked_query(query, query_vector IS NOT NULL), periods, period_words, lens);
    bar CONSTANT float8 := coalesce(model.relevance_bar, relevance_bar(lens));
    on_shelf shelf;
    candidates candidate[];
    matches match[];
    seats seat[];
BEGIN
    PERFORM check_listing(top_k, ranked_by);
    IF model_id IS NULL THEN
        query_vector := checked_vector(query_vector, model);
    END IF;
    FOREACH on_shelf IN ARRAY shelves(lens) LOOP
        candidates := candidates || best_by_words(question, on_shelf, lens, pool_size)
                                 || best_by_meaning(query_vector, model, on_shelf, lens, pool_size);
    END LOOP;
    IF question.periods IS NOT NULL THEN
        candidates := candidates || best_by_dates(question, lens);
    END IF;
    candidates := with_all_their_words(candidates, question, lens);
    matches := score_matches(candidates, question, model, lens, pool_size, explain);
    matches := without_strays(matches, question, model, bar, lens);
    IF explain THEN
        matches := ARRAY(SELECT explained(with_similarity(m, query_vector, model), question, model, bar)
                         FROM unnest(matches) AS m);
    END IF;
    seats := assign_seats(matches, closest_match(matches, question, query_vector, model, bar), lens, top_k);
    seats := seats || expand_sessions(seats, lens);
    RETURN QUERY SELECT * FROM hit_lines(seats, lens, ranked_by = 'session_date', true, explain);
END $$;
COMMENT ON FUNCTION memory.search_memory IS
    'Searches by meaning and words together. query_vector is the query as embedded by the live model; without it, only words count.';
