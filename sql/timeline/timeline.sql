-- The only definition of what holds when. A memory is current at an instant if `holds @> instant`.
--
-- A memory holds from its own time until the next of its series. A `replaces` ruling interrupts it for as long as the
-- ruling stands, and its expiry ends it. For a fact whose March value was ruled replaced in May, until June's undo:
--
--   holds = {[March, May), [June, )}
--
-- Retiring a memory takes it out of its series, so the one before holds on. Erasing, expiry and rulings do not.
-- At most one of a series holds at any instant, except that a fact may have values apart from the rest: see values.sql.
--
-- The subqueries are correlated because lead() would read a whole scope to answer for one row. Analysts' views are built
-- on this one, so it calls none of our functions: they would need the right to.
CREATE VIEW timeline AS
SELECT m.*, own.valid_from, own.retired, head.unreplaced,
       CASE WHEN m.erased_at IS NOT NULL THEN '{}'
            WHEN m.expires_at IS NULL THEN head.unreplaced
            ELSE head.unreplaced * tstzmultirange(tstzrange(NULL, m.expires_at)) END AS holds
FROM memories AS m,
LATERAL (
    -- A fact or an entry may be about next month. A document or a turn has been written by the time it is saved.
    SELECT CASE WHEN m.kind IN ('fact', 'entry') THEN m.at ELSE least(m.at, m.saved_at) END AS valid_from,
           m.retired_at IS NOT NULL OR m.kind = 'turn' AND (
               SELECT conversation.retired_at IS NOT NULL FROM memories AS conversation
               WHERE (conversation.scope_id, conversation.id) = (m.scope_id, m.series_id)) AS retired
    OFFSET 0) AS own,
LATERAL (
    -- `unreplaced` is when nothing has taken its place, even if it has expired or been erased.
    SELECT CASE WHEN own.retired THEN '{}'
                ELSE tstzmultirange(tstzrange(own.valid_from, NULL)) - coalesce(range_agg(during), '{}') END AS unreplaced
    FROM (
        -- A fact's values follow one another by time, except those that were added, and while a ruling keeps one.
        SELECT unnest(tstzmultirange(tstzrange(next.at, NULL)) - (
            SELECT coalesce(range_agg(during), '{}') FROM link_periods
            WHERE (scope_id, older_id, relation) = (m.scope_id, m.id, 'coexists') AND keeps_value))
        FROM (SELECT later.at FROM memories AS later
              WHERE m.kind = 'fact' AND (later.scope_id, later.series_id) = (m.scope_id, m.series_id) AND later.kind = 'fact'
                AND (later.at, later.id) > (m.at, m.id) AND later.retired_at IS NULL
                AND m.is_added IS NULL AND later.is_added IS NULL
              ORDER BY later.at, later.id LIMIT 1) AS next
        UNION ALL
        -- An entry's wordings and a document's versions follow by the order of saving. Each ends all before it, from its own
        -- time. Those that took the time of saving are in order, so only the next of them matters.
        (SELECT tstzrange(later.at, NULL) FROM memories AS later
         WHERE m.kind IN ('entry', 'document') AND (later.scope_id, later.series_id) = (m.scope_id, m.series_id)
           AND later.id > m.id AND later.retired_at IS NULL AND later.at = later.saved_at
         ORDER BY later.id LIMIT 1)
        UNION ALL
        SELECT tstzrange(min(later.at), NULL) FROM memories AS later
        WHERE m.kind IN ('entry', 'document') AND (later.scope_id, later.series_id) = (m.scope_id, m.series_id)
          AND later.id > m.id AND later.retired_at IS NULL AND later.kind IN ('entry', 'document') AND later.at <> later.saved_at
        HAVING count(*) > 0
        UNION ALL
        SELECT during FROM link_periods
        WHERE m.kind IN ('fact', 'entry', 'document') AND (scope_id, older_id, relation) = (m.scope_id, m.id, 'replaces')
    ) AS replaced (during)) AS head;

-- Reads and writes look a memory's row up in the view's cache, which cache.sql keeps.
CREATE FUNCTION cached(in_scope integer, memory bigint) RETURNS SETOF timeline_cache LANGUAGE sql STABLE AS $$
    SELECT * FROM timeline_cache WHERE (scope_id, id) = (in_scope, memory) LIMIT 1
$$;

CREATE FUNCTION holds(in_scope integer, memory bigint, instant timestamptz) RETURNS boolean LANGUAGE sql STABLE
RETURN EXISTS (SELECT FROM cached(in_scope, memory) WHERE holds @> instant);

-- Most memories have neither a link nor a repeat, and need no look at chains or rulings.
CREATE FUNCTION is_related(memory timeline_cache) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN memory.is_linked OR memory.repeats_id IS NOT NULL;

-- When the last of these periods ends. Several indexes have this expression.
CREATE FUNCTION end_of(periods tstzmultirange) RETURNS timestamptz LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN upper_inf(periods) THEN 'infinity' ELSE coalesce(upper(periods), '-infinity') END;

-- The next three find a series' place for a write or a walk, whether or not the memory there holds.

-- A fact's latest value by an instant, of those that were not added. It may be an ending.
CREATE FUNCTION value_at(in_scope integer, series bigint, instant timestamptz)
RETURNS SETOF memories LANGUAGE sql STABLE AS $$
    SELECT * FROM memories
    WHERE (scope_id, series_id) = (in_scope, series) AND kind = 'fact' AND at <= instant AND retired_at IS NULL AND is_added IS NULL
    ORDER BY at DESC, id DESC LIMIT 1
$$;

-- An entry's latest wording, or a document's latest version.
CREATE FUNCTION latest_version(in_scope integer, series bigint, instant timestamptz DEFAULT 'infinity')
RETURNS SETOF memories LANGUAGE sql STABLE AS $$
    SELECT * FROM memories
    WHERE (scope_id, series_id) = (in_scope, series) AND retired_at IS NULL
      AND (at <= instant OR kind = 'document' AND saved_at <= instant)
    ORDER BY id DESC LIMIT 1
$$;

-- Whichever of those two suits the series.
CREATE FUNCTION latest_in_series(in_scope integer, series bigint, instant timestamptz)
RETURNS SETOF memories LANGUAGE sql STABLE AS $$
    SELECT latest.* FROM memory_at(in_scope, series) AS first, LATERAL (
        SELECT * FROM value_at(in_scope, series, instant) WHERE first.kind = 'fact'
        UNION ALL
        SELECT * FROM latest_version(in_scope, series, instant) WHERE first.kind <> 'fact') AS latest
$$;

-- Whether it is a document's latest version, and a ruling has replaced it.
CREATE FUNCTION is_replaced_document(in_scope integer, version bigint, instant timestamptz) RETURNS boolean
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM link_periods, memory_at(in_scope, version) AS m, latest_version(in_scope, m.series_id, instant) AS latest
        WHERE (link_periods.scope_id, older_id, relation) = (in_scope, version, 'replaces') AND during @> instant
          AND latest.id = version);
END $$;
