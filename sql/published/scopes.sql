CREATE OR REPLACE VIEW memory.scopes WITH (security_barrier) AS
SELECT s.scope, own.language,
       EXISTS (SELECT FROM jobs WHERE (kind, scope_id) = ('rebuild_text', s.scope_id) AND due_at IS NOT NULL OFFSET 0) AS rebuilding,
       own.distil, own.judge, own.mask, own.keep_turns_days, own.max_passages,
       own.passage_count + own.history_count AS passages, size.facts, size.entries, size.documents, size.conversations, size.turns
FROM visible_scopes() AS s, LATERAL (SELECT * FROM scopes WHERE id = s.scope_id OFFSET 0) AS own, LATERAL (
    SELECT coalesce(sum(step) FILTER (WHERE kind = 'fact'), 0)::bigint AS facts,
           coalesce(sum(step) FILTER (WHERE kind = 'entry'), 0)::bigint AS entries,
           coalesce(sum(step) FILTER (WHERE kind = 'document'), 0)::bigint AS documents,
           coalesce(sum(step) FILTER (WHERE kind = 'conversation'), 0)::bigint AS conversations,
           coalesce(sum(step) FILTER (WHERE kind = 'turn'), 0)::bigint AS turns
    FROM count_steps WHERE scope_id = s.scope_id AND at <= statement_timestamp() OFFSET 0) AS size;

COMMENT ON VIEW memory.scopes IS 'Each scope''s settings, as configure_scope gives them, and its size, as memory_status does.';
CALL comment_on_columns('memory.scopes', $$
    scope            The scope.
    language         Picks its stemmer and stop words. It is the name of a text search configuration, such as german.
    rebuilding       Whether its text index is being rebuilt. It can be searched meanwhile.
    distil           Whether a chat model turns its conversations into facts and entries.
    judge            Whether a chat model rules on its open pairs.
    mask             Whether secrets are masked in what is saved there.
    keep_turns_days  After how many days a turn is erased. NULL if never.
    max_passages     How many passages it may hold. NULL if there is no limit.
    passages         How many it holds, history included.
    facts            How many facts are current.
    entries          How many entries are current.
    documents        How many documents are current.
    conversations    How many conversations are current.
    turns            How many turns are current.
$$);
