-- sql/schema.sql describes the tables and indexes that this leaves.

SET LOCAL search_path = memory_private;

------------------------------------------------------------------------------------------ Jobs

CREATE TABLE jobs (
    scope_id     integer NOT NULL REFERENCES scopes ON DELETE CASCADE,
    kind         text NOT NULL,
    memory_id    bigint NOT NULL DEFAULT 0,
    other_id     bigint NOT NULL DEFAULT 0,
    due_at       timestamptz DEFAULT now(),
    done_through bigint NOT NULL DEFAULT 0,
    last_id      bigint NOT NULL DEFAULT 0,
    attempts     integer NOT NULL DEFAULT 0,
    bad_answers  integer NOT NULL DEFAULT 0,
    given_up     integer NOT NULL DEFAULT 0,
    PRIMARY KEY (scope_id, memory_id, kind, other_id)
) WITH (autovacuum_vacuum_scale_factor = 0.01, autovacuum_vacuum_threshold = 1000);
ALTER TABLE jobs ALTER scope_id SET (n_distinct = 1);

INSERT INTO jobs (scope_id, kind, memory_id, due_at)
SELECT scope_id, 'compare', memory_id, CASE WHEN NOT by_words THEN now() END FROM pending_comparisons;

-- Turns and a fact's earlier values are now compared too. Each is found from the fact or entry that it may bear on.
INSERT INTO jobs (scope_id, kind, memory_id)
SELECT scope_id, 'compare', id FROM memories AS m
WHERE kind IN ('fact', 'entry') AND erased_at IS NULL
  AND (kind = 'fact' AND id <> series_id OR scope_id IN (SELECT scope_id FROM turns))
ON CONFLICT DO NOTHING;

-- Every pair is classified before anyone sees it again, the judge included.
INSERT INTO jobs (scope_id, kind, memory_id, other_id) SELECT scope_id, 'classify', newer_id, older_id FROM similar_pairs;

INSERT INTO jobs (scope_id, kind, memory_id, due_at, done_through, last_id, attempts, bad_answers, given_up)
SELECT scope_id, 'distil', conversation_id, due_at, done_through,
       (SELECT max(id) FROM memories WHERE (scope_id, series_id) = (d.scope_id, d.conversation_id)), calls, bad_answers, given_up
FROM distillations AS d;

INSERT INTO jobs (scope_id, kind, due_at, done_through, last_id)
SELECT scope_id, 'rebuild_text', CASE WHEN done_through < last_id THEN now() END, done_through, last_id FROM text_rebuilds;

DROP TABLE pending_comparisons, distillations, text_rebuilds;
ALTER TABLE similar_pairs DROP judge_at, DROP judge_calls, DROP bad_answers;

CREATE INDEX jobs_due ON jobs (kind, scope_id, due_at, memory_id) WHERE due_at IS NOT NULL;
CREATE INDEX jobs_by_other ON jobs (scope_id, other_id) WHERE other_id <> 0;
CREATE INDEX jobs_awaiting_vectors ON jobs (scope_id, memory_id) WHERE kind = 'compare' AND due_at IS NULL;
CREATE INDEX jobs_given_up ON jobs (scope_id) WHERE given_up > 0;

ALTER TABLE chat_workers DROP day, DROP calls, ADD model text, ADD daily_calls integer, ADD seen_at timestamptz;
CREATE TABLE model_calls (
    scope_id      integer NOT NULL REFERENCES scopes ON DELETE CASCADE,
    day           date NOT NULL,
    worker        text NOT NULL,
    calls         integer NOT NULL,
    input_tokens  bigint NOT NULL DEFAULT 0,
    output_tokens bigint NOT NULL DEFAULT 0,
    PRIMARY KEY (scope_id, day, worker)
);

------------------------------------------------------------------------------------------ Sources

CREATE TABLE sources (
    scope_id integer NOT NULL,
    id       bigint NOT NULL,
    origin   bytea NOT NULL,
    dated    boolean NOT NULL DEFAULT false,
    is_last  boolean NOT NULL DEFAULT false,
    owned    boolean NOT NULL DEFAULT true,
    pruned   boolean NOT NULL DEFAULT false,
    PRIMARY KEY (scope_id, id, origin, dated),
    FOREIGN KEY (scope_id, id) REFERENCES memories ON DELETE CASCADE
);
ALTER TABLE sources ALTER scope_id SET (n_distinct = 1), ALTER origin SET STATISTICS 0;

