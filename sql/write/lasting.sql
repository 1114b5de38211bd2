-- Obeys remember's `lasting`, also for words that were already on file. Without it, a new memory is as a writer last
-- called the same words, the memory that it replaces, or its fact's value before it.
CREATE FUNCTION with_lasting(write write, sent jsonb, result jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    saved CONSTANT memories := memory_with(write.scope_id, result ->> 'id');
    same CONSTANT bigint[] := ARRAY(SELECT id FROM repeats_of(write.scope_id, saved.id, write.now) LIMIT 21);
    said boolean := sent ->> 'lasting';
BEGIN
    IF saved.retired_at IS NOT NULL THEN
        RETURN result;
    ELSIF said IS NULL AND saved.saved_at = write.now THEN
        SELECT m.lasting INTO said
        FROM unnest(same || (memory_with(write.scope_id, result ->> 'closed_id')).id) AS earlier, memory_at(write.scope_id, earlier) AS m
        WHERE m.lasting IS NOT NULL ORDER BY m.id DESC LIMIT 1;
    END IF;
    IF said IS NOT NULL THEN
        UPDATE memories SET lasting = said WHERE scope_id = write.scope_id AND id = ANY (saved.id || same) AND lasting IS DISTINCT FROM said
           AND id <> ALL (pinned_against(write.scope_id, write.writer_id, saved.id || same, with_repeats => false));
    END IF;
    RETURN result;
END $$;

-- A fact or entry that is ruled to replace what a writer called lasting is lasting too, unless a writer has said otherwise.
CREATE FUNCTION inherit_lasting(write write, successor bigint, outdated bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM with_lasting(write, '{"lasting": true}', jsonb_build_object('id', public_id)) FROM memory_at(write.scope_id, successor)
    WHERE kind IN ('fact', 'entry') AND lasting IS NULL AND EXISTS (
        SELECT FROM repeats_of(write.scope_id, outdated, write.now) AS same, memory_at(write.scope_id, same.id) AS m WHERE m.lasting);
END $$;
