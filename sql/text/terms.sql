-- How text becomes the terms that BM25 counts.

-- The marks that writers of a script commonly leave out. The vowel signs of Indic scripts and Thai, and the voicing
-- marks of kana, are part of the spelling.
CREATE FUNCTION optional_marks() RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN '['
        '\u0300-\u036f\u0483-\u0489\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ufe20-\ufe2f'  -- Latin, Greek and Cyrillic
        '\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7'  -- Hebrew
        '\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06ed\u08d3-\u08ff\u0711\u0730-\u074a'  -- Arabic and Syriac
        '\u093c\u09bc\u0a3c\u0abc\u0b3c\u0cbc\u0951-\u0954'  -- Indic nuktas and accents
        '\u00ad\u200b-\u200f\u2060\ufe00-\ufe0f\u02bb\u02bc'  -- Joiners, selectors and glottal stops
        ']';

-- Folds case and drops those marks, so that cafe finds café and lodz finds Łódź.
CREATE FUNCTION plain(words text) RETURNS text LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
    -- Letters whose mark is not a character of its own, and other forms of a letter or digit.
    variants CONSTANT text := 'łøđðħıŧŋɓɗƙґ' || 'ٱىیةکۀہ' || 'ँ' || '٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹';
    usual CONSTANT text := 'loddhitnbdkг' || 'اييهكهه' || 'ं' || '01234567890123456789';
BEGIN
    IF octet_length(words) = length(words) THEN
        RETURN lower(words COLLATE "C");
    END IF;
    words := regexp_replace(normalize(memory_private.fold(words), NFD), memory_private.optional_marks(), '', 'g');
    IF words ~ ('[' || variants || ']') THEN  -- translate compares every character with every variant.
        words := translate(words, variants, usual);
    END IF;
    RETURN normalize(replace(replace(replace(words, 'æ', 'ae'), 'œ', 'oe'), 'þ', 'th'), NFC);
END $$;

