-- The scopes that hold memory and that the agent may read, spelled most like one that is empty. Never a user's.
CREATE FUNCTION scopes_like(agent agents, wanted text, other_than text[]) RETURNS text[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    slug CONSTANT text := split_part(wanted, ':', -1);
    pairs CONSTANT text[] := ARRAY(SELECT letter_pairs(slug));
    -- A slip of the keys leaves most of these whole.
    quarters CONSTANT text[] := ARRAY(
        SELECT substr(left(slug, length(slug) * n / 4), length(slug) * (n - 1) / 4 + 1) FROM generate_series(1, 4) AS n);
    patterns CONSTANT text[] := ARRAY(SELECT pattern FROM grants WHERE agent_id = agent.id);
    prefixes CONSTANT text[] := ARRAY(SELECT left(pattern, -1) FROM unnest(patterns) AS pattern WHERE right(pattern, 1) = '*');
BEGIN
    RETURN ARRAY(
        -- Rough tests of rights and of spelling spare all but a few scopes the exact ones.
        WITH alike AS MATERIALIZED (
            SELECT name
            FROM (SELECT name COLLATE "C", split_part(name, ':', -1) COLLATE "C" AS its FROM scopes
                  WHERE NOT is_user(name) AND passage_count > 0 AND name <> ALL (other_than)
                    AND (agent.only_scope IS NULL OR name = agent.only_scope)
                    AND (agent.is_admin OR name = ANY (patterns) OR name ^@ ANY (prefixes)) OFFSET 0) AS filled
            ORDER BY (strpos(its, quarters[1]) > 0)::integer + (strpos(its, quarters[2]) > 0)::integer
                     + (strpos(its, quarters[3]) > 0)::integer + (strpos(its, quarters[4]) > 0)::integer DESC,
                     abs(octet_length(its) - length(slug)), name
            LIMIT 50)
        SELECT name FROM alike, spelling_likeness(pairs, split_part(name, ':', -1))
        WHERE may(agent, 'read', name COLLATE "default") ORDER BY likeness DESC, name LIMIT 3);
END $$;

-- Which of the scopes that a read names are empty, and a few that the caller may have meant. Many reads add global
-- by habit, so it counts only if the others are empty too. `scope_ids` spare a second check of the caller's rights.
CREATE FUNCTION empty_scopes(as_agent text, scope text, scope_ids integer[] DEFAULT NULL, OUT empty text[], OUT others text[])
LANGUAGE plpgsql STABLE AS $$
DECLARE
    named CONSTANT text[] := string_to_array(scope, ',');
    readable CONSTANT integer[] := coalesce(scope_ids, readable_scopes(caller(as_agent), scope));
    filled CONSTANT text[] := ARRAY(
        SELECT name FROM scopes WHERE id = ANY (readable) AND passage_count + history_count > 0);
BEGIN
    empty := ARRAY(SELECT name FROM unnest(named) AS name
                   WHERE cardinality(filled) = 0
                      OR name <> ALL (filled || 'global'::text)
                         AND NOT (is_prefix(name) AND EXISTS (SELECT FROM unnest(filled) AS other WHERE covers(name, other))));
    -- A new user's scope is empty without being mistyped, and the reply may be shown to that user.
    IF NOT is_prefix(empty[1]) AND NOT EXISTS (SELECT FROM unnest(named) AS name WHERE is_user(name)) THEN
        others := scopes_like(caller(as_agent), empty[1], named);
    ELSE
        others := '{}';
    END IF;
END $$;
