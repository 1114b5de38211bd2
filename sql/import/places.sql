-- Where an imported note goes. A file's path may hold another folder's note, or one that an agent saved. The file then
-- goes to the first free path of README.md~2, README.md~3 and so on.

-- The paths that a file may have been given.
CREATE FUNCTION places_of(in_scope integer, wanted text) RETURNS SETOF paths LANGUAGE sql STABLE AS $$
    SELECT * FROM path_at(in_scope, wanted)
    UNION ALL
    SELECT * FROM paths
    WHERE scope_id = in_scope AND normalize(path) ~>~ (normalize(wanted) || '~0') AND normalize(path) ~<~ (normalize(wanted) || '~:')
      AND substr(normalize(path), length(normalize(wanted)) + 1) ~ '^~\d{1,6}$'
$$;

CREATE FUNCTION sources_at(place paths) RETURNS SETOF sources LANGUAGE sql STABLE AS $$
    SELECT source.* FROM memories AS m, LATERAL (SELECT * FROM sources WHERE (scope_id, id) = (m.scope_id, m.id) OFFSET 0) AS source
    WHERE (m.scope_id, m.series_id) = (place.scope_id, place.series_id)
$$;

-- The origins that have given this very text at a path: as any version of a document, or as a transcript's turns.
CREATE FUNCTION origins_saying(place paths, sent jsonb) RETURNS SETOF bytea LANGUAGE sql STABLE AS $$
    SELECT origin FROM sources_at(place) AS source, memory_at(source.scope_id, source.id) AS m
    WHERE sent ? 'markdown' AND matches_record(m, sent)
    UNION
    SELECT origin FROM sources_at(place) JOIN turns_in(place.scope_id, place.series_id) USING (id) WHERE NOT sent ? 'markdown'
    GROUP BY origin HAVING jsonb_agg(ref) @> (sent -> 'refs')
$$;

CREATE FUNCTION words_in(written text) RETURNS SETOF text LANGUAGE sql IMMUTABLE AS $$
    SELECT DISTINCT word FROM string_to_table(translate(written, E'\n\r\t', '   '), ' ') AS word WHERE word <> ''
$$;

-- Whether a record is an edit of the note at a path: they share over half of their words.
CREATE FUNCTION is_edit_of(place paths, sent jsonb) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT 4 * count(*) FILTER (WHERE stored = given) > count(stored) + count(given)
    FROM words_in(coalesce(
             (SELECT markdown FROM latest_version(place.scope_id, place.series_id) JOIN documents USING (scope_id, id)),
             (SELECT string_agg(text, ' ') FROM turns_in(place.scope_id, place.series_id)))) AS stored
    FULL JOIN words_in(coalesce(
             sent ->> 'markdown',
             (SELECT string_agg(turn ->> 'text', ' ') FROM jsonb_array_elements(sent -> 'turns') AS turn))) AS given ON stored = given
$$;

-- The origins of which a folder is a moved or cloned copy: over half of the notes of each are the same in the other.
-- `sample` is some of the folder's `total` notes.
CREATE FUNCTION match_folder(as_agent text, scope text, origin_name text, sample jsonb, total integer)
RETURNS SETOF text LANGUAGE plpgsql STABLE AS $$
DECLARE
    agent CONSTANT agents := caller(as_agent);
    in_scope CONSTANT integer := (SELECT id FROM scopes WHERE name = scope_name(scope));
BEGIN
    PERFORM require(agent, 'write', scope_name(scope));
    RETURN QUERY
    WITH shares AS MATERIALIZED (
        SELECT other, count(DISTINCT sent ->> 'path')::float8 / jsonb_array_length(sample) AS share
        FROM jsonb_array_elements(sample) AS sent, places_of(in_scope, sent ->> 'path') AS place, origins_saying(place, sent) AS other
        WHERE other <> origin_digest(agent, origin_name) GROUP BY other
    )
    SELECT encode(other, 'hex') FROM shares
    WHERE share > 0.5 AND 2 * share * total > (
        SELECT nullif(count(DISTINCT m.series_id), 0) FROM sources AS source, memory_at(source.scope_id, source.id) AS m
        WHERE (source.scope_id, origin) = (in_scope, other) AND owned)
    ORDER BY share DESC, other LIMIT 20;
END $$;

-- A copy of a folder takes on the note that the folder gave, if its file is that note or an edit of it. From then on
-- either may update or prune it, and each is compared with what it gave last.
CREATE FUNCTION adopt_note(in_scope integer, its_origin bytea, sent jsonb) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    copied bytea;
    place paths;
