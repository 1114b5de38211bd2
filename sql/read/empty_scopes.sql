-- The scopes that hold memory and that the agent may read, spelled most like one that is empty.
CREATE FUNCTION scopes_like(agent agents, wanted text, other_than text[]) RETURNS text[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    slug CONSTANT text := split_part(wanted, ':', -1);
    pairs CONSTANT text[] := ARRAY(SELECT letter_pairs(slug));
    patterns CONSTANT text[] := ARRAY(SELECT pattern FROM grants WHERE agent_id = agent.id);
BEGIN
    RETURN ARRAY(
        -- A rough count of shared pairs, and of rights, spares all but a few scopes the exact ones.
        WITH alike AS MATERIALIZED (
            SELECT name FROM scopes
            WHERE passage_count > 0 AND name <> ALL (other_than)
              AND (agent.is_admin OR EXISTS (SELECT FROM unnest(patterns) AS pattern WHERE covers(pattern, name)))
            ORDER BY (SELECT count(*) FROM unnest(pairs) AS pair WHERE strpos(' ' || split_part(name, ':', -1) || ' ', pair) > 0)
                     DESC, abs(length(name) - length(wanted)), passage_count DESC
            LIMIT 20)
        SELECT name FROM alike, LATERAL (
            SELECT count(*) FILTER (WHERE pair = ANY (pairs))::float8 / (count(*) + cardinality(pairs)) AS likeness
            FROM letter_pairs(split_part(name, ':', -1)) AS pair) AS dice
        WHERE may(agent, 'read', name) ORDER BY likeness DESC, name LIMIT 3);
END $$;

-- Which of the scopes that a read names are empty, and a few that the caller may have meant. Many reads add global
-- by habit, so it counts only if the others are empty too.
CREATE FUNCTION empty_scopes(as_agent text, scope text, reads_history boolean, OUT empty text[], OUT others text[])
LANGUAGE plpgsql STABLE SET search_path = memory_private, pg_temp SET jit = off AS $$
DECLARE
    agent CONSTANT agents := caller(as_agent);
    named CONSTANT text[] := string_to_array(scope, ',');
    scope_ids CONSTANT integer[] := readable_scopes(agent, scope);
    filled CONSTANT text[] := ARRAY(
        SELECT name FROM scopes WHERE id = ANY (scope_ids) AND (passage_count > 0 OR reads_history AND history_count > 0));
BEGIN
    empty := ARRAY(SELECT name FROM unnest(named) AS name
                   WHERE cardinality(filled) = 0 OR name <> ALL (filled || '{global,*}'::text[]));
    others := CASE WHEN empty[1] <> '*' THEN scopes_like(agent, empty[1], named) ELSE '{}' END;
END $$;
