SET LOCAL search_path = memory_private;

ALTER TYPE shelf RENAME TO index_partition;
ALTER TABLE passages RENAME shelf TO partition;
ALTER TABLE postings RENAME shelf TO partition;
ALTER TABLE embeddings RENAME shelf TO partition;
ALTER TABLE graphs RENAME shelf TO partition;
ALTER TABLE passages RENAME amended TO has_relations;
ALTER TABLE passages RENAME asks TO has_question;
ALTER TABLE vocabulary RENAME holders TO document_frequency;
-- Writes insert whole rows, so new_public_id() makes it.
ALTER TABLE memories ALTER public_id DROP DEFAULT;

-- How far each scope's passages, postings and dates have been derived again. It holds no text.
CREATE TABLE text_rebuilds (
    scope_id     integer PRIMARY KEY REFERENCES scopes ON DELETE CASCADE,
    -- Memories are taken in the order of their ids. Those saved after it was queued need no rebuild.
    done_through bigint NOT NULL DEFAULT 0,
    last_id      bigint NOT NULL DEFAULT nextval('memories_id_seq')
);
-- For the next batch.
CREATE INDEX text_rebuilds_unfinished ON text_rebuilds (scope_id) WHERE done_through < last_id;

-- `language` picks the stemmer and stop words. Until the rebuild after a change is done, some passages have the terms
-- of `earlier_languages`.
ALTER TABLE scopes ADD language text NOT NULL DEFAULT 'english', ADD earlier_languages text[] NOT NULL DEFAULT '{}';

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

-- For the versions and rewordings that were given a time of their own, which may be out of order.
CREATE INDEX memories_dated ON memories (scope_id, series_id, id) INCLUDE (at)
    WHERE kind IN ('entry', 'document') AND at <> saved_at;

-- For a path in either Unicode form. Two that differ only so may already be stored, so it is not unique.
CREATE INDEX paths_by_normal_form ON paths (scope_id, normalize(path));
ALTER INDEX paths_by_normal_form ALTER 2 SET STATISTICS 0;

-- `content` is a digest of what was sent. It is NULL if that was erased, or sent before this revision.
ALTER TABLE requests ADD content bytea, ADD saved_at timestamptz NOT NULL DEFAULT now();
ALTER TABLE requests ALTER content SET STATISTICS 0;
-- For those past their retention.
CREATE INDEX requests_by_age ON requests (scope_id, saved_at);

-- True for an imported entry or turn whose file gave no date. It has the day of the import, from which "yesterday"
-- must not be counted.
ALTER TABLE memories ADD undated boolean;
UPDATE memories AS m SET undated = true
WHERE kind IN ('entry', 'turn') AND at = saved_at AND EXISTS (SELECT FROM imported WHERE (scope_id, id) = (m.scope_id, m.id));

-- Terms now include paths and the parts of identifiers, and more time phrases are read.
INSERT INTO text_rebuilds (scope_id) SELECT id FROM scopes;

-- With the value, so that an import finds one among a fact's thousands. Like the other digests, it has no statistics.
DROP INDEX facts_by_key;
CREATE INDEX facts_by_key ON facts (scope_id, subject_key, predicate_key, md5(coalesce(object, '')));
ALTER INDEX facts_by_key ALTER 4 SET STATISTICS 0;

-- Also finds a turn in any conversation, for logs that copy one another's.
DROP INDEX turns_by_digest;
CREATE INDEX turns_by_digest ON turns (scope_id, digest, conversation_id) WHERE digest IS NOT NULL;
