-- The table `sources` says which origin gave which memory. An origin is a note's folder, a fact's file or the id of a
-- mem0 memory. Two agents' folders are different origins, even if they have the same name.

-- It is hashed twice because some of the origins that release 0.2.0 stored are known only in that form.
CREATE FUNCTION origin_digest(agent agents, origin text) RETURNS bytea LANGUAGE sql STABLE
RETURN sha256(sha256(convert_to(agent.name || ' ' || origin, 'UTF8')));

CREATE FUNCTION source_of(m memories, its_origin bytea, is_dated boolean DEFAULT false)
RETURNS SETOF sources LANGUAGE sql STABLE AS $$
    SELECT * FROM sources WHERE (scope_id, id, origin, dated) = (m.scope_id, m.id, its_origin, is_dated) OFFSET 0
$$;

-- What an origin last gave for a note, an entry or a fact, or for a fact at one date. NULL if that has been erased.
CREATE FUNCTION last_given(in_scope integer, series bigint, its_origin bytea, stated_at timestamptz DEFAULT NULL)
RETURNS memories LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF stated_at IS NULL THEN
        RETURN (SELECT m FROM memories AS m, source_of(m, its_origin) AS source
                WHERE (m.scope_id, m.series_id) = (in_scope, series) AND source.is_last ORDER BY m.id DESC LIMIT 1);
    END IF;
    RETURN (SELECT m FROM memories AS m, source_of(m, its_origin, true) AS source
            WHERE (m.scope_id, m.series_id, m.kind, m.at) = (in_scope, series, 'fact', stated_at) AND source.is_last LIMIT 1);
END $$;

-- The origin's earlier memory stops being its last. So if this one is erased, no older one is taken for a repeat.
CREATE FUNCTION add_source(
    m memories, its_origin bytea, is_dated boolean, is_owned boolean, last boolean DEFAULT true, is_pruned boolean DEFAULT false)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    before CONSTANT memories := CASE WHEN last
        THEN last_given(m.scope_id, m.series_id, its_origin, CASE WHEN is_dated THEN m.at END) END;
BEGIN
    UPDATE sources SET is_last = false WHERE (scope_id, id, origin, dated) = (m.scope_id, before.id, its_origin, is_dated);
    INSERT INTO sources (scope_id, id, origin, dated, is_last, owned, pruned)
    SELECT m.scope_id, m.id, its_origin, is_dated, last, is_owned, is_pruned WHERE its_origin IS NOT NULL AND m.erased_at IS NULL
    ON CONFLICT (scope_id, id, origin, dated) DO UPDATE
    SET (is_last, owned, pruned) = (last, sources.owned OR is_owned, sources.pruned OR is_pruned);
END $$;
