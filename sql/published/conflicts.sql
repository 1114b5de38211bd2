CREATE OR REPLACE VIEW memory.conflicts WITH (security_barrier) AS
SELECT c.id, s.scope, c.subject, c.predicate, c.object, c.source, c.replaced_id, c.replaced_object, c.replaced_source,
       c.opened_at, c.closed_at, c.proposed
FROM visible_scopes() AS s, LATERAL (
    SELECT new.public_id AS id, old_fact.subject, old_fact.predicate,
           (SELECT object FROM facts WHERE (scope_id, id) = (c.scope_id, c.newer_id)),
           (SELECT name FROM agents WHERE id = new.writer_id) AS source,
           old.public_id AS replaced_id, c.replaced_object, c.replaced_source, c.opened_at, c.closed_at, false AS proposed
    FROM conflicts AS c
    JOIN memories AS new ON (new.scope_id, new.id) = (c.scope_id, c.newer_id)
    JOIN memories AS old ON (old.scope_id, old.id) = (c.scope_id, c.older_id)
    JOIN facts AS old_fact ON (old_fact.scope_id, old_fact.id) = (c.scope_id, c.older_id)
    WHERE c.scope_id = s.scope_id AND NOT c.lapsed
    UNION ALL
    SELECT new.public_id, old_fact.subject, old_fact.predicate, (SELECT text FROM contents WHERE (scope_id, id) = (p.scope_id, p.newer_id)),
           (SELECT name FROM agents WHERE id = p.writer_id), old.public_id,
           (SELECT text FROM contents WHERE (scope_id, id) = (p.scope_id, old.id)),
           (SELECT name FROM agents WHERE id = p.owner_id), p.opened_at, p.closed_at, true
    FROM proposals AS p
    JOIN memories AS new ON (new.scope_id, new.id) = (p.scope_id, p.newer_id)
    JOIN memories AS old ON (old.scope_id, old.id) = (p.scope_id, CASE WHEN p.is_open THEN p.current_id ELSE p.older_id END)
    LEFT JOIN facts AS old_fact ON (old_fact.scope_id, old_fact.id) = (old.scope_id, old.id)
    WHERE p.scope_id = s.scope_id AND NOT p.lapsed AND old.erased_at IS NULL OFFSET 0) AS c;

COMMENT ON VIEW memory.conflicts IS 'Each time that one agent replaced the value that another gave a fact, or proposed to change a pinned memory.';
CALL comment_on_columns('memory.conflicts', $$
    id               The id of the newer value.
    object           The newer value. NULL if it was erased.
    source           The agent that saved the newer value.
    replaced_id      The id of the older value.
    replaced_object  The older value.
    replaced_source  The agent that was overruled.
    opened_at        When the newer value became true.
    closed_at        When the overruled agent saved the fact again or was revoked, or it was settled. NULL while it is open.
    proposed         It is a proposal. The older memory is pinned, by replaced_source, and stays current unless that agent accepts.
$$, others_as_in => 'memory.facts');

CREATE OR REPLACE VIEW memory.open_conflicts WITH (security_barrier) AS
SELECT id, scope, subject, predicate, object, source, replaced_id, replaced_object, replaced_source, opened_at, proposed
FROM memory.conflicts WHERE closed_at IS NULL;

COMMENT ON VIEW memory.open_conflicts IS 'The conflicts that the overruled agent has not answered, which the API shows as writerConflict, and the open proposals.';
CALL comment_on_columns('memory.open_conflicts', others_as_in => 'memory.conflicts');
