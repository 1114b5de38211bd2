-- A pin is on a series, so each new value, wording or version has it.

-- The series' last pin or unpin.
CREATE FUNCTION pin_in_force(in_scope integer, series bigint, as_of timestamptz) RETURNS SETOF pins LANGUAGE sql STABLE AS $$
    SELECT * FROM pins WHERE (scope_id, series_id) = (in_scope, series) AND (at <= as_of) IS NOT FALSE
    ORDER BY saved_at DESC LIMIT 1
$$;

CREATE FUNCTION is_pinned(in_scope integer, memory bigint, as_of timestamptz) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (SELECT FROM memory_at(in_scope, memory) AS m, pin_in_force(in_scope, m.series_id, as_of) WHERE pinned);
END $$;
