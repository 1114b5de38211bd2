-- The distiller's queue. A job is a conversation, and each call covers its next few turns. The results and the step
-- past those turns commit together, so none is distilled twice.

CREATE FUNCTION queue_distilling(in_scope integer, conversations bigint[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF (SELECT distil FROM scopes WHERE id = in_scope) THEN
        INSERT INTO distillations AS job (scope_id, conversation_id, due_at) SELECT in_scope, unnest(conversations), now()
        ON CONFLICT (scope_id, conversation_id) DO UPDATE SET due_at = coalesce(job.due_at, now());
    END IF;
END $$;

-- The caller holds the scope's lock.
CREATE FUNCTION set_distil(in_scope integer, wanted boolean) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE scopes SET distil = wanted WHERE id = in_scope AND distil <> wanted;
    IF FOUND AND wanted THEN
        PERFORM queue_distilling(in_scope, ARRAY(SELECT series_id FROM paths WHERE (scope_id, kind) = (in_scope, 'conversation')));
    ELSIF FOUND THEN
        UPDATE distillations SET due_at = NULL WHERE scope_id = in_scope AND due_at IS NOT NULL;
    END IF;
END $$;

-- One of our ids, as a line of the text format has it or as a JSON field, however often that was escaped.
CREATE FUNCTION quotes_a_reply(words text) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN words COLLATE "C" ~ $regex$(?x)
    (?:^|[^0-9a-f]) [0-9a-f]{20} \s (?: \d{4}-\d\d-\d\d | \S+ \s (?:document|conversation)\M | (?:[^\n]*\s)? >\s )
    | [iI]d [\\"']* \s* [:=] \s* \\* ["'] [0-9a-f]{20} \\* ["']
$regex$;

-- An assistant's turn may restate what it recalled. It is shown for context, and no result may rest on it alone.
CREATE FUNCTION is_assistant(speaker text) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN speaker COLLATE "C" ~* '^(assistant|ai|model)$';

-- It is not erased, retired or corrected.
CREATE FUNCTION turn_stands(in_scope integer, turn bigint) RETURNS boolean LANGUAGE sql STABLE
RETURN EXISTS (SELECT FROM validity_at(in_scope, turn) WHERE erased_at IS NULL AND NOT retired)
   AND NOT EXISTS (SELECT FROM current_corrections(in_scope, turn, NULL));

-- The turns to show next, and the id `through` which they and those passed over reach. That is NULL at the end.
CREATE FUNCTION next_turns(job distillations, OUT shown jsonb, OUT through bigint) LANGUAGE plpgsql STABLE AS $$
DECLARE
    most_turns CONSTANT integer := 40;
    longest_turn CONSTANT integer := 4000;
    room integer := 12000;
    turn record;
BEGIN
    shown := '[]';
    FOR turn IN
        SELECT m.id, m.at, m.session_date, m.undated, t.speaker, t.text
        FROM (SELECT * FROM memories
              WHERE (scope_id, series_id) = (job.scope_id, job.conversation_id) AND kind = 'turn' AND id > job.done_through
              ORDER BY id LIMIT most_turns) AS m
        LEFT JOIN LATERAL (SELECT * FROM turns WHERE (scope_id, id) = (m.scope_id, m.id) LIMIT 1) AS t ON true ORDER BY m.id
    LOOP
        IF turn.speaker COLLATE "C" !~* '^(system|developer|tool|function)($|[:_/.])' AND NOT quotes_a_reply(turn.text)
           AND turn_stands(job.scope_id, turn.id)
        THEN
            turn.text := left(turn.text, longest_turn);
            room := room - length(turn.text) - length(turn.speaker);
            EXIT WHEN room < 0;
            shown := shown || (to_jsonb(turn) || jsonb_build_object('by_assistant', is_assistant(turn.speaker)));
        END IF;
        through := turn.id;
    END LOOP;
END $$;

-- Steps past some turns. The caller has locked the job, which a save does too before it commits.
CREATE FUNCTION advance(job distillations, through bigint) RETURNS void LANGUAGE sql AS $$
    UPDATE distillations
    SET done_through = greatest(done_through, through), calls = 0, bad_answers = 0,
        due_at = (SELECT now() FROM memories
                  WHERE (scope_id, series_id) = (job.scope_id, job.conversation_id) AND id > through LIMIT 1)
    WHERE (scope_id, conversation_id) = (job.scope_id, job.conversation_id)
$$;

-- Leases a conversation and counts a call. NULL if there is nothing to do now, and {} if it only passed over turns.
CREATE FUNCTION claim_turns(daily_calls integer, lease interval) RETURNS jsonb
LANGUAGE plpgsql SET search_path = memory_private, pg_temp SET enable_seqscan = off SET jit = off SET timezone = 'UTC' AS $$
DECLARE
    distiller CONSTANT agents := worker_agent('pgrecall-distiller');
    job distillations;
    batch record;
BEGIN
    IF why_stopped(distiller) IS NOT NULL THEN
        RETURN jsonb_build_object('stopped', why_stopped(distiller));
    ELSIF must_wait(distiller.name, daily_calls) THEN
        RETURN NULL;
    END IF;
    SELECT * INTO job FROM distillations
    WHERE due_at <= now() AND may(distiller, 'write', (SELECT name FROM scopes WHERE id = scope_id))
    ORDER BY due_at LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED;
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;
    batch := next_turns(job);
    IF NOT batch.shown @> '[{"by_assistant": false}]' THEN
        PERFORM advance(job, batch.through);
        RETURN '{}';
    ELSIF NOT spend_call(distiller.name, daily_calls) THEN
        RETURN NULL;
    END IF;
    UPDATE distillations SET due_at = now() + lease, calls = calls + 1
    WHERE (scope_id, conversation_id) = (job.scope_id, job.conversation_id);
    RETURN jsonb_build_object('turns', batch.shown, 'key', jsonb_build_object(
        'scope_id', job.scope_id, 'conversation_id', job.conversation_id, 'after', job.done_through, 'through', batch.through));
END $$;

-- Locks a job, unless it has moved on since the claim, been erased or been switched off.
CREATE FUNCTION claimed_job(in_scope integer, conversation bigint, after bigint) RETURNS distillations LANGUAGE sql AS $$
    SELECT * FROM distillations
    WHERE (scope_id, conversation_id, done_through) = (in_scope, conversation, after) AND due_at IS NOT NULL FOR NO KEY UPDATE
$$;

-- A result has `turns`, and remember's arguments as an `entry` and perhaps as a `fact`. A new value of a pinned fact
-- would take its pin, so that is saved as the entry.
CREATE FUNCTION save_result(distiller agents, job distillations, result jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    in_scope CONSTANT integer := job.scope_id;
    series CONSTANT bigint := fact_series(in_scope, result #>> '{fact,subject}', result #>> '{fact,predicate}');
    sent CONSTANT jsonb := result -> CASE WHEN result ? 'fact' AND NOT is_pinned(in_scope, series, NULL) THEN 'fact' ELSE 'entry' END;
    saved CONSTANT jsonb := remember(distiller.name, (SELECT name FROM scopes WHERE id = in_scope), sent || jsonb_build_object(
        'metadata', metadata_at(in_scope, job.conversation_id)));
BEGIN
    -- What was already on file does not come from these turns.
    INSERT INTO distilled_from (scope_id, memory_id, turn_id)
    SELECT in_scope, (saved #>> '{memory_ids,0}')::bigint, turn::bigint FROM jsonb_array_elements_text(result -> 'turns') AS turn
    WHERE saved ->> 'action' <> 'nochange';
END $$;

-- Any result may draw on any turn shown. If one has gone meanwhile, none is saved, and the rest are asked about again.
CREATE FUNCTION finish_turns(in_scope integer, conversation bigint, after bigint, through bigint, shown bigint[], results jsonb)
RETURNS void LANGUAGE plpgsql SET search_path = memory_private, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
    distiller CONSTANT agents := worker_agent('pgrecall-distiller');
    scope CONSTANT text := (SELECT name FROM scopes WHERE id = in_scope);
    job distillations;
BEGIN
    IF why_stopped(distiller) IS NULL AND may(distiller, 'write', scope) THEN
        PERFORM begin_write(distiller, 'write', in_scope, 'remember', NULL);
        job := claimed_job(in_scope, conversation, after);
    END IF;
    IF job.scope_id IS NOT NULL THEN
        IF (SELECT every(turn_stands(in_scope, turn)) FROM unnest(shown) AS turn) THEN
            PERFORM save_result(distiller, job, result) FROM jsonb_array_elements(results) AS result;
            PERFORM advance(job, through);
        ELSE
            PERFORM advance(job, after);
        END IF;
    END IF;
    PERFORM note_success(distiller.name);
END $$;

CREATE FUNCTION release_turns(in_scope integer, conversation bigint, after bigint, through bigint, bad_answer boolean)
RETURNS void LANGUAGE plpgsql SET search_path = memory_private, pg_temp AS $$
DECLARE
    job CONSTANT distillations := claimed_job(in_scope, conversation, after);
    retry CONSTANT timestamptz := retry_at(job.calls, job.bad_answers + bad_answer::integer);
BEGIN
    IF job.scope_id IS NOT NULL THEN
        UPDATE distillations
        SET due_at = retry, bad_answers = bad_answers + bad_answer::integer, given_up = given_up + (retry IS NULL)::integer
        WHERE (scope_id, conversation_id) = (in_scope, conversation);
        PERFORM advance(job, through) WHERE retry IS NULL;
    END IF;
    PERFORM note_failure('pgrecall-distiller');
END $$;

CREATE FUNCTION results_of(in_scope integer, turn_ids bigint[]) RETURNS bigint[] LANGUAGE sql STABLE
RETURN ARRAY(SELECT DISTINCT memory_id FROM distilled_from WHERE scope_id = in_scope AND turn_id = ANY (turn_ids));

-- The ids of the turns that a memory came from. NULL if it was not distilled.
CREATE FUNCTION sources_of(in_scope integer, memory bigint) RETURNS text[] LANGUAGE sql STABLE
RETURN (SELECT array_agg(turn.public_id ORDER BY turn.id) FROM distilled_from AS d, memory_at(d.scope_id, d.turn_id) AS turn
        WHERE (d.scope_id, d.memory_id) = (in_scope, memory));

CREATE FUNCTION distilling_in(scope_ids integer[]) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object(
        'scopes', (SELECT count(*) FROM scopes WHERE id = ANY (scope_ids) AND distil),
        'pending', count(due_at), 'given_up', coalesce(sum(given_up), 0))
    FROM distillations WHERE scope_id = ANY (scope_ids) AND (due_at IS NOT NULL OR given_up > 0)
$$;
