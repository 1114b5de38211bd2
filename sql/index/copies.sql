-- The versions of a document share their unchanged passages. One row is the original, with the text, postings and
-- vector. The others are copies, which have their own version's place, timeline and writer, so that filters,
-- neighbours and hits work on them as on any passage.

CREATE FUNCTION original_of(p passages) RETURNS SETOF passages LANGUAGE sql STABLE AS $$
    SELECT * FROM passage_at(p.scope_id, coalesce(p.original_group, p.group_id), coalesce(p.original_position, p.position))
$$;

CREATE FUNCTION text_at(in_scope integer, in_group bigint, place integer) RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT text FROM passage_at(in_scope, in_group, place));
END $$;

CREATE FUNCTION text_of(p passages) RETURNS text LANGUAGE sql STABLE
RETURN coalesce(p.text, text_at(p.scope_id, p.original_group, p.original_position));

-- The passages that a posting or a vector stands for: its own, and those of its copies that this read could see.
CREATE FUNCTION passages_indexed_at(in_scope integer, in_group bigint, place integer, filters filters)
RETURNS SETOF passages LANGUAGE sql STABLE AS $$
    SELECT p.* FROM passage_at(in_scope, in_group, place) AS original, LATERAL (
        SELECT original.*
        UNION ALL
        SELECT * FROM passages
        WHERE original.kind = 'document' AND (scope_id, original_group, original_position) = (in_scope, in_group, place)
          AND end_of(holds) >= CASE WHEN filters.include_history OR original.partition = enum_last(original.partition)  -- aliases
                                    THEN '-infinity' ELSE filters.instant END) AS p
$$;

CREATE FUNCTION content_digest(p passages) RETURNS text LANGUAGE sql STABLE
RETURN md5(ROW(p.context, p.text, p.is_first)::text);

-- If these are a document version's passages, it makes a copy of each that the version before also has.
CREATE FUNCTION with_copies(in_scope integer, derived passages[]) RETURNS passages[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    version CONSTANT bigint := (derived[1]).memory_id;
    previous bigint;
BEGIN
    IF (derived[1]).kind = 'document' THEN
        SELECT earlier.id INTO previous FROM memory_at(in_scope, version) AS m, memories AS earlier
        WHERE (earlier.scope_id, earlier.series_id) = (in_scope, m.series_id) AND earlier.id < version
          AND earlier.erased_at IS NULL
        ORDER BY earlier.id DESC LIMIT 1;
    END IF;
    IF previous IS NULL THEN
        RETURN derived;
    END IF;
    -- A full join can only be planned as a hash or a merge, however few rows the planner expects.
    RETURN ARRAY(
        WITH before AS (
            SELECT o.group_id, o.position, content_digest(o) AS digest,
                   row_number() OVER (PARTITION BY content_digest(o) ORDER BY p.position) AS occurrence
            FROM passages AS p, original_of(p) AS o
            WHERE (p.scope_id, p.memory_id) = (in_scope, previous) AND o.group_id <> version
        ), after AS (
            SELECT p, content_digest(p) AS digest,
                   row_number() OVER (PARTITION BY content_digest(p) ORDER BY p.position) AS occurrence
            FROM unnest(derived) AS p
        )
        SELECT CASE WHEN before.group_id IS NULL THEN p ELSE jsonb_populate_record(p, jsonb_build_object(
                   'original_group', before.group_id, 'original_position', before.position,
                   'text', NULL, 'partition', NULL, 'terms', '{}', 'frequencies', '{}')) END
        FROM after FULL JOIN before USING (digest, occurrence)
        WHERE coalesce((p).position, 0) > 0 ORDER BY (p).position);
END $$;

-- Before originals go, the newest copy of each takes its place, unless it belongs to a memory that is going too.
CREATE FUNCTION promote_copies(in_scope integer, leaving passages[], leaving_ids bigint[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    old passages;
    new passages;
    promoted passages[];
BEGIN
    FOR old IN SELECT * FROM unnest(leaving) WHERE kind = 'document' AND original_group IS NULL LOOP
        UPDATE passages
        SET (original_group, original_position, text, partition, terms, frequencies)
          = (NULL, NULL, old.text, old.partition, old.terms, old.frequencies)
        WHERE ctid = (SELECT ctid FROM passages
                      WHERE (scope_id, original_group, original_position) = (in_scope, old.group_id, old.position)
                        AND memory_id <> ALL (leaving_ids)
                      ORDER BY group_id + 0 DESC LIMIT 1)
        RETURNING * INTO new;
        CONTINUE WHEN NOT FOUND;
        UPDATE passages SET (original_group, original_position) = (new.group_id, new.position)
        WHERE (scope_id, original_group, original_position) = (in_scope, old.group_id, old.position);
        INSERT INTO embeddings (scope_id, model_id, group_id, position, partition, embedding)
        SELECT in_scope, model_id, new.group_id, new.position, new.partition, embedding FROM embeddings
        WHERE (scope_id, group_id, position) = (in_scope, old.group_id, old.position);
        promoted := promoted || new;
    END LOOP;
    IF promoted IS NOT NULL THEN
        -- They may have taken over terms that a rebuild has yet to reach.
        UPDATE jobs SET last_id = greatest(last_id, (SELECT max(memory_id) FROM unnest(promoted)))
        WHERE (scope_id, memory_id, kind) = (in_scope, 0, 'rebuild_text') AND due_at IS NOT NULL;
        PERFORM add_postings(in_scope, promoted);
        PERFORM queue_work(in_scope, promoted);
        PERFORM repartition(in_scope, promoted);
    END IF;
END $$;
