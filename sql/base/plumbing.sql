-- Errors meant for the caller have the SQLSTATE 'PR' + their HTTP status. The server logs them, so a
-- message never quotes memory. DETAIL holds the error's fields as JSON, so that no caller reads the wording.
-- Besides those in `details`, a message marks up two: it opens with the argument at fault, as in 'top_k: it must…',
-- and puts the command that mends it in backticks. So a message must not open with a name that a user chose.
CREATE FUNCTION refuse(status integer, message text, details jsonb DEFAULT '{}')
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    RAISE USING ERRCODE = 'PR' || status, MESSAGE = message, DETAIL = jsonb_strip_nulls(jsonb_build_object(
        'field', substring(message FROM '^([a-z_]+)[:.[]'),
        'hint', substring(message FROM '`(pgrecall [^`]+)`')) || details);
END $$;

-- For a published type, which cannot be dropped. Like CREATE OR REPLACE VIEW, it appends, and refuses any other change.
CREATE PROCEDURE create_or_extend_type(name text, attributes text) LANGUAGE plpgsql AS $$
DECLARE
    field record;
BEGIN
    IF to_regtype(name) IS NULL THEN
        EXECUTE format('CREATE TYPE %s AS ()', name);
    END IF;
    EXECUTE format('CREATE TYPE wanted_shape AS (%s)', attributes);
    FOR field IN
        WITH fields AS (
            SELECT attrelid, attnum, format('%I %s', attname, format_type(atttypid, atttypmod)) AS declared
            FROM pg_attribute WHERE attrelid IN (to_regclass(name), to_regclass('wanted_shape')))
        SELECT old.declared AS had, new.declared AS wanted
        FROM (SELECT * FROM fields WHERE attrelid = to_regclass(name)) AS old
        FULL JOIN (SELECT * FROM fields WHERE attrelid <> to_regclass(name)) AS new USING (attnum)
        WHERE old.declared IS DISTINCT FROM new.declared ORDER BY attnum
    LOOP
        IF field.had IS NOT NULL THEN
            RAISE 'The type % is published, so its field % cannot change. Append a new one.', name, field.had;
        END IF;
        EXECUTE format('ALTER TYPE %s ADD ATTRIBUTE %s', name, field.wanted);
    END LOOP;
    DROP TYPE wanted_shape;
END $$;

-- COMMENT ON COLUMN for a whole view or type. Each line of `remarks` is a column's name, then its comment. A column that
-- has no line means what it does in `others_as_in`.
CREATE PROCEDURE comment_on_columns(relation regclass, remarks text DEFAULT '', others_as_in regclass DEFAULT NULL)
LANGUAGE plpgsql AS $$
DECLARE
    name name;
BEGIN
    FOR name IN SELECT attname FROM pg_attribute WHERE attrelid = relation AND attnum > 0 LOOP
        EXECUTE format('COMMENT ON COLUMN %s.%I IS %L', relation, name, coalesce(
            (regexp_match(remarks, '^ *' || name || ' +(.*\S)', 'n'))[1],
            (SELECT col_description(attrelid, attnum) FROM pg_attribute WHERE (attrelid, attname) = (others_as_in, name))));
    END LOOP;
END $$;

-- Shorter than a UUID, because agents pay for every token of it.
CREATE FUNCTION new_public_id() RETURNS text LANGUAGE sql VOLATILE
RETURN left(md5(gen_random_uuid()::text), 20);
