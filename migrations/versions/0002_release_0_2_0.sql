SET LOCAL search_path = memory_private;

------------------------------------------------------------------------------------------ Names

ALTER TYPE shelf RENAME TO index_partition;
ALTER TABLE passages RENAME shelf TO partition;
ALTER TABLE embeddings RENAME shelf TO partition;
ALTER TABLE graphs RENAME shelf TO partition;
ALTER TABLE passages RENAME amended TO has_relations;
ALTER TABLE passages RENAME asks TO has_question;
ALTER TABLE vocabulary RENAME holders TO document_frequency;

------------------------------------------------------------------------------------------ Writes

-- Writes insert whole rows, so new_public_id() makes it.
ALTER TABLE memories ALTER public_id DROP DEFAULT;

-- `content` is a digest of what was sent. It is NULL if that was erased, or sent before this revision.
ALTER TABLE requests ADD content bytea, ADD saved_at timestamptz NOT NULL DEFAULT now();
ALTER TABLE requests ALTER content SET STATISTICS 0, ALTER outcome SET STATISTICS 0;
-- For those past their retention.
CREATE INDEX requests_by_age ON requests (scope_id, saved_at);

-- For the versions and rewordings that were given a time of their own, which may be out of order.
CREATE INDEX memories_dated ON memories (scope_id, series_id, id) INCLUDE (at)
    WHERE kind IN ('entry', 'document') AND at <> saved_at;

-- True for an imported entry or turn whose file gave no date. It has the day of the import, from which "yesterday"
-- must not be counted.
ALTER TABLE memories ADD undated boolean;
UPDATE memories AS m SET undated = true
WHERE kind IN ('entry', 'turn') AND at = saved_at AND EXISTS (SELECT FROM imported WHERE (scope_id, id) = (m.scope_id, m.id));

-- For a path in either Unicode form, and for `path_prefix`. Two that differ only in form may already be stored, so it
-- is not unique.
CREATE INDEX paths_by_normal_form ON paths (scope_id, normalize(path) text_pattern_ops);
ALTER INDEX paths_by_normal_form ALTER 2 SET STATISTICS 0;

------------------------------------------------------------------------------------------ Passages

-- A passage that a document's earlier version also has is a copy. It names its original, and has no text, terms,
-- partition, postings or vector of its own. So an edit costs about what it changed.
ALTER TABLE passages ADD original_group bigint, ADD original_position integer,
                     ALTER text DROP NOT NULL, ALTER partition DROP NOT NULL;
-- For an original's copies, or just the current one.
CREATE INDEX passages_by_original ON passages (scope_id, original_group, original_position, valid_to)
    WHERE original_group IS NOT NULL;

-- For ranking a turn. They are NULL in other passages, and until the text rebuild that is queued below.
CREATE TYPE voice AS ENUM ('asks', 'reports');
ALTER TABLE passages ADD voice voice, ADD has_name boolean;

-- For a search whose filters pass few passages. Equal keys share an entry, so these are small.
-- Every row meets their predicates, which keep the planner from choosing them for a statement without such a filter.
CREATE INDEX passages_by_writer ON passages (scope_id, kind, writer_id) WHERE kind IS NOT NULL OR writer_id IS NOT NULL;
CREATE INDEX passages_by_start ON passages (scope_id, valid_from) WHERE valid_from IS NOT NULL;

------------------------------------------------------------------------------------------ Postings

-- A term's postings, in blocks of a few dozen: a row and an index entry for each would take five times the space.
-- A block has those from its first_group and first_position up to the next block's, with one element of each array
-- for each. There is no foreign key, so whatever deletes a passage must remove its postings.
CREATE TABLE posting_blocks (
    scope_id       integer NOT NULL,
    partition      index_partition NOT NULL,
    first_group    bigint NOT NULL,
    first_position integer NOT NULL,
    term           text COLLATE "C" NOT NULL,
    group_ids      bigint[] NOT NULL,
    positions      integer[] NOT NULL,
    frequencies    smallint[] NOT NULL,
    lengths        smallint[] NOT NULL,
    are_turns      boolean[] NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0.02);
ALTER TABLE posting_blocks
    ALTER scope_id SET (n_distinct = 1), ALTER term SET STATISTICS 0, ALTER group_ids SET STATISTICS 0,
    ALTER positions SET STATISTICS 0, ALTER frequencies SET STATISTICS 0, ALTER lengths SET STATISTICS 0,
    ALTER are_turns SET STATISTICS 0;

