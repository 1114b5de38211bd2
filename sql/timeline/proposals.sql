-- A proposal is a change to a pinned memory that awaits the pin's owner. It is a `proposes` link from what was proposed to each
-- memory that it would change. New words are stored retired from the instant of saving, so no read takes them for current, and
-- accepting saves them again. A later ruling or settlement on the two closes it, and undoing that opens it again.
-- Analysts' views are built on these, so they call none of our functions.

-- The members of a series that are left. The greatest `place` is the one that a reader is given, or was given last.
CREATE VIEW series_fronts AS
SELECT m.scope_id, m.series_id, m.id, t.holds @> statement_timestamp() AS is_current,
       ARRAY[(t.holds @> statement_timestamp())::integer, (m.is_added IS NULL)::integer, m.id] AS place
FROM memories AS m, LATERAL (SELECT holds FROM timeline_cache WHERE (scope_id, id) = (m.scope_id, m.id) LIMIT 1) AS t
WHERE m.retired_at IS NULL AND m.erased_at IS NULL;

CREATE VIEW proposals AS
SELECT link.scope_id, link.newer_id, link.older_id, link.writer_id, link.at AS opened_at, pin.writer_id AS owner_id,
       own.is_unsaved, front.id AS current_id, closed.at AS closed_at, state.lapsed,
       closed.at IS NULL AND NOT state.lapsed AS is_open
FROM links AS link,
     LATERAL (SELECT * FROM memories WHERE (scope_id, id) = (link.scope_id, link.newer_id) LIMIT 1) AS newer,
     LATERAL (SELECT * FROM memories WHERE (scope_id, id) = (link.scope_id, link.older_id) LIMIT 1) AS older,
     LATERAL (SELECT (newer.retired_at = newer.saved_at) IS TRUE AS is_unsaved) AS own,
     -- The owner may have saved another value meanwhile. The proposal then stands against that one.
     LATERAL (SELECT coalesce(
         (SELECT id FROM series_fronts WHERE (scope_id, id) = (link.scope_id, link.older_id) AND is_current),
         (SELECT id FROM series_fronts WHERE (scope_id, series_id) = (link.scope_id, older.series_id) ORDER BY place DESC LIMIT 1)) AS id
         OFFSET 0) AS front,
     -- NULL for a memory that the write named beside a pinned one.
     LATERAL (SELECT (SELECT CASE WHEN pinned THEN writer_id END FROM pins
                      WHERE (scope_id, series_id) = (link.scope_id, older.series_id) AND saved_at <= link.saved_at
                      ORDER BY saved_at DESC LIMIT 1) AS writer_id OFFSET 0) AS pin,
     LATERAL (SELECT * FROM links
              WHERE scope_id = link.scope_id AND newer_id IN (link.newer_id, link.older_id) AND older_id IN (link.newer_id, link.older_id)
              ORDER BY saved_at DESC LIMIT 1) AS last,
     -- Unpinning closes it too. Anyone may then make the change.
     LATERAL (SELECT least(CASE WHEN last.relation NOT IN ('proposes', 'reopens') THEN last.saved_at END, min(saved_at)) AS at FROM pins
              WHERE (scope_id, series_id) = (link.scope_id, older.series_id) AND saved_at > link.saved_at AND NOT pinned) AS closed,
     LATERAL (SELECT pin.writer_id IS NULL OR front.id IS NULL OR newer.erased_at IS NOT NULL
                     OR newer.retired_at IS NOT NULL AND NOT own.is_unsaved AS lapsed) AS state
WHERE link.relation = 'proposes' AND NOT EXISTS (
    SELECT FROM links AS again
    WHERE (scope_id, newer_id, older_id, relation) = (link.scope_id, link.newer_id, link.older_id, 'proposes') AND saved_at > link.saved_at
    OFFSET 0);

CREATE FUNCTION is_unsaved_proposal(m memories) RETURNS boolean LANGUAGE sql STABLE
RETURN (m.retired_at = m.saved_at) IS TRUE
   AND EXISTS (SELECT FROM links WHERE (scope_id, newer_id, relation) = (m.scope_id, m.id, 'proposes'));

CREATE FUNCTION is_proposed(in_scope integer, one bigint, other bigint) RETURNS boolean LANGUAGE sql STABLE
RETURN EXISTS (SELECT FROM links WHERE scope_id = in_scope AND newer_id IN (one, other) AND older_id IN (one, other) AND relation = 'proposes');