-- `imported` held an origin's digest on what it saved, and the digest of that on a note or undated value that it found
-- already there. A row does not say which it is, so it is carried over as both: the wrong reading matches no origin.
-- An empty digest marked an import that was erased, and so was the last of whichever origin gave it.
INSERT INTO sources (scope_id, id, origin, dated, is_last, owned, pruned)
SELECT scope_id, id, origin, dated,
       kind NOT IN ('conversation', 'turn') AND id = max(id) OVER (PARTITION BY scope_id, series_id, stated_at, origin)
                                            AND id > coalesce(last_erased, 0),
       owned, pruned
FROM (SELECT scope_id, id, kind, series_id, erased_at, reading.*, stated_at IS NOT NULL AS dated,
             max(id) FILTER (WHERE mark.origin = '' AND owned) OVER (PARTITION BY scope_id, series_id, stated_at) AS last_erased
      FROM imported AS mark JOIN memories USING (scope_id, id), LATERAL (
          SELECT sha256(mark.origin), CASE kind WHEN 'fact' THEN nullif(at, saved_at) END, true, mark.pruned
          UNION ALL
          SELECT mark.origin, NULL, false, false WHERE kind IN ('document', 'fact')
      ) AS reading (origin, stated_at, owned, pruned)) AS readings
WHERE erased_at IS NULL
ORDER BY owned DESC  -- An origin may have both saved a memory and found it again.
ON CONFLICT (scope_id, id, origin, dated) DO NOTHING;
DROP TABLE imported;

CREATE INDEX sources_by_origin ON sources (scope_id, origin, id) WHERE owned;

------------------------------------------------------------------------------------------ Links

ALTER TABLE rulings RENAME TO links;
ALTER TABLE links RENAME memory_id TO newer_id;
ALTER TABLE links RENAME other_id TO older_id;
ALTER INDEX rulings_pkey RENAME TO links_pkey;
ALTER INDEX rulings_by_other RENAME TO links_by_older;
ALTER TABLE links
    DROP CONSTRAINT rulings_relation_check,
    ADD CHECK (relation IN ('replaces', 'repeats', 'coexists', 'corrects', 'conflicts', 'settles', 'answers', 'proposes', 'forgets', 'reopens'));
CREATE INDEX links_proposed ON links (scope_id, newer_id) WHERE relation IN ('proposes', 'forgets', 'answers');

-- A ruling against a document or a turn only ever corrected it.
UPDATE links SET relation = 'corrects' FROM memories AS older
WHERE (older.scope_id, older.id) = (links.scope_id, links.older_id) AND older.kind IN ('document', 'turn');

INSERT INTO links (scope_id, newer_id, older_id, relation, writer_id, at, saved_at)
SELECT scope_id, m.id, older_id, relation, m.writer_id, m.at, m.saved_at
FROM (SELECT scope_id, series_id, corrected_id, 'corrects' FROM corrections
      UNION ALL
      SELECT scope_id, fact_id, replaced_id, 'conflicts' FROM conflicts) AS link (scope_id, id, older_id, relation)
JOIN memories AS m USING (scope_id, id)
ON CONFLICT DO NOTHING;

-- A settlement has its link already, under this very key. Any other closed conflict was answered by the overruled agent.
INSERT INTO links (scope_id, newer_id, older_id, relation, writer_id, at, saved_at)
SELECT c.scope_id, c.fact_id, c.replaced_id, 'answers', older.writer_id, c.settled_at, c.settled_at
FROM conflicts AS c JOIN memories AS older ON (older.scope_id, older.id) = (c.scope_id, c.replaced_id)
WHERE c.settled_at IS NOT NULL
ON CONFLICT DO NOTHING;

DROP TABLE corrections, conflicts;

ALTER TABLE memories ADD is_added boolean CHECK (is_added);

------------------------------------------------------------------------------------------ The timeline's cache

-- sql/timeline/cache.sql fills both of these from the view `timeline`.
DROP TABLE current_periods;
DELETE FROM count_steps;

