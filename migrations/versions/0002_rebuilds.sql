SET LOCAL search_path = memory_private;

ALTER TYPE shelf RENAME TO index_partition;
ALTER TABLE passages RENAME shelf TO partition;
ALTER TABLE postings RENAME shelf TO partition;
ALTER TABLE embeddings RENAME shelf TO partition;
ALTER TABLE graphs RENAME shelf TO partition;
ALTER TABLE passages RENAME amended TO corrected;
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
