-- Each time that a fact's value overwrote another agent's. It is `disputed` except while it stands settled or answered,
-- or a ruling keeps both.
-- It lapses if either value is retired or the overwritten one is erased, and ends when the overruled agent is revoked.
CREATE VIEW conflicts AS
SELECT link.scope_id, newer.series_id, link.newer_id, link.older_id, link.writer_id, link.at AS opened_at,
       tstzmultirange(tstzrange(least(link.at, link.saved_at), NULL)) - coalesce(closed.during, '{}') AS disputed,
       closed.settled_at, overruled.revoked_at, least(closed.settled_at, overruled.revoked_at) AS closed_at,
       num_nonnulls(newer.retired_at, older.retired_at, older.erased_at) > 0 AS lapsed,
       overruled.id AS overruled_id, overruled.name AS replaced_source, older.session_date AS replaced_date,
       (SELECT object FROM facts WHERE (scope_id, id) = (link.scope_id, link.older_id)) AS replaced_object
FROM links AS link,
     LATERAL (SELECT * FROM memories WHERE (scope_id, id) = (link.scope_id, link.newer_id) LIMIT 1) AS newer,
     LATERAL (SELECT * FROM memories WHERE (scope_id, id) = (link.scope_id, link.older_id) LIMIT 1) AS older,
     LATERAL (SELECT * FROM agents WHERE id = older.writer_id LIMIT 1) AS overruled,
     LATERAL (SELECT range_agg(during) AS during, min(since) FILTER (WHERE undone_at IS NULL) AS settled_at FROM link_periods
              WHERE (scope_id, newer_id, older_id) = (link.scope_id, link.newer_id, link.older_id)
                AND relation IN ('settles', 'answers', 'coexists')) AS closed
WHERE link.relation = 'conflicts';

-- A series' conflicts that are disputed at an instant, lapsed or not. The cache finds them among thousands that are closed.
CREATE FUNCTION disputed_conflicts(in_scope integer, series bigint, instant timestamptz) RETURNS SETOF conflicts
LANGUAGE plpgsql STABLE ROWS 1 AS $$
DECLARE
    disputed_ids CONSTANT bigint[] := ARRAY(
        SELECT id FROM timeline_cache
        WHERE (scope_id, chain_id) = (in_scope, (SELECT chain_id FROM cached(in_scope, series)))
          AND disputed IS NOT NULL AND end_of(disputed) > instant AND disputed @> instant);
BEGIN
    -- Most facts have none, and merely starting the statement below costs ten times as much as the one above.
    IF disputed_ids <> '{}' THEN
        RETURN QUERY SELECT * FROM conflicts WHERE (scope_id, series_id) = (in_scope, series) AND newer_id = ANY (disputed_ids);
    END IF;
END $$;

CREATE FUNCTION open_conflicts(in_scope integer, series bigint, instant timestamptz) RETURNS conflicts[] LANGUAGE sql STABLE
RETURN ARRAY(SELECT c FROM disputed_conflicts(in_scope, series, instant) AS c
             WHERE NOT lapsed AND (revoked_at > instant) IS NOT FALSE ORDER BY opened_at DESC, newer_id DESC);

-- A saves a value, B overwrites it, and A overwrites that. A's save closes the conflict, so agents are warned of none, but the
-- two still disagree. This gives that as a conflict of today's value with B's, until it is settled or a third agent saves.
CREATE FUNCTION answered_conflict(in_scope integer, series bigint, instant timestamptz) RETURNS SETOF conflicts
LANGUAGE plpgsql STABLE ROWS 1 AS $$
DECLARE
    today CONSTANT memories := (SELECT m FROM value_at(in_scope, series, instant) AS m WHERE holds(in_scope, m.id, instant));
    theirs CONSTANT memories := (
        SELECT m FROM memories AS m
        WHERE (scope_id, series_id) = (in_scope, series) AND kind = 'fact' AND (at, id) < (today.at, today.id)
          AND writer_id <> today.writer_id AND retired_at IS NULL AND is_added IS NULL
        ORDER BY at DESC, id DESC LIMIT 1);
    answered conflicts;
BEGIN
    IF EXISTS (SELECT FROM link_periods WHERE (scope_id, writer_id, relation) = (in_scope, today.writer_id, 'answers') AND undone_at IS NULL
                 AND newer_id = ANY (ARRAY(SELECT id FROM memories WHERE (scope_id, series_id, writer_id) = (in_scope, series, theirs.writer_id)))
                 AND saved_at > theirs.saved_at)
       AND NOT EXISTS (SELECT FROM link_periods
                       WHERE (scope_id, older_id) = (in_scope, theirs.id) AND relation IN ('settles', 'coexists') AND undone_at IS NULL)
       AND (SELECT revoked_at IS NULL FROM agents WHERE id = theirs.writer_id)
       AND (SELECT count(DISTINCT respelled(object)) = 2 FROM facts WHERE scope_id = in_scope AND id IN (today.id, theirs.id))
       AND cardinality(open_conflicts(in_scope, series, instant)) = 0
    THEN
        answered.scope_id := in_scope;
        answered.newer_id := today.id;
        answered.older_id := theirs.id;
        answered.writer_id := today.writer_id;
        answered.opened_at := today.at;
        RETURN NEXT answered;
    END IF;
END $$;

-- Those of its series' open conflicts that a value carries. Later values carry one too, or an agent could hide a conflict
-- by saving twice. An added value overwrote nothing.
CREATE FUNCTION carried_by(fact memories, open conflicts[]) RETURNS SETOF conflicts LANGUAGE sql IMMUTABLE AS $$
    SELECT * FROM unnest(open) WHERE (opened_at, newer_id) <= (fact.at, fact.id) AND fact.is_added IS NULL
$$;

-- It quotes the beginning of each of the five newest overwritten values as a JSON string, and counts the rest.
CREATE FUNCTION conflict_warning(fact memories, open conflicts[]) RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF cardinality(open) = 0 THEN
        RETURN NULL;
    END IF;
    RETURN (
        SELECT 'CONFLICT: ' || string_agg(
                   format('replaced %s, saved by %s on %s',
                          to_json(CASE WHEN length(replaced_object) > 120 THEN left(replaced_object, 120) || '…'
                                       ELSE replaced_object END),
                          replaced_source, to_char(replaced_date, 'YYYY-MM-DD')),
                   '; ' ORDER BY ordinality) FILTER (WHERE ordinality <= 5)
               || CASE WHEN count(*) > 5 THEN format('; and %s more', count(*) - 5) ELSE '' END
        FROM carried_by(fact, open) WITH ORDINALITY);
END $$;

CREATE FUNCTION writer_conflict(fact memories, as_of timestamptz) RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN conflict_warning(fact, open_conflicts(fact.scope_id, fact.series_id, coalesce(as_of, statement_timestamp())));
END $$;
