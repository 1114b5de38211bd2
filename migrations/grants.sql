-- Gives each private view and function the grants that its name had before teardown.sql dropped it. One with a new
-- name keeps what default privileges gave it.
DO $$
DECLARE
    saved CONSTANT jsonb := current_setting('pgrecall.grants');
    -- An analyst who was added before 0.3.0 needs visible_pairs too.
    held_before CONSTANT jsonb := jsonb_strip_nulls(jsonb_build_object('ROUTINE visible_pairs', saved -> 'ROUTINE visible_scopes')) || saved;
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
