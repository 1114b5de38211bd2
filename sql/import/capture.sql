-- A coding agent's turn can arrive twice: from the hook, and from the imported log. Either may come first, and they share
-- no id for it. So the two are paired by speaker and words, each turn at most once: "yes", said twice, stays two turns.
-- The hook sets a turn's `captured`, and the log its `ref`, so a turn with both is paired.

-- The conversations in which the hook captured these words for this prompt.
CREATE FUNCTION captured_in(in_scope integer, turn jsonb) RETURNS SETOF bigint LANGUAGE sql STABLE AS $$
    SELECT conversation_id FROM turns
    WHERE (scope_id, prompt_id, speaker) = (in_scope, turn ->> 'prompt_id', turn ->> 'speaker') AND captured
      AND without_spaces(text) = without_spaces(turn ->> 'text') OFFSET 0
$$;

-- True if the hook's turn is stored already: its event was sent before, or the log gave it first.
CREATE FUNCTION pair_captured_turn(in_scope integer, conversation bigint, turn jsonb) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    who CONSTANT text := turn ->> 'speaker';
    words CONSTANT text := without_spaces(turn ->> 'text');
    prompt CONSTANT text := turn ->> 'prompt_id';
    -- It may have waited on the hook's disk, while the log was imported. A clock that runs ahead is not believed.
    said_at CONSTANT timestamptz := least((turn ->> 'at')::timestamptz, now());
    previous CONSTANT turns := (SELECT t FROM turns_in(in_scope, conversation) AS t WHERE captured ORDER BY id DESC LIMIT 1);
    previous_at CONSTANT timestamptz := (SELECT at FROM memory_at(in_scope, previous.id));
BEGIN
    -- With no id for its prompt, an event is a repeat if it equals the last one.
    IF conversation IN (SELECT * FROM captured_in(in_scope, turn))
       OR prompt IS NULL AND (previous.speaker, without_spaces(previous.text)) = (who, words)
    THEN
        RETURN true;
    END IF;

    WITH unpaired AS (
        SELECT t.id, t.speaker, t.prompt_id, without_spaces(t.text) AS said
        FROM turns_in(in_scope, conversation) AS t, memory_at(t.scope_id, t.id) AS m
        WHERE (t.id > coalesce(previous.id, 0) OR m.at > previous_at AND t.captured IS NOT TRUE)
          -- The same words in a turn that was imported long before the event were said another time.
          AND m.saved_at > said_at - interval '10 minutes'
        ORDER BY greatest(m.at - said_at, said_at - m.at), t.id DESC LIMIT 200
    ), with_preceding AS (
        -- The log may hold one reply as several records. The last of them stands for it.
        SELECT *, array_agg(said) OVER (ORDER BY id ROWS 7 PRECEDING) AS records FROM unpaired
    )
    UPDATE turns SET captured = true, prompt_id = prompt WHERE (scope_id, id) = (in_scope, (
        SELECT min(id) FROM with_preceding WHERE speaker = who AND CASE who
            WHEN 'User' THEN said = words AND coalesce(prompt_id = prompt, true)
            ELSE words IN (SELECT array_to_string(records[first:], '') FROM generate_subscripts(records, 1) AS first) END));
    RETURN FOUND;
END $$;

-- Gives captured turns the refs of the log's, and returns those of the log's that were not captured.
CREATE FUNCTION pair_logged_turns(in_scope integer, conversation bigint, sent jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    new_turns jsonb;
BEGIN
    WITH unpaired AS MATERIALIZED (
        SELECT id, speaker, said, row_number() OVER (PARTITION BY speaker, said ORDER BY id) AS nth
        FROM turns_in(in_scope, conversation), without_spaces(text) AS said WHERE ref IS NULL
    ), logged AS (
        SELECT turn, place, speaker, said, row_number() OVER (PARTITION BY speaker, said ORDER BY place) AS nth,
               CASE WHEN lag(speaker) OVER in_order = speaker THEN lag(said) OVER in_order || said END AS with_previous,
               CASE WHEN lead(speaker) OVER in_order = speaker THEN said || lead(said) OVER in_order END AS with_next
        FROM jsonb_array_elements(sent) WITH ORDINALITY AS listed (turn, place),
             jsonb_extract_path_text(turn, 'speaker') AS speaker, without_spaces(turn ->> 'text') AS said
        WINDOW in_order AS (ORDER BY place)
    ), paired AS (
        UPDATE turns SET ref = turn ->> 'ref', digest = turn_digest(logged.speaker, turn ->> 'text', (turn ->> 'at')::timestamptz)
        FROM logged JOIN unpaired USING (speaker, said, nth) WHERE (turns.scope_id, turns.id) = (in_scope, unpaired.id)
        RETURNING place
    )
    SELECT coalesce(jsonb_agg(turn ORDER BY place), '[]') INTO new_turns FROM logged
    WHERE place NOT IN (SELECT place FROM paired)
      -- It is one of several records that were captured as one reply.
      AND NOT EXISTS (SELECT FROM unpaired WHERE (unpaired.speaker, logged.speaker) = ('Assistant', 'Assistant')
                         AND (strpos(unpaired.said, with_previous) > 0 OR strpos(unpaired.said, with_next) > 0))
      -- It was captured in the conversation that this one was forked from.
      AND NOT EXISTS (SELECT FROM captured_in(in_scope, turn) AS other WHERE other IS DISTINCT FROM conversation);
    RETURN new_turns;
END $$;
