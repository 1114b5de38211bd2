-- The rows that the published views are made of: those in the scopes that the reader's agent may read.
--
-- Each published view is a security barrier, so a reader's own functions see only its finished rows. Plain
-- comparisons still pass the barrier and reach the indexes. That is why every table here has its own test of
-- the scope, beside any join: otherwise EXPLAIN ANALYZE would count the rows of all scopes that equal a guess.
-- A correlated subquery needs none, since it runs only for rows that passed.
--
-- Row-level security would do the same, but needs analysts to hold rights on the tables, and a policy for the
-- service, under which conditions that are not leakproof lose their indexes.

CREATE OR REPLACE VIEW visible AS
SELECT array_agg(scope_id) AS scope_ids FROM visible_scopes();

CREATE OR REPLACE VIEW visible_facts AS SELECT * FROM facts WHERE scope_id = ANY ((TABLE visible)::integer[]);
CREATE OR REPLACE VIEW visible_entries AS SELECT * FROM entries WHERE scope_id = ANY ((TABLE visible)::integer[]);
CREATE OR REPLACE VIEW visible_documents AS SELECT * FROM documents WHERE scope_id = ANY ((TABLE visible)::integer[]);
CREATE OR REPLACE VIEW visible_turns AS SELECT * FROM turns WHERE scope_id = ANY ((TABLE visible)::integer[]);
CREATE OR REPLACE VIEW visible_paths AS SELECT * FROM paths WHERE scope_id = ANY ((TABLE visible)::integer[]);
CREATE OR REPLACE VIEW visible_changes AS SELECT * FROM changes WHERE scope_id = ANY ((TABLE visible)::integer[]);

CREATE OR REPLACE VIEW visible_memories AS
SELECT m.scope_id, m.id, m.series_id, m.kind, m.public_id, s.scope,
       (SELECT name FROM agents WHERE id = m.writer_id) AS source,
       m.at, m.saved_at, m.session_date, nullif(m.valid_to, 'infinity') AS valid_to, m.valid_to AS holds_until
FROM validity AS m JOIN visible_scopes() AS s USING (scope_id)
WHERE m.scope_id = ANY ((TABLE visible)::integer[]) AND NOT m.retired AND m.erased_at IS NULL;
