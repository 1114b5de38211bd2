-- The optional reranker is a cross-encoder in the service. Between a search's two halves it reads the query beside each
-- of the best few matches, and gives a logit for each. That is added to the score, and weighs in the verdict.

-- A turn is read after the questions that it answers, but not the rest of their turn, for which it would take the credit.
-- Speakers' names are left out, as they are from the query: the model would take any turn of that person for a match.
CREATE FUNCTION reranked_text(p passages, filters filters) RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN concat_ws(E'\n',
        (SELECT string_agg(btrim(question[1]), ' ')
         FROM passage_at(p.scope_id, p.group_id, p.position - 1) AS previous,
              regexp_matches(previous.text, '[^.!?\n]*\?', 'g') AS question
         WHERE previous.has_question AND may_show(previous, filters)),
        p.context, text_of(p));
END $$;

-- The first half, and the text to read for each of the best matches and the closest, by its place among them.
-- The matches are explained, because the verdict needs each one's closeness and bar.
CREATE FUNCTION find_to_rerank(as_agent text, scope text, query text, query_vector halfvec, given jsonb,
                               prepared question, OUT found_matches jsonb, OUT texts jsonb)
LANGUAGE plpgsql STABLE SET search_path = memory_private, pg_temp
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_memoize = off SET jit = off AS $$
DECLARE
    filters CONSTANT filters := read_filters(as_agent, scope, given);
    matches CONSTANT match[] := ARRAY(SELECT rank_matches(
        query, query_vector, filters, read_options(given || '{"explain": true}'), prepared));
BEGIN
    found_matches := to_jsonb(matches);
    texts := (SELECT coalesce(jsonb_object_agg(m.ordinality, reranked_text(p, filters)), '{}')
              FROM weights AS w, unnest(matches) WITH ORDINALITY AS m, passage_at(m.scope_id, m.group_id, m.position) AS p
              WHERE m.ordinality <= w.best_few OR m.makes_relevant);
END $$;

-- Never negative, so a match that was read does not fall behind those that were not.
CREATE FUNCTION rerank_signal(logit float8, w weights) RETURNS float8 LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN w.rerank_weight * greatest(0, logit - w.unrelated_logit);

-- Only for chat. The model takes many a reworded fact or entry for unrelated, which closeness alone judges better.
CREATE FUNCTION rerank_closeness(logit float8, of_kind kind, w weights) RETURNS float8 LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN of_kind = 'turn' THEN w.rerank_closeness_weight * (logit - w.unrelated_logit) END;

-- The matches with the reranker's part added, best first, and judged afresh: the best of those read that reaches the
-- bar makes the reply relevant. `logits` has the keys of `texts`.
CREATE FUNCTION with_logits(found_matches jsonb, logits jsonb, given jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = memory_private, pg_temp SET jit = off AS $$
DECLARE
    explain CONSTANT boolean := (read_options(given)).explain;
BEGIN
    RETURN (
        WITH fused AS (
            SELECT m, place, logit, added, (m->'score')::float8 + added AS score,
                   (m->'explanation'->'bar')::float8 AS bar,
                   (m->'explanation'->'closeness')::float8
                       + coalesce(rerank_closeness(logit, (m->>'kind')::kind, w), 0) AS closeness
            FROM weights AS w, jsonb_array_elements(found_matches) WITH ORDINALITY AS matches (m, place),
                 LATERAL (SELECT (logits->place::text)::float8 AS logit) AS read, rerank_signal(logit, w) AS added
        ), closest AS (
            SELECT place FROM fused WHERE logit IS NOT NULL AND closeness >= bar ORDER BY score DESC, place LIMIT 1
        )
        SELECT coalesce(jsonb_agg(m || jsonb_build_object(
                   'score', score, 'makes_relevant', is_closest, 'only_near', (m->'only_near')::boolean AND NOT is_closest,
                   'explanation', CASE WHEN explain THEN
                       m->'explanation' || jsonb_build_object('rerank', added, 'closeness', closeness) END
               ) ORDER BY score DESC, place), '[]')
        FROM fused, LATERAL (SELECT place IN (SELECT place FROM closest) AS is_closest) AS judged);
END $$;
