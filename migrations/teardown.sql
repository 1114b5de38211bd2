-- Drops every private view, function, trigger and type, so that revisions may change any table and sql/ any shape.
-- What is published stays, with its grants and all that users have built on it.

-- Every lock is taken before anything changes, as taking them one by one deadlocks with a busy service. A call locks a
-- published view or `agents` before it looks up anything private, so whoever waits there holds nothing, and then finds
-- the new definitions. Background jobs lock tables in any order, so a cycle is broken from this side, by giving way.
DO $$
DECLARE
    usual_timeout CONSTANT text := current_setting('lock_timeout');
    -- /readyz reads the two that are left out.
    tables CONSTANT text := (
        SELECT string_agg(oid::regclass::text, ', ' ORDER BY oid) FROM pg_class
        WHERE relnamespace = 'memory_private'::regnamespace AND relkind = 'r' AND pg_get_userbyid(relowner) = current_user
          AND relname NOT IN ('installed_sql', 'alembic_version'));
    statement text;
BEGIN
    IF tables IS NULL THEN  -- A first install.
        RETURN;
    END IF;
    -- Autovacuum yields only to a wait of deadlock_timeout, which is longer than those below. This lock stops no call.
    EXECUTE format('LOCK %s IN SHARE UPDATE EXCLUSIVE MODE', tables);

    SET LOCAL lock_timeout = '500ms';
    FOR tries_left IN REVERSE 4..0 LOOP
        BEGIN
            FOR statement IN
                -- LOCK on a view would also lock every table under it.
                SELECT format(CASE relkind WHEN 'v' THEN 'ALTER VIEW %s OWNER TO CURRENT_USER' ELSE 'LOCK %s' END,
                              oid::regclass)
                FROM pg_class
                WHERE relnamespace IN (to_regnamespace('memory'), 'memory_private'::regnamespace)
                  AND pg_get_userbyid(relowner) = current_user AND (relkind = 'v' OR oid = to_regclass('memory_private.agents'))
                ORDER BY relnamespace = to_regnamespace('memory') DESC, relkind = 'v', oid DESC
            LOOP
                EXECUTE statement;
            END LOOP;
            EXECUTE format('LOCK %s', tables);
            EXIT;
        EXCEPTION WHEN lock_not_available THEN
            IF tries_left = 0 THEN
                RAISE;
            END IF;
            PERFORM pg_sleep(0.1);
        END;
    END LOOP;
    PERFORM set_config('lock_timeout', usual_timeout, true);
END $$;

-- Until sql/ fills them in again, the published views are empty shells with the same columns.
DO $$
DECLARE
    published regclass;
BEGIN
    FOR published IN
        SELECT DISTINCT view.oid
        FROM pg_class AS view JOIN pg_rewrite AS rule ON rule.ev_class = view.oid
        JOIN pg_depend ON (classid, objid) = ('pg_rewrite'::regclass, rule.oid)
        WHERE view.relnamespace = to_regnamespace('memory') AND view.relkind = 'v'
          AND (pg_identify_object(refclassid, refobjid, 0)).schema = 'memory_private'
          AND view.reloptions = '{security_barrier=true}'
    LOOP
        EXECUTE format('CREATE OR REPLACE VIEW %s AS SELECT %s WHERE false', published, (
            SELECT string_agg(concat('NULL::', format_type(atttypid, atttypmod),
                                     ' COLLATE ' || nullif(attcollation, 0)::regcollation, ' AS ', quote_ident(attname)),
                              ', ' ORDER BY attnum)
            FROM pg_attribute WHERE attrelid = published AND attnum > 0));
    END LOOP;
END $$;

DO $$
DECLARE
    statement text;
    blocked text;
    progressed boolean;
BEGIN
    -- For grants.sql.
    PERFORM set_config('pgrecall.grants', coalesce(jsonb_object_agg(kind || ' ' || name, ARRAY(
        SELECT format('GRANT %s ON %%s TO %s%s', privilege_type, replace(grantee::regrole::text, '%', '%%'),
                      CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END)
        FROM aclexplode(acl) WHERE grantee NOT IN (0, owner))), '{}')::text, true)
    FROM memory_private.replaceable_objects();

    FOR statement IN
        SELECT format('DROP TRIGGER %I ON %s', tgname, tgrelid::regclass)
        FROM pg_trigger JOIN memory_private.replaceable_objects() ON (kind, id) = ('ROUTINE', tgfoid)
    LOOP
        EXECUTE statement;
    END LOOP;

    -- Never CASCADE, which would take a user's object along. What something else needs waits for the next pass.
    LOOP
        blocked := NULL;
        progressed := false;
        FOR statement IN
            SELECT format('DROP %s %s', kind, identity) FROM memory_private.replaceable_objects() ORDER BY id DESC
        LOOP
            BEGIN
                EXECUTE statement;
                progressed := true;
            EXCEPTION WHEN dependent_objects_still_exist THEN
                blocked := coalesce(blocked, statement);
            END;
        END LOOP;
        EXIT WHEN blocked IS NULL;
        IF NOT progressed THEN
            EXECUTE blocked;  -- Fails again, and names what depends on it.
        END IF;
    END LOOP;
END $$;
