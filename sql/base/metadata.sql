-- An application's own fields. A turn has its conversation's.

CREATE FUNCTION metadata_at(in_scope integer, memory bigint) RETURNS jsonb LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
    RETURN (SELECT fields FROM metadata WHERE (scope_id, id) = (in_scope, memory));
END $$;

-- A write that gives none is a repeat, whatever the memory has.
CREATE FUNCTION repeats_metadata(in_scope integer, memory bigint, sent jsonb) RETURNS boolean LANGUAGE sql STABLE
RETURN sent ->> 'metadata' IS NULL OR sent -> 'metadata' = coalesce(metadata_at(in_scope, memory), '{}');

CREATE FUNCTION add_metadata(in_scope integer, memory bigint, sent jsonb) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF sent -> 'metadata' NOT IN ('null', '{}') THEN
        INSERT INTO metadata (scope_id, id, fields) VALUES (in_scope, memory, sent -> 'metadata');
    END IF;
END $$;
