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
    -- Bounds the work, should a query name a whole year of a large scope.
    looked_at CONSTANT integer := 1000;
BEGIN
    RETURN ARRAY(
        SELECT as_candidate(dated.passage, NULL, NULL, NULL)
        FROM unnest(lens.scope_ids) AS in_scope, LATERAL (
            (SELECT 0 AS place, p AS passage FROM passages AS p
             WHERE scope_id = in_scope AND p.refers_to && question.periods AND may_match(p, lens)
               AND lower(p.refers_to) BETWEEN lower(question.periods) - 31 AND upper(question.periods)
             LIMIT looked_at)
            UNION ALL
            (SELECT position, p FROM unnest(question.reported_on) AS days, passages AS p
             WHERE scope_id = in_scope AND session_date >= lower(days) AND session_date < upper(days)
               AND may_match(p, lens)
             LIMIT looked_at)) AS dated
        ORDER BY dated.place, (dated.passage).group_id DESC, (dated.passage).position
        LIMIT (SELECT date_pool FROM weights));
END $$;
