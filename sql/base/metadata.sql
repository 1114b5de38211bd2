-- An application's own fields.
--
-- A turn keeps the metadata that it was saved with. Most conversations never change theirs, so a turn with no row shares
-- its conversation's. When that changes, the turns so far get a copy of the old, which may be {}. So the turns that have
-- a row of their own always come before those that share.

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

-- NULL if it has none.
CREATE FUNCTION metadata_of_turn(in_scope integer, turn bigint) RETURNS jsonb LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
    RETURN nullif(coalesce(
        (SELECT fields FROM metadata WHERE (scope_id, id) = (in_scope, turn)),
        (SELECT fields FROM metadata WHERE (scope_id, id) = (in_scope, (SELECT series_id FROM memory_at(in_scope, turn))))), '{}');
END $$;

CREATE FUNCTION metadata_of(in_scope integer, memory bigint, of_kind kind) RETURNS jsonb LANGUAGE sql STABLE PARALLEL SAFE
RETURN CASE of_kind WHEN 'turn' THEN metadata_of_turn(in_scope, memory) ELSE metadata_at(in_scope, memory) END;

CREATE FUNCTION turn_ids(in_scope integer, conversation bigint) RETURNS SETOF bigint LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT id FROM memories WHERE (scope_id, series_id) = (in_scope, conversation) AND id > conversation AND erased_at IS NULL
$$;

-- Whether any of a conversation's turns has a row of its own.
CREATE FUNCTION has_changed_metadata(in_scope integer, conversation bigint) RETURNS boolean LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
    RETURN metadata_at(in_scope, (SELECT id FROM turn_ids(in_scope, conversation) AS id ORDER BY id LIMIT 1)) IS NOT NULL;
END $$;

-- A conversation's metadata if that passes `where`, or else that of its latest turn that does. NULL if none passes.
CREATE FUNCTION passing_metadata(in_scope integer, conversation bigint, condition jsonpath) RETURNS jsonb
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    latest CONSTANT jsonb := coalesce(metadata_at(in_scope, conversation), '{}');
BEGIN
    IF latest @@ condition THEN
        RETURN latest;
    ELSIF NOT has_changed_metadata(in_scope, conversation) THEN
        RETURN NULL;
    END IF;
    RETURN (SELECT fields FROM memories AS m, metadata_at(m.scope_id, m.id) AS fields
            WHERE (m.scope_id, m.series_id) = (in_scope, conversation) AND m.retired_at IS NULL AND fields @@ condition
            ORDER BY m.id DESC LIMIT 1);
END $$;

-- Gives a copy of a conversation's metadata to each turn that shares it, or to those before one turn.
CREATE FUNCTION unshare_metadata(in_scope integer, conversation bigint, before_turn bigint DEFAULT 9223372036854775807)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    shared CONSTANT jsonb := coalesce(metadata_at(in_scope, conversation), '{}');
    turn bigint;
BEGIN
    FOR turn IN SELECT id FROM turn_ids(in_scope, conversation) AS id WHERE id < before_turn ORDER BY id DESC LOOP
        INSERT INTO metadata (scope_id, id, fields) VALUES (in_scope, turn, shared) ON CONFLICT DO NOTHING;
        EXIT WHEN NOT FOUND;
    END LOOP;
END $$;

CREATE FUNCTION replace_metadata(in_scope integer, conversation bigint, new_fields jsonb) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM metadata WHERE (scope_id, id) = (in_scope, conversation);
    PERFORM add_metadata(in_scope, conversation, jsonb_build_object('metadata', new_fields));
END $$;

-- For memories that are about to be erased. A conversation may have its metadata from such a turn, and then goes back to
-- that of the last turn that stays.
CREATE FUNCTION erase_metadata(in_scope integer, memory_ids bigint[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    conversations CONSTANT bigint[] := ARRAY(
        SELECT DISTINCT series_id FROM unnest(memory_ids) AS erased, memory_at(in_scope, erased)
        WHERE kind = 'turn' AND metadata_of_turn(in_scope, id) = metadata_at(in_scope, series_id));
BEGIN
    DELETE FROM metadata WHERE scope_id = in_scope AND id = ANY (memory_ids);
    PERFORM replace_metadata(in_scope, conversation, metadata_of_turn(in_scope, (
        SELECT id FROM turn_ids(in_scope, conversation) AS id WHERE id NOT IN (SELECT unnest(memory_ids)) ORDER BY id DESC LIMIT 1)))
    FROM unnest(conversations) AS conversation;
END $$;
