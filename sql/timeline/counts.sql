-- How many memories of each kind are current, without reading them. Each adds 1 to its scope's count when it begins to
-- hold, and takes 1 away when it stops. So a count is the sum of the steps up to now, even if the clock alone has
-- changed it since the last write.

CREATE FUNCTION steps_of(in_scope integer, of_kind kind, holds tstzmultirange, sign bigint)
RETURNS SETOF count_steps LANGUAGE sql IMMUTABLE AS $$
    SELECT in_scope, of_kind, at, step
    FROM unnest(holds) AS period, LATERAL (VALUES (lower(period), sign), (upper(period), -sign)) AS bounds (at, step)
    WHERE at IS NOT NULL
$$;

-- Steps that are past are added into one, at -infinity.
CREATE FUNCTION add_steps(in_scope integer, steps count_steps[], instant timestamptz) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    cancelled tid[];
BEGIN
    WITH passed AS (
        DELETE FROM count_steps WHERE scope_id = in_scope AND at > '-infinity' AND at <= instant RETURNING *
    ), summed AS (
        INSERT INTO count_steps (scope_id, kind, at, step)
        SELECT in_scope, kind, CASE WHEN at > instant THEN at ELSE '-infinity' END, sum(step)
        FROM (SELECT * FROM unnest(steps) UNION ALL TABLE passed) AS both_sorts
        GROUP BY 2, 3 HAVING sum(step) <> 0
        ON CONFLICT (scope_id, at, kind) DO UPDATE SET step = count_steps.step + excluded.step
        RETURNING ctid, step
    )
    SELECT array_agg(ctid) INTO cancelled FROM summed WHERE step = 0;
    IF cancelled IS NOT NULL THEN
        DELETE FROM count_steps WHERE ctid = ANY (cancelled);
    END IF;
END $$;

-- Counts as replies carry them. With no `amounts`, each counts once.
CREATE FUNCTION by_kind(kinds kind[], amounts bigint[] DEFAULT NULL) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_object_agg(plural, (
        SELECT coalesce(sum(coalesce(amount, 1)), 0) FROM unnest(kinds, amounts) AS counted (kind, amount) WHERE kind = wanted))
    FROM unnest('{fact,entry,document,conversation,turn}'::kind[], '{facts,entries,documents,conversations,turns}'::text[])
         AS names (wanted, plural)
$$;
