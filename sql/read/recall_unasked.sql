-- What a hook may add to a conversation. Each `part` is one of the few closest matches, from 1, with the turn that
-- answers it. `times_bar` is that match's closeness over the relevance bar. A line may be in two parts.
CREATE FUNCTION recall_unasked(
    query text, query_vector halfvec, filters filters, options options, question question, own_path text)
RETURNS TABLE (part bigint, times_bar float8, line hit_row) LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
BEGIN
    -- The best score may be that of the prompt itself, once captured, so none counts as weak beside it.
    options := jsonb_populate_record(options, '{"ranked_by": "score", "explain": true, "include_weak": true}');
    RETURN QUERY
    WITH lines AS MATERIALIZED (
        SELECT line, hit, position, kind,
               (score_parts -> 'closeness')::float8 / greatest((score_parts -> 'bar')::float8, 0.01) AS times_bar
        FROM search_hits(query, query_vector, filters, options, question) AS line
        WHERE hit IS NOT NULL AND (kind, note_path) IS DISTINCT FROM ('conversation', own_path)
    ), parts AS (
        SELECT row_number() OVER (ORDER BY times_bar DESC, hit, position) AS part, times_bar, hit, position
        FROM weights AS w, lines
        WHERE times_bar >= greatest(w.unasked_bar_factor, w.unasked_share_of_closest * (SELECT max(times_bar) FROM lines))
    )
    SELECT part, parts.times_bar, line FROM weights AS w, parts JOIN lines USING (hit)
    WHERE part <= w.unasked_matches
      AND (lines.position = parts.position OR lines.position = parts.position + 1 AND kind = 'conversation')
    ORDER BY hit, lines.position;
END $$;
