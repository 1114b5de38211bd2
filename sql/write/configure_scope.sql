CREATE FUNCTION settings_of(scope text) RETURNS jsonb LANGUAGE sql STABLE
RETURN settings_for(scope) || jsonb_build_object(
    'scope', scope, 'rebuilding', has_jobs('{rebuild_text}', ARRAY(SELECT id FROM scopes_under(scope))));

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
    PERFORM require_admin(as_agent, 'configure a prefix') WHERE is_prefix(pattern);
    PERFORM require(agent, CASE WHEN 'keep_turns_days' = ANY (changed) THEN 'erase' ELSE 'write' END, pattern);
    IF agent.only_scope IS NOT NULL AND changed && '{mask,instructions,max_passages}' THEN
        PERFORM refuse(403, 'A narrowed key may not change mask, instructions or max_passages, which are the application''s.');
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
