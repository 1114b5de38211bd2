-- When each memory holds: from its own time until the next of its series. Nothing stores a range that
-- could overlap another, so at most one value holds at any instant, by construction.
--
-- A fact's values follow one another by time; versions and rewordings, by the order of saving. A retired
-- row is passed over, which makes what it superseded current again. An erased row is not.
--
-- A ruling or an expiry can end it sooner. Neither makes anything older current.
--
-- The subqueries are correlated because lead() would read a whole scope to answer for one row.
CREATE VIEW validity_parts AS
SELECT m.*,
       coalesce(CASE
           WHEN m.kind = 'fact' THEN (
               SELECT later.at FROM memories AS later
               WHERE (later.scope_id, later.series_id) = (m.scope_id, m.series_id) AND later.kind = 'fact'
                 AND (later.at, later.id) > (m.at, m.id) AND later.retired_at IS NULL
               ORDER BY later.at, later.id LIMIT 1)
           -- The earliest time of any later version. Those with no time of their own are in order, so the first
           -- stands for them all. If it is before this one's own time, this one never held.
           WHEN m.kind IN ('entry', 'document') THEN greatest(m.at, least(
               (SELECT later.at FROM memories AS later
                WHERE (later.scope_id, later.series_id) = (m.scope_id, m.series_id)
                  AND later.id > m.id AND later.retired_at IS NULL AND later.at = later.saved_at
                ORDER BY later.id LIMIT 1),
               (SELECT min(later.at) FROM memories AS later
                WHERE (later.scope_id, later.series_id) = (m.scope_id, m.series_id)
                  AND later.id > m.id AND later.retired_at IS NULL
                  AND later.kind IN ('entry', 'document') AND later.at <> later.saved_at),
               'infinity'))
       END, 'infinity') AS superseded_at,
       CASE WHEN m.kind IN ('fact', 'entry') THEN (
           SELECT min(at) FROM ruling_periods
           WHERE (scope_id, other_id, relation) = (m.scope_id, m.id, 'replaces') AND undone_at IS NULL) END AS outdated_at,
       -- That time has come.
       m.kind IN ('fact', 'entry') AND EXISTS (
           SELECT FROM ruling_periods
           WHERE (scope_id, other_id, relation) = (m.scope_id, m.id, 'replaces') AND standing OFFSET 0) AS outdated,
       m.retired_at IS NOT NULL OR m.kind = 'turn' AND (
           SELECT conversation.retired_at IS NOT NULL FROM memories AS conversation
           WHERE (conversation.scope_id, conversation.id) = (m.scope_id, m.series_id)) AS retired,
       -- It has or once had a correction, a ruling or a repeat. A search looks for those only where this is true.
       EXISTS (SELECT FROM rulings WHERE (scope_id, other_id) = (m.scope_id, m.id) OFFSET 0) OR CASE
           WHEN m.kind NOT IN ('fact', 'entry')
           THEN EXISTS (SELECT FROM corrections WHERE (scope_id, corrected_id) = (m.scope_id, m.id) OFFSET 0)
           ELSE EXISTS (SELECT FROM rulings WHERE (scope_id, memory_id) = (m.scope_id, m.id) OFFSET 0)
             OR m.kind = 'entry' AND (
                 EXISTS (SELECT FROM memories AS later
                         WHERE (later.scope_id, later.series_id) = (m.scope_id, m.series_id) AND later.id > m.id OFFSET 0)
                 OR EXISTS (SELECT FROM entries AS same
                            WHERE same.scope_id = m.scope_id AND same.id <> m.id AND same.repeat_key = (
                                SELECT repeat_key FROM entries WHERE (scope_id, id) = (m.scope_id, m.id)) OFFSET 0))
       END AS has_relations
FROM memories AS m;

