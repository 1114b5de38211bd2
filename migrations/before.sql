-- Opens every migration. The settings pgrecall.release and pgrecall.revision say what is being installed.

-- Whoever waited for the lock must see what the last migrator committed.
SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
SET LOCAL statement_timeout = 0;
SET LOCAL lock_timeout = 0;
SET LOCAL client_min_messages = warning;
-- Held by the transaction, not the session, so it works through a pooler.
DO $$ BEGIN PERFORM pg_advisory_xact_lock(hashtext('pgrecall migrate')); END $$;
-- Readers queue behind a wait for a lock, so one forgotten transaction would stop the service.
SET LOCAL lock_timeout = '3s';
-- If the migrator is killed, Postgres would otherwise keep every lock until it had finished the revision.
DO $$ BEGIN
    SET LOCAL client_connection_check_interval = '1s';
EXCEPTION WHEN invalid_parameter_value THEN  -- Windows has no such check.
END $$;

DO $$
DECLARE
    pgvector CONSTANT pg_extension := (SELECT e FROM pg_extension AS e WHERE extname = 'vector');
    owner CONSTANT name := (
        SELECT tableowner FROM pg_tables WHERE (schemaname, tablename) = ('memory_private', 'installed_sql'));
BEGIN
    IF current_setting('server_version_num')::integer < 160000 THEN
        RAISE 'pgrecall needs Postgres 16 or newer, and this is %.', current_setting('server_version');
    ELSIF current_setting('server_encoding') <> 'UTF8' THEN
        RAISE 'The database''s encoding is %. Create one with ENCODING ''UTF8''.', current_setting('server_encoding');
    ELSIF string_to_array(pgvector.extversion, '.')::integer[] < '{0,7}' THEN
        RAISE 'pgvector % has no halfvec. Run ALTER EXTENSION vector UPDATE.', pgvector.extversion;
    ELSIF NOT has_schema_privilege(coalesce(owner, current_user), pgvector.extnamespace, 'USAGE') THEN
        RAISE 'pgvector is out of reach. Run GRANT USAGE ON SCHEMA % TO %.',
            pgvector.extnamespace::regnamespace, quote_ident(coalesce(owner, current_user));
    ELSIF NOT pg_has_role(owner, 'SET') THEN
        RAISE 'The role % does not own pgrecall''s tables. Migrate as %.', current_user, owner;
    END IF;

    IF owner IS NOT NULL THEN
        -- What a superuser's migration adds must belong to the same role as the rest.
        PERFORM set_config('role', owner, true);
        IF (SELECT max(version_num) FROM memory_private.alembic_version) > current_setting('pgrecall.revision')
           OR (SELECT string_to_array(max(release), '.')::integer[] FROM memory_private.installed_sql)
              > string_to_array(current_setting('pgrecall.release'), '.')::integer[]
        THEN
            RAISE 'The database is newer than this pgrecall. Upgrade pgrecall.';
        END IF;
    ELSIF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'memory_private') THEN
        CREATE SCHEMA memory_private;
    END IF;
END $$;

-- Changes when a view or function is dropped or edited, which the next migration then repairs.
CREATE OR REPLACE FUNCTION memory_private.definitions_digest() RETURNS bytea
LANGUAGE sql STABLE SET search_path = '' AS $$
    WITH ours AS (SELECT oid FROM pg_namespace WHERE nspname IN ('memory', 'memory_private'))
    SELECT sha256(convert_to(string_agg(definition, '' ORDER BY definition COLLATE "C"), 'UTF8'))
    FROM (SELECT pg_get_functiondef(oid) FROM pg_proc WHERE pronamespace IN (TABLE ours) AND prokind <> 'a'
          UNION ALL
          SELECT concat(relname, reloptions, pg_get_viewdef(oid)) FROM pg_class
          WHERE relnamespace IN (TABLE ours) AND relkind = 'v') AS objects (definition)
$$;

-- What sql/ makes in memory_private: everything there but the tables, their enums and this file's two functions.
CREATE OR REPLACE FUNCTION memory_private.replaceable_objects()
RETURNS TABLE (kind text, id oid, name name, identity text, owner oid, acl aclitem[])
LANGUAGE sql STABLE SET search_path = '' AS $$
    SELECT kind, id, name, identity, owner, acl
    FROM (SELECT 'ROUTINE', oid, proname, oid::regprocedure::text, proowner, proacl, pronamespace, tableoid FROM pg_proc
          WHERE proname NOT IN ('definitions_digest', 'replaceable_objects')
          UNION ALL
          SELECT CASE relkind WHEN 'v' THEN 'VIEW' ELSE 'TYPE' END, oid, relname, oid::regclass::text, relowner, relacl,
                 relnamespace, tableoid
          FROM pg_class WHERE relkind IN ('v', 'c')) AS objects (kind, id, name, identity, owner, acl, schema, catalogue)
    WHERE schema = 'memory_private'::regnamespace
      AND NOT EXISTS (SELECT FROM pg_depend WHERE (classid, objid, deptype) = (catalogue, id, 'e'))
$$;
