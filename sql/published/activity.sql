CREATE OR REPLACE VIEW memory.changes WITH (security_barrier) AS
SELECT scope, number, public_id AS id, kind::text, action, (SELECT name FROM agents WHERE id = agent_id) AS source, at
FROM visible_changes;

COMMENT ON VIEW memory.changes IS 'The feed behind whats_new. It holds no content, and also names what was retired or erased.';
CALL comment_on_columns('memory.changes', $$
    scope   The scope that changed.
    number  Counts the scope's changes from 1, in the order of their commits, with no gaps.
    id      The id of what changed.
    kind    fact, entry, document, conversation or turn.
    action  store, supersede, backfill, append, retitle, retire, restore, erase, relate, propose, settle, reopen, pin or unpin.
    source  The agent that made the change.
    at      When it was made.
$$);

CREATE OR REPLACE VIEW memory.daily_activity WITH (security_barrier) AS
SELECT scope, (at AT TIME ZONE 'UTC')::date AS day, (SELECT name FROM agents WHERE id = agent_id) AS source,
       count(action) AS changes,
       count(*) FILTER (WHERE action IN ('store', 'backfill', 'append')) AS added,
       count(*) FILTER (WHERE action IS NULL) AS superseded,
       count(*) FILTER (WHERE action = 'retire') AS retired,
       count(*) FILTER (WHERE action = 'restore') AS restored,
       count(*) FILTER (WHERE action = 'erase') AS erased
FROM (SELECT scope, at, agent_id, action FROM visible_changes
      UNION ALL
      -- One change may replace several memories, and a ruling replaces one with no new memory, so these are counted apart.
      SELECT s.scope, step.saved_at, step.writer_id, NULL FROM visible_scopes() AS s, LATERAL (
          SELECT saved_at, writer_id FROM supersessions WHERE scope_id = s.scope_id AND action <> 'correct' OFFSET 0) AS step) AS events
GROUP BY scope, day, agent_id;

COMMENT ON VIEW memory.daily_activity IS 'What each agent changed in each scope, by day. Reads are in memory.reads.';
CALL comment_on_columns('memory.daily_activity', $$
    scope       The scope that changed.
    day         The day of the changes, in UTC.
    source      The agent that made them.
    changes     All of them.
    added       Those that stored something new. One call's turns count as one.
    superseded  The values, entries and documents that they replaced, as supersessions lists them. Corrections are not counted.
    retired     Those that retired something.
    restored    Those that restored something.
    erased      Those that erased something.
$$);

CREATE OR REPLACE VIEW memory.reads WITH (security_barrier) AS
SELECT r.scope, (SELECT name FROM agents WHERE id = r.agent_id) AS agent, r.operation, r.at,
       (SELECT public_id COLLATE "default" FROM memories WHERE (scope_id, id) = (r.scope_id, shown.id)) AS id
FROM visible_reads AS r, unnest(r.memory_ids) AS shown (id);

COMMENT ON VIEW memory.reads IS 'The read log of the last 30 days: a row for each memory in each reply. It holds no query or content.';
CALL comment_on_columns('memory.reads', $$
    scope      The memory's scope.
    agent      The agent that was shown it.
    operation  The operation that showed it.
    at         When. The rows of one reply share it.
    id         The memory's id. A turn's conversation has a row too.
$$);
