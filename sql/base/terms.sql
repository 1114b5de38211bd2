-- How text becomes the terms that BM25 counts.

-- Folds case, and drops the marks that writers of a script commonly leave out, so that cafe finds café and lodz finds Łódź. The
-- vowel signs of Indic scripts and Thai, and the voicing marks of kana, are part of the spelling and stay.
CREATE FUNCTION plain(words text) RETURNS text LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
    optional_marks CONSTANT text := '['
        '\u0300-\u036f\u0483-\u0489\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ufe20-\ufe2f'  -- Latin, Greek and Cyrillic
        '\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7'  -- Hebrew
        '\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06ed\u08d3-\u08ff\u0711\u0730-\u074a'  -- Arabic and Syriac
        '\u093c\u09bc\u0a3c\u0abc\u0b3c\u0cbc\u0951-\u0954'  -- Indic nuktas and accents
        '\u00ad\u200b-\u200f\u2060\ufe00-\ufe0f\u02bb\u02bc'  -- Joiners, selectors and glottal stops
        ']';
    -- Letters whose mark is not a character of its own, and other forms of a letter or digit.
    variants CONSTANT text := 'łøđðħıŧŋɓɗƙґ' || 'ٱىیةکۀہ' || 'ँ' || '٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹';
    usual CONSTANT text := 'loddhitnbdkг' || 'اييهكهه' || 'ं' || '01234567890123456789';
BEGIN
    IF octet_length(words) = length(words) THEN
        RETURN lower(words COLLATE "C");
    END IF;
    words := translate(regexp_replace(normalize(memory_private.fold(words), NFD), optional_marks, '', 'g'), variants, usual);
    RETURN normalize(replace(replace(replace(words, 'æ', 'ae'), 'œ', 'oe'), 'þ', 'th'), NFC);
END $$;