-- What a language's stemmer and stop words expect: für and новый keep the marks that make a letter of their own.
CREATE FUNCTION for_stemmer(words text, language text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN language = 'english' THEN plain(words)
            ELSE replace(regexp_replace(fold(words), optional_marks(), '', 'g'), 'ё', 'е') END;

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
CREATE FUNCTION stop_words_as_names(words text, dictionary regdictionary)
RETURNS SETOF text LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE ROWS 1 AS $$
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
    WHERE ts_lexize(dictionary, word[1]) = '{}'
      AND lower(word[1] COLLATE "C") NOT IN ('i', 'the', 'am', 'sie', 'ihr', 'ihre', 'ihrem', 'ihren', 'ihrer', 'ihnen')
      -- Text all in capitals has no names to tell apart.
      AND (words ~ '[a-z]' OR words = word[1])
    UNION
    SELECT lower(word[1] COLLATE "C") FROM regexp_matches(words, will_or_don, 'gi') AS word
    WHERE words ~* 'will|don' AND ts_lexize(dictionary, word[1]) = '{}';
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
-- `word` is the same in every language, and a stop word has no `term`. `bare_term` is what the word would give if typed
-- without its marks, where that differs: the stem of información is inform, but informacion is left whole.
CREATE FUNCTION stemmed_words(words text, for_query boolean, language text)
RETURNS TABLE (word text, term text, bare_term text) LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 20 AS $$
DECLARE
    dictionary CONSTANT regdictionary := memory_private.dictionary_of(language);
    -- Thai, Lao, Myanmar, Khmer, kana, Han and Hangul.
    unspaced CONSTANT text :=
        '[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0002ffff]+';
    -- The vowel signs of Indic scripts are part of a word, but are not [:alnum:].
    between_words CONSTANT text := '[^[:alnum:]\u0900-\u0963\u0970-\u0dff]+';
    contraction CONSTANT text := '\m[a-z]+n[''’]t\M|[''’](?:s|m|d|re|ve|ll)\M';
    identifier CONSTANT text := '[[:alnum:]]+(?:(?:[_./:@\\-]+[[:alnum:]]+)+|\+\+|#)|[\U0001f300-\U0001faff]';
    snake_or_kebab CONSTANT text := '[[:alpha:]][[:alnum:]]*(?:[_-]+[[:alnum:]]+)+';
    longest CONSTANT integer := 120;
    rest text COLLATE memory_private.letters :=
        memory_private.for_stemmer(words || ' ' || memory_private.camel_case_parts(words), language);
    written text[];
    identifiers text[];
BEGIN
    IF octet_length(rest) > length(rest) AND rest ~ unspaced THEN
        -- Overlapping pairs of characters. Single ones are stored too, for a query of just one.
        RETURN QUERY
        SELECT characters, characters, NULL
        FROM regexp_matches(rest, unspaced, 'g') AS run,
             generate_series(1, 2) AS width,
             generate_series(1, length(run[1]) - width + 1) AS start,
             substr(run[1], start, width) AS characters
        WHERE width = 2 OR NOT for_query OR length(run[1]) = 1;
        rest := regexp_replace(rest, unspaced, ' ', 'g');
    END IF;

    written := array_remove(regexp_split_to_array(regexp_replace(rest, contraction, ' ', 'g'), between_words), '');
    IF language = 'english' THEN
        RETURN QUERY SELECT bare, memory_private.stem_of(left(bare, longest), dictionary), NULL FROM unnest(written) AS bare;
    ELSE
        RETURN QUERY
        SELECT bare, stem, CASE WHEN bare <> marked AND stem IS NOT NULL
                                THEN nullif(memory_private.plain(memory_private.stem_of(left(bare, longest), dictionary)), stem) END
        FROM unnest(written) AS marked, memory_private.plain(marked) AS bare,
             memory_private.plain(memory_private.stem_of(left(marked, longest), dictionary)) AS stem;
        rest := memory_private.plain(rest);
    END IF;
    RETURN QUERY SELECT name, name, NULL FROM memory_private.stop_words_as_names(words, dictionary) AS name;

    -- A query's ordinary hyphenated word is only its parts, so that it finds them written apart.
    identifiers := ARRAY(SELECT right(whole[1], longest) FROM regexp_matches(rest, identifier, 'g') AS whole
                         WHERE NOT (for_query AND whole[1] ~ '^[[:alpha:]]+-[[:alpha:]]+$'));
    IF cardinality(identifiers) > 0 THEN
        RETURN QUERY
        -- reload_timelines and reload-timelines give the term that reloadTimelines does.
        SELECT joined, memory_private.plain(memory_private.stem_of(joined, dictionary)), NULL
        FROM unnest(identifiers) AS whole, regexp_matches(whole COLLATE memory_private.letters, snake_or_kebab, 'g') AS parts,
             translate(parts[1], '_-', '') AS joined
        UNION ALL
        -- Any other identifier whole, and each tail of a path.
        SELECT tail, tail, NULL
        FROM unnest(identifiers) AS whole, regexp_split_to_array(whole, '[/\\]+') AS steps,
             generate_series(1, cardinality(steps)) AS start, array_to_string(steps[start:], '/') AS tail
        WHERE start < cardinality(steps)
           OR steps[start] COLLATE memory_private.letters !~ '^(?:[[:alnum:]]*|[[:alpha:]][[:alnum:]_-]*)$';
    END IF;
END $$;

CREATE FUNCTION terms(words text, for_query boolean DEFAULT false, language text DEFAULT 'english')
RETURNS SETOF text LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT unnest(array_remove(ARRAY[term, bare_term], NULL)) FROM stemmed_words(words, for_query, language)
$$;

-- The words of a note's path, without its extension and small serial numbers, which would match dates and amounts.
-- With `whole`, also the path itself and each tail of it.
CREATE FUNCTION path_terms(path text, whole boolean, language text) RETURNS SETOF text LANGUAGE sql STABLE AS $$
    SELECT term FROM terms(CASE WHEN whole THEN path || E'\n' ELSE '' END
                           || translate(regexp_replace(path, '\.[[:alpha:]]{1,8}$', ''), '/\.', E'\n\n '), false, language) AS term
    WHERE term !~ '^\d\d?$'
$$;
