-- Today's tables, all in the schema memory_private. Read this first, then timeline/timeline.sql, then search/search.sql.
--
-- This file is for reading: migrations/ makes the tables, and a test checks that the two agree. The revisions also set what
-- is left out here: autovacuum and fill factors; n_distinct = 1 on scope_id, so that a cached plan suits the largest scope;
-- and no statistics on text or digests, which ANALYZE would copy beyond the reach of erasure.
--
-- Every key begins with scope_id, and no write crosses scopes. Several indexes have a predicate that every row meets. It
-- keeps the planner from choosing them, before the first ANALYZE, for a query that they are not for.

CREATE TYPE kind AS ENUM ('fact', 'entry', 'document', 'conversation', 'turn');

------------------------------------------------------------------------------------------ Who

CREATE TABLE agents (
    id         integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name       text NOT NULL UNIQUE,
    is_admin   boolean NOT NULL DEFAULT false,
    may_erase  boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT now(),
    revoked_at timestamptz,
    -- Never stored. caller() sets it in the row that it returns, so that a narrowed key's limit goes wherever its agent does.
    only_scope text CHECK (only_scope IS NULL),
    -- Likewise for a consent: {"read": patterns, "write": patterns, "erase": patterns}.
    only_rights jsonb CHECK (only_rights IS NULL)
);

CREATE TABLE grants (
    agent_id  integer NOT NULL REFERENCES agents,
    -- A scope's name, or the start of one followed by *.
    pattern   text NOT NULL,
    may_write boolean NOT NULL,
    PRIMARY KEY (agent_id, pattern)
);

-- Revoking a key deletes its row.
CREATE TABLE agent_keys (
    id         text COLLATE "C" PRIMARY KEY,
    agent_id   integer NOT NULL REFERENCES agents,
    -- Keys are 256 random bits, so one SHA-256 is enough.
    key_hash   bytea NOT NULL UNIQUE,
    -- The one scope that it is narrowed to. It is a name, because the scope need not exist yet.
    scope      text,
    expires_at timestamptz,
    created_at timestamptz NOT NULL DEFAULT now(),
    -- link: it stands behind a link from `pgrecall console`. consent: it has a row in `consents`.
    purpose    text CHECK (purpose IN ('link', 'consent')),
    -- The key of the person who gave a consent, which ends with it.
    parent_id  text COLLATE "C" REFERENCES agent_keys ON DELETE CASCADE,
    label      text,
    -- Each process notes a key's use once in five minutes, so it may be that much behind.
    last_used_at timestamptz
);
CREATE INDEX agent_keys_by_agent ON agent_keys (agent_id, id);
CREATE INDEX agent_keys_by_scope ON agent_keys (scope text_pattern_ops);
CREATE INDEX agent_keys_by_expiry ON agent_keys (expires_at);
CREATE INDEX agent_keys_by_parent ON agent_keys (parent_id) WHERE parent_id IS NOT NULL;

