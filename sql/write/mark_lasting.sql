-- Corrects the guess at whether a memory is lasting. Its words, writer and dates stay as they are.
-- Of a turn only guessed sentences are ever lasting, so `true` gives it back to the guess.
CREATE FUNCTION mark_lasting(as_agent text, target_id text, wanted boolean) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    agent CONSTANT agents := caller(as_agent);
    target CONSTANT memories := readable_memory(agent, target_id);
    write CONSTANT write := begin_write(agent, 'write', target.scope_id, 'mark_lasting', NULL);
BEGIN
    IF NOT EXISTS (SELECT FROM versions_of(target, false) WHERE retired_at IS NULL) THEN
        PERFORM refuse_unknown_id();
    ELSIF target.kind IN ('document', 'conversation') THEN
        PERFORM refuse(400, 'Only a fact, an entry or a turn can be marked. To have a document lead every briefing, pin it.');
    ELSIF target.kind = 'turn' THEN
        UPDATE memories SET lasting = nullif(wanted, true) WHERE (scope_id, id) = (write.scope_id, target.id);
    ELSE
        PERFORM require_unpinned(write, ARRAY[target.id], with_repeats => false);
        PERFORM with_lasting(write, jsonb_build_object('lasting', wanted), outcome(target, 'mark'));
    END IF;
END $$;
