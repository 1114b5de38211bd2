-- The caller holds the scope's lock, so whatever is saved from now on has the new language, and the rebuild covers the rest.
CREATE FUNCTION set_language(in_scope integer, wanted text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    has_text CONSTANT boolean := EXISTS (SELECT FROM passages WHERE scope_id = in_scope);
BEGIN
    UPDATE scopes
    SET language = wanted,
        earlier_languages = CASE WHEN has_text THEN array_remove(earlier_languages, wanted) || language ELSE '{}' END
    WHERE id = in_scope AND language <> wanted;
    IF FOUND AND has_text THEN
        PERFORM restart_text_rebuild(ARRAY[in_scope]);
    END IF;
END $$;

CREATE FUNCTION settings_of(scope text) RETURNS jsonb LANGUAGE sql STABLE
RETURN (SELECT jsonb_build_object('scope', scope, 'language', coalesce(min(language), 'english'),
                                  'rebuilding', has_jobs('{rebuild_text}', array_agg(id)), 'distil', bool_or(distil) IS TRUE)
        FROM scopes WHERE name = scope);

-- With nothing to set, it only reads.
CREATE FUNCTION configure_scope(as_agent text, scope text, language_name text, distil boolean, request_id text) RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
    agent CONSTANT agents := caller(as_agent);
    wanted CONSTANT text := language_named(language_name);
    write write;
BEGIN
    PERFORM require(agent, 'write', scope_name(scope));
    IF language_name IS NULL AND distil IS NULL THEN
        RETURN settings_of(scope_name(scope));
    ELSIF language_name IS NOT NULL AND wanted IS NULL THEN
        PERFORM refuse(400, format('language: it must be one of %s; or simple, which suits any other language.', (
            SELECT string_agg(DISTINCT language, ', ' ORDER BY language) FROM languages WHERE language <> 'simple')));
    END IF;
    write := begin_write(agent, 'write', scope, 'configure_scope', request_id, concat_ws(' ', wanted, distil));
    IF write.earlier_outcome IS NOT NULL THEN
        RETURN write.earlier_outcome;
    END IF;
    PERFORM set_language(write.scope_id, wanted) WHERE wanted IS NOT NULL;
    PERFORM set_distil(write.scope_id, distil) WHERE distil IS NOT NULL;
    RETURN finish_write(write, settings_of(scope_name(scope)));
END $$;
