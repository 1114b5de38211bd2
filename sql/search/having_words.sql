-- Words as a filter. A search ranks what has any of its words, and keeps the best. These judge each text alone.

-- The memories that have every word, in any form, and every "quoted phrase", whatever their state. Nothing is cut.
CREATE FUNCTION having_words(in_scope integer, words text) RETURNS TABLE (id bigint, word text) LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
DECLARE
    with_terms CONSTANT text[] := ARRAY(SELECT word FROM content_words(words, ARRAY[in_scope]));
    has_terms CONSTANT boolean := with_terms <> '{}';
    -- Stop words and signs have no terms, so a query of nothing else is one phrase. Otherwise each stop word is a
    -- phrase, since "before" or "don't" changes the meaning. One that is only part of a name, as in isReady, is not.
    phrases CONSTANT text[] := CASE WHEN has_terms
        THEN ARRAY(SELECT spaced(phrase[1]) FROM regexp_matches(words, quoted_phrase(), 'g') AS phrase
                   UNION SELECT spaced(word) FROM stemmed_words(words, true, 'english')
                         WHERE word <> ALL (with_terms) AND strpos(spaced(words), spaced(word)) > 0
                   UNION SELECT spaced(denial[1]) FROM regexp_matches(plain(words), '\m[a-z]+n[''’]t\M', 'g') AS denial)
        ELSE ARRAY[spaced(words)] END;
BEGIN
    IF NOT has_terms AND spaced(words) = ' ' THEN
        PERFORM refuse(400, 'words: give at least one word or number.');
    END IF;
    RETURN QUERY
    WITH asked AS MATERIALIZED (
        SELECT DISTINCT ON (word) word, ARRAY(SELECT term FROM unnest(stems)) AS terms FROM content_words(words, ARRAY[in_scope])
    ), held AS (
        SELECT p.memory_id AS id, original.terms FROM passages AS p, original_of(p) AS original WHERE p.scope_id = in_scope
        UNION ALL
        -- A conversation has no passage of its own, and a fact's ending may have none.
        SELECT m.id, ARRAY(SELECT terms(whole_text(d), false, (SELECT language FROM scopes WHERE id = in_scope)) COLLATE "C"
                           FROM details_at(in_scope, m.id) AS d)
        FROM memories AS m WHERE m.scope_id = in_scope AND m.kind IN ('fact', 'conversation')
          AND NOT EXISTS (SELECT FROM passages WHERE (scope_id, memory_id) = (in_scope, m.id) OFFSET 0) OFFSET 0
    ), found AS MATERIALIZED (
        SELECT id, (array_agg(word ORDER BY length(word) DESC, word))[1] AS word FROM held JOIN asked ON held.terms && asked.terms
        GROUP BY id HAVING count(DISTINCT word) = (SELECT count(*) FROM asked)
        UNION ALL
        SELECT id, btrim(phrases[1]) FROM memories WHERE scope_id = in_scope AND NOT has_terms
    )
    SELECT id, word FROM found WHERE phrases = '{}' OR (
        SELECT every(strpos(whole, phrase) > 0)
        FROM (SELECT spaced(whole_text(d)) AS whole FROM details_at(in_scope, found.id) AS d OFFSET 0) AS stored, unnest(phrases) AS phrase);
END $$;

-- Those of these written words that a search of these scopes takes for one of the query's.
CREATE FUNCTION matching_words(as_agent text, scope text, query text, written text[]) RETURNS text[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    scope_ids CONSTANT integer[] := readable_scopes(caller(as_agent), scope);
    languages CONSTANT text[] := ARRAY(SELECT DISTINCT unnest(language || earlier_languages) FROM scopes WHERE id = ANY (scope_ids));
    wanted CONSTANT text[] := ARRAY(SELECT term FROM content_words(query, scope_ids), unnest(stems));
BEGIN
    -- Stemming is slow, so it is only for the words that have a term's first letters.
    RETURN ARRAY(
        SELECT word FROM unnest(written) AS word
        WHERE CASE WHEN EXISTS (SELECT FROM unnest(wanted) AS term WHERE strpos(plain(word), left(term, 3)) > 0) THEN EXISTS (
            SELECT FROM unnest(languages) AS language, terms(word, false, language) AS term WHERE term = ANY (wanted)) END);
END $$;
