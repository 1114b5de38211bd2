CREATE OR REPLACE VIEW memory.timeline WITH (security_barrier) AS
SELECT scope, public_id AS id, kind::text, holds FROM visible_memories AS m
WHERE kind <> 'fact' OR EXISTS (SELECT FROM facts WHERE (scope_id, id) = (m.scope_id, m.id) AND object IS NOT NULL OFFSET 0);

COMMENT ON VIEW memory.timeline IS 'When each memory held. One is current at an instant if holds @> instant, here and in the API.';
CALL comment_on_columns('memory.timeline', $$
    scope  The scope that holds it.
    id     Its id, as the API gives it.
    kind   fact, entry, document, conversation or turn. The API judges a conversation by its turns, so go by theirs.
    holds  The periods in which it is current. It has a gap where a ruling stood and was undone, and is empty if it never held.
$$);
