-- A fact with several values. Its ordinary values follow one another, and value_at finds the latest. A value is apart from
-- that line if it was added, or while a `coexists` ruling keeps it. Then no later value ends it.

CREATE FUNCTION is_apart(m memories, instant timestamptz) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM cached(m.scope_id, m.id) WHERE may_be_apart) THEN
        RETURN false;
    END IF;
    RETURN m.is_added IS TRUE OR EXISTS (
        SELECT FROM link_periods WHERE (scope_id, older_id) = (m.scope_id, m.id) AND keeps_value AND during @> instant);
END $$;

-- The members of a series that no later member has ended by an instant, whether or not they hold: its latest, and those apart.
CREATE FUNCTION standing_in_series(in_scope integer, series bigint, instant timestamptz)
RETURNS SETOF memories LANGUAGE sql STABLE AS $$
    SELECT * FROM latest_in_series(in_scope, series, instant)
    UNION
    SELECT m.* FROM timeline_cache AS t, memory_at(in_scope, t.id) AS m
    WHERE (t.scope_id, t.chain_id) = (in_scope, (SELECT chain_id FROM cached(in_scope, series))) AND t.may_be_apart
      AND m.series_id = series AND m.at <= instant AND m.retired_at IS NULL AND is_apart(m, instant)
$$;

-- The values that a fact has at an instant, newest first.
CREATE FUNCTION values_held(in_scope integer, series bigint, instant timestamptz) RETURNS memories[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(SELECT m FROM standing_in_series(in_scope, series, instant) AS m, cached(in_scope, m.id) AS t
                 WHERE t.holds @> instant AND t.is_counted ORDER BY m.at DESC, m.id DESC);
END $$;

-- Those of these values that say this, in any letter case.
CREATE FUNCTION values_saying(candidates memories[], words text) RETURNS SETOF memories LANGUAGE sql STABLE AS $$
    SELECT m.* FROM unnest(candidates) AS m
    WHERE (SELECT respelled(object) = respelled(words) FROM facts WHERE (scope_id, id) = (m.scope_id, m.id))
$$;
