-- The rows that the published views are made of: those in the scopes that the reader's agent may read.
--
-- Each published view is a security barrier, so a reader's own functions see only its finished rows. Plain
-- comparisons pass the barrier, which keeps a filtered view quick, but Postgres may run them before the test of
-- the scope. A reader could then guess at another scope's text, and tell from EXPLAIN ANALYZE, or from whether a
-- second condition ran, that the guess was right. Row-level security orders cheap conditions the same way.
--
-- So every column that a reader can name goes through if_same, and is NULL outside the scope that it is joined to.
-- The keys do not, and are never published. A view that joins the tables themselves does so for one visible scope at a
-- time, under an OFFSET 0, which keeps a reader's conditions away from those joins.

CREATE FUNCTION if_same(scope_id integer, visible_id integer, value anyelement) RETURNS anyelement
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT CASE WHEN scope_id OPERATOR(pg_catalog.=) visible_id THEN value END
$$;

CREATE VIEW visible_memories AS
SELECT s.scope_id, s.scope, m.id, m.series_id, m.kind, m.is_added,
       if_same(m.scope_id, s.scope_id, m.public_id COLLATE "default") AS public_id,
       (SELECT name FROM agents WHERE id = if_same(m.scope_id, s.scope_id, m.writer_id)) AS source,
       if_same(m.scope_id, s.scope_id, m.at) AS at,
       if_same(m.scope_id, s.scope_id, m.holds) AS holds,
       if_same(m.scope_id, s.scope_id, m.valid_from) AS valid_from,
       if_same(m.scope_id, s.scope_id, CASE WHEN isempty(m.holds) THEN m.valid_from ELSE upper(m.holds) END) AS valid_to,
       if_same(m.scope_id, s.scope_id, m.holds @> statement_timestamp()) AS current,
       if_same(m.scope_id, s.scope_id, m.saved_at) AS saved_at,
       if_same(m.scope_id, s.scope_id, m.session_date) AS session_date,
       (SELECT fields FROM metadata WHERE (scope_id, id) = (s.scope_id, if_same(m.scope_id, s.scope_id, m.id))) AS metadata
FROM visible_scopes() AS s JOIN timeline AS m USING (scope_id)
WHERE NOT m.retired AND m.erased_at IS NULL;

CREATE VIEW visible_facts AS
SELECT s.scope_id, f.id, f.object IS NULL AS is_ending,
       if_same(f.scope_id, s.scope_id, f.subject) AS subject,
       if_same(f.scope_id, s.scope_id, f.predicate) AS predicate,
       if_same(f.scope_id, s.scope_id, f.object) AS object,
       if_same(f.scope_id, s.scope_id, f.statement) AS statement,
       if_same(f.scope_id, s.scope_id, f.via) AS via
FROM visible_scopes() AS s JOIN facts AS f USING (scope_id);

CREATE VIEW visible_entries AS
SELECT s.scope_id, e.id,
       if_same(e.scope_id, s.scope_id, e.statement) AS statement,
       if_same(e.scope_id, s.scope_id, e.via) AS via
FROM visible_scopes() AS s JOIN entries AS e USING (scope_id);

CREATE VIEW visible_documents AS
SELECT s.scope_id, d.id,
       if_same(d.scope_id, s.scope_id, d.title) AS title,
       if_same(d.scope_id, s.scope_id, d.markdown) AS markdown
FROM visible_scopes() AS s JOIN documents AS d USING (scope_id);

CREATE VIEW visible_turns AS
SELECT s.scope_id, t.id,
       if_same(t.scope_id, s.scope_id, t.speaker) AS speaker,
       if_same(t.scope_id, s.scope_id, t.text) AS text,
       if_same(t.scope_id, s.scope_id, t.ref) AS ref
FROM visible_scopes() AS s JOIN turns AS t USING (scope_id);

CREATE VIEW visible_paths AS
SELECT s.scope_id, p.series_id, p.kind,
       if_same(p.scope_id, s.scope_id, p.path) AS path,
       if_same(p.scope_id, s.scope_id, p.title) AS title
FROM visible_scopes() AS s JOIN paths AS p USING (scope_id);

CREATE VIEW visible_changes AS
SELECT s.scope,
       if_same(c.scope_id, s.scope_id, c.number) AS number,
       if_same(c.scope_id, s.scope_id, c.public_id) AS public_id,
       if_same(c.scope_id, s.scope_id, c.kind) AS kind,
       if_same(c.scope_id, s.scope_id, c.action) AS action,
       if_same(c.scope_id, s.scope_id, c.agent_id) AS agent_id,
       if_same(c.scope_id, s.scope_id, c.at) AS at
FROM visible_scopes() AS s JOIN changes AS c USING (scope_id);

CREATE VIEW visible_reads AS
SELECT s.scope_id, s.scope,
       if_same(r.scope_id, s.scope_id, r.at) AS at,
       if_same(r.scope_id, s.scope_id, r.agent_id) AS agent_id,
       if_same(r.scope_id, s.scope_id, r.operation) AS operation,
       if_same(r.scope_id, s.scope_id, r.memory_ids) AS memory_ids
FROM visible_scopes() AS s JOIN kept_reads AS r USING (scope_id);
