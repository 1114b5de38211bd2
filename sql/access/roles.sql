-- What database roles are granted. Default privileges extend each grant to what later releases add.

-- The scopes that the published views show to whoever is asking.
CREATE FUNCTION visible_scopes() RETURNS TABLE (scope_id integer, scope text)
LANGUAGE plpgsql STABLE SECURITY DEFINER ROWS 5 SET search_path = memory_private, pg_temp AS $$
DECLARE
    scope_ids CONSTANT integer[] := readable_scopes(caller(NULL), '*');
BEGIN
    RETURN QUERY SELECT id, name FROM scopes WHERE id = ANY (scope_ids);
END $$;

-- A row of `analysts` names its role, because an OID would not survive a dump. It counts only while that
-- role holds the grant that came with it. Postgres drops no role that still holds one, so a new role of the
-- same name starts with nothing.
CREATE VIEW mapped_roles AS
SELECT role.oid AS role_id, analysts.role_name, agents.name AS agent, agents.revoked_at IS NOT NULL AS revoked
FROM analysts
JOIN agents ON agents.id = analysts.agent_id
JOIN pg_roles AS role ON role.rolname = analysts.role_name
-- By name, because a snapshot from before a migration does not see the function's new OID.
WHERE role.oid IN (SELECT grantee FROM pg_proc, aclexplode(proacl)
                   WHERE (proname, pronamespace) = ('visible_scopes', 'memory_private'::regnamespace));

CREATE FUNCTION owning_role() RETURNS regrole LANGUAGE sql STABLE
RETURN (SELECT relowner::regrole FROM pg_class WHERE oid = 'agents'::regclass);

-- A GRANT by anyone but the owner only warns, and two at once fail on the catalogue's row.
CREATE FUNCTION begin_granting() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF NOT pg_has_role(owning_role(), 'USAGE') THEN
        PERFORM refuse(403, format('Only %s, which owns pgrecall''s tables, can give or take a role''s access.', owning_role()));
    END IF;
    PERFORM pg_advisory_xact_lock(hashtext('pgrecall migrate'));
END $$;

CREATE FUNCTION role_named(wanted text) RETURNS regrole LANGUAGE plpgsql STABLE AS $$
DECLARE
    role CONSTANT regrole := (SELECT oid FROM pg_roles WHERE rolname = wanted);
BEGIN
    IF role IS NULL THEN
        PERFORM refuse(404, format('There is no database role %1$I. Make one with CREATE ROLE %1$I LOGIN.', wanted));
    END IF;
    RETURN role;
END $$;

-- The service changes rows, and no definition. The functions that make and drop HNSW graphs run as the owner.
CREATE PROCEDURE admit_service(wanted text) LANGUAGE plpgsql AS $$
DECLARE
    role CONSTANT regrole := role_named(wanted);
BEGIN
    PERFORM begin_granting();
    IF role = owning_role() THEN
        RETURN;
    END IF;
    EXECUTE format(
        $sql$
        GRANT USAGE ON SCHEMA memory, memory_private TO %1$s;
        GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA memory, memory_private TO %1$s;
        GRANT SELECT ON ALL TABLES IN SCHEMA memory TO %1$s;
        GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA memory_private TO %1$s;
        GRANT USAGE ON ALL SEQUENCES IN SCHEMA memory_private TO %1$s;
        REVOKE INSERT, UPDATE, DELETE ON alembic_version, installed_sql, analysts FROM %1$s;
        ALTER DEFAULT PRIVILEGES FOR ROLE %2$s IN SCHEMA memory, memory_private GRANT EXECUTE ON FUNCTIONS TO %1$s;
        ALTER DEFAULT PRIVILEGES FOR ROLE %2$s IN SCHEMA memory GRANT SELECT ON TABLES TO %1$s;
        ALTER DEFAULT PRIVILEGES FOR ROLE %2$s IN SCHEMA memory_private GRANT SELECT, INSERT, UPDATE, DELETE ON TABLES TO %1$s;
        ALTER DEFAULT PRIVILEGES FOR ROLE %2$s IN SCHEMA memory_private GRANT USAGE ON SEQUENCES TO %1$s;
        $sql$, role, owning_role());
    -- Or a row left by a dropped role of this name would apply again.
    DELETE FROM analysts WHERE role_name = wanted;
END $$;

-- An analyst gets no use of memory_private. A view calls its functions with the reader's rights, hence those five.
CREATE FUNCTION set_analyst_grants(role regrole, granted boolean) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format(
        $sql$
        %1$s USAGE ON SCHEMA memory %2$s;
        %1$s SELECT ON ALL TABLES IN SCHEMA memory %2$s;
        %1$s EXECUTE ON ALL FUNCTIONS IN SCHEMA memory %2$s;
        %1$s EXECUTE ON FUNCTION visible_scopes, visible_pairs, if_same, daily_path, given_up %2$s;
        ALTER DEFAULT PRIVILEGES FOR ROLE %3$s IN SCHEMA memory %1$s SELECT ON TABLES %2$s;
        ALTER DEFAULT PRIVILEGES FOR ROLE %3$s IN SCHEMA memory %1$s EXECUTE ON FUNCTIONS %2$s;
        $sql$,
        CASE WHEN granted THEN 'GRANT' ELSE 'REVOKE' END, CASE WHEN granted THEN 'TO ' ELSE 'FROM ' END || role, owning_role());
END $$;

CREATE FUNCTION add_analyst(wanted text, agent_name text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    role CONSTANT regrole := role_named(wanted);
BEGIN
    PERFORM begin_granting();
    -- MEMBER covers the roles that it could become by SET ROLE.
    IF EXISTS (SELECT FROM pg_roles WHERE pg_has_role(role, oid, 'MEMBER')
                                      AND has_schema_privilege(oid, 'memory_private', 'USAGE')) THEN
        PERFORM refuse(409, format(
            'The role %s can reach pgrecall''s tables, so an agent''s scopes would not limit it. Use a role that cannot.', role));
    END IF;
    INSERT INTO analysts (role_name, agent_id) VALUES (wanted, (caller(agent_name)).id)
    ON CONFLICT (role_name) DO UPDATE SET agent_id = excluded.agent_id;
    PERFORM set_analyst_grants(role, true);
END $$;

CREATE FUNCTION remove_analyst(wanted text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM begin_granting();
    PERFORM set_analyst_grants(role_id, false) FROM mapped_roles WHERE role_name = wanted;
    DELETE FROM analysts WHERE role_name = wanted;
    IF NOT FOUND THEN
        PERFORM refuse(404, format('The role %I does not read as an agent. See `pgrecall analyst list`.', wanted));
    END IF;
END $$;
