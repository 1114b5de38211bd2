CREATE OR REPLACE VIEW memory.pins WITH (security_barrier) AS
SELECT pin.id, s.scope, pin.kind, pin.note_path, pin.text, pin.source, pin.at
FROM visible_scopes() AS s, LATERAL (
    SELECT m.public_id COLLATE "default" AS id, m.kind::text, (SELECT name FROM agents WHERE id = pin.writer_id) AS source,
           pin.at, (SELECT path FROM paths WHERE (scope_id, series_id) = (m.scope_id, m.series_id)) AS note_path,
           (SELECT text FROM statements WHERE (scope_id, id) = (m.scope_id, m.id))
    FROM (SELECT DISTINCT ON (series_id) * FROM pins WHERE scope_id = s.scope_id ORDER BY series_id, saved_at DESC) AS pin
    JOIN timeline AS m USING (scope_id, series_id)
    WHERE pin.pinned AND m.holds @> statement_timestamp()
      AND NOT EXISTS (SELECT FROM facts WHERE (scope_id, id) = (m.scope_id, m.id) AND object IS NULL) OFFSET 0) AS pin;

COMMENT ON VIEW memory.pins IS 'The current memories that are pinned. Earlier pins and unpins are in changes.';
CALL comment_on_columns('memory.pins', $$
    id         The id of the current value, wording or version.
    scope      The scope that holds it.
    kind       fact, entry or document.
    note_path  A document's path.
    text       The fact or entry. A document's Markdown is in notes.
    source     The pin's owner: the agent that pinned it, or pinned what it replaced.
    at         The instant from which as_of counts the pin.
$$);
