-- An agent that saves a fact again closes the conflicts in which it was overruled. True if the value that it is replacing
-- warned of one. A conflict that has lapsed excuses nothing, and a value for the past answers none.
CREATE FUNCTION answer_conflicts(write write, series bigint, replaced memories, instant timestamptz) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    answered CONSTANT conflicts[] := ARRAY(
        SELECT c FROM disputed_conflicts(write.scope_id, series, write.now) AS c WHERE overruled_id = write.writer_id);
BEGIN
    IF cardinality(answered) = 0 OR instant < (SELECT at FROM value_at(write.scope_id, series, write.now)) THEN
        RETURN false;
    END IF;
    PERFORM add_links(write, array_agg(newer_id), array_agg(older_id), 'answers', write.now) FROM unnest(answered);
    RETURN EXISTS (SELECT FROM carried_by(replaced, answered) WHERE NOT lapsed);
END $$;

-- An unknown id gives NULL.
CREATE FUNCTION ids_in(write write, public_ids jsonb) RETURNS bigint[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(SELECT (memory_with(write.scope_id, wanted)).id FROM jsonb_array_elements_text(nullif(public_ids, 'null')) AS wanted);
END $$;

-- propose_if_pinned for a fact's value. `held_id` is the value that holds in its place, and `also_ended` those that it
-- would end by a ruling. `names_values` says that `replaces` has values of this same fact.
CREATE FUNCTION propose_value(
    write write, series bigint, sent jsonb, held_id bigint, also_ended bigint[], names_values boolean, is_added boolean)
RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    followed bigint[] := followed_in(write, series);
    stays_apart boolean;
BEGIN
    IF names_values OR also_ended <> '{}' THEN
        followed := also_ended;
    ELSE
        followed := CASE WHEN held_id IS NULL THEN followed ELSE ARRAY[held_id] END;
        -- A proposal's link to a value that is apart means that it ends that value, unless the proposal is an added one.
        stays_apart := is_added OR is_apart((SELECT m FROM memory_at(write.scope_id, followed[1]) AS m), write.now);
    END IF;
    RETURN propose_if_pinned(write, 'fact', series, sent || jsonb_build_object('is_added', nullif(stays_apart, false)),
                             followed || ids_in(write, sent -> 'replaces'));
END $$;

-- For a value that has superseded a different one. If `replaces` named that one, nothing is to guess that it still holds.
CREATE FUNCTION link_overwritten(write write, saved memories, overwritten bigint, is_conflict boolean, is_named boolean)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF is_conflict THEN
        PERFORM add_links(write, ARRAY[saved.id], ARRAY[overwritten], 'conflicts', saved.at);
        -- A ruling would take the place of the conflict, which stays open.
        INSERT INTO similar_pairs (scope_id, newer_id, older_id, relation, confidence)
        SELECT write.scope_id, saved.id, overwritten, 'replaces', 1 WHERE is_named;
    ELSIF is_named THEN
        PERFORM add_links(write, ARRAY[saved.id], ARRAY[overwritten], 'replaces', saved.at);
    END IF;
END $$;

-- With no object, it ends the values that `replaces` names, or else all of them.
CREATE FUNCTION remember_fact(write write, sent jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    new CONSTANT facts := jsonb_populate_record(NULL::facts, sent);
    stated_at CONSTANT timestamptz := sent ->> 'at';
    if_current CONSTANT text := sent ->> 'if_current';
    instant CONSTANT timestamptz := coalesce(stated_at, write.now);
    series CONSTANT bigint := fact_series(write.scope_id, new.subject, new.predicate);
    latest CONSTANT memories := (SELECT m FROM value_at(write.scope_id, series, instant) AS m);
    held CONSTANT memories[] := values_held(write.scope_id, series, instant);
    named CONSTANT memories[] := ARRAY(
        SELECT m FROM jsonb_array_elements_text(nullif(sent -> 'replaces', 'null')) AS wanted, memory_with(write.scope_id, wanted) AS m
        WHERE m.series_id = series);
    -- The value whose place it takes: one that says the same, or else the latest.
    before memories := (SELECT m FROM values_saying(held, new.object) AS m LIMIT 1);
    is_added boolean := is_apart(before, instant);
    -- NULL if that value has expired or been ruled outdated.
    old facts;
    -- The values that it ends by a ruling, since they are apart.
    also_ended bigint[];
    saved memories;
    later memories;
    answers_conflict boolean;
    confirms_distilled boolean := false;
    proposal jsonb;
    action text;
BEGIN
    IF if_current IS NOT NULL THEN
        PERFORM require_current(if_current, (
            SELECT public_id FROM unnest(values_held(write.scope_id, series, write.now)) WITH ORDINALITY
            ORDER BY public_id = if_current DESC, ordinality LIMIT 1));
    END IF;
    IF before.id IS NULL THEN
        is_added := (sent ->> 'add')::boolean IS TRUE
            OR EXISTS (SELECT FROM unnest(named) AS m WHERE is_apart(m, instant))
               AND NOT EXISTS (SELECT FROM unnest(named) WHERE id = latest.id AND NOT is_apart(latest, instant));
        before := CASE WHEN NOT (is_added OR is_apart(latest, instant)) THEN latest END;
    END IF;
    old := (SELECT f FROM facts AS f WHERE (scope_id, id) = (write.scope_id, before.id) AND holds(scope_id, id, instant));
    also_ended := ARRAY(SELECT id FROM unnest(held) AS m
                        WHERE (id = before.id OR new.object IS NULL AND cardinality(named) = 0) AND is_apart(m, instant));

    -- A distilled value is erased with its turns, so it never takes the place of the same value from another writer.
    IF before.writer_id <> write.writer_id AND respelled(old.object) = respelled(new.object) THEN
        IF is_worker(write.writer_id) THEN
            RETURN outcome(before, 'nochange');
        END IF;
        -- Nor does it stand in for another writer's word.
        confirms_distilled := distilled_turns(write.scope_id, before.id) IS NOT NULL;
    END IF;

    -- A repeat at a new explicit time is kept: a value that arrives later may fall between the two.
    IF old.object IS NOT DISTINCT FROM new.object AND NOT confirms_distilled
       AND (new.object IS NOT NULL OR NOT is_added AND also_ended = '{}')
       AND (new.statement IS NULL OR new.statement = old.statement)
       AND (stated_at IS NULL OR is_added OR stated_at = before.at AND old.id IS NOT NULL)
       AND (old.id IS NULL OR before.expires_at IS NOT DISTINCT FROM (sent ->> 'expires_at')::timestamptz
                              AND repeats_metadata(write.scope_id, before.id, sent) AND repeats_paths(write.scope_id, before.id, sent))
    THEN
        PERFORM answer_conflicts(write, series, latest, instant);
        before.kind := 'fact';
        RETURN outcome(before, 'nochange') || CASE WHEN old.id IS NULL THEN '{"id": null}' ELSE '{}' END::jsonb;
    END IF;

    sent := with_paths_of(write.scope_id, ARRAY[coalesce(before.id, latest.id)], sent);
    IF (series IS NOT NULL OR sent ->> 'replaces' IS NOT NULL) AND has_pins_against(write.scope_id, write.writer_id) THEN
        proposal := propose_value(write, series, sent, old.id, also_ended, cardinality(named) > 0, is_added);
        IF proposal IS NOT NULL THEN
            RETURN proposal;
        END IF;
    END IF;

    -- A correction of the past, or of an added value, leaves today's conflicts open.
    IF sent ? 'is_correction' AND NOT is_added AND latest.id = (SELECT id FROM value_at(write.scope_id, series, write.now)) THEN
        PERFORM settle_by_correcting(write, series);
    END IF;
    answers_conflict := answer_conflicts(write, series, latest, instant) OR sent ? 'is_correction';
    saved := add_memory(write, 'fact', series, sent || jsonb_build_object('is_added', nullif(is_added, false)));

    action := CASE
        WHEN NOT is_added AND (SELECT at FROM value_at(write.scope_id, series, write.now)) > instant THEN 'backfill'
        WHEN old.object IS NOT NULL OR also_ended <> '{}' THEN 'supersede'
        ELSE 'store' END;
    IF action = 'supersede' AND respelled(old.object) <> respelled(new.object) THEN
        PERFORM link_overwritten(
            write, saved, before.id, is_named => before.id IN (SELECT id FROM unnest(named)),
            is_conflict => before.writer_id <> write.writer_id AND NOT answers_conflict AND NOT sent @> '{"settles_conflict": true}');
    END IF;
    -- A back-dated value gives way to one that says the same and is current, or the fact would have it twice.
    IF action <> 'backfill' AND instant < write.now THEN
        later := (SELECT m FROM values_saying(values_held(write.scope_id, series, write.now), new.object) AS m WHERE at > instant LIMIT 1);
        action := CASE WHEN later.id IS NULL THEN action ELSE 'backfill' END;
    END IF;
    PERFORM record_changes(write, action, ARRAY[saved.id]);
    PERFORM rule(write, later.id, ARRAY[saved.id], 'replaces', later.at) WHERE later.id IS NOT NULL;
    PERFORM rule(write, saved.id, also_ended, 'replaces', saved.at) WHERE also_ended <> '{}';
    IF action = 'supersede' AND old.object IS NOT NULL THEN
        -- What was ruled to say the same as the old value would otherwise be shown in its place.
        PERFORM rule(write, saved.id, ARRAY(SELECT repeats_to_rule_on(write, saved.id, before.id)), 'replaces', saved.at)
        WHERE respelled(old.object) IS DISTINCT FROM respelled(new.object);
        PERFORM inherit_pairs(write.scope_id, saved.id, before.id);
    END IF;
    -- A distilled value that says the same may be erased with its turns, so the writer's word takes its place too.
    IF action = 'backfill' AND NOT is_worker(write.writer_id) THEN
        SELECT * INTO later FROM values_saying(values_held(write.scope_id, series, write.now), new.object) AS m
        WHERE distilled_turns(write.scope_id, m.id) IS NOT NULL AND (saved.expires_at > write.now) IS NOT FALSE
          AND m.at > instant AND pinned_against(write.scope_id, write.writer_id, ARRAY[m.id]) = '{}';
        IF FOUND THEN
            RETURN remember_fact(write, sent - 'if_current' || jsonb_build_object('at', later.at, 'session_date', later.session_date));
        END IF;
    END IF;
    RETURN outcome(saved, action, CASE WHEN old.object IS NOT NULL THEN before.public_id
                                       ELSE (SELECT public_id FROM memory_at(write.scope_id, also_ended[1])) END);
END $$;

-- Whether `replaces` has nothing left to do: the memory already stands in the target's place, or corrects that document or turn.
CREATE FUNCTION already_replaces(write write, saved memories, target memories) RETURNS boolean LANGUAGE sql STABLE
RETURN saved.id IN (SELECT correction_ids_at(write.scope_id, target.id, greatest(write.now, saved.at)))
   AND NOT (target.kind IN ('fact', 'entry') AND holds(write.scope_id, target.id, greatest(write.now, saved.at)));

-- What `replaces` names, if it may be replaced.
CREATE FUNCTION replaceable(write write, replaces text) RETURNS memories LANGUAGE plpgsql AS $$
DECLARE
    target memories;
BEGIN
    SELECT m.* INTO target FROM memories AS m, cached(m.scope_id, m.id) AS t
    WHERE public_id = replaces AND m.scope_id = write.scope_id AND NOT retired AND erased_at IS NULL;
    IF NOT FOUND THEN
        PERFORM refuse(404, 'replaces: nothing in this scope has that id.');
    ELSIF target.kind = 'conversation' THEN
        PERFORM refuse(400, 'replaces: that id is a whole conversation''s. Give the id of the turn that is wrong.');
    END IF;
    RETURN target;
END $$;

-- One that has only expired, or is yet to hold, may still be replaced.
CREATE FUNCTION require_unreplaced(write write, target memories) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    current_id text;
BEGIN
    IF (SELECT NOT unreplaced @> greatest(write.now, valid_from) FROM cached(write.scope_id, target.id)) THEN
        current_id := coalesce(
            (SELECT public_id FROM current_corrections(write.scope_id, target.id, write.now)
             WHERE kind IN ('fact', 'entry') ORDER BY id DESC LIMIT 1),
            (SELECT public_id FROM value_at(write.scope_id, target.series_id, write.now)
             WHERE id <> target.id AND erased_at IS NULL));
        PERFORM refuse(409, format('%s was already replaced%s.', target.public_id,
                                   ', by ' || current_id || '. Replace that one instead'),
                       jsonb_build_object('currentId', current_id));
    END IF;
END $$;

CREATE FUNCTION remember_entry(write write, sent jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    words CONSTANT text := sent ->> 'statement';
    day CONSTANT date := sent ->> 'session_date';
    replaces CONSTANT text := sent ->> 'replaces';
    if_current CONSTANT text := sent ->> 'if_current';
    target memories;
    newest memories;
    saved memories;
    action text := 'store';
    proposal jsonb;
BEGIN
    IF replaces IS NOT NULL THEN
        target := replaceable(write, replaces);
        newest := (SELECT m FROM latest_version(write.scope_id, target.series_id) AS m WHERE m.erased_at IS NULL);
        PERFORM require_current(if_current, CASE target.kind WHEN 'turn' THEN replaces ELSE newest.public_id END);
    END IF;

    SELECT m.* INTO saved
    FROM entries AS e, memory_at(e.scope_id, e.id) AS m, cached(e.scope_id, e.id) AS t
    WHERE (e.scope_id, md5(e.statement), e.statement) = (write.scope_id, md5(words), words)
      AND (m.writer_id, m.session_date) = (write.writer_id, day) AND end_of(t.holds) > write.now
      AND m.expires_at IS NOT DISTINCT FROM (sent ->> 'expires_at')::timestamptz AND repeats_metadata(m.scope_id, m.id, sent)
      AND repeats_paths(m.scope_id, m.id, sent) AND (replaces IS NULL OR already_replaces(write, m, target))
    LIMIT 1;
    IF replaces IS NULL THEN
        PERFORM require_current(if_current, saved.public_id);
    END IF;
    IF saved.id IS NOT NULL THEN
        RETURN outcome(saved, 'nochange');
    END IF;

    IF target.kind = 'entry' THEN
        IF newest.id IS NULL THEN
            PERFORM refuse(409, 'That entry was already replaced, by one that has since been erased. '
                                'Save this one without replaces.');
        ELSIF newest.id <> target.id THEN
            PERFORM refuse(409, format('That entry was already replaced, by %s. Replace that one instead.', newest.public_id),
                           jsonb_build_object('currentId', newest.public_id));
        END IF;
        PERFORM require_unreplaced(write, target);
        sent := with_paths_of(write.scope_id, ARRAY[target.id], sent);
        -- Its date is only that of its import, so "yesterday" in it must still mean no day.
        IF sent ? 'is_correction' AND target.undated AND target.at = (sent ->> 'at')::timestamptz THEN
            sent := sent #- '{passages,0,dates}' || '{"undated": true}';
        END IF;
        action := 'supersede';
    END IF;
    IF replaces IS NOT NULL OR sent ? 'rules_on' THEN
        proposal := propose_if_pinned(write, 'entry', CASE target.kind WHEN 'entry' THEN target.series_id END, sent,
                                      CASE WHEN replaces IS NULL THEN ids_in(write, sent -> 'rules_on') ELSE ARRAY[target.id] END);
        IF proposal IS NOT NULL THEN
            RETURN proposal;
        END IF;
    END IF;
    saved := add_memory(write, 'entry', CASE target.kind WHEN 'entry' THEN target.series_id END, sent);

    IF target.kind = 'entry' THEN
        PERFORM rule(write, saved.id, ARRAY(SELECT repeats_to_rule_on(write, saved.id, target.id)), 'replaces', saved.at);
        PERFORM inherit_pairs(write.scope_id, saved.id, target.id);
    ELSIF replaces IS NOT NULL THEN
        PERFORM add_links(write, ARRAY[saved.id], ARRAY[target.id], 'corrects', saved.at);
    END IF;
    PERFORM record_changes(write, action, ARRAY[saved.id]);
    RETURN outcome(saved, action, CASE action WHEN 'supersede' THEN replaces END);
END $$;

-- Rules that a memory just saved replaces each of these. Returns the first fact or entry that this ends, if any.
CREATE FUNCTION replace_by_ruling(write write, saved memories, replaces text[]) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    wanted text;
    target memories;
    pinned bigint[];
    closed text;
BEGIN
    IF saved.id IS NULL THEN
        PERFORM refuse(400, 'replaces: there was no value to end, so nothing was saved that could replace another.');
    END IF;
    FOREACH wanted IN ARRAY replaces LOOP
        target := replaceable(write, wanted);
        CONTINUE WHEN target.id = saved.id OR already_replaces(write, saved, target)
                   OR target.series_id = saved.series_id AND NOT (is_apart(saved, write.now) OR is_apart(target, write.now));
        IF target.kind IN ('fact', 'entry') THEN
            PERFORM require_unreplaced(write, target);
            -- Only words that were already on file come this far with a pin in their way.
            pinned := to_propose_on(write, saved, target);
            PERFORM propose_ruling(write, saved.id, pinned) WHERE pinned <> '{}';
            CONTINUE WHEN pinned <> '{}';
            closed := coalesce(closed, wanted);
        END IF;
        PERFORM rule(write, saved.id, target.id || ARRAY(SELECT repeats_to_rule_on(write, saved.id, target.id)),
                     CASE WHEN target.kind IN ('fact', 'entry') THEN 'replaces' ELSE 'corrects' END,
                     CASE WHEN saved.saved_at = write.now THEN saved.at ELSE write.now END);
    END LOOP;
    RETURN closed;
END $$;

-- An entry that replaces one note joins its series, or corrects it. Any other `replaces` is a ruling.
CREATE FUNCTION remember_and_replace(write write, sent jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    replaces CONSTANT text[] := ARRAY(SELECT jsonb_array_elements_text(nullif(sent -> 'replaces', 'null')));
    is_fact CONSTANT boolean := sent ->> 'subject' IS NOT NULL;
    result jsonb;
    closed text;
BEGIN
    IF NOT is_fact AND cardinality(replaces) = 1 THEN
        IF (replaceable(write, replaces[1])).kind <> 'fact' THEN
            RETURN remember_entry(write, sent || jsonb_build_object('replaces', replaces[1]));
        END IF;
    END IF;
    IF cardinality(replaces) > 0 THEN
        sent := with_paths_of(write.scope_id, ids_in(write, sent -> 'replaces'), sent) || jsonb_build_object('rules_on', replaces);
    END IF;
    -- What is replaced must be current in any case, unless it is a value of the same fact.
    IF sent ->> 'if_current' = ANY (replaces) THEN
        sent := sent - CASE WHEN is_fact AND (memory_with(write.scope_id, sent ->> 'if_current')).series_id
                                             = fact_series(write.scope_id, sent ->> 'subject', sent ->> 'predicate')
                            THEN '' ELSE 'if_current' END;
    END IF;
    result := CASE WHEN is_fact THEN remember_fact(write, sent) ELSE remember_entry(write, sent - 'replaces') END;
    IF cardinality(replaces) > 0 AND NOT result ? 'proposed' THEN
        closed := replace_by_ruling(write, memory_with(write.scope_id, result ->> 'id'), replaces);
        result := with_proposal(write, result, replaces);
    END IF;
    IF closed IS NOT NULL AND result ->> 'action' IN ('store', 'nochange') THEN
        result := result || jsonb_build_object('action', 'supersede', 'closed_id', closed);
    END IF;
    RETURN result;
END $$;

-- Looked up afresh, so that a repeated request cannot bring back erased words.
CREATE FUNCTION with_closed(result jsonb) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN result || jsonb_build_object('closed', CASE WHEN result ->> 'closed_id' IS NOT NULL THEN (
        SELECT (SELECT text FROM contents WHERE (scope_id, id) = (m.scope_id, m.id))
        FROM memories AS m WHERE m.public_id = result ->> 'closed_id') END);
END $$;

CREATE FUNCTION remember(as_agent text, scope text, sent jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    write CONSTANT write := begin_write(
        caller(as_agent), 'write', scope, 'remember', sent ->> 'request_id', sent ->> 'request_digest');
    result CONSTANT jsonb := coalesce(
        write.earlier_outcome,
        finish_write(write, with_pin(write, sent, with_lasting(write, sent, remember_and_replace(write, sent)))));
BEGIN
    RETURN with_closed(result);
END $$;
