CREATE OR REPLACE VIEW memory.distilled WITH (security_barrier) AS
SELECT d.id, s.scope, d.kind, d.text, d.turn_id, d.note_id, d.speaker, d.turn_text, d.at
FROM visible_scopes() AS s, LATERAL (
    SELECT m.public_id COLLATE "default" AS id, m.kind::text,
           (SELECT text FROM statements WHERE (scope_id, id) = (m.scope_id, m.id)),
           turn.public_id COLLATE "default" AS turn_id,
           (SELECT public_id COLLATE "default" FROM memories WHERE (scope_id, id) = (turn.scope_id, turn.series_id)) AS note_id,
           turns.speaker, turns.text AS turn_text, turn.at
    FROM distilled_from AS link
    JOIN memories AS m ON (m.scope_id, m.id) = (link.scope_id, link.memory_id)
    JOIN timeline AS turn ON (turn.scope_id, turn.id) = (link.scope_id, link.turn_id)
    JOIN turns ON (turns.scope_id, turns.id) = (link.scope_id, link.turn_id)
    WHERE link.scope_id = s.scope_id AND m.retired_at IS NULL AND NOT turn.retired OFFSET 0) AS d;

COMMENT ON VIEW memory.distilled IS 'Each distilled fact or entry, with a row for each turn that it came from. It leaves out those with a side retired.';
CALL comment_on_columns('memory.distilled', $$
    id         The id of the fact or entry.
    kind       fact or entry.
    text       The fact or entry.
    turn_id    The id of the turn. Erasing it erases the fact or entry.
    note_id    The id of the turn's conversation.
    turn_text  What was said.
$$, others_as_in => 'memory.turns');
