-- What a hook may add to a conversation. Each `part` is one of the few closest matches, from 1, with its correction and the turn that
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
        SELECT line, hit, position, kind, id, replaced_by,
               (score_parts -> 'closeness')::float8 / greatest((score_parts -> 'bar')::float8, 0.01) AS times_bar
        -- Chat may be left out of the matches, but a turn that corrects one still comes with it.
        FROM present_matches(rank_matches(query, query_vector, filters, options, question),
                             jsonb_populate_record(filters, '{"kinds": null}'), options) AS line
        WHERE hit IS NOT NULL AND (kind, note_path) IS DISTINCT FROM ('conversation', own_path)
    ), parts AS (
        SELECT row_number() OVER (ORDER BY times_bar DESC, hit, position) AS part, times_bar, hit, position, replaced_by
        FROM weights AS w, lines
        WHERE times_bar >= greatest(w.unasked_bar_factor, w.unasked_share_of_closest * (SELECT max(times_bar) FROM lines))
    )
    SELECT part, parts.times_bar, line FROM weights AS w, parts, lines
    WHERE part <= w.unasked_matches
      AND (lines.hit = parts.hit AND (lines.position = parts.position OR lines.position = parts.position + 1 AND kind = 'conversation')
           OR lines.id = parts.replaced_by)
    ORDER BY lines.hit, lines.position;
END $$;