CREATE TABLE timeline_cache (
    scope_id      integer NOT NULL,
    kind          kind NOT NULL,
    id            bigint NOT NULL,
    valid_from    timestamptz NOT NULL,
    session_date  date,
    retired       boolean NOT NULL,
    is_counted    boolean NOT NULL,
    is_linked     boolean NOT NULL,
    may_be_apart  boolean NOT NULL,
    is_live       boolean NOT NULL,
    holds         tstzmultirange NOT NULL,
    changes_at    timestamptz,
    chain_id      bigint,
    unreplaced    tstzmultirange,
    disputed      tstzmultirange,
    repeats_id    bigint,
    repeats_since timestamptz,
    is_repeated   boolean NOT NULL DEFAULT false,
    PRIMARY KEY (scope_id, id),
    FOREIGN KEY (scope_id, id) REFERENCES memories ON DELETE CASCADE
);
ALTER TABLE timeline_cache ALTER scope_id SET (n_distinct = 1);
CREATE INDEX timeline_cache_latest ON timeline_cache (scope_id, kind, session_date, id)
    WHERE kind IN ('fact', 'entry') AND is_live AND NOT is_repeated;
CREATE INDEX timeline_cache_listed ON timeline_cache (scope_id, id) WHERE is_live AND kind <> 'turn';
CREATE INDEX timeline_cache_due ON timeline_cache (scope_id, changes_at) WHERE changes_at IS NOT NULL;
CREATE INDEX timeline_cache_by_chain ON timeline_cache
    (scope_id, chain_id, (CASE WHEN upper_inf(unreplaced) THEN 'infinity' ELSE coalesce(upper(unreplaced), '-infinity') END))
    WHERE chain_id IS NOT NULL;
CREATE INDEX timeline_cache_disputed ON timeline_cache
    (scope_id, chain_id, (CASE WHEN upper_inf(disputed) THEN 'infinity' ELSE coalesce(upper(disputed), '-infinity') END))
    WHERE disputed IS NOT NULL;
CREATE INDEX timeline_cache_apart ON timeline_cache (scope_id, chain_id) WHERE may_be_apart;
CREATE INDEX timeline_cache_by_repeats ON timeline_cache (scope_id, repeats_id, valid_from, id) WHERE repeats_id IS NOT NULL;
CREATE INDEX timeline_cache_ruled_repeats ON timeline_cache (scope_id, repeats_id, repeats_since) WHERE repeats_since IS NOT NULL;

ALTER TABLE similar_pairs
    ALTER likeness DROP NOT NULL, ADD newer_ends_at timestamptz NOT NULL DEFAULT 'infinity',
    ADD relation text CHECK (relation IN ('replaces', 'repeats', 'coexists')), ADD confidence real,
    ADD dismissed boolean NOT NULL DEFAULT false;
UPDATE similar_pairs AS pair SET likeness = least(1, likeness / 0.4) * likeness / (
    SELECT max(likeness) FROM similar_pairs WHERE (scope_id, newer_id) = (pair.scope_id, pair.newer_id));
CREATE INDEX similar_pairs_by_confidence ON similar_pairs (scope_id, confidence, newer_id, older_id) WHERE likeness IS NOT NULL;
DROP INDEX similar_pairs_by_older;
CREATE INDEX similar_pairs_by_older ON similar_pairs (scope_id, older_id, newer_ends_at);

------------------------------------------------------------------------------------------ What is lasting

ALTER TABLE memories ADD lasting boolean;
CREATE INDEX memories_lasting ON memories (scope_id, id) WHERE lasting;

SELECT set_config('search_path', 'memory_private, ' || extnamespace::regnamespace, true) FROM pg_extension WHERE extname = 'vector';
CREATE TABLE lasting_guesses (
    scope_id   integer NOT NULL,
    group_id   bigint NOT NULL,
    position   integer NOT NULL,
    id         bigint GENERATED BY DEFAULT AS IDENTITY,
    confidence real NOT NULL,
    start      integer,
    length     integer,
    saying     bigint,
    said_at    timestamptz,
    embedding  halfvec,
    overturns  bigint[],
    PRIMARY KEY (scope_id, group_id, position, id),
    FOREIGN KEY (scope_id, group_id, position) REFERENCES passages ON DELETE CASCADE
);
CREATE INDEX lasting_guesses_by_confidence ON lasting_guesses (scope_id, confidence, id) WHERE confidence IS NOT NULL;
CREATE INDEX lasting_guesses_by_saying ON lasting_guesses (scope_id, saying, said_at, id) WHERE saying IS NOT NULL;
CREATE INDEX lasting_guesses_latest ON lasting_guesses (scope_id, id) WHERE embedding IS NOT NULL;
ALTER TABLE lasting_guesses ALTER scope_id SET (n_distinct = 1), ALTER embedding SET STATISTICS 0;
SET LOCAL search_path = memory_private;

