-- A link is a judgement on two memories. Rows are only added, and a later link on the same two ends the one before.
--
--   replaces    newer outdates the older fact, entry or document version
--   repeats     they say the same
--   coexists    both hold. Between two values of a fact, the older is kept: no later value ends it
--   corrects    newer outdates part of the older, which stays current
--   conflicts   newer is a fact's value that overwrote another agent's
--   settles     a third party closed that conflict
--   answers     the overruled agent closed it, by saving the fact again
--   proposes    newer would change the older, which is pinned: see proposals.sql. `settles` closes that too
--   forgets     newer is a turn in which a person asked to forget the older. It changes nothing, and awaits review
--   reopens     only ends the link before. It does not bring back an earlier ruling

-- When each link is in force: `during` runs from `since` until the next link on the same two memories.
CREATE VIEW link_periods AS
SELECT link.*, start.since, next.at AS undone_at, state.lapsed, origin.saved_with_entry, sort.is_ruling, start.keeps_value,
       CASE WHEN state.lapsed OR next.at <= start.since THEN 'empty' ELSE tstzrange(start.since, next.at) END AS during
FROM links AS link,
     LATERAL (SELECT * FROM memories WHERE (scope_id, id) = (link.scope_id, link.newer_id) LIMIT 1) AS newer,
     LATERAL (SELECT * FROM memories WHERE (scope_id, id) = (link.scope_id, link.older_id) LIMIT 1) AS older,
     -- A fact or entry that is dated next month replaces nothing before then.
     LATERAL (SELECT CASE WHEN link.relation = 'replaces' AND newer.kind IN ('fact', 'entry') THEN greatest(link.at, newer.at)
                          ELSE link.at END AS since,
                     link.relation = 'coexists' AND newer.kind = 'fact' AND newer.series_id = older.series_id AS keeps_value) AS start,
     -- An entry that was saved as a correction stays one through its rewordings. Any other judgement is a ruling.
     LATERAL (SELECT link.relation = 'corrects' AND newer.kind = 'entry' AND link.saved_at = newer.saved_at AS saved_with_entry) AS origin,
     LATERAL (SELECT link.relation IN ('replaces', 'repeats', 'coexists', 'corrects') AND NOT saved_with_entry AS is_ruling) AS sort,
     -- A ruling lapses while either side is retired, and returns when that side is restored. A value that it keeps does
     -- not depend on the other.
     LATERAL (SELECT is_ruling AND (older.retired_at IS NOT NULL OR newer.retired_at IS NOT NULL AND NOT keeps_value
                                    OR newer.kind = 'turn' AND (
                                        SELECT retired_at IS NOT NULL FROM memories
                                        WHERE (scope_id, id) = (newer.scope_id, newer.series_id))) AS lapsed) AS state,
     LATERAL (SELECT min(later.at) AS at FROM (
         SELECT at, saved_at, relation FROM links WHERE (scope_id, newer_id, older_id) = (link.scope_id, link.newer_id, link.older_id)
         UNION ALL
         SELECT at, saved_at, relation FROM links WHERE (scope_id, newer_id, older_id) = (link.scope_id, link.older_id, link.newer_id)
     ) AS later WHERE later.saved_at > link.saved_at
       -- That one value replaces another, and that their conflict is closed, do not contradict each other.
       AND NOT (link.relation = 'replaces' AND later.relation IN ('settles', 'answers')
                OR later.relation = 'replaces' AND link.relation IN ('settles', 'answers'))) AS next;

-- Rulings as users see them.
CREATE VIEW rulings AS
SELECT scope_id, newer_id, older_id, relation, writer_id, since, saved_at, undone_at, during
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

-- The document version or turn that an entry was saved to correct, unless that had been undone by an instant.
CREATE FUNCTION correction_target(in_scope integer, entry bigint, instant timestamptz) RETURNS bigint LANGUAGE sql STABLE
RETURN (SELECT min(older_id) FROM link_periods
        WHERE (scope_id, newer_id) = (in_scope, entry) AND saved_with_entry AND (undone_at > instant) IS NOT FALSE);
