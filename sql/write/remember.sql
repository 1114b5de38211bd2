CREATE OR REPLACE FUNCTION fact_series(in_scope integer, its_subject text, its_predicate text)
RETURNS bigint LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT m.series_id FROM facts AS f, memory_at(f.scope_id, f.id) AS m
            WHERE (f.scope_id, f.subject_key, f.predicate_key) = (in_scope, fold_key(its_subject), fold_key(its_predicate))
            LIMIT 1);
END $$;

-- A NULL new_object ends the value.
CREATE OR REPLACE FUNCTION remember_fact(
    write write, new_subject text, new_predicate text, new_object text, new_statement text, label text,
    stated_at timestamptz, day date, if_current text, pieces jsonb)
RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    instant CONSTANT timestamptz := coalesce(stated_at, write.now);
    series CONSTANT bigint := fact_series(write.scope_id, new_subject, new_predicate);
    before memories := (SELECT m FROM value_at(write.scope_id, series, instant) AS m);
    old facts := (SELECT f FROM facts AS f WHERE (scope_id, id) = (write.scope_id, before.id));
    saved memories;
    answers_conflict boolean := false;
    action text;
BEGIN
    IF if_current IS NOT NULL THEN
        PERFORM require_current(if_current, (
            SELECT m.public_id FROM value_at(write.scope_id, series, write.now) AS m
            JOIN facts AS f USING (scope_id, id) WHERE f.object IS NOT NULL));
    END IF;

    UPDATE conflicts AS c SET settled_at = write.now
    FROM memories AS replaced
    WHERE (c.scope_id, c.series_id) = (write.scope_id, series) AND c.settled_at IS NULL
      AND (replaced.scope_id, replaced.id, replaced.writer_id) = (c.scope_id, c.replaced_id, write.writer_id);
    -- Only a warning on the value being replaced is answered. One that has lapsed excuses nothing.
    IF FOUND THEN
        answers_conflict := EXISTS (
            SELECT FROM writer_conflicts
            WHERE (scope_id, series_id, settled_at) = (write.scope_id, series, write.now)
              AND (opened_at, fact_id) <= (before.at, before.id));
    END IF;

    -- A repeat at a new explicit time is kept: a value that arrives later may fall between the two.
    IF old.object IS NOT DISTINCT FROM new_object
       AND (new_statement IS NULL OR new_statement = old.statement)
       AND (stated_at IS NULL OR stated_at = before.at AND old.id IS NOT NULL)
    THEN
        before.kind := 'fact';
        RETURN outcome(before, 'nochange') || CASE WHEN old.id IS NULL THEN '{"id": null}' ELSE '{}' END::jsonb;
    END IF;

    saved := add_memory(write, 'fact', series, instant, day);
    INSERT INTO facts (scope_id, id, subject, predicate, object, statement, via, subject_key, predicate_key)
    VALUES (write.scope_id, saved.id, new_subject, new_predicate, new_object, new_statement, label,
            fold_key(new_subject), fold_key(new_predicate));
    PERFORM add_passages(write.scope_id, ARRAY[(saved.id, saved.id, NULL, pieces)::split_memory]);
    PERFORM refresh_passages(write.scope_id, ARRAY[before.id]);

    action := CASE
        WHEN (SELECT at FROM value_at(write.scope_id, series, write.now)) > instant THEN 'backfill'
        WHEN old.object IS NOT NULL THEN 'supersede'
        ELSE 'store' END;
    IF action = 'supersede' AND before.writer_id <> write.writer_id AND old.object <> new_object
       AND NOT answers_conflict
    THEN
        INSERT INTO conflicts (scope_id, series_id, fact_id, replaced_id)
        VALUES (write.scope_id, series, saved.id, before.id);
    END IF;
    PERFORM record_changes(write, action, ARRAY[saved.id]);
    RETURN outcome(saved, action, CASE WHEN old.object IS NOT NULL THEN before.public_id END);
END $$;

-- What `replaces` names, if an entry may replace it.
CREATE OR REPLACE FUNCTION replaceable(write write, replaces text) RETURNS validity LANGUAGE plpgsql AS $$
DECLARE
    target validity;