-- The job itself passes over a turn that is no person's, and a document that is no rules file.
INSERT INTO jobs (scope_id, kind, memory_id)
SELECT scope_id, 'lasting', memory_id FROM passages
WHERE is_first AND speaker IS DISTINCT FROM 'assistant' AND (kind <> 'document' OR (scope_id, memory_id) IN (
    SELECT scope_id, id FROM memories JOIN paths USING (scope_id, series_id)
    WHERE path ~* 'agent|claude|gemini|instructions|conventions|rules|contributing|style|standards|guidelines'));

------------------------------------------------------------------------------------------ Files

ALTER TABLE facts ADD paths text[], ALTER paths SET STATISTICS 0;
ALTER TABLE entries ADD paths text[], ALTER paths SET STATISTICS 0;
-- Revision 0002 updates these tables and then indexes them, and Postgres keeps such an index from the transaction that
-- made it. A rewrite frees it. Otherwise an upgrade from 0.1.0 would compare each entry with every other.
CLUSTER facts USING facts_pkey;
CLUSTER entries USING entries_pkey;
ALTER TABLE facts SET WITHOUT CLUSTER;
ALTER TABLE entries SET WITHOUT CLUSTER;

-- sql/index/paths.sql fills it.
CREATE TABLE file_ties (
    scope_id   integer NOT NULL,
    id         bigint NOT NULL,
    glob       text COLLATE "C" NOT NULL,
    anchor     text COLLATE "C" NOT NULL,
    regex      text NOT NULL,
    is_given   boolean NOT NULL,
    is_certain boolean NOT NULL,
    PRIMARY KEY (scope_id, id, glob),
    FOREIGN KEY (scope_id, id) REFERENCES memories ON DELETE CASCADE
);
ALTER TABLE file_ties ALTER scope_id SET (n_distinct = 1),
                      ALTER glob SET STATISTICS 0, ALTER anchor SET STATISTICS 0, ALTER regex SET STATISTICS 0;
CREATE INDEX file_ties_by_anchor ON file_ties (scope_id, anchor, is_given, id) WHERE anchor IS NOT NULL;

------------------------------------------------------------------------------------------ Settings

ALTER TABLE scopes ADD chosen jsonb, ALTER chosen SET STATISTICS 0, ADD judge boolean NOT NULL DEFAULT false,
                   ADD mask boolean NOT NULL DEFAULT true, ADD keep_turns_days integer, ADD max_passages bigint;
UPDATE scopes SET chosen = jsonb_strip_nulls(jsonb_build_object('language', nullif(language, 'english'), 'distil', nullif(distil, false)))
WHERE distil OR language <> 'english';
CREATE INDEX scopes_by_prefix ON scopes (name COLLATE "C");
CREATE INDEX memories_by_age ON memories (scope_id, least(at, saved_at)) WHERE kind = 'turn' AND erased_at IS NULL AND least(at, saved_at) IS NOT NULL;

CREATE TABLE prefix_settings (
    pattern text COLLATE "C" PRIMARY KEY,
    chosen  jsonb NOT NULL
);
ALTER TABLE prefix_settings ALTER pattern SET STATISTICS 0, ALTER chosen SET STATISTICS 0;

------------------------------------------------------------------------------------------ Keys and OAuth

DROP INDEX agent_keys_by_scope;
CREATE INDEX agent_keys_by_scope ON agent_keys (scope text_pattern_ops);
ALTER TABLE agents ADD only_rights jsonb CHECK (only_rights IS NULL);
ALTER TABLE agent_keys ADD purpose text CHECK (purpose IN ('link', 'consent')),
                       ADD parent_id text COLLATE "C" REFERENCES agent_keys ON DELETE CASCADE,
                       ADD label text, ADD last_used_at timestamptz;
