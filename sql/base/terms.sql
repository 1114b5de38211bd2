-- How text becomes the terms that BM25 counts.

-- casefold() needs Postgres 18. These two letters are what lower() leaves unfolded in everyday text.
CREATE FUNCTION fold(words text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN replace(replace(normalize(lower(normalize(words, NFKC) COLLATE letters), NFKC), 'ß', 'ss'), 'ς', 'σ');

CREATE FUNCTION fold_key(words text) RETURNS bytea LANGUAGE sql STABLE PARALLEL SAFE
RETURN sha256(convert_to(fold(words), 'UTF8'));

-- Also drops accents, so that cafe finds café.
CREATE FUNCTION plain(words text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE
    WHEN octet_length(words) = length(words) THEN lower(words COLLATE "C")
    ELSE normalize(regexp_replace(normalize(fold(words), NFD), '[\u0300-\u036f\u00ad\u200b]', '', 'g'), NFC)
END;

-- Counting each turn under its speaker tells a search who speaks in a scope, and leaves erasure nothing
-- more to find. No word's term begins with @. A role is not a name.
CREATE FUNCTION speaker_term(speaker text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN lower(speaker COLLATE "C") <> ALL ('{user,assistant,system,human,ai,me,you,i}') THEN '@' || speaker END;

-- to_tsvector would miss app.py in src/app.py, coffee in tea/coffee, and any word in unspaced text.
CREATE FUNCTION terms(words text, for_query boolean DEFAULT false)
RETURNS SETOF text LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE ROWS 20 AS $$
DECLARE
    -- Thai, Lao, Myanmar, Khmer, kana, Han and Hangul.
    unspaced CONSTANT text :=
        '[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0002ffff]+';
    -- The vowel signs of Indic, Arabic and Hebrew script are part of a word, but are not [:alnum:].
    between_words CONSTANT text := '[^[:alnum:]\u0900-\u0963\u0970-\u0dff\u064b-\u065f\u05b0-\u05bd]+';
    contraction CONSTANT text := '\m[a-z]+n[''’]t\M|[''’](?:s|m|d|re|ve|ll)\M';
    identifier CONSTANT text := '[[:alnum:]]+(?:(?:[_./:@\\-]+[[:alnum:]]+)+|\+\+|#)|[\U0001f300-\U0001faff]';
    longest CONSTANT integer := 120;
    rest text COLLATE memory_private.letters := memory_private.plain(words);
BEGIN
    IF octet_length(rest) > length(rest) AND rest ~ unspaced THEN
        -- Overlapping pairs of characters. Single ones are stored too, for a query of just one.
        RETURN QUERY
        SELECT substr(run[1], start, width)
        FROM regexp_matches(rest, unspaced, 'g') AS run,
             generate_series(1, 2) AS width,
             generate_series(1, length(run[1]) - width + 1) AS start
        WHERE width = 2 OR NOT for_query OR length(run[1]) = 1;
        rest := regexp_replace(rest, unspaced, ' ', 'g');
    END IF;

    RETURN QUERY
    SELECT unnest(ts_lexize('pg_catalog.english_stem', left(word, longest)))
    FROM regexp_split_to_table(regexp_replace(rest, contraction, ' ', 'g'), between_words) AS word
    WHERE word <> ''
    UNION ALL
    -- Identifiers whole, and each tail of a path. An ordinary hyphenated word is only its parts.
    SELECT array_to_string(steps[start:], '/')
    FROM regexp_matches(rest, identifier, 'g') AS whole,
         regexp_split_to_array(right(whole[1], longest), '[/\\]+') AS steps,
         generate_series(1, cardinality(steps)) AS start
    WHERE whole[1] !~ '^[[:alpha:]]+-[[:alpha:]]+$'
      AND (start < cardinality(steps) OR steps[start] ~ '[^[:alnum:]]');
END $$;
