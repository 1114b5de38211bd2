-- "What happened last week?" may share neither words nor meaning with its answer, so a query's dates put
-- forward passages of their own: those that refer to them, then those that open the sessions held in them.

-- "Last year" overlaps every date of that year, and says little about any.
CREATE OR REPLACE FUNCTION refers_to(p passages, periods datemultirange) RETURNS boolean
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT p.refers_to && periods AND EXISTS (
        SELECT FROM unnest(p.refers_to) AS days
        WHERE days && periods AND upper(days) - lower(days) <= greatest(31, upper(periods) - lower(periods)))
$$;

CREATE OR REPLACE FUNCTION best_by_dates(question question, lens lens) RETURNS candidate[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    wanted CONSTANT integer := (SELECT date_pool FROM weights);
    -- Bounds the work, should a query name a whole year of a large scope.
    looked_at CONSTANT integer := 2000;
    referring CONSTANT candidate[] := ARRAY(
        SELECT found.candidate FROM unnest(lens.scope_ids) AS in_scope, LATERAL (
            SELECT as_candidate(p, NULL, NULL, NULL) AS candidate, lower(p.refers_to) AS first_day FROM passages AS p
            WHERE scope_id = in_scope AND p.refers_to && question.periods AND may_match(p, lens)
              AND lower(p.refers_to) BETWEEN lower(question.periods) - 31 AND upper(question.periods)
            ORDER BY first_day DESC, group_id DESC, position LIMIT wanted) AS found
        ORDER BY first_day DESC, (found.candidate).group_id DESC, (found.candidate).position LIMIT wanted);
BEGIN
    RETURN referring || ARRAY(
        SELECT as_candidate(p, NULL, NULL, NULL)
        FROM (SELECT said.* FROM unnest(lens.scope_ids) AS in_scope, unnest(question.reported_on) AS days, LATERAL (
                  SELECT scope_id, group_id, position FROM passages
                  WHERE scope_id = in_scope AND session_date >= lower(days) AND session_date < upper(days)
                  ORDER BY session_date, position, group_id LIMIT looked_at) AS said
              ORDER BY position, group_id DESC OFFSET 0) AS said,
             passage_at(said.scope_id, said.group_id, said.position) AS p
        WHERE may_match(p, lens)
        ORDER BY said.position, said.group_id DESC LIMIT wanted - cardinality(referring));
END $$;