-- Text as bare words between single spaces, so that a phrase is found by strpos, on word boundaries.
-- Each character of an unspaced script counts as a word.
CREATE FUNCTION spaced(words text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN regexp_replace(
    ' ' || regexp_replace(plain(words) COLLATE letters, '[\u0e00-\u109f\u1780-\u17ff\u3040-\ud7af]', ' \& ', 'g') || ' ',
    '\W+', ' ', 'g');

-- Counting each turn under its speaker tells a search who speaks in a scope, and leaves erasure nothing
-- more to find. No word's term begins with @. A role is not a name.
CREATE FUNCTION speaker_term(speaker text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN lower(speaker COLLATE "C") <> ALL (
    '{user,assistant,system,human,ai,me,you,i,model,bot,agent,tool,function,developer,prompt,response,note}')
    THEN '@' || normalize(speaker) END;

-- Stop words that are names here, which the stemmer would drop: "ask An", "the IT desk", "Will is away".
CREATE FUNCTION stop_words_as_names(words text) RETURNS SETOF text LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE ROWS 1 AS $$
DECLARE
    -- Within a sentence, and beside a word in lower case, which a heading would not have.
    capitalised CONSTANT text :=
        '(?<=\m[a-z]+ )[A-Z][a-z]{0,4}\M(?![''’]t)|(?<=[a-z] )[A-Z][a-z]{0,4}(?= [a-z])|\m[A-Z]{2,5}\M';
    -- These two are common names, so they also count where a capital proves nothing, or is missing.
    will_or_don CONSTANT text := '(?:(?<=^|[.!?:\n] ?)(?![^.!\n]*\?)|(?<=\m(?:is|was|does|did|has|ask|about|with|from|to|for) ))'
        '(?:will|don)\M(?![''’]t| (?:i|we|you|he|she|it|they|the|this|that|do|be|not)\M)|\m(?:will|don)(?=[''’]s)';
BEGIN
    RETURN QUERY
    SELECT lower(word[1] COLLATE "C") FROM regexp_matches(words, capitalised, 'g') AS word
    WHERE ts_lexize('pg_catalog.english_stem', word[1]) = '{}' AND lower(word[1] COLLATE "C") NOT IN ('i', 'the', 'am')
      -- Text all in capitals has no names to tell apart.
      AND (words ~ '[a-z]' OR words = word[1])
    UNION
    SELECT lower(word[1] COLLATE "C") FROM regexp_matches(words, will_or_don, 'gi') AS word WHERE words ~* 'will|don';
END $$;

-- The parts of reloadTimelines and HTTPServer.
CREATE FUNCTION camel_case_parts(words text) RETURNS text LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
    hump CONSTANT text := '([[:lower:]])([[:upper:]])|([[:upper:][:digit:]])([[:upper:]][[:lower:]]{2})';
BEGIN
    IF words COLLATE memory_private.letters !~ hump THEN
        RETURN '';
    END IF;
    -- A long run is encoded data.
    RETURN (SELECT coalesce(string_agg(regexp_replace(word, hump, '\1\3 \2\4', 'g'), ' '), '')
            FROM regexp_split_to_table(words COLLATE memory_private.letters, '[^[:alnum:]]+') AS word
            WHERE length(word) <= 60 AND word ~ hump);
END $$;

-- to_tsvector would miss app.py in src/app.py, coffee in tea/coffee, and any word in unspaced text.
CREATE FUNCTION terms(words text, for_query boolean DEFAULT false)
RETURNS SETOF text LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE ROWS 20 AS $$
DECLARE
    -- Thai, Lao, Myanmar, Khmer, kana, Han and Hangul.
    unspaced CONSTANT text :=
        '[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0002ffff]+';
    -- The vowel signs of Indic scripts are part of a word, but are not [:alnum:].
    between_words CONSTANT text := '[^[:alnum:]\u0900-\u0963\u0970-\u0dff]+';
    contraction CONSTANT text := '\m[a-z]+n[''’]t\M|[''’](?:s|m|d|re|ve|ll)\M';
    identifier CONSTANT text := '[[:alnum:]]+(?:(?:[_./:@\\-]+[[:alnum:]]+)+|\+\+|#)|[\U0001f300-\U0001faff]';
    snake_or_kebab CONSTANT text := '[[:alpha:]][[:alnum:]]*(?:[_-]+[[:alnum:]]+)+';
    longest CONSTANT integer := 120;
    rest text COLLATE memory_private.letters := memory_private.plain(words || ' ' || memory_private.camel_case_parts(words));
    identifiers text[];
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
    SELECT memory_private.stop_words_as_names(words);

    -- A query's ordinary hyphenated word is only its parts, so that it finds them written apart.
    identifiers := ARRAY(SELECT right(whole[1], longest) FROM regexp_matches(rest, identifier, 'g') AS whole
                         WHERE NOT (for_query AND whole[1] ~ '^[[:alpha:]]+-[[:alpha:]]+$'));
    IF cardinality(identifiers) > 0 THEN
        RETURN QUERY
        -- reload_timelines and reload-timelines give the term that reloadTimelines does.
        SELECT unnest(ts_lexize('pg_catalog.english_stem', translate(joined[1], '_-', '')))
        FROM unnest(identifiers) AS whole, regexp_matches(whole COLLATE memory_private.letters, snake_or_kebab, 'g') AS joined
        UNION ALL
        -- Any other identifier whole, and each tail of a path.
        SELECT array_to_string(steps[start:], '/')
        FROM unnest(identifiers) AS whole, regexp_split_to_array(whole, '[/\\]+') AS steps,
             generate_series(1, cardinality(steps)) AS start
        WHERE start < cardinality(steps)
           OR steps[start] COLLATE memory_private.letters !~ '^(?:[[:alnum:]]*|[[:alpha:]][[:alnum:]_-]*)$';
    END IF;
END $$;

-- The words of a note's path, without its extension and small serial numbers, which would match dates and amounts.
-- With `whole`, also the path itself and each tail of it.
CREATE FUNCTION path_terms(path text, whole boolean) RETURNS SETOF text LANGUAGE sql IMMUTABLE AS $$
    SELECT term FROM terms(CASE WHEN whole THEN path || E'\n' ELSE '' END
                           || translate(regexp_replace(path, '\.[[:alpha:]]{1,8}$', ''), '/\.', E'\n\n ')) AS term
    WHERE term !~ '^\d\d?$'
$$;
