-- A view calls functions with its reader's rights, and is_open needs the owner's.
CREATE FUNCTION visible_pairs(in_scope integer) RETURNS TABLE (newer_id bigint, older_id bigint, relation text, confidence real)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = memory_private, pg_temp AS $$
BEGIN
    PERFORM require(caller(NULL), 'read', name) FROM scopes WHERE id = in_scope;
    RETURN QUERY
    SELECT p.newer_id, p.older_id, p.relation, p.confidence FROM similar_pairs AS p
    WHERE p.scope_id = in_scope AND p.likeness IS NOT NULL AND p.confidence IS NOT NULL AND NOT p.dismissed
      AND is_open(in_scope, p.newer_id, p.older_id);
END $$;

CREATE OR REPLACE VIEW memory.open_pairs WITH (security_barrier) AS
SELECT s.scope, p.newer_id, p.newer_text, p.older_id, p.older_text, p.relation, p.confidence
FROM visible_scopes() AS s, LATERAL (
    SELECT (SELECT public_id COLLATE "default" FROM memories WHERE (scope_id, id) = (s.scope_id, pair.newer_id)) AS newer_id,
           coalesce((SELECT text FROM statements WHERE (scope_id, id) = (s.scope_id, pair.newer_id)),
                    (SELECT markdown FROM documents WHERE (scope_id, id) = (s.scope_id, pair.newer_id))) AS newer_text,
           (SELECT public_id COLLATE "default" FROM memories WHERE (scope_id, id) = (s.scope_id, pair.older_id)) AS older_id,
           coalesce((SELECT text FROM statements WHERE (scope_id, id) = (s.scope_id, pair.older_id)),
                    (SELECT markdown FROM documents WHERE (scope_id, id) = (s.scope_id, pair.older_id))) AS older_text,
           pair.relation, pair.confidence
    FROM visible_pairs(s.scope_id) AS pair OFFSET 0) AS p;

COMMENT ON VIEW memory.open_pairs IS 'The similar pairs that await a ruling, as list_reviews has them. Both sides are current.';
CALL comment_on_columns('memory.open_pairs', $$
    scope       The scope that holds both.
    newer_id    The id of the later memory.
    newer_text  Its words, whole.
    older_id    The id of the memory that it may outdate or repeat.
    older_text  Its words, whole.
    relation    The guess at what the newer does to the older: replaces or repeats.
    confidence  In that guess, from 0 to 1.
$$);
