SET LOCAL search_path = memory_private;

-- Where imported memories came from: a row for each origin that gave a memory. Importing again compares a record with
-- the memory that its origin gave last. Memories never change, so the row needs no digest of the text.
CREATE TABLE sources (
    scope_id integer NOT NULL,
    id       bigint NOT NULL,
    -- A digest of the importing agent and of the folder, file or record.
    origin   bytea NOT NULL,
    -- A fact's line that has a date. It is compared only with the lines of that date.
    dated    boolean NOT NULL DEFAULT false,
    -- It is the last that the origin gave for this note, entry or fact. False for conversations and turns.
    is_last  boolean NOT NULL DEFAULT false,
    -- The import saved it, and did not find it already there. Only these are pruned.
    owned    boolean NOT NULL DEFAULT true,
    -- An import retired it, so an import may restore it.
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

-- For pruning, and for the entry that a record with an id of its own gave.
CREATE INDEX sources_by_origin ON sources (scope_id, origin, id) WHERE owned;