INSERT INTO posting_blocks
SELECT scope_id, shelf, min(group_id), (min(ARRAY[group_id, position]))[2], term,
       array_agg(group_id), array_agg(position), array_agg(frequency), array_agg(length), array_agg(is_turn)
FROM (SELECT *, (row_number() OVER (PARTITION BY scope_id, shelf, term ORDER BY group_id, position) - 1) / 48 AS block
      FROM postings) AS numbered
GROUP BY scope_id, shelf, term, block;
ALTER TABLE posting_blocks ADD PRIMARY KEY (scope_id, partition, term, first_group, first_position);
DROP TABLE postings;

------------------------------------------------------------------------------------------ Text rebuilds

-- `language` picks the stemmer and stop words. Until the rebuild after a change is done, some passages have the terms
-- of `earlier_languages`.
ALTER TABLE scopes ADD language text NOT NULL DEFAULT 'english', ADD earlier_languages text[] NOT NULL DEFAULT '{}';

-- How far each scope's passages, postings and dates have been derived again. It holds no text.
CREATE TABLE text_rebuilds (
    scope_id     integer PRIMARY KEY REFERENCES scopes ON DELETE CASCADE,
    -- Memories are taken in the order of their ids. Those saved after it was queued need no rebuild.
    done_through bigint NOT NULL DEFAULT 0,
    last_id      bigint NOT NULL DEFAULT nextval('memories_id_seq')
);
-- For the next batch.
CREATE INDEX text_rebuilds_unfinished ON text_rebuilds (scope_id) WHERE done_through < last_id;

-- Terms now include paths and the parts of identifiers, and more time phrases are read. The rebuild also moves the values
-- that the merging of facts, below, supersedes to the history partition.
INSERT INTO text_rebuilds (scope_id) SELECT id FROM scopes;

------------------------------------------------------------------------------------------ The feed

-- The part of a whats_new cursor that is too long to carry: the last change seen in each of many scopes. It holds no text.
CREATE TABLE feed_positions (
    id       text PRIMARY KEY,
    agent_id integer NOT NULL REFERENCES agents,
    -- Of `seen`, so that an agent stores the same position once.
    digest   bytea NOT NULL,
    seen     jsonb NOT NULL,
    used_at  timestamptz NOT NULL DEFAULT now(),
    UNIQUE (agent_id, digest)
);
ALTER TABLE feed_positions ALTER digest SET STATISTICS 0, ALTER seen SET STATISTICS 0;

------------------------------------------------------------------------------------------ Expiry

ALTER TABLE memories ADD expires_at timestamptz;
ALTER TABLE passages ADD expires_at timestamptz;
-- For whether a scope holds anything that has expired.
CREATE INDEX passages_by_expiry ON passages (scope_id, expires_at) WHERE expires_at IS NOT NULL;

------------------------------------------------------------------------------------------ Rulings and similar pairs

-- What a reader decided about two memories. Rows are only added: a later one on the same pair undoes the one before.
-- It holds no text, and outlives the erasure of one side, which must not make the other current.
CREATE TABLE rulings (
    scope_id  integer NOT NULL,
    memory_id bigint NOT NULL,
    -- With `replaces`, the one that is outdated.
    other_id  bigint NOT NULL CHECK (other_id <> memory_id),
    -- `settles` is on the two values of a conflict. `reopens` only undoes the row before.
    relation  text NOT NULL CHECK (relation IN ('replaces', 'repeats', 'coexists', 'settles', 'reopens')),
    writer_id integer NOT NULL REFERENCES agents,
    -- From when as_of counts it: saved_at, unless it came with a memory that has a time of its own.
    at        timestamptz NOT NULL,
    saved_at  timestamptz NOT NULL,
    PRIMARY KEY (scope_id, memory_id, other_id, saved_at),
    FOREIGN KEY (scope_id, memory_id) REFERENCES memories ON DELETE CASCADE,
    FOREIGN KEY (scope_id, other_id) REFERENCES memories ON DELETE CASCADE
);
-- For what replaces a memory.
CREATE INDEX rulings_by_other ON rulings (scope_id, other_id, memory_id);

