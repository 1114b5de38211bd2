-- The job `distil` has a chat model turn a conversation into facts and entries, a few turns at a call. The results and
-- the step past those turns commit together, so none is distilled twice.

CREATE FUNCTION queue_distilling(in_scope integer, conversations bigint[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF (SELECT distil FROM scopes WHERE id = in_scope) THEN
        INSERT INTO jobs AS job (scope_id, kind, memory_id, last_id)
        SELECT in_scope, 'distil', conversation, (SELECT max(id) FROM memories WHERE (scope_id, series_id) = (in_scope, conversation))
        FROM unnest(conversations) AS conversation
        ON CONFLICT ON CONSTRAINT jobs_pkey DO UPDATE SET due_at = coalesce(job.due_at, now()), last_id = excluded.last_id;
    END IF;
END $$;

-- Follows a change of the setting `distil`.
CREATE FUNCTION switch_distilling(in_scope integer, wanted boolean) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF wanted THEN
        PERFORM queue_distilling(in_scope, ARRAY(SELECT series_id FROM paths WHERE (scope_id, kind) = (in_scope, 'conversation')));
    ELSE
        UPDATE jobs SET due_at = NULL WHERE (kind, scope_id) = ('distil', in_scope) AND due_at IS NOT NULL;
    END IF;
END $$;

-- One of our ids, as a line of the text format has it or as a JSON field, however often that was escaped.
CREATE FUNCTION quotes_a_reply(words text) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN words COLLATE "C" ~ $regex$(?x)
    (?:^|[^0-9a-f]) [0-9a-f]{20} \s (?: \d{4}-\d\d-\d\d | \S+ \s (?:document|conversation)\M | (?:[^\n]*\s)? >\s )
    | (?:^|[^0-9a-f]) [0-9a-f]{8} \s \d{4}-\d\d-\d\d \s (?:\S+\s)? (?:in\s\S+\s)? (?: (?:\[[^\n]*\]\s)? >\s | (?:document|conversation)\M )
    | [iI]d [\\"']* \s* [:=] \s* \\* ["'] [0-9a-f]{20} \\* ["']
$regex$;

-- It is not erased, retired or corrected.
CREATE FUNCTION turn_stands(in_scope integer, turn bigint) RETURNS boolean LANGUAGE sql STABLE
RETURN holds(in_scope, turn, statement_timestamp()) AND NOT EXISTS (SELECT FROM current_corrections(in_scope, turn, NULL));

-- The turns to show next, and the id `through` which they and those passed over reach.
CREATE FUNCTION next_turns(job jobs, OUT shown jsonb, OUT through bigint) LANGUAGE plpgsql STABLE AS $$
DECLARE
    most_turns CONSTANT integer := 40;
    longest_turn CONSTANT integer := 4000;
    room integer := 12000;
    turn record;
BEGIN
    shown := '[]';
    FOR turn IN
        -- An assistant's turn may restate what it recalled. It is shown for context, and no result may rest on it alone.
        SELECT m.id, m.at, m.session_date, m.undated, t.speaker, t.text,
               t.speaker COLLATE "C" ~* '^(assistant|ai|model)$' AS by_assistant
        FROM (SELECT * FROM memories
              WHERE (scope_id, series_id) = (job.scope_id, job.memory_id) AND kind = 'turn' AND id > job.done_through
              ORDER BY id LIMIT most_turns) AS m
        LEFT JOIN LATERAL (SELECT * FROM turns WHERE (scope_id, id) = (m.scope_id, m.id) LIMIT 1) AS t ON true ORDER BY m.id
    LOOP
        IF turn.speaker COLLATE "C" !~* '^(system|developer|tool|function)($|[:_/.])' AND NOT quotes_a_reply(turn.text)
           AND turn_stands(job.scope_id, turn.id)
        THEN
            turn.text := left(turn.text, longest_turn);
            room := room - length(turn.text) - length(turn.speaker);
            EXIT WHEN room < 0;
            shown := shown || to_jsonb(turn);
        END IF;
        through := turn.id;
    END LOOP;
END $$;

-- Leases a conversation's next turns, or passes over them if none is worth a call.
CREATE FUNCTION claim_turns(worker text, after_scope integer, daily_calls integer, lease interval) RETURNS jsonb
LANGUAGE plpgsql SET timezone = 'UTC' AS $$
DECLARE
    job jobs;
    batch record;
BEGIN
    SELECT * INTO job FROM claim_for_worker(worker, 'distil', after_scope, daily_calls, at_most => 1);
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;
    batch := next_turns(job);
    IF batch.shown @> '[{"by_assistant": false}]' THEN
        RETURN begin_call(worker, daily_calls, job, lease, batch.shown) || jsonb_build_object('through', batch.through);
    END IF;
    PERFORM finish_job(job, coalesce(batch.through, job.last_id));
    RETURN to_jsonb(job);
END $$;

-- A result has `turns`, and remember's arguments as an `entry` and perhaps as a `fact`.
CREATE FUNCTION save_result(worker text, job jobs, result jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    in_scope CONSTANT integer := job.scope_id;
    sent CONSTANT jsonb := result -> CASE WHEN result ? 'fact' THEN 'fact' ELSE 'entry' END;
    saved CONSTANT jsonb := remember(worker, (SELECT name FROM scopes WHERE id = in_scope), sent || jsonb_build_object(
        'metadata', metadata_at(in_scope, job.memory_id)));
BEGIN
    -- What was already on file does not come from these turns.
    INSERT INTO distilled_from (scope_id, memory_id, turn_id)
    SELECT in_scope, (saved #>> '{memory_ids,0}')::bigint, turn::bigint FROM jsonb_array_elements_text(result -> 'turns') AS turn
    WHERE saved ->> 'action' <> 'nochange';
END $$;

-- Any result may draw on any turn shown. If one has gone meanwhile, none is saved, and the rest are asked about again.
CREATE FUNCTION finish_turns(worker text, claimed jsonb, result jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    job CONSTANT jobs := (SELECT saving.job FROM begin_saving(worker, claimed, 'remember') AS saving);
BEGIN
    IF job.scope_id IS NOT NULL THEN
        IF (SELECT every(turn_stands(job.scope_id, turn::bigint)) FROM jsonb_array_elements_text(result -> 'shown') AS turn) THEN
            PERFORM save_result(worker, job, item) FROM jsonb_array_elements(result -> 'items') AS item;
            PERFORM finish_job(job, (claimed ->> 'through')::bigint);
        ELSE
            PERFORM finish_job(job, job.done_through);
        END IF;
    END IF;
    PERFORM call_succeeded(worker);
END $$;

-- The ids of the turns that a memory came from. NULL if it was not distilled, or they have all outlived keep_turns_days.
CREATE FUNCTION sources_of(in_scope integer, memory bigint) RETURNS text[] LANGUAGE sql STABLE
RETURN (SELECT array_agg(turn.public_id ORDER BY turn.id) FROM distilled_from AS d, memory_at(d.scope_id, d.turn_id) AS turn
        WHERE (d.scope_id, d.memory_id) = (in_scope, memory) AND turn.erased_at IS NULL);
