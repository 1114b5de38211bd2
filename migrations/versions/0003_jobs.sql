SET LOCAL search_path = memory_private;

-- All background work but embedding. It holds no text. A job that is done in one step is then deleted. One that works
-- through many memories keeps its row, because `done_through` says where to go on: an export carries a conversation's.
CREATE TABLE jobs (
    scope_id     integer NOT NULL REFERENCES scopes ON DELETE CASCADE,
    -- compare: a fact or entry. judge: a similar pair, newer first. distil: a conversation. rebuild_text: a scope.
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
) WITH (autovacuum_vacuum_scale_factor = 0.01, autovacuum_vacuum_threshold = 1000);
ALTER TABLE jobs ALTER scope_id SET (n_distinct = 1);

INSERT INTO jobs (scope_id, kind, memory_id, due_at)
SELECT scope_id, 'compare', memory_id, CASE WHEN NOT by_words THEN now() END FROM pending_comparisons;

INSERT INTO jobs (scope_id, kind, memory_id, other_id, due_at, attempts, bad_answers)
SELECT scope_id, 'judge', newer_id, older_id, judge_at, judge_calls, bad_answers FROM similar_pairs WHERE judge_at IS NOT NULL;

INSERT INTO jobs (scope_id, kind, memory_id, due_at, done_through, last_id, attempts, bad_answers, given_up)
SELECT scope_id, 'distil', conversation_id, due_at, done_through,
       (SELECT max(id) FROM memories WHERE (scope_id, series_id) = (d.scope_id, d.conversation_id)), calls, bad_answers, given_up
FROM distillations AS d;

INSERT INTO jobs (scope_id, kind, due_at, done_through, last_id)
SELECT scope_id, 'rebuild_text', CASE WHEN done_through < last_id THEN now() END, done_through, last_id FROM text_rebuilds;

DROP TABLE pending_comparisons, distillations, text_rebuilds;
ALTER TABLE similar_pairs DROP judge_at, DROP judge_calls, DROP bad_answers;

-- For claiming, and for whether a scope has work left.
CREATE INDEX jobs_due ON jobs (kind, scope_id, due_at, memory_id) WHERE due_at IS NOT NULL;
-- For erasure.
CREATE INDEX jobs_by_other ON jobs (scope_id, other_id) WHERE other_id <> 0;
-- For the memories that were compared by words alone, and are compared again once they have a vector.
CREATE INDEX jobs_awaiting_vectors ON jobs (scope_id, memory_id) WHERE kind = 'compare' AND due_at IS NULL;
-- For memory_status.
CREATE INDEX jobs_given_up ON jobs (scope_id) WHERE given_up > 0;