BEGIN
    FOR copied IN SELECT decode(digest, 'hex') FROM jsonb_array_elements_text(nullif(sent -> 'copy_of', 'null')) AS digest LOOP
        SELECT p.* INTO place FROM places_of(in_scope, sent ->> 'path') AS p WHERE copied IN (SELECT origin FROM sources_at(p)) LIMIT 1;
        CONTINUE WHEN NOT FOUND OR NOT (copied IN (SELECT origins_saying(place, sent)) OR is_edit_of(place, sent));
        INSERT INTO sources (scope_id, id, origin, is_last, owned, pruned)
        SELECT scope_id, id, its_origin, is_last, owned, pruned FROM sources_at(place) WHERE origin = copied;
        -- A clone that is behind must not bring its older text back.
        PERFORM add_source(m, its_origin, false, false)
        FROM sources_at(place) AS source, memory_at(source.scope_id, source.id) AS m
        WHERE origin = copied AND m.kind = 'document' AND matches_record(m, sent) ORDER BY m.id DESC LIMIT 1;
        RETURN place.path;
    END LOOP;
    RETURN NULL;
END $$;

-- A cloned or renamed file takes on what another origin gave for a fact, if that includes this line. So it does not undo
-- what an agent has done since. Where no agent has, the later file wins, unless its folder is a copy. True if it took any.
CREATE FUNCTION adopt_values(write write, series bigint, its_origin bytea, sent jsonb) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    copied sources;
BEGIN
    -- The newest come first, so a file of a thousand values finds its own at once.
    IF series IS NULL OR its_origin IS NULL OR EXISTS (
        SELECT FROM (SELECT id FROM memories WHERE (scope_id, series_id) = (write.scope_id, series) ORDER BY id DESC OFFSET 0) AS m,
                    LATERAL (SELECT FROM sources WHERE (scope_id, id, origin) = (write.scope_id, m.id, its_origin) OFFSET 0) AS own)
    THEN
        RETURN false;
    END IF;
    SELECT source.* INTO copied FROM memories AS m JOIN sources AS source USING (scope_id, id)
    WHERE (m.scope_id, m.series_id) = (write.scope_id, series) AND source.dated = (sent ->> 'at' IS NOT NULL)
      AND m.at = coalesce((sent ->> 'at')::timestamptz, m.at) AND matches_record(m, sent)
    ORDER BY m.id DESC LIMIT 1;
    IF NOT FOUND OR sent ->> 'copy_of' IS NULL
       AND EXISTS (SELECT FROM value_at(write.scope_id, series, write.now) AS head JOIN sources USING (scope_id, id) WHERE owned)
       AND NOT EXISTS (SELECT FROM memories WHERE (scope_id, series_id) = (write.scope_id, series) AND retired_at IS NOT NULL)
    THEN
        RETURN false;
    END IF;
    INSERT INTO sources (scope_id, id, origin, dated, is_last, owned)
    SELECT scope_id, id, its_origin, dated, is_last, false FROM memories JOIN sources USING (scope_id, id)
    WHERE (scope_id, series_id, origin) = (write.scope_id, series, copied.origin);
    -- A clone that is behind must not bring its older value back.
    PERFORM add_source(m, its_origin, copied.dated, false) FROM memory_at(write.scope_id, copied.id) AS m
    WHERE (sent -> 'replaced_in_file')::boolean IS NOT TRUE;
    RETURN true;
END $$;

CREATE FUNCTION place_note(write write, its_origin bytea, sent jsonb) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    wanted CONSTANT text := sent ->> 'path';
    own text := (SELECT path FROM places_of(write.scope_id, wanted) AS p WHERE its_origin IN (SELECT origin FROM sources_at(p)) LIMIT 1);
    candidate text := wanted;
    number integer := 1;
BEGIN
    IF its_origin IS NULL THEN
        RETURN wanted;
    END IF;
    own := coalesce(own, adopt_note(write.scope_id, its_origin, sent));
    -- A path is free if all that it held was erased, or if an agent saved this very document there.
    WHILE own IS NULL AND EXISTS (
        SELECT FROM path_at(write.scope_id, candidate) AS p JOIN memories AS m USING (scope_id, series_id)
        WHERE m.erased_at IS NULL AND NOT (
            p.kind = 'document' AND NOT EXISTS (SELECT FROM sources_at(p))
            AND EXISTS (SELECT FROM latest_version(p.scope_id, p.series_id) AS latest WHERE matches_record(latest, sent))))
    LOOP
        number := number + 1;
        candidate := wanted || '~' || number;
    END LOOP;
    RETURN coalesce(own, candidate);
END $$;
