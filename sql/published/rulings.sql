CREATE OR REPLACE VIEW memory.rulings WITH (security_barrier) AS
SELECT r.id, s.scope, r.relation, r.other_id, r.source, r.at, r.undone_at, r.text, r.other_text
FROM visible_scopes() AS s, LATERAL (
    SELECT one.public_id COLLATE "default" AS id, r.relation, other.public_id COLLATE "default" AS other_id,
           (SELECT name FROM agents WHERE id = r.writer_id) AS source, r.since AS at, r.undone_at,
           (SELECT text FROM statements WHERE (scope_id, id) = (r.scope_id, r.newer_id)),
           (SELECT text FROM statements WHERE (scope_id, id) = (r.scope_id, r.older_id)) AS other_text
    FROM rulings AS r
    JOIN memories AS one ON (one.scope_id, one.id) = (r.scope_id, r.newer_id)
    JOIN memories AS other ON (other.scope_id, other.id) = (r.scope_id, r.older_id)
    WHERE r.scope_id = s.scope_id AND one.erased_at IS NULL AND other.erased_at IS NULL OFFSET 0) AS r;

COMMENT ON VIEW memory.rulings IS 'What agents have decided about pairs of memories. It leaves out those with a side retired or erased.';
CALL comment_on_columns('memory.rulings', $$
    id          The id of the memory ruled on.
    scope       The scope that holds both.
    relation    replaces, if it outdates the other; corrects, if it outdates part of it; repeats, if they say the same; or coexists, if both hold.
    other_id    The id of the other memory.
    source      The agent that ruled.
    at          The instant from which as_of counts it.
    undone_at   When it was undone, or a later ruling on the pair took its place. NULL while it stands.
    text        The fact, entry or turn ruled on. NULL for a document.
    other_text  The same for the other.
$$);