-- What a person allowed an OAuth client. Its key's hash is that of the current access token. See access/consents.sql.
CREATE TABLE consents (
    key_id           text COLLATE "C" PRIMARY KEY REFERENCES agent_keys ON DELETE CASCADE,
    approver_id      integer NOT NULL REFERENCES agents,
    may_erase        boolean NOT NULL,
    client_hash      bytea NOT NULL,
    client_name      text NOT NULL,
    -- The URL of /mcp that it is for.
    resource         text NOT NULL,
    -- NULL if the client left it to its only registered one.
    redirect_uri     text,
    code_challenge   text NOT NULL,
    code_hash        bytea NOT NULL UNIQUE,
    -- These are NULL until the code is spent. All of a consent's refresh tokens end in one secret, their family, so a
    -- spent one is recognised without being kept.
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
-- For erasing a user.
CREATE INDEX consent_scopes_by_pattern ON consent_scopes (pattern text_pattern_ops);

-- A browser that is signed in to the console, or a link that will sign one in. It ends with its key.
CREATE TABLE sign_ins (
    token_hash bytea PRIMARY KEY,
    key_id     text COLLATE "C" NOT NULL REFERENCES agent_keys ON DELETE CASCADE,
    is_link    boolean NOT NULL,
    expires_at timestamptz NOT NULL
);
CREATE INDEX sign_ins_by_key ON sign_ins (key_id);
CREATE INDEX sign_ins_by_expiry ON sign_ins (expires_at);

-- The database roles that read as an agent.
CREATE TABLE analysts (
    role_name text COLLATE "C" PRIMARY KEY,
    agent_id  integer NOT NULL REFERENCES agents
);

-- Every write updates its scope's row first, so the row is also the scope's write lock.
CREATE TABLE scopes (
    id                integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name              text NOT NULL UNIQUE CHECK (name ~ '^(global|project:[a-z0-9._-]{1,64}|user:[^,*]+)$'),
    -- Stands for a user's scope in cursors, so that they hold no user's id.
    alias             text NOT NULL DEFAULT left(md5(gen_random_uuid()::text), 16),
    -- The number of its latest row in `changes`.
    last_change       bigint NOT NULL DEFAULT 0,
    -- BM25's statistics: the passages in the partitions notes and facts, and their terms.
    passage_count     bigint NOT NULL DEFAULT 0,
    term_count        bigint NOT NULL DEFAULT 0,
    -- The passages in the other two.
    history_count     bigint NOT NULL DEFAULT 0,
    -- Picks the stemmer. Until the rebuild after a change is done, some passages have the terms of earlier_languages.
    language          text NOT NULL DEFAULT 'english',
    earlier_languages text[] NOT NULL DEFAULT '{}',
    -- What configure_scope was given for this scope itself. NULL if nothing.
    chosen            jsonb,
    -- These and `language` are the settings in force, whether chosen or inherited. See write/settings.sql.
    distil            boolean NOT NULL DEFAULT false,
    judge             boolean NOT NULL DEFAULT false,
    mask              boolean NOT NULL DEFAULT true,
    keep_turns_days   integer,
    max_passages      bigint
);
-- For the scopes under a prefix.
CREATE INDEX scopes_by_prefix ON scopes (name COLLATE "C");

-- What an admin has chosen for all the scopes under a prefix, such as user:acme/*.
CREATE TABLE prefix_settings (
    pattern text COLLATE "C" PRIMARY KEY,
    chosen  jsonb NOT NULL
);

------------------------------------------------------------------------------------------ What was said

-- One row for everything that has an id. It holds no text: erasure deletes the row of content and leaves this one, which
-- is why erasing a value does not make an older one current.
CREATE TABLE memories (
    scope_id     integer NOT NULL REFERENCES scopes ON DELETE CASCADE,
    -- Drawn under the scope's lock, so it is the order of saving.
    id           bigint GENERATED BY DEFAULT AS IDENTITY,
    -- The id that users see.
    public_id    text COLLATE "C" NOT NULL UNIQUE,
    kind         kind NOT NULL,
    -- A series is a fact's values, a document's versions, an entry's wordings, or a conversation and its turns. It has
    -- the id of its first memory.
    series_id    bigint NOT NULL,
    writer_id    integer NOT NULL REFERENCES agents,
    -- When it was said or became true. It equals saved_at if the writer gave no time.
    at           timestamptz NOT NULL,
    saved_at     timestamptz NOT NULL,
    -- The calendar day of `at`, in the writer's time zone.
    session_date date,
    -- It was imported from a file that gave no date, so "yesterday" in it must not be counted from session_date.
    undated      boolean,
    expires_at   timestamptz,
    -- Retiring hides it, and can be undone. Erasing deletes its text, and cannot.
    retired_at   timestamptz,
    erased_at    timestamptz,
    -- It is one more value of a fact: it ends no other, and the next value does not end it.
    is_added     boolean CHECK (is_added),
    -- Whether a writer called this fact or entry lasting. NULL leaves that to a guess. A turn is only ever called not lasting.
    lasting      boolean,
    PRIMARY KEY (scope_id, id)
);
-- For the value before or after a fact's.
CREATE INDEX memories_by_time ON memories (scope_id, series_id, at, id) WHERE kind = 'fact';
-- For versions and turns in the order of saving.
CREATE INDEX memories_by_series ON memories (scope_id, series_id, id);
-- For the versions and wordings that were given a time of their own, which may be out of order.
CREATE INDEX memories_dated ON memories (scope_id, series_id, id) INCLUDE (at) WHERE kind IN ('entry', 'document') AND at <> saved_at;
-- For the latest facts and entries, and the entries of a day.
CREATE INDEX memories_by_date ON memories (scope_id, kind, session_date, id) WHERE kind IN ('fact', 'entry');
-- For a briefing.
CREATE INDEX memories_lasting ON memories (scope_id, id) WHERE lasting;
-- For the turn that opened a conversation's day.
CREATE INDEX memories_by_day ON memories (scope_id, series_id, session_date, id) WHERE kind = 'turn';
-- For the turns that have outlived keep_turns_days.
CREATE INDEX memories_by_age ON memories (scope_id, least(at, saved_at)) WHERE kind = 'turn' AND erased_at IS NULL AND least(at, saved_at) IS NOT NULL;

-- One value of a subject's predicate, such as Mira, kayak_storage, garage.
CREATE TABLE facts (
    scope_id      integer NOT NULL,
    id            bigint NOT NULL,
    subject       text NOT NULL,
    predicate     text NOT NULL,
    -- NULL makes it an ending, which ends the value before it and gives no other.
    object        text,
    statement     text,
    via           text,
    -- Globs of the files that it is about.
    paths         text[],
    -- Digests of the two, whatever their spelling. Values with the same keys are one series.
    subject_key   bytea NOT NULL,
    predicate_key bytea NOT NULL,
    PRIMARY KEY (scope_id, id),
    FOREIGN KEY (scope_id, id) REFERENCES memories ON DELETE CASCADE
);
-- For a subject's facts, the series that a new value joins, and an imported value among a fact's thousands.
CREATE INDEX facts_by_key ON facts (scope_id, subject_key, predicate_key, md5(coalesce(object, ''))) WHERE subject_key IS NOT NULL;

-- A statement in free text.
CREATE TABLE entries (
    scope_id   integer NOT NULL,
    id         bigint NOT NULL,
    statement  text NOT NULL,
    via        text,
    paths      text[],
    -- A digest that entries share if they differ only in case, spacing and closing punctuation.
    repeat_key bytea NOT NULL,
    PRIMARY KEY (scope_id, id),
    FOREIGN KEY (scope_id, id) REFERENCES memories ON DELETE CASCADE
);
-- For a write that changes nothing.
CREATE INDEX entries_by_words ON entries (scope_id, md5(statement));
CREATE INDEX entries_by_repeat_key ON entries (scope_id, repeat_key, id) WHERE repeat_key IS NOT NULL;

-- A path names one series of a document's versions, or one conversation.
CREATE TABLE paths (
    scope_id  integer NOT NULL,
    series_id bigint NOT NULL,
    -- daily/<date> is where that day's entries are read.
    path      text NOT NULL CHECK (path !~ '^daily/\d{4}-\d\d-\d\d$'),
    kind      kind NOT NULL CHECK (kind IN ('document', 'conversation')),
    -- A conversation's. A document's title belongs to each version.
    title     text,
    PRIMARY KEY (scope_id, series_id),
    UNIQUE (scope_id, path),
    FOREIGN KEY (scope_id, series_id) REFERENCES memories ON DELETE CASCADE
);
-- For a path in either Unicode form, and for `path_prefix`.
CREATE INDEX paths_by_normal_form ON paths (scope_id, normalize(path) text_pattern_ops);

CREATE TABLE documents (
    scope_id integer NOT NULL,
    id       bigint NOT NULL,
    title    text NOT NULL,
    markdown text NOT NULL,
    PRIMARY KEY (scope_id, id),
    FOREIGN KEY (scope_id, id) REFERENCES memories ON DELETE CASCADE
);

CREATE TABLE turns (
    scope_id        integer NOT NULL,
    id              bigint NOT NULL,
    conversation_id bigint NOT NULL,
    speaker         text NOT NULL,
    text            text NOT NULL,
    -- The writer's own id for it.
    ref             text,
    -- Of the speaker, text and time. NULL if the writer gave no time.
    digest          bytea,
    -- A coding agent's turn can arrive twice: from its hook, which sets these two, and from its imported log.
    captured        boolean,
    prompt_id       text,
    PRIMARY KEY (scope_id, id),
    FOREIGN KEY (scope_id, id) REFERENCES memories ON DELETE CASCADE
);
-- The three ways in which a turn is known to be here already.
CREATE UNIQUE INDEX turns_by_ref ON turns (scope_id, conversation_id, ref) WHERE ref IS NOT NULL;
CREATE INDEX turns_by_digest ON turns (scope_id, digest, conversation_id) WHERE digest IS NOT NULL;
CREATE INDEX turns_by_prompt ON turns (scope_id, prompt_id) WHERE captured;

-- An application's own fields. A turn with no row has its conversation's: see base/metadata.sql.
CREATE TABLE metadata (
    scope_id integer NOT NULL,
    id       bigint NOT NULL,
    fields   jsonb NOT NULL CHECK (jsonb_typeof(fields) = 'object'),
    PRIMARY KEY (scope_id, id),
    FOREIGN KEY (scope_id, id) REFERENCES memories ON DELETE CASCADE
);
-- For a `where` that selects few. With fastupdate, every search would have to read the pending list.
CREATE INDEX metadata_by_value ON metadata USING gin (fields jsonb_path_ops) WITH (fastupdate = off);

-- Every judgement on two memories; timeline/links.sql lists the relations. Rows are only added, so an undo is one more.
-- A link outlives the erasure of either side, which must not make the other current.
CREATE TABLE links (
    scope_id  integer NOT NULL,
    -- Repeats and coexists have no direction, except between two values of a fact: older_id is then the one that is kept.
    newer_id  bigint NOT NULL,
    older_id  bigint NOT NULL CHECK (older_id <> newer_id),
    relation  text NOT NULL
              CHECK (relation IN ('replaces', 'repeats', 'coexists', 'corrects', 'conflicts', 'settles', 'answers', 'proposes', 'forgets', 'reopens')),
    writer_id integer NOT NULL REFERENCES agents,
    -- From when as_of counts it: saved_at, unless it came with a memory that has a time of its own.
    at        timestamptz NOT NULL,
    saved_at  timestamptz NOT NULL,
    PRIMARY KEY (scope_id, newer_id, older_id, saved_at),
    FOREIGN KEY (scope_id, newer_id) REFERENCES memories ON DELETE CASCADE,
    FOREIGN KEY (scope_id, older_id) REFERENCES memories ON DELETE CASCADE
);
CREATE INDEX links_by_older ON links (scope_id, older_id, newer_id);
-- For list_reviews.
CREATE INDEX links_proposed ON links (scope_id, newer_id) WHERE relation IN ('proposes', 'forgets', 'answers');

-- Each pin and unpin of a series. Rows are only added, and the last one stands.
CREATE TABLE pins (
    scope_id  integer NOT NULL,
    series_id bigint NOT NULL,
    pinned    boolean NOT NULL,
    writer_id integer NOT NULL REFERENCES agents,
    at        timestamptz NOT NULL,
    saved_at  timestamptz NOT NULL,
    PRIMARY KEY (scope_id, series_id, saved_at),
    FOREIGN KEY (scope_id, series_id) REFERENCES memories ON DELETE CASCADE
);
-- For a briefing, which takes the latest first.
CREATE INDEX pins_by_time ON pins (scope_id, saved_at) WHERE pinned;

-- Where imported memories came from: a row for each origin that gave a memory. Importing again compares a record with
-- the memory that its origin gave last.
CREATE TABLE sources (
    scope_id integer NOT NULL,
    id       bigint NOT NULL,
    -- A digest of the importing agent and of the folder, file or record.
    origin   bytea NOT NULL,
    -- A fact's line that has a date. It is compared only with the lines of that date.
    dated    boolean NOT NULL DEFAULT false,
    -- It is the last that the origin gave for this note, entry or fact.
    is_last  boolean NOT NULL DEFAULT false,
    -- The import saved it, and did not find it already there. Only these are pruned.
    owned    boolean NOT NULL DEFAULT true,
    -- An import retired it, so an import may restore it.
    pruned   boolean NOT NULL DEFAULT false,
    PRIMARY KEY (scope_id, id, origin, dated),
    FOREIGN KEY (scope_id, id) REFERENCES memories ON DELETE CASCADE
);
-- For pruning, and for the entry that a record with an id of its own gave.
CREATE INDEX sources_by_origin ON sources (scope_id, origin, id) WHERE owned;

-- The turns from which a chat model made a fact or entry. Erasing any of them erases it.
CREATE TABLE distilled_from (
    scope_id  integer NOT NULL,
    memory_id bigint NOT NULL,
    turn_id   bigint NOT NULL,
    PRIMARY KEY (scope_id, memory_id, turn_id),
    FOREIGN KEY (scope_id, memory_id) REFERENCES memories ON DELETE CASCADE,
    FOREIGN KEY (scope_id, turn_id) REFERENCES memories ON DELETE CASCADE
);
CREATE INDEX distilled_from_by_turn ON distilled_from (scope_id, turn_id);

------------------------------------------------------------------------------------------ Derived: what holds when

-- The view `timeline`, stored for each memory, with what lets a read skip a long history. Only timeline/cache.sql's
-- refresh_timeline changes it.
CREATE TABLE timeline_cache (
    scope_id      integer NOT NULL,
    id            bigint NOT NULL,
    kind          kind NOT NULL,
    session_date  date,
    valid_from    timestamptz NOT NULL,
    retired       boolean NOT NULL,
    holds         tstzmultirange NOT NULL,
    -- When this row was written, it held or was going to. The clock next changes that at changes_at.
    is_live       boolean NOT NULL,
    changes_at    timestamptz,
    -- False for a fact's ending, which counts and listings leave out.
    is_counted    boolean NOT NULL,
    -- It has or once had a ruling, a correction or a later wording.
    is_linked     boolean NOT NULL,
    -- It is an added value of a fact, or one that a ruling has ever kept. See timeline/values.sql.
    may_be_apart  boolean NOT NULL,

    -- The rest is for facts and entries. Documents, and turns that have a link, also have the first two.
    -- Shared by all that series and `replaces` links have joined. See timeline/chains.sql.
    chain_id      bigint,
    -- When nothing has taken its place. Unlike `holds`, this goes on after it expires or is erased.
    unreplaced    tstzmultirange,
    -- For a value that overwrote another agent's: when that conflict is open.
    disputed      tstzmultirange,
    -- Shared by those that say the same, from the latest repeats_since among them. See timeline/repeats.sql.
    repeats_id    bigint,
    repeats_since timestamptz,
    -- It holds, but a newer repeat stands for it.
    is_repeated   boolean NOT NULL DEFAULT false,
    PRIMARY KEY (scope_id, id),
    FOREIGN KEY (scope_id, id) REFERENCES memories ON DELETE CASCADE
);
-- For a briefing, and for list_memories.
CREATE INDEX timeline_cache_latest ON timeline_cache (scope_id, kind, session_date, id)
    WHERE kind IN ('fact', 'entry') AND is_live AND NOT is_repeated;
CREATE INDEX timeline_cache_listed ON timeline_cache (scope_id, id) WHERE is_live AND kind <> 'turn';
-- For the rows that the clock has overtaken.
CREATE INDEX timeline_cache_due ON timeline_cache (scope_id, changes_at) WHERE changes_at IS NOT NULL;
-- For a chain's head, and a fact's open conflicts. The expression is end_of().
CREATE INDEX timeline_cache_by_chain ON timeline_cache
    (scope_id, chain_id, (CASE WHEN upper_inf(unreplaced) THEN 'infinity' ELSE coalesce(upper(unreplaced), '-infinity') END))
    WHERE chain_id IS NOT NULL;
CREATE INDEX timeline_cache_disputed ON timeline_cache
    (scope_id, chain_id, (CASE WHEN upper_inf(disputed) THEN 'infinity' ELSE coalesce(upper(disputed), '-infinity') END))
    WHERE disputed IS NOT NULL;
-- For a fact's other values.
CREATE INDEX timeline_cache_apart ON timeline_cache (scope_id, chain_id) WHERE may_be_apart;
-- For the newest of a set of repeats, and whether its label is exact at an instant.
CREATE INDEX timeline_cache_by_repeats ON timeline_cache (scope_id, repeats_id, valid_from, id) WHERE repeats_id IS NOT NULL;
CREATE INDEX timeline_cache_ruled_repeats ON timeline_cache (scope_id, repeats_id, repeats_since) WHERE repeats_since IS NOT NULL;

-- By how much the number of a scope's current memories changes at an instant. Past steps are added up at -infinity.
CREATE TABLE count_steps (
    scope_id integer NOT NULL REFERENCES scopes ON DELETE CASCADE,
    kind     kind NOT NULL,
    at       timestamptz NOT NULL,
    step     bigint NOT NULL,
    PRIMARY KEY (scope_id, at, kind)
);

-- A guess about two memories; timeline/pairs.sql says what it does. It is erased with either, and is not exported.
CREATE TABLE similar_pairs (
    scope_id      integer NOT NULL,
    newer_id      bigint NOT NULL,
    older_id      bigint NOT NULL,
    -- From 0 to 1, the most that its confidence can be. NULL for two values of one fact, where the guess is whether the older still holds.
    likeness      real,
    -- From the timeline, so that a read passes over the pairs that a chain's replaced members have left behind.
    newer_ends_at timestamptz NOT NULL DEFAULT 'infinity',
    -- Both are NULL until the classifier has read the two.
    relation      text CHECK (relation IN ('replaces', 'repeats', 'coexists')),
    confidence    real,
    -- A person took it out of the review queue, and made no ruling.
    dismissed     boolean NOT NULL DEFAULT false,
    PRIMARY KEY (scope_id, newer_id, older_id),
    FOREIGN KEY (scope_id, newer_id) REFERENCES memories ON DELETE CASCADE,
    FOREIGN KEY (scope_id, older_id) REFERENCES memories ON DELETE CASCADE
);
-- For a hit's `newer`.
CREATE INDEX similar_pairs_by_older ON similar_pairs (scope_id, older_id, newer_ends_at);
-- For list_reviews.
CREATE INDEX similar_pairs_by_confidence ON similar_pairs (scope_id, confidence, newer_id, older_id) WHERE likeness IS NOT NULL;

------------------------------------------------------------------------------------------ Derived: the search index

-- Which of a scope's indexes a passage is in. These are labels, not table partitions.
--   notes, facts   what holds now or will
--   aliases        replaced facts, entries and documents, and older repeats. They are searched to find what stands for them
--   history        the rest, which is read only with include_history or as_of
CREATE TYPE index_partition AS ENUM ('notes', 'facts', 'history', 'aliases');
CREATE TYPE voice AS ENUM ('asks', 'reports');

-- What is indexed and scored: a short memory, a document's section, or part of a long text. The passages of one group
-- merge into one hit. A group is a fact, an entry, a document's version or one day of a conversation, and takes the id of its
-- first memory. Because the key says where a passage stands, postings and vectors name its neighbours without a join.
CREATE TABLE passages (
    scope_id          integer NOT NULL REFERENCES scopes ON DELETE CASCADE,
    group_id          bigint NOT NULL,
    position          integer NOT NULL,
    memory_id         bigint NOT NULL,

    -- Copied from the memory and its timeline, so that one row decides a search's filters.
    kind              kind NOT NULL,
    writer_id         integer NOT NULL,
    session_date      date,
    valid_from        timestamptz NOT NULL,
    holds             tstzmultirange NOT NULL,
    retired           boolean NOT NULL DEFAULT false,
    -- It has links or repeats. A search looks for those only where this is true.
    has_relations     boolean NOT NULL DEFAULT false,

    -- A passage that a document's earlier version also has is a copy. It names its original, and has no partition, text,
    -- terms or vector of its own. So an edit costs about what it changed.
    original_group    bigint,
    original_position integer,
    partition         index_partition,
    -- The headings above it.
    context           text,
    text              text,
    -- Whether it begins, and ends, its memory's text.
    is_first          boolean NOT NULL,
    is_last           boolean NOT NULL,
    -- These name its postings exactly, even after an upgrade of Postgres changes the stemmer.
    terms             text[] COLLATE "C" NOT NULL,
    frequencies       smallint[] NOT NULL,
    -- In terms.
    length            integer NOT NULL,
    -- Its time phrases, and the days that they mean.
    dates             jsonb,
    refers_to         datemultirange,

    -- For ranking a turn.
    speaker           text,
    has_question      boolean NOT NULL,
    voice             voice,
    has_name          boolean,

    -- The line in which its document says that it is superseded, which every hit on that document shows.
    status            text,
    PRIMARY KEY (scope_id, group_id, position)
);
CREATE INDEX passages_by_memory ON passages (scope_id, memory_id) WHERE memory_id IS NOT NULL;
-- For what was said in a query's dates, and what refers to them.
CREATE INDEX passages_by_date ON passages (scope_id, session_date, position, group_id) WHERE session_date IS NOT NULL;
CREATE INDEX passages_by_reference ON passages (scope_id, lower(refers_to)) WHERE refers_to IS NOT NULL;
-- For a briefing's latest sessions and documents.
CREATE INDEX passages_latest ON passages
    (scope_id, kind, coalesce(session_date, (valid_from AT TIME ZONE 'UTC')::date), group_id) WHERE kind IN ('turn', 'document') AND is_first;
-- For a search whose filters pass few passages.
CREATE INDEX passages_by_writer ON passages (scope_id, kind, writer_id) WHERE kind IS NOT NULL OR writer_id IS NOT NULL;
-- For a search as of an instant, which asks of each partition whether few of its passages had begun by then.
CREATE INDEX passages_by_start ON passages (scope_id, partition, valid_from) WHERE valid_from IS NOT NULL;
-- For an original's copies, or just the current one.
CREATE INDEX passages_by_original ON passages
    (scope_id, original_group, original_position,
     (CASE WHEN upper_inf(holds) THEN 'infinity' ELSE coalesce(upper(holds), '-infinity') END))
    WHERE original_group IS NOT NULL;

-- A posting says that a passage holds a term. They are stored in blocks of a few dozen, with one element of each array
-- for each, because a row and an index entry apiece would take five times the space. A block has those from its
-- first_group and first_position up to the next block's. There is no foreign key: deleting a passage must remove them.
CREATE TABLE posting_blocks (
    scope_id       integer NOT NULL,
    partition      index_partition NOT NULL,
    term           text COLLATE "C" NOT NULL,
    first_group    bigint NOT NULL,
    first_position integer NOT NULL,
    group_ids      bigint[] NOT NULL,
    positions      integer[] NOT NULL,
    frequencies    smallint[] NOT NULL,
    lengths        smallint[] NOT NULL,
    are_turns      boolean[] NOT NULL,
    PRIMARY KEY (scope_id, partition, term, first_group, first_position)
);

-- How many passages of the partitions notes and facts hold each term. Counting a common term's postings would take longer
-- than the rest of a search. A speaker is counted here too, as the term @name.
CREATE TABLE vocabulary (
    scope_id           integer NOT NULL,
    term               text COLLATE "C" NOT NULL,
    document_frequency integer NOT NULL,
    PRIMARY KEY (scope_id, term)
);

-- A fact, an entry or a sentence that may be worth knowing whatever the task. See timeline/lasting.sql. It is not exported.
CREATE TABLE lasting_guesses (
    scope_id   integer NOT NULL,
    group_id   bigint NOT NULL,
    position   integer NOT NULL,
    id         bigint GENERATED BY DEFAULT AS IDENTITY,
    confidence real NOT NULL,
    -- Where the sentence is in its passage, in characters from 0. NULL for a whole fact or entry.
    start      integer,
    length     integer,
    -- The rest is for a turn's sentence. Those that say the same share a `saying`, which is the id of the first.
    saying     bigint,
    said_at    timestamptz,
    -- From the probe's model, whichever is live.
    embedding  halfvec,
    -- The earlier turns that have a sentence which this one likely overturns.
    overturns  bigint[],
    PRIMARY KEY (scope_id, group_id, position, id),
    FOREIGN KEY (scope_id, group_id, position) REFERENCES passages ON DELETE CASCADE
);
-- For a briefing.
CREATE INDEX lasting_guesses_by_confidence ON lasting_guesses (scope_id, confidence, id) WHERE confidence IS NOT NULL;
-- For the last time that something was said.
CREATE INDEX lasting_guesses_by_saying ON lasting_guesses (scope_id, saying, said_at, id) WHERE saying IS NOT NULL;
-- For the sentences that a new one may repeat or overturn.
CREATE INDEX lasting_guesses_latest ON lasting_guesses (scope_id, id) WHERE embedding IS NOT NULL;

-- The files that a current fact or entry is about. Only index/paths.sql changes it.
CREATE TABLE file_ties (
    scope_id   integer NOT NULL,
    id         bigint NOT NULL,
    glob       text COLLATE "C" NOT NULL,
    -- What it is looked up by, and then matched with. See text/paths.sql.
    anchor     text COLLATE "C" NOT NULL,
    regex      text NOT NULL,
    -- It is one of the memory's `paths`, and not only in its words.
    is_given   boolean NOT NULL,
    -- It is one file or folder, which the memory takes to exist.
    is_certain boolean NOT NULL,
    PRIMARY KEY (scope_id, id, glob),
    FOREIGN KEY (scope_id, id) REFERENCES memories ON DELETE CASCADE
);
-- For the latest memories about a file.
CREATE INDEX file_ties_by_anchor ON file_ties (scope_id, anchor, is_given, id) WHERE anchor IS NOT NULL;

-- Embedding models.
CREATE TABLE models (
    id                   integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    -- All that a process needs to make comparable vectors, except a key.
    spec                 jsonb NOT NULL,
    -- Its vector for a fixed sentence, by which a process knows that it has the same model.
    fingerprint          real[] NOT NULL,
    -- Its usual cosine for unrelated texts, and for a question and its answer.
    unrelated_similarity real NOT NULL,
    related_similarity   real NOT NULL,
    -- An operator's, in place of the one that follows from a scope's size.
    relevance_bar        real,
    -- new: older passages are not yet queued. building: they are. replaced: its vectors await deletion.
    state                text NOT NULL DEFAULT 'new' CHECK (state IN ('new', 'building', 'live', 'replaced')),
    state_since          timestamptz NOT NULL DEFAULT now()
);
-- One model serves, and at most one is on its way.
CREATE UNIQUE INDEX models_one_live ON models ((state = 'live')) WHERE state <> 'replaced';

CREATE TABLE embeddings (
    scope_id  integer NOT NULL,
    group_id  bigint NOT NULL,
    position  integer NOT NULL,
    model_id  integer NOT NULL,
    partition index_partition NOT NULL,
    -- It is in its partition's HNSW graph. Until then it is scanned exactly.
    linked    boolean NOT NULL DEFAULT false,
    -- It has no fixed length, to hold any model's. Moved out of line, it would scan three times slower.
    embedding halfvec STORAGE MAIN NOT NULL,
    PRIMARY KEY (scope_id, group_id, position, model_id),
    FOREIGN KEY (scope_id, group_id, position) REFERENCES passages ON DELETE CASCADE
);
-- For the exact scan of one partition.
CREATE INDEX embeddings_by_scope ON embeddings (model_id, scope_id, partition, linked);

-- Each row stands for a partial HNSW index on embeddings, which a partition gets once it is large.
CREATE TABLE graphs (
    scope_id  integer NOT NULL,
    model_id  integer NOT NULL,
    partition index_partition NOT NULL,
    PRIMARY KEY (scope_id, model_id, partition)
);

------------------------------------------------------------------------------------------ Background work

-- The passages that await a vector.
CREATE TABLE pending_embeddings (
    -- A position can be used again after an erasure. This id cannot, so a vector that arrives late is dropped.
    id        bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    scope_id  integer NOT NULL,
    group_id  bigint NOT NULL,
    position  integer NOT NULL,
    model_id  integer NOT NULL,
    queued_at timestamptz NOT NULL DEFAULT now(),
    -- Claiming moves it forward, so that no transaction stays open while a model works.
    due_at    timestamptz NOT NULL DEFAULT now(),
    refusals  integer NOT NULL DEFAULT 0,
    PRIMARY KEY (scope_id, group_id, position, model_id),
    FOREIGN KEY (scope_id, group_id, position) REFERENCES passages ON DELETE CASCADE
);
-- For the next batch, and for memory_status.
CREATE INDEX pending_embeddings_by_turn ON pending_embeddings (model_id, due_at);
CREATE INDEX pending_embeddings_refused ON pending_embeddings (model_id, scope_id) WHERE refusals >= 3;

-- A scope's rows for a model add up to its rows in pending_embeddings. There are several only after concurrent changes.
CREATE TABLE queue_sizes (
    scope_id integer NOT NULL,
    model_id integer NOT NULL,
    id       bigint GENERATED ALWAYS AS IDENTITY,
    jobs     bigint NOT NULL,
    PRIMARY KEY (scope_id, model_id, id)
);

-- All other background work. A job that is done in one step is then deleted. One that works through many memories keeps
-- its row, because done_through says where to go on.
CREATE TABLE jobs (
    scope_id     integer NOT NULL REFERENCES scopes ON DELETE CASCADE,
    -- compare, lasting: one memory. classify, judge: a pair, newer first. distil: a conversation. rebuild_text, expire_turns: a scope.
    kind         text NOT NULL,
    -- The memories that it is about, or 0. Erasing either deletes the job.
    memory_id    bigint NOT NULL DEFAULT 0,
    other_id     bigint NOT NULL DEFAULT 0,
    -- When it may next be claimed, and NULL while it is idle. A lease or a backoff moves it forward.
    due_at       timestamptz DEFAULT now(),
    -- Memories are taken in the order of their ids, up to last_id.
    done_through bigint NOT NULL DEFAULT 0,
    last_id      bigint NOT NULL DEFAULT 0,
    -- The calls to a model for the step at hand, and how many of its answers could not be used.
    attempts     integer NOT NULL DEFAULT 0,
    bad_answers  integer NOT NULL DEFAULT 0,
    -- How many steps were passed over because of bad answers.
    given_up     integer NOT NULL DEFAULT 0,
    PRIMARY KEY (scope_id, memory_id, kind, other_id)
);
-- For claiming, and for whether a scope has work left.
CREATE INDEX jobs_due ON jobs (kind, scope_id, due_at, memory_id) WHERE due_at IS NOT NULL;
-- For erasure.
CREATE INDEX jobs_by_other ON jobs (scope_id, other_id) WHERE other_id <> 0;
-- For the memories that were compared by words alone, and are compared again once they have a vector.
CREATE INDEX jobs_awaiting_vectors ON jobs (scope_id, memory_id) WHERE kind = 'compare' AND due_at IS NULL;
-- For memory_status.
CREATE INDEX jobs_given_up ON jobs (scope_id) WHERE given_up > 0;

-- A row for each agent that calls the chat model, so that its pauses hold across processes and restarts.
CREATE TABLE chat_workers (
    name         text PRIMARY KEY,
    -- Since the last good answer.
    failures     integer NOT NULL DEFAULT 0,
    paused_until timestamptz NOT NULL DEFAULT '-infinity',
    -- As a running service last reported them.
    model        text,
    daily_calls  integer,
    seen_at      timestamptz
);

-- What those agents spent in a scope on a day, in UTC. It is also the scope's budget.
CREATE TABLE model_calls (
    scope_id      integer NOT NULL REFERENCES scopes ON DELETE CASCADE,
    day           date NOT NULL,
    worker        text NOT NULL,
    calls         integer NOT NULL,
    input_tokens  bigint NOT NULL DEFAULT 0,
    output_tokens bigint NOT NULL DEFAULT 0,
    PRIMARY KEY (scope_id, day, worker)
);

------------------------------------------------------------------------------------------ Records, none of which holds text

-- The feed behind whats_new.
CREATE TABLE changes (
    scope_id  integer NOT NULL REFERENCES scopes ON DELETE CASCADE,
    -- Counted on the scope's row, so it has no gaps and commits in order. A sequence has neither.
    number    bigint NOT NULL,
    public_id text NOT NULL,
    kind      kind NOT NULL,
    action    text NOT NULL,
    agent_id  integer NOT NULL REFERENCES agents,
    at        timestamptz NOT NULL,
    PRIMARY KEY (scope_id, number)
);

-- How many rows `changes` has for each agent and UTC day.
CREATE TABLE daily_changes (
    scope_id integer NOT NULL REFERENCES scopes ON DELETE CASCADE,
    day      date NOT NULL,
    agent_id integer NOT NULL REFERENCES agents,
    made     bigint NOT NULL,
    PRIMARY KEY (scope_id, day, agent_id)
);

-- The part of a whats_new cursor that is too long to carry: the last change seen in each of many scopes.
CREATE TABLE feed_positions (
    id       text PRIMARY KEY,
    agent_id integer NOT NULL REFERENCES agents,
    -- Of `seen`, so that an agent stores the same position once.
    digest   bytea NOT NULL,
    seen     jsonb NOT NULL,
    used_at  timestamptz NOT NULL DEFAULT now(),
    UNIQUE (agent_id, digest)
);

-- The outcome of each write that carried a request_id, so that a retry gets the same answer.
CREATE TABLE requests (
    scope_id integer NOT NULL REFERENCES scopes ON DELETE CASCADE,
    -- Of the agent, the operation and the request_id.
    digest   bytea NOT NULL,
    -- A digest of what was sent. NULL once that has been erased.
    content  bytea,
    outcome  jsonb NOT NULL,
    saved_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (scope_id, digest)
);
-- For those past their retention.
CREATE INDEX requests_by_age ON requests (scope_id, saved_at);

-- What has been erased, as digests, so that nothing brings it back. A row names no scope. See write/erasures.sql.
CREATE TABLE erasures (
    mark  bytea PRIMARY KEY,
    -- The same words, said later than this, are new.
    until timestamptz NOT NULL
);

-- One row: the random key of those digests. Without it, a copy of `erasures` confirms no guess.
CREATE TABLE erasure_key (secret bytea PRIMARY KEY);

-- The read log: a row for each reply and scope. A search shows dozens of memories, so they share an array.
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
CREATE INDEX reads_by_scope ON reads (scope_id, at);
CREATE INDEX reads_by_agent ON reads (agent_id, at);
-- Every lookup and erasure reads the pending list, so it is kept short.
CREATE INDEX reads_by_memory ON reads USING gin (memory_ids) WITH (gin_pending_list_limit = 256);

-- One row: which sql/ was installed, by which release, and a digest of the views and functions that it left.
CREATE TABLE installed_sql (
    checksum    text PRIMARY KEY,
    release     text NOT NULL,
    definitions bytea NOT NULL
);
