-- Each ruling, with when a later one on its pair undid it. One lapses while either side is retired.
CREATE VIEW ruling_periods AS
SELECT r.*, undone.at AS undone_at,
       -- As for any read with no as_of, only a fact's time can lie ahead.
       undone.at IS NULL AND (r.at <= greatest(r.saved_at, statement_timestamp()) OR one.kind <> 'fact') AS standing
FROM rulings AS r,
     LATERAL (SELECT kind, retired_at FROM memories WHERE (scope_id, id) = (r.scope_id, r.memory_id) LIMIT 1) AS one,
     LATERAL (SELECT retired_at FROM memories WHERE (scope_id, id) = (r.scope_id, r.other_id) LIMIT 1) AS other,
     LATERAL (SELECT min(later.at) AS at FROM (
         SELECT at, saved_at FROM rulings WHERE (scope_id, memory_id, other_id) = (r.scope_id, r.memory_id, r.other_id)
         UNION ALL
         SELECT at, saved_at FROM rulings WHERE (scope_id, memory_id, other_id) = (r.scope_id, r.other_id, r.memory_id)
     ) AS later WHERE later.saved_at > r.saved_at) AS undone
WHERE one.retired_at IS NULL AND other.retired_at IS NULL AND r.relation NOT IN ('settles', 'reopens');

-- The last row on a pair, of any relation, whether or not it has lapsed.
CREATE FUNCTION last_ruling(in_scope integer, one bigint, other bigint, as_of timestamptz)
RETURNS SETOF rulings LANGUAGE sql STABLE AS $$
    SELECT * FROM rulings WHERE scope_id = in_scope AND memory_id IN (one, other) AND other_id IN (one, other) AND at <= as_of
    ORDER BY saved_at DESC LIMIT 1
$$;

CREATE FUNCTION rulings_in_force(in_scope integer, as_of timestamptz) RETURNS SETOF ruling_periods LANGUAGE sql STABLE AS $$
    SELECT * FROM ruling_periods
    WHERE scope_id = in_scope AND CASE WHEN as_of IS NULL THEN standing ELSE at <= as_of AND (undone_at > as_of) IS NOT FALSE END
$$;

-- The relation ruled between two memories, whichever was named first. NULL if nobody has ruled.
CREATE FUNCTION relation_between(in_scope integer, one bigint, other bigint, as_of timestamptz) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
    -- Most pairs have none, and this test costs a fraction of the one below.
    IF NOT EXISTS (SELECT FROM rulings WHERE scope_id = in_scope AND memory_id IN (one, other) AND other_id IN (one, other)) THEN
        RETURN NULL;
    END IF;
    RETURN (SELECT relation FROM rulings_in_force(in_scope, as_of)
            WHERE memory_id IN (one, other) AND other_id IN (one, other) LIMIT 1);
END $$;

CREATE FUNCTION is_ruled_outdated(in_scope integer, memory bigint, as_of timestamptz) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM rulings WHERE (scope_id, other_id, relation) = (in_scope, memory, 'replaces')) THEN
        RETURN false;
    END IF;
    RETURN EXISTS (SELECT FROM rulings_in_force(in_scope, as_of) WHERE (other_id, relation) = (memory, 'replaces'));
END $$;