CREATE INDEX agent_keys_by_parent ON agent_keys (parent_id) WHERE parent_id IS NOT NULL;

CREATE TABLE consents (
    key_id           text COLLATE "C" PRIMARY KEY REFERENCES agent_keys ON DELETE CASCADE,
    approver_id      integer NOT NULL REFERENCES agents,
    may_erase        boolean NOT NULL,
    client_hash      bytea NOT NULL,
    client_name      text NOT NULL,
    resource         text NOT NULL,
    redirect_uri     text,
    code_challenge   text NOT NULL,
    code_hash        bytea NOT NULL UNIQUE,
    family_hash      bytea UNIQUE,
    refresh_hash     bytea,
    token_expires_at timestamptz
);

CREATE TABLE consent_scopes (
    key_id    text COLLATE "C" NOT NULL REFERENCES consents ON DELETE CASCADE,
    pattern   text NOT NULL,
    may_write boolean NOT NULL,
    PRIMARY KEY (key_id, pattern)
);
CREATE INDEX consent_scopes_by_pattern ON consent_scopes (pattern text_pattern_ops);
ALTER TABLE consent_scopes ALTER pattern SET STATISTICS 0;

------------------------------------------------------------------------------------------ Erasures

CREATE TABLE erasures (
    mark  bytea PRIMARY KEY,
    until timestamptz NOT NULL
);
CREATE TABLE erasure_key (secret bytea PRIMARY KEY);
ALTER TABLE erasure_key ALTER secret SET STATISTICS 0;
INSERT INTO erasure_key VALUES (uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid()));

-- The words of what is already erased are gone, so only its ids can be recorded. This is id_mark().
INSERT INTO erasures SELECT substr(sha256(convert_to(public_id, 'UTF8')), 1, 16), erased_at FROM memories WHERE erased_at IS NOT NULL;

------------------------------------------------------------------------------------------ Passages

-- This is right for all but those with links, which the filling of the cache then corrects.
DROP INDEX passages_by_original, passages_by_start;
ALTER TABLE passages ALTER valid_to TYPE tstzmultirange USING CASE WHEN retired THEN '{}' ELSE tstzmultirange(
    tstzrange(valid_from, nullif(greatest(valid_from, least(valid_to, expires_at)), 'infinity'))) END;
ALTER TABLE passages RENAME valid_to TO holds;
ALTER TABLE passages DROP expires_at, ADD status text;
CREATE INDEX passages_latest ON passages
    (scope_id, kind, coalesce(session_date, (valid_from AT TIME ZONE 'UTC')::date), group_id) WHERE kind IN ('turn', 'document') AND is_first;
CREATE INDEX passages_by_start ON passages (scope_id, partition, valid_from) WHERE valid_from IS NOT NULL;
CREATE INDEX passages_by_original ON passages
    (scope_id, original_group, original_position,
     (CASE WHEN upper_inf(holds) THEN 'infinity' ELSE coalesce(upper(holds), '-infinity') END))
    WHERE original_group IS NOT NULL;

-- A new value cannot be used before this transaction commits, so a text rebuild moves the passages there.
-- It also moves what has expired to history, and reads the status of documents that may be superseded.
ALTER TYPE index_partition ADD VALUE 'aliases';
INSERT INTO jobs (scope_id, kind, last_id)
SELECT id, 'rebuild_text', nextval('memories_id_seq') FROM scopes
WHERE id IN (SELECT scope_id FROM passages WHERE has_relations AND kind IN ('fact', 'entry')
             UNION SELECT scope_id FROM memories WHERE expires_at IS NOT NULL
             UNION SELECT scope_id FROM documents WHERE markdown ~* 'super[sc]eded|deprecated|obsolete|replaced'
             -- And it takes base64 out of the index, and tells a comment from code.
             UNION SELECT scope_id FROM passages WHERE text ~ ';base64,|[A-Za-z0-9+/_-]{60}|<!--|%%')
ON CONFLICT ON CONSTRAINT jobs_pkey DO UPDATE SET (due_at, done_through, last_id) = (now(), 0, excluded.last_id);
