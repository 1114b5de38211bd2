SET LOCAL search_path = memory_private;

------------------------------------------------------------------------------------------ Links

ALTER TABLE rulings RENAME TO links;
ALTER TABLE links RENAME memory_id TO newer_id;
ALTER TABLE links RENAME other_id TO older_id;
ALTER INDEX rulings_pkey RENAME TO links_pkey;
ALTER INDEX rulings_by_other RENAME TO links_by_older;
ALTER TABLE links
    DROP CONSTRAINT rulings_relation_check,
    ADD CHECK (relation IN ('replaces', 'repeats', 'coexists', 'corrects', 'conflicts', 'settles', 'answers', 'reopens'));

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
CREATE INDEX timeline_cache_by_repeats ON timeline_cache (scope_id, repeats_id, valid_from, id) WHERE repeats_id IS NOT NULL;
CREATE INDEX timeline_cache_ruled_repeats ON timeline_cache (scope_id, repeats_id, repeats_since) WHERE repeats_since IS NOT NULL;

ALTER TABLE similar_pairs ADD newer_ends_at timestamptz NOT NULL DEFAULT 'infinity';
DROP INDEX similar_pairs_by_older;
CREATE INDEX similar_pairs_by_older ON similar_pairs (scope_id, older_id, newer_ends_at);

------------------------------------------------------------------------------------------ Passages

-- This is right for all but those with links, which the filling of the cache then corrects.
DROP INDEX passages_by_original;
ALTER TABLE passages ALTER valid_to TYPE tstzmultirange USING CASE WHEN retired THEN '{}' ELSE tstzmultirange(
    tstzrange(valid_from, nullif(greatest(valid_from, least(valid_to, expires_at)), 'infinity'))) END;
ALTER TABLE passages RENAME valid_to TO holds;
ALTER TABLE passages DROP expires_at;
CREATE INDEX passages_by_original ON passages
    (scope_id, original_group, original_position,
     (CASE WHEN upper_inf(holds) THEN 'infinity' ELSE coalesce(upper(holds), '-infinity') END))
    WHERE original_group IS NOT NULL;

-- A new value cannot be used before this transaction commits, so a text rebuild moves the passages there.
-- It also moves what has expired to history.
ALTER TYPE index_partition ADD VALUE 'aliases';
INSERT INTO jobs (scope_id, kind, last_id)
SELECT id, 'rebuild_text', nextval('memories_id_seq') FROM scopes
WHERE id IN (SELECT scope_id FROM passages WHERE has_relations AND kind IN ('fact', 'entry')
             UNION SELECT scope_id FROM memories WHERE expires_at IS NOT NULL)
ON CONFLICT ON CONSTRAINT jobs_pkey DO UPDATE SET (due_at, done_through, last_id) = (now(), 0, excluded.last_id);
