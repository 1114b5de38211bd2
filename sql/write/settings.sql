-- A scope's settings are the defaults, overridden by those of each prefix above it from the shortest on, and then by its own.
-- The result is copied to the scope's row, which is where writes and jobs read it.

-- Those that apply to a scope or prefix. A deeper one overrides the others. The defaults have no `source`.
CREATE FUNCTION settings_layers(wanted text) RETURNS TABLE (depth integer, source text, chosen jsonb) LANGUAGE sql STABLE AS $$
    SELECT 0, NULL, '{"language": "english", "distil": false, "judge": false, "mask": true}'::jsonb
    UNION ALL
    SELECT length(pattern), pattern, chosen FROM prefix_settings
    WHERE pattern = ANY (ARRAY(SELECT left(wanted, length) || '*' FROM generate_series(0, length(wanted)) AS length))
    UNION ALL
    SELECT length(name) + 2, name, chosen FROM scopes WHERE name = wanted AND chosen IS NOT NULL
$$;

CREATE FUNCTION settings_for(wanted text) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT jsonb_object_agg(key, value ORDER BY depth) FROM settings_layers(wanted), jsonb_each(chosen));
END $$;

-- Brings a locked scope's row and jobs into line with its settings.
CREATE FUNCTION apply_settings(in_scope integer) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    old CONSTANT scopes := (SELECT scopes FROM scopes WHERE id = in_scope);
    new CONSTANT scopes := jsonb_populate_record(NULL::scopes, settings_for(old.name));
    -- Whatever is saved from now on has the new language, and a rebuild covers the rest.
    needs_rebuild CONSTANT boolean := new.language <> old.language AND EXISTS (SELECT FROM passages WHERE scope_id = in_scope);
BEGIN
    UPDATE scopes
    SET (language, distil, judge, mask, keep_turns_days, max_passages)
      = (new.language, new.distil, new.judge, new.mask, new.keep_turns_days, new.max_passages),
        earlier_languages = CASE WHEN needs_rebuild THEN array_remove(earlier_languages, new.language) || language
                                 WHEN new.language = old.language THEN earlier_languages ELSE '{}' END
    WHERE id = in_scope;
    PERFORM restart_text_rebuild(ARRAY[in_scope]) WHERE needs_rebuild;
    PERFORM switch_distilling(in_scope, new.distil) WHERE new.distil <> old.distil;
    PERFORM switch_judging(in_scope, new.judge) WHERE new.judge <> old.judge;
    PERFORM queue_expiry(in_scope) WHERE new.keep_turns_days IS DISTINCT FROM old.keep_turns_days;
END $$;

CREATE FUNCTION choose_settings(in_scope integer, given jsonb, reset text[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE scopes SET chosen = nullif(coalesce(chosen, '{}') - reset || given, '{}') WHERE id = in_scope;
    PERFORM apply_settings(in_scope);
END $$;

-- Returns it locked. It waits for a change to a prefix, which could not see the new scope.
CREATE FUNCTION add_scope(wanted text) RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    added integer;
BEGIN
    PERFORM pg_advisory_xact_lock_shared('prefix_settings'::regclass::oid::bigint);
    INSERT INTO scopes (name) VALUES (wanted)
    ON CONFLICT (name) DO UPDATE SET last_change = scopes.last_change RETURNING id INTO added;
    PERFORM apply_settings(added);
    RETURN added;
END $$;

-- Locks them in the order that change_many does, and keeps new scopes from being made meanwhile.
CREATE FUNCTION lock_scopes_under(pattern text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM limit_lock_waits(), pg_advisory_xact_lock('prefix_settings'::regclass::oid::bigint);
    PERFORM FROM scopes WHERE id = ANY (ARRAY(SELECT id FROM scopes_under(pattern))) ORDER BY id FOR NO KEY UPDATE;
END $$;
