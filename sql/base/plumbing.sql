-- Errors meant for the caller have the SQLSTATE 'PR' + their HTTP status. The server logs them, so a
-- message never quotes memory.
CREATE OR REPLACE FUNCTION refuse(status integer, message text, details jsonb DEFAULT '{}')
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    RAISE USING ERRCODE = 'PR' || status, MESSAGE = message, DETAIL = details;
END $$;

-- CREATE TYPE has no OR REPLACE. A revision that changes a type's shape drops it first.
CREATE OR REPLACE PROCEDURE declare_type(name text, attributes text) LANGUAGE plpgsql AS $$
BEGIN
    IF to_regtype(name) IS NULL THEN
        EXECUTE format('CREATE TYPE %s AS (%s)', name, attributes);
    END IF;
END $$;

-- COMMENT ON COLUMN for a whole view or type. Each line of `remarks` is a column's name, then its comment.
CREATE OR REPLACE PROCEDURE comment_on_columns(relation regclass, remarks text) LANGUAGE plpgsql AS $$
DECLARE
    remark text[];
BEGIN
    FOR remark IN SELECT regexp_matches(remarks, '^ *(\w+) +(.*\S)', 'gn') LOOP
        EXECUTE format('COMMENT ON COLUMN %s.%I IS %L', relation, remark[1], remark[2]);
    END LOOP;
END $$;

-- For a view that only filters another: its columns mean what they mean there.
CREATE OR REPLACE PROCEDURE copy_column_comments(relation regclass, source regclass) LANGUAGE plpgsql AS $$
DECLARE
    remarks CONSTANT text := (
        SELECT string_agg(attname || ' ' || col_description(source, attnum), E'\n') FROM pg_attribute
        WHERE attrelid = source AND attname IN (SELECT attname FROM pg_attribute WHERE attrelid = relation));
BEGIN
    CALL comment_on_columns(relation, remarks);
END $$;