BEGIN
    SELECT * INTO target FROM validity
    WHERE public_id = replaces AND scope_id = write.scope_id AND NOT retired AND erased_at IS NULL;
    IF NOT FOUND THEN
        PERFORM refuse(404, 'replaces: nothing in this scope has that id.');
    ELSIF target.kind = 'fact' THEN
        PERFORM refuse(400, 'replaces: that id is a fact''s. To correct a fact, remember its subject and predicate '
                            'with the new object.');
    ELSIF target.kind = 'conversation' THEN
        PERFORM refuse(400, 'replaces: that id is a whole conversation''s. Give the id of the turn that is wrong.');
    END IF;
    RETURN target;
END $$;

CREATE OR REPLACE FUNCTION remember_entry(
    write write, new_statement text, label text, stated_at timestamptz, day date, replaces text,
    if_current text, pieces jsonb)
RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    target validity;
    newest memories;
    saved memories;
    corrected bigint[] := '{}';
    action text := 'store';
BEGIN
    IF replaces IS NOT NULL THEN
        target := replaceable(write, replaces);
        newest := (SELECT m FROM latest_version(write.scope_id, target.series_id) AS m WHERE m.erased_at IS NULL);
        PERFORM require_current(if_current, CASE target.kind WHEN 'turn' THEN replaces ELSE newest.public_id END);
    END IF;

    SELECT m.* INTO saved
    FROM entries AS e, memory_at(e.scope_id, e.id) AS m, validity_at(e.scope_id, e.id) AS v
    WHERE (e.scope_id, md5(e.statement), e.statement) = (write.scope_id, md5(new_statement), new_statement)
      AND (m.writer_id, m.session_date) = (write.writer_id, day) AND v.valid_to = 'infinity' AND NOT v.retired
      AND (replaces IS NULL OR m.id IN (SELECT id FROM current_corrections(write.scope_id, target.id, NULL)))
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
        action := 'supersede';
    END IF;
    saved := add_memory(write, 'entry', CASE target.kind WHEN 'entry' THEN target.series_id END, stated_at, day);
    INSERT INTO entries (scope_id, id, statement, via) VALUES (write.scope_id, saved.id, new_statement, label);
    PERFORM add_passages(write.scope_id, ARRAY[(saved.id, saved.id, NULL, pieces)::split_memory]);

    IF target.kind = 'entry' THEN
        -- It replaces every earlier rewording, even a retired one, and if back-dated can shorten any of them.
        corrected := ARRAY(
            SELECT id FROM memories WHERE (scope_id, series_id) = (write.scope_id, target.series_id) AND id < saved.id);
        PERFORM refresh_passages(write.scope_id, corrected);
    ELSIF replaces IS NOT NULL THEN
        INSERT INTO corrections (scope_id, series_id, corrected_id) VALUES (write.scope_id, saved.id, target.id);
        corrected := ARRAY[target.id];
    END IF;
    UPDATE passages SET amended = true WHERE scope_id = write.scope_id AND memory_id = ANY (corrected) AND NOT amended;
    PERFORM record_changes(write, action, ARRAY[saved.id]);
    RETURN outcome(saved, action, CASE action WHEN 'supersede' THEN replaces END);
END $$;

CREATE OR REPLACE FUNCTION remember(
    as_agent text, scope text, subject text, predicate text, object text, statement text, via text,
    at timestamptz, session_date date, replaces text, if_current text, request_id text, pieces jsonb)
RETURNS jsonb LANGUAGE plpgsql SET search_path = memory_private, pg_temp
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    write CONSTANT write := begin_write(caller(as_agent), 'write', scope, 'remember', request_id);
    result CONSTANT jsonb := coalesce(write.earlier_outcome, finish_write(write, CASE
        WHEN subject IS NULL
        THEN remember_entry(write, statement, via, at, session_date, replaces, if_current, pieces)
        ELSE remember_fact(write, subject, predicate, object, statement, via, at, session_date, if_current, pieces)
    END));
BEGIN
    -- Looked up afresh, so that a repeated request cannot bring back erased words.
    RETURN result || jsonb_build_object('closed', (
        SELECT coalesce((SELECT f.object FROM facts AS f WHERE (f.scope_id, f.id) = (m.scope_id, m.id)),
                        (SELECT e.statement FROM entries AS e WHERE (e.scope_id, e.id) = (m.scope_id, m.id)))
        FROM memories AS m WHERE m.public_id = result ->> 'closed_id'));
END $$;
