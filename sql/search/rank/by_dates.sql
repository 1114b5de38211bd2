-- Candidates by dates. "What happened last week?" may share neither words nor meaning with its answer, so a query's
-- dates put forward the passages that refer to them, and then those said in them, each session's first ones first.
CREATE FUNCTION best_by_dates(question question, filters filters) RETURNS candidate[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    w CONSTANT weights := (SELECT weights FROM weights);
    wanted CONSTANT integer := w.date_pool_size;
    referring CONSTANT candidate[] := ARRAY(
        SELECT found.candidate FROM unnest(filters.scope_ids) AS in_scope, LATERAL (
            SELECT as_candidate(p, NULL, NULL, NULL) AS candidate, lower(p.refers_to) AS first_day FROM passages AS p
            WHERE scope_id = in_scope AND p.refers_to && question.periods AND may_match(p, filters)
              AND lower(p.refers_to) BETWEEN lower(question.periods) - w.longest_reference AND upper(question.periods)
            ORDER BY first_day DESC, group_id DESC, position LIMIT wanted) AS found
        ORDER BY first_day DESC, (found.candidate).group_id DESC, (found.candidate).position LIMIT wanted);
BEGIN
    RETURN referring || ARRAY(
        SELECT as_candidate(p, NULL, NULL, NULL)
        FROM (SELECT said.* FROM unnest(filters.scope_ids) AS in_scope, unnest(question.reported_on) AS days, LATERAL (
                  SELECT scope_id, group_id, position FROM passages
                  WHERE scope_id = in_scope AND session_date >= lower(days) AND session_date < upper(days)
                  ORDER BY session_date, position, group_id LIMIT w.date_scan_cap) AS said
              ORDER BY position, group_id DESC OFFSET 0) AS said,
             passage_at(said.scope_id, said.group_id, said.position) AS p
        WHERE may_match(p, filters)
        ORDER BY said.position, said.group_id DESC LIMIT wanted - cardinality(referring));
END $$;