-- Two facts or entries that may be about the same thing. It is derived from their text, and erased with it.
CREATE TABLE similar_pairs (
    scope_id    integer NOT NULL,
    newer_id    bigint NOT NULL,
    older_id    bigint NOT NULL,
    likeness    real NOT NULL,
    -- When the judge may next take the pair, and NULL once it is done with it.
    judge_at    timestamptz DEFAULT now(),
    judge_calls integer NOT NULL DEFAULT 0,
    bad_answers integer NOT NULL DEFAULT 0,
    PRIMARY KEY (scope_id, newer_id, older_id),
    FOREIGN KEY (scope_id, newer_id) REFERENCES memories ON DELETE CASCADE,
    FOREIGN KEY (scope_id, older_id) REFERENCES memories ON DELETE CASCADE
);
-- For a hit's `newer`.
CREATE INDEX similar_pairs_by_older ON similar_pairs (scope_id, older_id, likeness);
CREATE INDEX similar_pairs_to_judge ON similar_pairs (scope_id, judge_at, newer_id) WHERE judge_at IS NOT NULL;

-- The facts and entries whose pairs are still to be found.
CREATE TABLE pending_comparisons (
    scope_id  integer NOT NULL,
    memory_id bigint NOT NULL,
    -- It had no vector, so it has been compared by words, and will be again once it has one.
    by_words  boolean NOT NULL DEFAULT false,
    PRIMARY KEY (scope_id, memory_id),
    FOREIGN KEY (scope_id, memory_id) REFERENCES memories ON DELETE CASCADE
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);
-- For those not compared at all.
CREATE INDEX pending_comparisons_untried ON pending_comparisons (scope_id, memory_id) WHERE NOT by_words;

ALTER TABLE rulings ALTER scope_id SET (n_distinct = 1);
ALTER TABLE similar_pairs ALTER scope_id SET (n_distinct = 1);
ALTER TABLE pending_comparisons ALTER scope_id SET (n_distinct = 1);

INSERT INTO pending_comparisons (scope_id, memory_id)
SELECT scope_id, id FROM memories WHERE kind IN ('fact', 'entry') AND erased_at IS NULL;

------------------------------------------------------------------------------------------ Keys of facts and entries

