-- Takes every lock that replacing the views needs, before any is replaced. Taken one by one, as sql/ reaches each
-- view, they deadlocked with a busy service in eight tries of eight.
--
-- Analysts' queries begin at a published view, and the service's calls begin by reading `agents`, so whoever is
-- stopped there holds nothing. Any cycle that remains is broken from this side, before deadlock_timeout.
DO $$
DECLARE
    usual_timeout CONSTANT text := current_setting('lock_timeout');
    statement text;
BEGIN
    SET LOCAL lock_timeout = '500ms';
    FOR tries_left IN REVERSE 4..0 LOOP
        BEGIN
            FOR statement IN
                -- LOCK on a view would also lock every table under it.
                SELECT format(CASE relkind WHEN 'v' THEN 'ALTER VIEW %s OWNER TO CURRENT_USER' ELSE 'LOCK %s' END, oid::regclass)
                FROM pg_class
                WHERE relnamespace IN ('memory'::regnamespace, 'memory_private'::regnamespace)
                  AND pg_get_userbyid(relowner) = current_user AND (relkind = 'v' OR oid = 'memory_private.agents'::regclass)
                ORDER BY relnamespace = 'memory'::regnamespace DESC, relkind = 'v', oid DESC
            LOOP
                EXECUTE statement;
            END LOOP;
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
