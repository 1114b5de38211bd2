-- A coding agent's conversation has two witnesses, its hook and its log. Either may come first, come again or miss a
-- turn, and they share no id for one. So each turn is paired, by its speaker and words, with at most one that the other
-- witness gave. Words that were said twice stay two turns.

CREATE FUNCTION without_spaces(words text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN regexp_replace(normalize(words, NFKC), '\s+', '', 'g');

-- False if the event is a repeat, or the log gave its turn first.
CREATE FUNCTION is_new_from_hook(in_scope integer, conversation bigint, sent jsonb) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    who CONSTANT text := sent ->> 'speaker';
    words CONSTANT text := without_spaces(sent ->> 'text');
    prompt CONSTANT text := sent ->> 'prompt_id';
    last_captured CONSTANT turns := (
        SELECT t FROM memories AS m, LATERAL (SELECT * FROM turns WHERE (scope_id, id) = (m.scope_id, m.id) OFFSET 0) AS t
        WHERE (m.scope_id, m.series_id) = (in_scope, conversation) AND t.captured ORDER BY m.id DESC LIMIT 1);
    logged bigint;
BEGIN
    -- With no id, only a turn in between tells saying it again from sending it again.
    IF prompt IS NULL AND (last_captured.speaker, without_spaces(last_captured.text)) = (who, words) OR EXISTS (
        SELECT FROM turns WHERE (scope_id, prompt_id, conversation_id, speaker) = (in_scope, prompt, conversation, who)
                            AND captured AND without_spaces(text) = words)
    THEN
        RETURN false;
    END IF;

    WITH unpaired AS (
        SELECT t.id, t.speaker, t.prompt_id, without_spaces(t.text) AS said
        FROM memories AS m, LATERAL (SELECT * FROM turns WHERE (scope_id, id) = (m.scope_id, m.id) OFFSET 0) AS t
        WHERE (m.scope_id, m.series_id) = (in_scope, conversation) AND m.id > coalesce(last_captured.id, 0)
          AND m.saved_at > now() - interval '10 minutes'  -- An event is live, so an older turn is another saying.
        ORDER BY m.id DESC LIMIT 200  -- A log is never further ahead of its hook.
    ), ending AS (
        -- A reply may be several records of the log.
        SELECT *, array_agg(said) OVER (ORDER BY id ROWS 7 PRECEDING) AS run FROM unpaired
    )
    SELECT min(id) INTO logged FROM ending
    WHERE speaker = who AND CASE who
        WHEN 'User' THEN said = words AND coalesce(prompt_id = prompt, true)
        ELSE EXISTS (SELECT FROM generate_subscripts(run, 1) AS first WHERE array_to_string(run[first:], '') = words) END;
    UPDATE turns SET captured = true, prompt_id = prompt WHERE (scope_id, id) = (in_scope, logged);
    RETURN NOT FOUND;
END $$;

-- Those of a log's unknown turns that the hook did not give. The others lend their refs to the captured ones.
CREATE FUNCTION new_from_log(in_scope integer, conversation bigint, unknown jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    new_turns jsonb;
BEGIN
    WITH unpaired AS MATERIALIZED (
        SELECT t.id, t.speaker, said, row_number() OVER (PARTITION BY t.speaker, said ORDER BY t.id) AS saying
        FROM memories AS m, LATERAL (SELECT * FROM turns WHERE (scope_id, id) = (m.scope_id, m.id) OFFSET 0) AS t,
             without_spaces(t.text) AS said
        WHERE (m.scope_id, m.series_id) = (in_scope, conversation) AND t.ref IS NULL
    ), logged AS (
        SELECT listed.*, speaker, said, row_number() OVER (PARTITION BY speaker, said ORDER BY place) AS saying,
               CASE WHEN lag(speaker) OVER in_order = speaker THEN lag(said) OVER in_order || said END AS with_previous,
               CASE WHEN lead(speaker) OVER in_order = speaker THEN said || lead(said) OVER in_order END AS with_next
        FROM jsonb_array_elements(unknown) WITH ORDINALITY AS listed (turn, place),
             jsonb_extract_path_text(turn, 'speaker') AS speaker, without_spaces(turn ->> 'text') AS said
        WINDOW in_order AS (ORDER BY place)
    ), paired AS (
        UPDATE turns SET ref = turn ->> 'ref',
                         digest = turn_digest(logged.speaker, turn ->> 'text', (turn ->> 'at')::timestamptz)
        FROM logged JOIN unpaired USING (speaker, said, saying)
        WHERE (turns.scope_id, turns.id) = (in_scope, unpaired.id)
        RETURNING place
    )
    SELECT coalesce(jsonb_agg(turn ORDER BY place), '[]') INTO new_turns FROM logged
    WHERE place NOT IN (SELECT place FROM paired)
      -- It is one of several records that were captured as one reply.
      AND NOT EXISTS (SELECT FROM unpaired
                      WHERE (unpaired.speaker, logged.speaker) = ('Assistant', 'Assistant')
                        AND (strpos(unpaired.said, with_previous) > 0 OR strpos(unpaired.said, with_next) > 0))
      -- It was captured in the conversation that this one was forked from.
      AND NOT EXISTS (SELECT FROM turns
                      WHERE (scope_id, prompt_id, speaker) = (in_scope, turn ->> 'prompt_id', logged.speaker) AND captured
                        AND conversation_id IS DISTINCT FROM conversation AND without_spaces(text) = logged.said OFFSET 0);
    RETURN new_turns;
END $$;