-- As sql/base/keys.sql has them at this revision.
CREATE FUNCTION folded(words text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN btrim(regexp_replace(replace(replace(
    normalize(lower(normalize(translate(words, '’‘ʼ`´′', ''''''''''''''), NFKC) COLLATE letters), NFKC),
    'ß', 'ss'), 'ς', 'σ'), '\s+', ' ', 'g'));

-- A digest that entries share if they differ only in case, spacing and closing punctuation.
ALTER TABLE entries ADD repeat_key bytea;
UPDATE entries SET repeat_key = sha256(convert_to(regexp_replace(folded(statement), '(?<=[^ .,;:!?。])[ .,;:!?。]+$', ''), 'UTF8'));
ALTER TABLE entries ALTER repeat_key SET NOT NULL, ALTER repeat_key SET STATISTICS 0;
CREATE INDEX entries_by_repeat_key ON entries (scope_id, repeat_key, id) WHERE repeat_key IS NOT NULL;
UPDATE passages AS p SET has_relations = true
FROM (SELECT scope_id, id, count(*) OVER (PARTITION BY scope_id, repeat_key) AS alike FROM entries) AS e
WHERE (p.scope_id, p.memory_id) = (e.scope_id, e.id) AND alike > 1;

DROP INDEX facts_by_key;
UPDATE facts
SET subject_key = sha256(convert_to(folded(subject), 'UTF8')),
    predicate_key = sha256(convert_to(regexp_replace(
        regexp_replace(folded(predicate) COLLATE letters, '(?<=[[:alnum:]])(?:[ _-]+|\.)(?=[[:alpha:]])', '', 'g'),
        '(?<=[[:alpha:]])[ _-]+(?=[[:digit:]])', '', 'g'), 'UTF8'));
DROP FUNCTION folded;
-- With the value, so that an import finds one among a fact's thousands. Like the other digests, it has no statistics.
CREATE INDEX facts_by_key ON facts (scope_id, subject_key, predicate_key, md5(coalesce(object, '')))
    WHERE subject_key IS NOT NULL;
ALTER INDEX facts_by_key ALTER 4 SET STATISTICS 0;

-- Series whose keys are now equal become one. Every value stays, and they follow one another by time.
CREATE TABLE merged_series AS
SELECT scope_id, series_id AS old_id, min(series_id) OVER same_key AS new_id, count(*) OVER same_key AS merged
FROM (SELECT DISTINCT scope_id, series_id, subject_key, predicate_key FROM facts JOIN memories USING (scope_id, id)) AS keyed
WINDOW same_key AS (PARTITION BY scope_id, subject_key, predicate_key);
DELETE FROM merged_series WHERE merged = 1;
UPDATE memories AS m SET series_id = new_id FROM merged_series AS s WHERE (m.scope_id, m.series_id) = (s.scope_id, s.old_id);
UPDATE conflicts AS c SET series_id = new_id FROM merged_series AS s WHERE (c.scope_id, c.series_id) = (s.scope_id, s.old_id);
UPDATE passages AS p SET valid_to = value.valid_to
FROM (SELECT scope_id, id, lead(at, 1, 'infinity') OVER (PARTITION BY scope_id, series_id ORDER BY at, id) AS valid_to
      FROM memories WHERE (scope_id, series_id) IN (SELECT scope_id, new_id FROM merged_series) AND retired_at IS NULL) AS value
WHERE (p.scope_id, p.memory_id) = (value.scope_id, value.id);
DROP TABLE merged_series;

------------------------------------------------------------------------------------------ Agents' keys

-- Revoking a key deletes its row.
CREATE TABLE agent_keys (
    id         text COLLATE "C" PRIMARY KEY,
    agent_id   integer NOT NULL REFERENCES agents,
    -- Keys are 256 random bits, so one SHA-256 is enough.
    key_hash   bytea NOT NULL UNIQUE,
    -- The one scope that it is narrowed to. It is a name, because the scope need not exist yet.
    scope      text,
    expires_at timestamptz,
    created_at timestamptz NOT NULL DEFAULT now()
);
-- A user's id is erased with the user.
ALTER TABLE agent_keys ALTER scope SET STATISTICS 0;
CREATE INDEX agent_keys_by_agent ON agent_keys (agent_id, id);
CREATE INDEX agent_keys_by_scope ON agent_keys (scope);
CREATE INDEX agent_keys_by_expiry ON agent_keys (expires_at);

INSERT INTO agent_keys (id, agent_id, key_hash, created_at)
SELECT left(md5(gen_random_uuid()::text), 20), id, key_hash, created_at FROM agents WHERE key_hash IS NOT NULL;

-- only_scope is never stored. `caller` sets it in the row that it returns, so a key's limit goes wherever its agent does.
ALTER TABLE agents DROP key_hash, ADD only_scope text CHECK (only_scope IS NULL);

-- A browser that is signed in to the console, or a link that will sign one in. It ends with its key.
CREATE TABLE sign_ins (
    token_hash bytea PRIMARY KEY,
    key_id     text COLLATE "C" NOT NULL REFERENCES agent_keys ON DELETE CASCADE,
    is_link    boolean NOT NULL,
    expires_at timestamptz NOT NULL
);
CREATE INDEX sign_ins_by_key ON sign_ins (key_id);
CREATE INDEX sign_ins_by_expiry ON sign_ins (expires_at);

------------------------------------------------------------------------------------------ Chat workers

-- A row for each agent that calls the chat model, so that its budget and pauses hold across processes and restarts.
CREATE TABLE chat_workers (
    name         text PRIMARY KEY,
    -- The calls begun on this day, in UTC.
    day          date NOT NULL DEFAULT '-infinity',
    calls        integer NOT NULL DEFAULT 0,
    -- Since the last good answer.
    failures     integer NOT NULL DEFAULT 0,
    paused_until timestamptz NOT NULL DEFAULT '-infinity'
);
INSERT INTO chat_workers (name) VALUES ('pgrecall-judge'), ('pgrecall-distiller');

------------------------------------------------------------------------------------------ Distilling

ALTER TABLE scopes ADD distil boolean NOT NULL DEFAULT false;

-- How far the distiller has read each conversation. Turns are only appended, so one id says it.
CREATE TABLE distillations (
    scope_id        integer NOT NULL,
    conversation_id bigint NOT NULL,
    done_through    bigint NOT NULL DEFAULT 0,
    -- When it may next be taken. NULL if there is nothing to do.
    due_at          timestamptz,
    -- For the turns now at hand.
    calls           integer NOT NULL DEFAULT 0,
    bad_answers     integer NOT NULL DEFAULT 0,
    -- How often turns were passed over because of bad answers.
    given_up        integer NOT NULL DEFAULT 0,
    PRIMARY KEY (scope_id, conversation_id),
    FOREIGN KEY (scope_id, conversation_id) REFERENCES memories ON DELETE CASCADE
);
CREATE INDEX distillations_due ON distillations (due_at) WHERE due_at IS NOT NULL;

-- The turns that a fact or entry came from. Erasing any of them erases it.
CREATE TABLE distilled_from (
    scope_id  integer NOT NULL,
    memory_id bigint NOT NULL,
    turn_id   bigint NOT NULL,
    PRIMARY KEY (scope_id, memory_id, turn_id),
    FOREIGN KEY (scope_id, memory_id) REFERENCES memories ON DELETE CASCADE,
    FOREIGN KEY (scope_id, turn_id) REFERENCES memories ON DELETE CASCADE
);
-- For erasure.
CREATE INDEX distilled_from_by_turn ON distilled_from (scope_id, turn_id);

ALTER TABLE distillations ALTER scope_id SET (n_distinct = 1);
ALTER TABLE distilled_from ALTER scope_id SET (n_distinct = 1);

------------------------------------------------------------------------------------------ Pins and briefings

-- Each pin and unpin of a series. Rows are only added, and the last one stands.
CREATE TABLE pins (
    scope_id  integer NOT NULL,
    series_id bigint NOT NULL,
    pinned    boolean NOT NULL,
    writer_id integer NOT NULL REFERENCES agents,
    -- From when as_of counts it: saved_at, unless it came with a memory that has an earlier time of its own.
    at        timestamptz NOT NULL,
    saved_at  timestamptz NOT NULL,
    PRIMARY KEY (scope_id, series_id, saved_at),
    FOREIGN KEY (scope_id, series_id) REFERENCES memories ON DELETE CASCADE
);
-- For a briefing, which takes the latest first.
CREATE INDEX pins_by_time ON pins (scope_id, saved_at) WHERE pinned;
ALTER TABLE pins ALTER scope_id SET (n_distinct = 1);

------------------------------------------------------------------------------------------ Users

ALTER TABLE scopes
    DROP CONSTRAINT scopes_name_check,
    ADD CONSTRAINT scopes_name_check CHECK (name ~ '^(global|project:[a-z0-9._-]{1,64}|user:[^,*]+)$'),
    -- Stands for a user in cursors. So they hold no user's id, and a user who is erased and returns is read afresh.
    ADD alias text NOT NULL DEFAULT left(md5(gen_random_uuid()::text), 16),
    -- A user's id is erased with the user.
    ALTER name SET STATISTICS 0;

------------------------------------------------------------------------------------------ Metadata

-- An application's own fields, on a fact's value, an entry, a document's version or a conversation. An empty object
-- has no row.
CREATE TABLE metadata (
    scope_id integer NOT NULL,
    id       bigint NOT NULL,
    fields   jsonb NOT NULL CHECK (jsonb_typeof(fields) = 'object'),
    PRIMARY KEY (scope_id, id),
    FOREIGN KEY (scope_id, id) REFERENCES memories ON DELETE CASCADE
);
ALTER TABLE metadata ALTER fields SET STATISTICS 0;
-- For the few memories that `where` selects. Every search would have to read a pending list.
CREATE INDEX metadata_by_value ON metadata USING gin (fields jsonb_path_ops) WITH (fastupdate = off);

------------------------------------------------------------------------------------------ Capture

-- A coding agent's turn can come from its hook and from its log. The log gives it a `ref`, and the hook sets `captured`.
ALTER TABLE turns
    ADD captured boolean,
    -- The client's id for a prompt and its reply.
    ADD prompt_id text;
ALTER TABLE turns ALTER prompt_id SET STATISTICS 0;
-- A forked log repeats what was captured in another conversation.
CREATE INDEX turns_by_prompt ON turns (scope_id, prompt_id) WHERE captured;

-- Also finds a turn in any conversation, for logs that copy one another's.
DROP INDEX turns_by_digest;
CREATE INDEX turns_by_digest ON turns (scope_id, digest, conversation_id) WHERE digest IS NOT NULL;

------------------------------------------------------------------------------------------ The read log

-- Who was shown which memories: a row for each reply and scope. A search shows dozens, so they share an array.
CREATE TABLE reads (
    at         timestamptz NOT NULL,
    -- Random. With `at` it names a reply, so a batch that is sent twice is stored once.
    nonce      integer NOT NULL,
    scope_id   integer NOT NULL REFERENCES scopes ON DELETE CASCADE,
    agent_id   integer NOT NULL REFERENCES agents,
    operation  text NOT NULL,
    memory_ids bigint[] NOT NULL,
    PRIMARY KEY (at, nonce, scope_id)
);
ALTER TABLE reads ALTER memory_ids SET STATISTICS 0;
CREATE INDEX reads_by_scope ON reads (scope_id, at);
CREATE INDEX reads_by_agent ON reads (agent_id, at);
-- Every lookup and erasure reads the pending list, so it is kept short.
CREATE INDEX reads_by_memory ON reads USING gin (memory_ids) WITH (gin_pending_list_limit = 256);

------------------------------------------------------------------------------------------ Counts

-- When each memory is current, as it was last counted. One that was not to be current again has no row.
CREATE TABLE current_periods (
    scope_id     integer NOT NULL,
    kind         kind NOT NULL,
    id           bigint NOT NULL,
    since        timestamptz NOT NULL,
    until        timestamptz NOT NULL,
    session_date date,
    -- False for a fact's ending, which is no value.
    counted      boolean NOT NULL,
    PRIMARY KEY (scope_id, id)
);
-- For a briefing's latest facts and entries.
CREATE INDEX current_periods_by_date ON current_periods (scope_id, kind, session_date, id) WHERE kind IN ('fact', 'entry');
-- For those that are over.
CREATE INDEX current_periods_by_end ON current_periods (scope_id, until) WHERE until < 'infinity';

-- By how much the number of a scope's current memories changes at an instant. Writes add up past steps at -infinity.
CREATE TABLE count_steps (
    scope_id integer NOT NULL REFERENCES scopes ON DELETE CASCADE,
    kind     kind NOT NULL,
    at       timestamptz NOT NULL,
    step     bigint NOT NULL,
    PRIMARY KEY (scope_id, at, kind)
) WITH (fillfactor = 50);

-- How many rows `changes` has for each agent and UTC day.
CREATE TABLE daily_changes (
    scope_id integer NOT NULL REFERENCES scopes ON DELETE CASCADE,
    day      date NOT NULL,
    agent_id integer NOT NULL REFERENCES agents,
    made     bigint NOT NULL,
    PRIMARY KEY (scope_id, day, agent_id)
) WITH (fillfactor = 80);

ALTER TABLE current_periods ALTER scope_id SET (n_distinct = 1);

-- As sql/indexing/2_counts.sql would count them, given that nothing has an expiry or a ruling yet.
INSERT INTO current_periods
SELECT scope_id, kind, id, since, until, session_date,
       kind <> 'fact' OR EXISTS (SELECT FROM facts WHERE (scope_id, id) = (m.scope_id, m.id) AND object IS NOT NULL)
FROM (SELECT *, CASE kind WHEN 'fact' THEN at ELSE '-infinity' END AS since,
             CASE WHEN kind = 'fact' THEN lead(at, 1, 'infinity') OVER (series ORDER BY at, id)
                  WHEN kind IN ('entry', 'document') AND id < max(id) OVER series THEN '-infinity'
                  ELSE 'infinity' END AS until
      FROM memories WHERE retired_at IS NULL WINDOW series AS (PARTITION BY scope_id, series_id)) AS m
WHERE erased_at IS NULL AND until > greatest(since, now())
  AND NOT EXISTS (SELECT FROM memories
                  WHERE (scope_id, id, kind) = (m.scope_id, m.series_id, 'conversation') AND retired_at IS NOT NULL);
INSERT INTO count_steps
SELECT scope_id, kind, CASE WHEN at > now() THEN at ELSE '-infinity' END, sum(step)
FROM current_periods, LATERAL (VALUES (since, 1), (until, -1)) AS steps (at, step)
WHERE counted AND at < 'infinity' GROUP BY 1, 2, 3;
INSERT INTO daily_changes SELECT scope_id, (at AT TIME ZONE 'UTC')::date, agent_id, count(*) FROM changes GROUP BY 1, 2, 3;

-- A scope's rows for a model add up to its jobs in pending_embeddings. Only changes made at once leave more than one.
CREATE TABLE queue_sizes (
    scope_id integer NOT NULL,
    model_id integer NOT NULL,
    id       bigint GENERATED ALWAYS AS IDENTITY,
    jobs     bigint NOT NULL,
    PRIMARY KEY (scope_id, model_id, id)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);

-- For memory_status, which counts these two kinds of job.
CREATE INDEX pending_embeddings_refused ON pending_embeddings (model_id, scope_id) WHERE refusals >= 3;
CREATE INDEX distillations_unfinished ON distillations (scope_id) WHERE due_at IS NOT NULL OR given_up > 0;
