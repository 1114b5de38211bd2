-- Takes pairs out of the review queue. That is no ruling: both sides stay as they are, and so do the marks on hits.
-- With no pairs, it puts back those that were dismissed in these scopes. Returns how many it changed.
CREATE FUNCTION dismiss_pairs(as_agent text, scope text, newer_ids text[], older_ids text[]) RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    agent CONSTANT agents := caller(as_agent);
    scope_ids integer[] := readable_scopes(agent, scope);
    changed integer;
BEGIN
    PERFORM require(agent, 'write', name) FROM scopes WHERE name = scope;
    IF newer_ids IS NULL THEN
        scope_ids := ARRAY(
            SELECT id FROM scopes WHERE id = ANY (scope_ids) AND may(agent, 'write', name)
              AND EXISTS (SELECT FROM similar_pairs WHERE scope_id = scopes.id AND dismissed) ORDER BY id);
    ELSE
        scope_ids := ARRAY(SELECT DISTINCT scope_id FROM memories WHERE public_id = ANY (newer_ids) AND scope_id = ANY (scope_ids) ORDER BY 1);
    END IF;
    -- In one order, so that two such calls cannot deadlock.
    PERFORM begin_write(agent, 'write', in_scope, 'dismiss_pairs', NULL) FROM unnest(scope_ids) AS in_scope;
    IF newer_ids IS NULL THEN
        UPDATE similar_pairs SET dismissed = false WHERE scope_id = ANY (scope_ids) AND dismissed;
    ELSE
        UPDATE similar_pairs AS pair SET dismissed = true
        FROM unnest(newer_ids, older_ids) AS sent (newer, older), memories AS newer, memories AS older
        WHERE (newer.public_id, older.public_id) = (sent.newer, sent.older) AND newer.scope_id = ANY (scope_ids)
          AND (pair.scope_id, pair.newer_id, pair.older_id) = (newer.scope_id, newer.id, older.id) AND NOT dismissed;
    END IF;
    GET DIAGNOSTICS changed = ROW_COUNT;
    RETURN changed;
END $$;
