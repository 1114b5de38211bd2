-- Gives each private view and function the grants that its name had before teardown.sql dropped it. One with a new
-- name keeps what default privileges gave it.
DO $$
DECLARE
    held_before CONSTANT jsonb := current_setting('pgrecall.grants');
    statement text;
BEGIN
    FOR statement IN
        SELECT format(template, CASE kind WHEN 'VIEW' THEN 'TABLE' ELSE kind END || ' ' || identity)
        FROM memory_private.replaceable_objects(), LATERAL (
            SELECT 1 AS step, format('REVOKE ALL ON %%s FROM %s', replace(grantee::regrole::text, '%', '%%')) AS template
            FROM aclexplode(acl) WHERE grantee NOT IN (0, owner)
            UNION
            SELECT 2, jsonb_array_elements_text(held_before -> (kind || ' ' || name))) AS steps
        WHERE held_before ? (kind || ' ' || name) ORDER BY step
    LOOP
        EXECUTE statement;
    END LOOP;
END $$;
