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
CREATE FUNCTION find_to_rerank(query text, query_vector halfvec, filters filters, options options, question question,
                               OUT found_matches jsonb, OUT texts jsonb) LANGUAGE plpgsql STABLE AS $$
DECLARE
    matches CONSTANT match[] := rank_matches(
        query, query_vector, filters, jsonb_populate_record(options, '{"explain": true}'), question);
BEGIN
    found_matches := to_jsonb(matches);
    texts := (SELECT coalesce(jsonb_object_agg(m.ordinality, reranked_text(p, filters)), '{}')
              FROM weights AS w, unnest(matches) WITH ORDINALITY AS m, passage_at(m.scope_id, m.group_id, m.position) AS p
              WHERE m.ordinality <= w.best_few OR m.makes_relevant);
END $$;

-- The matches with the reranker's part added, best first, and judged afresh: the best of those read that reaches the
-- bar makes the reply relevant. `logits` has the keys of `texts`.
CREATE FUNCTION with_logits(found_matches jsonb, logits jsonb, given jsonb) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        WITH fused AS (
            SELECT m, place, logit, added, (m->'score')::float8 + added AS score,
                   (m->'explanation'->'bar')::float8 AS bar,
                   -- Only for chat. The model takes many a reworded fact or entry for unrelated. Closeness judges those better.
                   (m->'explanation'->'closeness')::float8
                       + coalesce(CASE m->>'kind' WHEN 'turn' THEN w.rerank_closeness_weight * logit END, 0) AS closeness
            FROM weights AS w, jsonb_array_elements(found_matches) WITH ORDINALITY AS matches (m, place),
                 LATERAL (SELECT (logits->place::text)::float8 - w.unrelated_logit AS logit) AS above_unrelated,
                 -- Never negative, so a match that was read does not fall behind those that were not.
                 LATERAL (SELECT w.rerank_weight * greatest(0, logit) AS added) AS signal
        ), closest AS (
            SELECT place FROM fused WHERE logit IS NOT NULL AND closeness >= bar ORDER BY score DESC, place LIMIT 1
        )
        SELECT coalesce(jsonb_agg(m || jsonb_build_object(
                   'score', score, 'makes_relevant', is_closest, 'only_near', (m->'only_near')::boolean AND NOT is_closest,
                   'explanation', CASE WHEN (given -> 'explain')::boolean THEN
                       m->'explanation' || jsonb_build_object('rerank', added, 'closeness', closeness) END
               ) ORDER BY score DESC, place), '[]')
        FROM fused, LATERAL (SELECT place IN (SELECT place FROM closest) AS is_closest) AS judged);
END $$;
