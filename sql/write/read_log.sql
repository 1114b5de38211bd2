-- The read log: who was shown which memories. The service sends its reads in batches, a moment after they were
-- answered, so a batch may name a memory that has been erased since, or is being erased.
--
-- log_reads shares an advisory lock for each of its scopes, and forget_reads takes its scope's alone. So either the
-- batch sees the erasure, or the erasure sees the batch. The scope's row would not do: FOR KEY SHARE SKIP LOCKED
-- still waits for a row that was updated before it was locked.

-- Scopes share locks, so that a batch over thousands cannot fill the lock table.
CREATE FUNCTION read_log_lock(in_scope integer) RETURNS bigint LANGUAGE sql IMMUTABLE
RETURN hashtextextended('pgrecall reads', in_scope % 1024);

CREATE VIEW kept_reads AS SELECT * FROM reads WHERE at > now() - interval '30 days';

CREATE TYPE sent_read AS (at timestamptz, nonce integer, agent text, operation text, ids text[]);

-- It waits for no erasure. Returns the nonces of the reads that met one, which must be sent again.
CREATE FUNCTION log_reads(batch jsonb) RETURNS integer[] LANGUAGE plpgsql SET enable_memoize = off AS $$
DECLARE
    sent CONSTANT sent_read[] := ARRAY(SELECT jsonb_populate_recordset(NULL::sent_read, batch));
    wanted CONSTANT integer[] := ARRAY(
        SELECT DISTINCT scope_id FROM memories WHERE public_id = ANY (ARRAY(SELECT unnest(ids) FROM unnest(sent))));
    locked CONSTANT integer[] := ARRAY(
        SELECT id FROM unnest(wanted) AS id WHERE pg_try_advisory_xact_lock_shared(read_log_lock(id)));
BEGIN
    INSERT INTO reads (at, nonce, scope_id, agent_id, operation, memory_ids)
    SELECT r.at, r.nonce, shown.scope_id, agents.id, r.operation, shown.memory_ids
    FROM unnest(sent) AS r JOIN agents ON agents.name = r.agent, LATERAL (
        SELECT scope_id, array_agg(id ORDER BY place, id) AS memory_ids FROM (
            SELECT m.scope_id, one.id, min(named.place) AS place
            FROM unnest(r.ids) WITH ORDINALITY AS named (public_id, place),
                 LATERAL (SELECT * FROM memories WHERE public_id = named.public_id LIMIT 1) AS m,
                 -- To be shown a turn is to be shown part of its conversation.
                 unnest(CASE m.kind WHEN 'turn' THEN ARRAY[m.series_id, m.id] ELSE ARRAY[m.id] END) AS one (id)
            WHERE m.erased_at IS NULL
            GROUP BY m.scope_id, one.id) AS once
        GROUP BY scope_id) AS shown
    WHERE shown.scope_id IN (SELECT unnest(locked))
    ON CONFLICT DO NOTHING;

    -- Each batch clears more than it adds.
    DELETE FROM reads WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM reads WHERE at < coalesce((SELECT min(at) FROM kept_reads), now())
        ORDER BY at LIMIT 1000 + cardinality(sent) * cardinality(locked) FOR UPDATE SKIP LOCKED));

    RETURN ARRAY(
        SELECT r.nonce FROM unnest(sent) AS r
        WHERE cardinality(locked) < cardinality(wanted)
          AND EXISTS (SELECT FROM memories WHERE public_id = ANY (r.ids) AND scope_id <> ALL (locked) OFFSET 0));
END $$;

-- Takes memories out of the log, or with NULL the whole scope. A read that is left with none goes too.
CREATE FUNCTION forget_reads(in_scope integer, erased bigint[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    sought bigint[];
BEGIN
    PERFORM pg_advisory_xact_lock(read_log_lock(in_scope));
    IF erased IS NULL THEN
        DELETE FROM reads WHERE scope_id = in_scope;
    ELSIF EXISTS (SELECT FROM reads WHERE scope_id = in_scope) THEN
        -- The index is slow to ask for thousands at once, and a conversation's id finds the reads of all its turns.
        sought := ARRAY(SELECT m.id FROM unnest(erased) AS one, memory_at(in_scope, one) AS m
                        WHERE m.kind <> 'turn' OR m.series_id NOT IN (SELECT unnest(erased)));
        WITH touched AS MATERIALIZED (
            SELECT ctid AS row_id, ARRAY(SELECT id FROM unnest(memory_ids) WITH ORDINALITY AS shown (id, place)
                                         WHERE id NOT IN (SELECT unnest(erased)) ORDER BY place) AS rest
            FROM reads WHERE memory_ids && sought
        ), emptied AS (
            DELETE FROM reads USING touched WHERE reads.ctid = row_id AND rest = '{}'
        )
        UPDATE reads SET memory_ids = rest FROM touched WHERE reads.ctid = row_id AND rest <> '{}';
    END IF;
END $$;
