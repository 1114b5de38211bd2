CREATE FUNCTION settings_of(scope text) RETURNS jsonb LANGUAGE sql STABLE
RETURN settings_for(scope) || jsonb_build_object(
    'scope', scope, 'rebuilding', has_jobs('{rebuild_text}', ARRAY(SELECT id FROM scopes_under(scope))));

CREATE FUNCTION require_configurable(as_agent text, act text, pattern text) RETURNS void LANGUAGE plpgsql STABLE AS $$
BEGIN
    PERFORM require_admin(as_agent, 'configure a prefix') WHERE is_prefix(pattern);
    PERFORM require(caller(as_agent), act, pattern);
END $$;

-- For each setting that has a value: the scope's or prefix's own choice, and what it would otherwise inherit, from where.
CREATE FUNCTION explain_settings(as_agent text, pattern text) RETURNS TABLE (setting text, own jsonb, inherited jsonb, inherited_from text)
LANGUAGE plpgsql STABLE AS $$
BEGIN
    PERFORM require_configurable(as_agent, 'write', pattern);
    RETURN QUERY
    SELECT key, (array_agg(value) FILTER (WHERE is_own))[1],
           (array_agg(value ORDER BY depth DESC) FILTER (WHERE NOT is_own))[1],
           (array_agg(source ORDER BY depth DESC) FILTER (WHERE NOT is_own))[1]
    FROM settings_layers(pattern), jsonb_each(chosen), LATERAL (SELECT source IS NOT DISTINCT FROM pattern AS is_own) AS layer
    GROUP BY key;
END $$;

-- How many turns each scope would lose at once, if this were the pattern's keep_turns_days. NULL days means a reset.
CREATE FUNCTION turns_to_expire(as_agent text, pattern text, days integer) RETURNS TABLE (scope text, turns bigint)
LANGUAGE plpgsql STABLE AS $$
BEGIN
    PERFORM require_configurable(as_agent, 'erase', pattern);
    RETURN QUERY
    SELECT under.name, old.turns
    FROM scopes_under(pattern) AS under, LATERAL (
        SELECT kept FROM (
            SELECT depth, (chosen ->> 'keep_turns_days')::integer FROM settings_layers(under.name) WHERE source <> pattern
            UNION ALL
            SELECT length(pattern) + CASE WHEN is_prefix(pattern) THEN 0 ELSE 2 END, days) AS layers (depth, kept)
        WHERE kept IS NOT NULL ORDER BY depth DESC LIMIT 1) AS in_force,
        LATERAL (SELECT count(*) AS turns FROM turns_by_age(under.id, now() - make_interval(days => kept))) AS old
    WHERE old.turns > 0 ORDER BY 2 DESC, 1;
END $$;

CREATE FUNCTION configure_prefix(prefix text, given jsonb, reset text[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM lock_scopes_under(prefix);
    INSERT INTO prefix_settings AS old (pattern, chosen) VALUES (prefix, given)
    ON CONFLICT (pattern) DO UPDATE SET chosen = old.chosen - reset || given;
    DELETE FROM prefix_settings WHERE pattern = prefix AND chosen = '{}';
    PERFORM apply_settings(id) FROM scopes_under(prefix);
END $$;

-- Sets what is `given`, and lets those in `reset` be inherited again. With neither, it only reads.
CREATE FUNCTION configure_scope(as_agent text, scope text, given jsonb, reset text[], request_id text) RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
    agent CONSTANT agents := caller(as_agent);
    pattern CONSTANT text := scope_pattern(scope);
    changed CONSTANT text[] := reset || ARRAY(SELECT jsonb_object_keys(given));
    write write;
BEGIN
    PERFORM require_configurable(as_agent, CASE WHEN 'keep_turns_days' = ANY (changed) THEN 'erase' ELSE 'write' END, pattern);
    IF (agent.only_scope IS NOT NULL OR agent.only_rights IS NOT NULL) AND changed && '{mask,instructions,max_passages}' THEN
        PERFORM refuse(403, 'A narrowed key or a connector may not change mask, instructions or max_passages, which are the application''s.');
    END IF;
    IF given ? 'language' THEN
        given := given || jsonb_build_object('language', language_named(given ->> 'language'));
        PERFORM refuse(400, format('language: it must be one of %s; or simple, which suits any other language.', (
            SELECT string_agg(DISTINCT language, ', ' ORDER BY language) FROM languages WHERE language <> 'simple')))
        WHERE given ->> 'language' IS NULL;
    END IF;

    IF changed <> '{}' AND is_prefix(pattern) THEN
        PERFORM configure_prefix(pattern, given, reset);
    ELSIF changed <> '{}' THEN
        write := begin_write(agent, 'write', pattern, 'configure_scope', request_id, concat_ws(
            ' ', given ->> 'language', (given -> 'distil')::boolean, nullif(given - '{language,distil}'::text[], '{}'), nullif(reset, '{}')));
        IF write.earlier_outcome IS NULL THEN
            PERFORM choose_settings(write.scope_id, given, reset);
            -- A stored outcome outlives an erasure, so it holds no instructions.
            PERFORM finish_write(write, settings_of(pattern) - '{scope,instructions}'::text[]);
        END IF;
    END IF;
    RETURN settings_of(pattern) || coalesce(write.earlier_outcome, '{}');
END $$;
