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

CREATE FUNCTION is_worker(agent integer) RETURNS boolean LANGUAGE sql STABLE
RETURN EXISTS (SELECT FROM agents JOIN chat_workers USING (name) WHERE id = agent);

-- A pin is its owner's and admins' to change. It is never the judge's or the distiller's, whatever their rights.
CREATE FUNCTION may_overrule(writer integer, owner integer) RETURNS boolean LANGUAGE sql STABLE
RETURN (writer = owner OR (SELECT is_admin FROM agents WHERE id = writer)) AND NOT is_worker(writer);

-- Whether any pin could be in a writer's way. Most writes need to know no more.
CREATE FUNCTION has_pins_against(in_scope integer, writer integer) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (SELECT FROM (SELECT DISTINCT writer_id FROM pins WHERE scope_id = in_scope AND pinned OFFSET 0) AS owners
                   WHERE NOT may_overrule(writer, writer_id));
END $$;

-- The pinned memories that keep a writer from changing these. Besides each one's own pin, those of what it corrects count,
-- because a correction leads the briefing with it. So do those of its repeats, which a change to it would cover.
CREATE FUNCTION pinned_against(in_scope integer, writer integer, memory_ids bigint[], with_repeats boolean DEFAULT true)
RETURNS bigint[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    instant CONSTANT timestamptz := clock_timestamp();
BEGIN
    IF cardinality(memory_ids) = 0 OR NOT has_pins_against(in_scope, writer) THEN
        RETURN '{}';
    END IF;
    RETURN ARRAY(
        WITH RECURSIVE reached (id) AS (
            SELECT unnest(memory_ids)
            UNION
            SELECT next.id FROM reached, memory_at(in_scope, reached.id) AS m, LATERAL (
                SELECT same.id FROM repeats_of(in_scope, m.id, instant) AS same
                WHERE with_repeats AND m.id = ANY (memory_ids) AND end_of(same.holds) > instant
                UNION ALL
                SELECT link.older_id FROM memories AS version, LATERAL (
                    SELECT older_id FROM link_periods
                    WHERE (scope_id, newer_id, relation) = (in_scope, version.id, 'corrects') AND undone_at IS NULL OFFSET 0) AS link
                WHERE (version.scope_id, version.series_id) = (in_scope, m.series_id) AND (m.kind <> 'turn' OR version.id = m.id)
                  AND holds(in_scope, link.older_id, instant)) AS next
        )
        SELECT m.id FROM reached, memory_at(in_scope, reached.id) AS m, pin_in_force(in_scope, m.series_id, NULL) AS pin
        WHERE pin.pinned AND NOT may_overrule(writer, pin.writer_id) ORDER BY m.id);
END $$;
