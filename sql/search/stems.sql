-- Reads a query in the language of each scope. A word stays one word, with one weight, however many stems it has.

-- A word's term in the scopes of one language.
CREATE TYPE stem AS (term text COLLATE "C", scope_ids integer[], document_frequency float8);

-- Aliases are not counted, so a term that only they hold counts as held once. enum_last means 'aliases':
-- Postgres forbids that literal here, in the transaction that adds the value.
CREATE FUNCTION frequency_in(scope_ids integer[], wanted text) RETURNS TABLE (document_frequency float8)
LANGUAGE sql STABLE AS $$
    SELECT coalesce(sum(document_frequency), (
        SELECT 1 FROM posting_blocks
        WHERE scope_id = ANY (scope_ids) AND (partition, term) = (enum_last(NULL::index_partition), wanted COLLATE "C") LIMIT 1), 0)::float8
    FROM vocabulary WHERE scope_id = ANY (scope_ids) AND term = wanted COLLATE "C"
$$;

-- Postgres's lists of stop words lack many of these. Memory seldom holds them, so each would seem a question's rarest word.
CREATE FUNCTION question_words(language text) RETURNS text[] LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN string_to_array(CASE language
    WHEN 'arabic' THEN plain('ما ماذا من متى أين كيف كم لماذا هل أي هو هي')
    WHEN 'dutch' THEN 'welk welke wanneer waar waarom hoeveel'
    WHEN 'french' THEN plain('quel quelle quels quelles lequel laquelle quoi quand où comment combien pourquoi')
    WHEN 'german' THEN plain('wer wen wem wessen wann warum wieso weshalb woher wohin womit wofür wovon worüber wieviel viele')
    WHEN 'italian' THEN 'quale quali qual quando quanto quanta quanti quante cosa'
    WHEN 'portuguese' THEN 'quais onde quanto quanta quantos quantas porque'
    WHEN 'russian' THEN plain('какое какие какого каком каким каких какую каков какова каково каковы кого кому кем чему чей '
                              'сколько почему откуда')
    WHEN 'spanish' THEN plain('cuál cuáles quién quiénes cuándo dónde cómo cuánto cuánta cuántos cuántas')
    ELSE '' END, ' ');

-- Each word in each language, where a stop word has no term. A scope that is changing its language is read in both.
-- The query `fits` the languages that know most of its words, as stop words or from their scopes.
CREATE FUNCTION readings_of(query text, in_scopes integer[])
RETURNS TABLE (language text, word text, stem stem, fits boolean) LANGUAGE sql STABLE AS $$
    WITH readers AS (
        SELECT language || earlier_languages AS languages, array_agg(id) AS ids FROM scopes WHERE id = ANY (in_scopes) GROUP BY 1
    ), read AS (
        SELECT language, word, (chosen.term, ids, chosen.document_frequency)::stem AS stem,
               count(*) FILTER (WHERE chosen.term IS NULL OR chosen.document_frequency > 0)
                   OVER (PARTITION BY language, ids) AS known
        FROM (SELECT unnest(languages), ids FROM readers
              UNION ALL
              -- Any scope may be asked in English.
              SELECT 'english', '{}' WHERE NOT EXISTS (SELECT FROM readers WHERE 'english' = ANY (languages))
             ) AS reader (language, ids),
             LATERAL (SELECT word, max(term) FILTER (WHERE NOT asks) AS term, max(bare_term) FILTER (WHERE NOT asks) AS bare_term
                      FROM stemmed_words(query, true, language), LATERAL (SELECT word = ANY (question_words(language))) AS q (asks)
                      GROUP BY word) AS stemmed,
             -- The text may have been typed without marks.
             LATERAL (SELECT spelling AS term, document_frequency
                      FROM (VALUES (term, false), (bare_term, true)) AS spellings (spelling, is_bare), frequency_in(ids, spelling)
                      WHERE spelling IS NOT NULL OR NOT is_bare ORDER BY document_frequency = 0, is_bare LIMIT 1) AS chosen
    )
    SELECT language, word, stem, known = max(known) OVER () FROM read
$$;

-- One language's stop word counts only if a language that fits holds it: "war" does in "war memorial", and not in
-- "wo war das Treffen".
CREATE FUNCTION content_words(query text, in_scopes integer[]) RETURNS TABLE (word text, stems stem[])
LANGUAGE plpgsql STABLE ROWS 10 AS $$
BEGIN
    -- The same in less time, for the usual search: 0.2 ms of 7.
    IF NOT EXISTS (SELECT FROM scopes WHERE id = ANY (in_scopes) AND language || earlier_languages <> '{english}') THEN
        RETURN QUERY
        SELECT s.word, ARRAY[(term, in_scopes, document_frequency)::stem]
        FROM stemmed_words(query, true, 'english') AS s, frequency_in(in_scopes, term) WHERE term IS NOT NULL;
        RETURN;
    END IF;
    RETURN QUERY
    SELECT r.word, array_agg(DISTINCT stem) FILTER (WHERE (stem).term IS NOT NULL AND (stem).scope_ids <> '{}')
    FROM readings_of(query, in_scopes) AS r GROUP BY r.word
    HAVING every((stem).term IS NOT NULL) OR bool_or(fits AND (stem).document_frequency > 0);
END $$;

-- Whether its time phrases are to be read as English.
CREATE FUNCTION is_in_english(query text, in_scopes integer[]) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
DECLARE
    spoken CONSTANT text[] := ARRAY(SELECT DISTINCT language FROM scopes WHERE id = ANY (in_scopes));
BEGIN
    IF spoken <@ '{english}' THEN
        RETURN true;
    END IF;
    RETURN 'english' = ANY (spoken) AND EXISTS (SELECT FROM readings_of(query, in_scopes) WHERE language = 'english' AND fits);
END $$;
