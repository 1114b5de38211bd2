-- A link is a judgement on two memories. Rows are only added, and a later link on the same two ends the one before.
--
--   replaces    newer outdates the older fact or entry
--   repeats     they say the same
--   coexists    both hold
--   corrects    newer amends the older document or turn, which stays current
--   conflicts   newer is a fact's value that overwrote another agent's
--   settles     a third party closed that conflict
--   answers     the overruled agent closed it, by saving the fact again
--   reopens     only ends the link before. It does not bring back an earlier ruling

-- When each link is in force: `during` runs from `since` until the next link on the same two memories.
CREATE VIEW link_periods AS
SELECT link.*, start.since, next.at AS undone_at, state.lapsed, origin.saved_with_entry, sort.is_ruling,
       CASE WHEN state.lapsed OR next.at <= start.since THEN 'empty' ELSE tstzrange(start.since, next.at) END AS during
FROM links AS link,
     LATERAL (SELECT * FROM memories WHERE (scope_id, id) = (link.scope_id, link.newer_id) LIMIT 1) AS newer,
     LATERAL (SELECT * FROM memories WHERE (scope_id, id) = (link.scope_id, link.older_id) LIMIT 1) AS older,
     -- A memory that is dated next month replaces nothing before then.
     LATERAL (SELECT CASE link.relation WHEN 'replaces' THEN greatest(link.at, newer.at) ELSE link.at END AS since) AS start,
     -- An entry that was saved as a correction stays one through its rewordings. Any other judgement is a ruling.
     LATERAL (SELECT link.relation = 'corrects' AND newer.kind = 'entry' AND link.saved_at = newer.saved_at AS saved_with_entry) AS origin,
     LATERAL (SELECT link.relation IN ('replaces', 'repeats', 'coexists', 'corrects') AND NOT saved_with_entry AS is_ruling) AS sort,
     -- A ruling lapses while either side is retired, and returns when that side is restored.
     LATERAL (SELECT is_ruling AND num_nonnulls(newer.retired_at, older.retired_at) > 0 AS lapsed) AS state,
     LATERAL (SELECT min(later.at) AS at FROM (
         SELECT at, saved_at FROM links WHERE (scope_id, newer_id, older_id) = (link.scope_id, link.newer_id, link.older_id)
         UNION ALL
         SELECT at, saved_at FROM links WHERE (scope_id, newer_id, older_id) = (link.scope_id, link.older_id, link.newer_id)
     ) AS later WHERE later.saved_at > link.saved_at) AS next;

-- Rulings as users see them. `remember(replaces)` calls a correction a replacement, so they do too.
CREATE VIEW rulings AS
SELECT scope_id, newer_id, older_id, replace(relation, 'corrects', 'replaces') AS relation, writer_id, since, saved_at,
       undone_at, during
FROM link_periods WHERE is_ruling AND NOT lapsed;

-- A memory's links, whichever side it is on.
CREATE FUNCTION links_of(in_scope integer, memory bigint) RETURNS TABLE (other_id bigint, link link_periods)
LANGUAGE sql STABLE AS $$
    SELECT older_id, link FROM link_periods AS link WHERE (scope_id, newer_id) = (in_scope, memory)
    UNION ALL
    SELECT newer_id, link FROM link_periods AS link WHERE (scope_id, older_id) = (in_scope, memory)
$$;

-- The last link on two memories, whether or not it is in force.
CREATE FUNCTION last_link(in_scope integer, one bigint, other bigint) RETURNS SETOF links LANGUAGE sql STABLE AS $$
    SELECT * FROM links WHERE scope_id = in_scope AND newer_id IN (one, other) AND older_id IN (one, other)
    ORDER BY saved_at DESC LIMIT 1
$$;

-- A ruling in force between any of these memories and any of those. NULL if there is none.
CREATE FUNCTION relation_between(in_scope integer, these bigint[], those bigint[], instant timestamptz) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
    -- Most have no link, and this test costs a fraction of the one below.
    IF NOT EXISTS (SELECT FROM links WHERE scope_id = in_scope AND newer_id = ANY (these || those)) THEN
        RETURN NULL;
    END IF;
    RETURN (SELECT relation FROM rulings
            WHERE scope_id = in_scope AND newer_id = ANY (these || those) AND during @> instant
              AND older_id = ANY (CASE WHEN newer_id = ANY (these) THEN those ELSE these END) LIMIT 1);
END $$;

-- The document version or turn that an entry was saved to correct.
CREATE FUNCTION correction_target(in_scope integer, entry bigint) RETURNS bigint LANGUAGE sql STABLE
RETURN (SELECT min(older_id) FROM link_periods WHERE (scope_id, newer_id) = (in_scope, entry) AND saved_with_entry);
