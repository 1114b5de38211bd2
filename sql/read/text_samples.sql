-- Some of the latest text of the largest few scopes read, by which the service tells whether its model can read them.
-- Base64 is in no language.
CREATE FUNCTION text_samples(as_agent text, scope text) RETURNS TABLE (name text, sample text) LANGUAGE plpgsql STABLE AS $$
DECLARE
    scope_ids CONSTANT integer[] := readable_scopes(caller(as_agent), scope);
BEGIN
    RETURN QUERY
    SELECT s.name, string_agg(left(regexp_replace(latest.text, '[A-Za-z0-9+/=]{40,}', '', 'g'), 150), E'\n')
    FROM (SELECT * FROM scopes WHERE id = ANY (scope_ids) AND passage_count > 0 ORDER BY passage_count DESC, id LIMIT 10) AS s,
         LATERAL (SELECT text_of(p) AS text, retired FROM passages AS p WHERE scope_id = s.id
                  ORDER BY group_id DESC, position DESC LIMIT 12) AS latest
    WHERE NOT latest.retired
    GROUP BY s.name ORDER BY s.name;
END $$;