CREATE VIEW validity AS
SELECT m.*,
       m.at AS valid_from,
       greatest(m.at, least(m.superseded_at, m.outdated_at, m.expires_at)) AS valid_to,
       -- With no as_of every note counts, whatever its date. See cutoff.
       CASE m.kind WHEN 'fact' THEN m.at <= statement_timestamp() AND m.superseded_at > statement_timestamp()
                   ELSE m.superseded_at = 'infinity' END
       AND (m.expires_at > statement_timestamp()) IS NOT FALSE AND NOT m.outdated AND NOT m.retired AS current
FROM validity_parts AS m;

CREATE FUNCTION validity_at(in_scope integer, wanted bigint) RETURNS SETOF validity LANGUAGE sql STABLE AS $$
    SELECT * FROM validity WHERE (scope_id, id) = (in_scope, wanted) LIMIT 1
$$;

-- The instant at which a read judges what is current. With no as_of every note counts, whatever its
-- date, but a value that only becomes true next month does not hold yet.
CREATE FUNCTION cutoff(of_kind kind, as_of timestamptz) RETURNS timestamptz
LANGUAGE sql STABLE PARALLEL SAFE
RETURN coalesce(as_of, CASE of_kind WHEN 'fact' THEN statement_timestamp() ELSE '10000-01-02Z' END);

CREATE FUNCTION has_expired(expires_at timestamptz, as_of timestamptz) RETURNS boolean LANGUAGE sql STABLE PARALLEL SAFE
RETURN (expires_at <= coalesce(as_of, statement_timestamp())) IS TRUE;

-- The view's `current`, at any instant.
CREATE FUNCTION holds(in_scope integer, wanted bigint, as_of timestamptz) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM validity_parts
        WHERE (scope_id, id) = (in_scope, wanted) AND NOT retired AND NOT has_expired(expires_at, as_of)
          AND at <= cutoff(kind, as_of) AND superseded_at > cutoff(kind, as_of)
          AND NOT (kind IN ('fact', 'entry') AND is_ruled_outdated(in_scope, wanted, as_of)));
END $$;

-- The row of a fact's series that holds at an instant. It may be an ending, or erased.
CREATE FUNCTION value_at(in_scope integer, series bigint, instant timestamptz)
RETURNS SETOF memories LANGUAGE sql STABLE AS $$
    SELECT * FROM memories
    WHERE (scope_id, series_id) = (in_scope, series) AND kind = 'fact' AND at <= instant AND retired_at IS NULL
    ORDER BY at DESC, id DESC LIMIT 1
$$;

-- The newest of a series of documents or entries. It may be erased.
CREATE FUNCTION latest_version(in_scope integer, series bigint, as_of timestamptz DEFAULT NULL)
RETURNS SETOF memories LANGUAGE sql STABLE AS $$
    SELECT * FROM memories
    WHERE (scope_id, series_id) = (in_scope, series) AND at <= cutoff('entry', as_of) AND retired_at IS NULL
    ORDER BY id DESC LIMIT 1
$$;

-- The memories whose validity depends on whether this one is there and not retired, itself included.
CREATE FUNCTION affected_by(m memories) RETURNS SETOF bigint LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN NEXT m.id;
    IF m.kind = 'fact' THEN
        RETURN QUERY
        SELECT id FROM memories
        WHERE (scope_id, series_id) = (m.scope_id, m.series_id) AND kind = 'fact' AND (at, id) < (m.at, m.id)
          AND retired_at IS NULL
        ORDER BY at DESC, id DESC LIMIT 1;
    ELSIF m.kind = 'conversation' THEN
        RETURN QUERY SELECT id FROM memories WHERE (scope_id, series_id) = (m.scope_id, m.id) AND id > m.id;
    ELSIF m.kind <> 'turn' THEN
        -- Versions before one that is no later than this end by then anyway.
        RETURN QUERY
        SELECT id FROM memories
        WHERE (scope_id, series_id) = (m.scope_id, m.series_id) AND id < m.id AND id >= coalesce((
            SELECT id FROM memories
            WHERE (scope_id, series_id) = (m.scope_id, m.series_id) AND id < m.id AND at <= m.at AND retired_at IS NULL
            ORDER BY id DESC LIMIT 1), 0);
    END IF;
END $$;
