-- The job `rebuild_text` derives passages, postings and dates again from what was said, a batch at a time. Each batch
-- commits with its scope's progress, so a kill loses nothing. It takes no lease, because a batch is cheap to repeat.

-- Memories saved from now on need no rebuild.
CREATE FUNCTION restart_text_rebuild(scope_ids integer[]) RETURNS void LANGUAGE sql AS $$
    INSERT INTO jobs (scope_id, kind, last_id) SELECT unnest(scope_ids), 'rebuild_text', nextval('memories_id_seq')
    ON CONFLICT ON CONSTRAINT jobs_pkey DO UPDATE SET (due_at, done_through, last_id) = (now(), 0, excluded.last_id)
$$;

-- Scopes that an unfinished rebuild already covers keep their progress, unless it is restarted.
CREATE FUNCTION queue_text_rebuild(as_agent text, scope text, restart boolean) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    readable CONSTANT integer[] := readable_scopes(caller(as_agent), scope);
    -- Waits for a user's erasure, and then leaves that scope out.
    scope_ids CONSTANT integer[] := ARRAY(SELECT id FROM scopes WHERE id = ANY (readable) ORDER BY name FOR KEY SHARE);
BEGIN
    PERFORM restart_text_rebuild(CASE WHEN restart OR NOT has_jobs('{rebuild_text}', scope_ids) THEN scope_ids ELSE ARRAY(
        SELECT id FROM unnest(scope_ids) AS id
        WHERE NOT EXISTS (SELECT FROM jobs WHERE (scope_id, memory_id, kind) = (id, 0, 'rebuild_text'))) END);
END $$;

-- How many memories are still to do, for a progress bar.
CREATE FUNCTION text_rebuild_backlog() RETURNS bigint LANGUAGE sql STABLE
RETURN (SELECT count(*) FROM jobs AS job JOIN memories AS m USING (scope_id)
        WHERE job.kind = 'rebuild_text' AND due_at IS NOT NULL AND m.id > done_through AND m.id <= last_id);

-- The next memories of one scope, for the service to cut. A batch ends with the text that passes `characters`.
CREATE FUNCTION claim_text_batch(after_scope integer) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    -- A scope's writers wait for each batch.
    at_most CONSTANT integer := 100;
    characters integer := 50000;
    rebuild CONSTANT jobs := (SELECT claim_jobs('rebuild_text', after_scope, at_most => 1));
    through bigint := rebuild.last_id;
    memory record;
    texts jsonb[] := '{}';
BEGIN
    IF rebuild.scope_id IS NULL THEN
        RETURN NULL;
    END IF;
    FOR memory IN
        SELECT d.memory_id, d.kind, d.session_date, d.note_path AS path, d.subject, d.predicate, d.object, d.text
        FROM (SELECT id FROM memories
              WHERE scope_id = rebuild.scope_id AND id > rebuild.done_through AND id <= rebuild.last_id
                AND kind <> 'conversation' AND erased_at IS NULL ORDER BY id LIMIT at_most) AS m,
             details_at(rebuild.scope_id, m.id) AS d
        ORDER BY m.id
    LOOP
        texts := texts || to_jsonb(memory);
        characters := characters - length(concat(memory.object, memory.text));
        IF characters <= 0 OR cardinality(texts) = at_most THEN
            through := memory.memory_id;
            EXIT;
        END IF;
    END LOOP;
    RETURN to_jsonb(rebuild) || jsonb_build_object('through', through, 'memories', cardinality(texts), 'input', texts);
END $$;

-- If a turn now has more or fewer passages, the rest of its day must move. These are those turns, cut as they are.
CREATE FUNCTION displaced_turns(in_scope integer, old passages[], new passages[]) RETURNS split_memory[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        WITH before AS (SELECT group_id, max(position) AS last_position FROM unnest(old) WHERE kind = 'turn' GROUP BY group_id),
             after AS (SELECT group_id, max(position) AS last_position, max(memory_id) AS last_id
                       FROM unnest(new) GROUP BY group_id)
        SELECT (p.memory_id,
                jsonb_agg(jsonb_build_object('text', p.text, 'context', p.context, 'dates', p.dates) ORDER BY p.position),
                gap_before(in_scope, p.memory_id))::split_memory
        FROM after LEFT JOIN before USING (group_id), LATERAL (
            SELECT * FROM passages WHERE (scope_id, group_id) = (in_scope, after.group_id) OFFSET 0) AS p
        WHERE after.last_position IS DISTINCT FROM before.last_position AND p.memory_id > after.last_id
        GROUP BY p.memory_id);
END $$;

-- A passage with the same text in the same place is updated, so its vector stays in its HNSW graph. One that only
-- moved takes its vector along. Only new text is embedded.
CREATE FUNCTION replace_passages(in_scope integer, old passages[], new passages[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    arriving passages[];
    leaving passages[];
    vectors embeddings[];
    stored passages[];
BEGIN
    SELECT array_agg(n) FILTER (WHERE n.position > 0), array_agg(o) FILTER (WHERE o.position > 0) INTO arriving, leaving
    FROM unnest(old) AS o FULL JOIN unnest(new) AS n USING (group_id, position)
    WHERE (content_digest(o), o.original_group, o.original_position)
          IS DISTINCT FROM (content_digest(n), n.original_group, n.original_position);
    vectors := ARRAY(
        WITH known AS (
            SELECT DISTINCT ON (1, 2) l.group_id, md5(embedded_text(o)) AS digest, o.group_id AS from_group, o.position
            FROM unnest(leaving) AS l, original_of(l) AS o
        ), paired AS MATERIALIZED (
            SELECT n.group_id, n.position, n.partition, known.from_group, known.position AS from_position
            FROM unnest(arriving) AS n FULL JOIN known ON (known.group_id, known.digest) = (n.group_id, md5(embedded_text(n)))
        )
        SELECT ROW(in_scope, e.model_id, n.group_id, n.position, n.partition, false, e.embedding)::embeddings
        FROM paired AS n, LATERAL (
            SELECT * FROM embeddings WHERE (scope_id, group_id, position) = (in_scope, from_group, from_position) OFFSET 0) AS e
        WHERE n.partition IS NOT NULL);

    PERFORM promote_copies(in_scope, leaving, '{}');
    PERFORM remove_postings(in_scope, old);
    DELETE FROM passages WHERE ctid = ANY (ARRAY(
        SELECT (SELECT ctid FROM passages WHERE (scope_id, group_id, position) = (in_scope, l.group_id, l.position))
        FROM unnest(leaving) AS l));
    WITH written AS (
        INSERT INTO passages SELECT * FROM unnest(new)
        ON CONFLICT (scope_id, group_id, position) DO UPDATE
        SET (memory_id, valid_from, holds, writer_id, retired, has_relations, is_last, has_question, length, speaker,
             refers_to, dates, terms, frequencies, voice, has_name, status)
          = (excluded.memory_id, excluded.valid_from, excluded.holds, excluded.writer_id, excluded.retired,
             excluded.has_relations, excluded.is_last, excluded.has_question, excluded.length, excluded.speaker,
             excluded.refers_to, excluded.dates, excluded.terms, excluded.frequencies, excluded.voice, excluded.has_name,
             excluded.status)
        RETURNING passages AS passage
    )
    SELECT array_agg(passage) INTO stored FROM written;
    PERFORM add_postings(in_scope, stored);
    INSERT INTO embeddings SELECT * FROM unnest(vectors);
    PERFORM queue_work(in_scope, arriving);
    PERFORM repartition(in_scope, stored || leaving);
END $$;

-- Gives these memories new passages. Those of one group must be consecutive.
CREATE FUNCTION recut(in_scope integer, split split_memory[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    part split_memory[];
    displaced split_memory[];
    old passages[];
    new passages[];
BEGIN
    FOR part IN SELECT * FROM in_indexing_order(in_scope, split) LOOP
        old := ARRAY(SELECT p FROM passages_of(in_scope, ARRAY(SELECT memory_id FROM unnest(part))) AS p);
        new := derive_passages(in_scope, part);
        displaced := displaced_turns(in_scope, old, new);
        IF cardinality(displaced) > 0 THEN
            old := old || ARRAY(SELECT p FROM passages_of(in_scope, ARRAY(SELECT memory_id FROM unnest(displaced))) AS p);
            new := derive_passages(in_scope, part || displaced);
        END IF;
        PERFORM replace_passages(in_scope, old, with_copies(in_scope, new));
    END LOOP;
END $$;

-- `cut` is [{memory_id, passages}] for the batch that was claimed. Whatever was erased meanwhile is left out.
CREATE FUNCTION finish_text_batch(claimed jsonb, cut jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    in_scope CONSTANT integer := claimed ->> 'scope_id';
    job jobs;
    split split_memory[];
BEGIN
    UPDATE scopes SET last_change = last_change WHERE id = in_scope;
    job := reclaim_job(claimed);
    IF job.scope_id IS NULL THEN
        RETURN;
    END IF;
    PERFORM finish_job(job, (claimed ->> 'through')::bigint);
    split := ARRAY(
        SELECT (m.id, s.passages, gap_before(in_scope, m.id))::split_memory
        FROM jsonb_populate_recordset(NULL::split_memory, cut) AS s, memory_at(in_scope, s.memory_id) AS m
        WHERE m.erased_at IS NULL);
    PERFORM recut(in_scope, split);
    -- Once a rebuild is done, no passage has an earlier language's terms. The new ones may show other memories to be alike.
    UPDATE scopes SET earlier_languages = '{}'
    WHERE id = in_scope AND earlier_languages <> '{}' AND NOT has_jobs('{rebuild_text}', ARRAY[in_scope]);
    INSERT INTO jobs (scope_id, kind, memory_id)
    SELECT scope_id, 'compare', id FROM memories
    WHERE FOUND AND scope_id = in_scope AND kind IN ('fact', 'entry') AND erased_at IS NULL
    ON CONFLICT ON CONSTRAINT jobs_pkey DO UPDATE SET due_at = now();
END $$;
