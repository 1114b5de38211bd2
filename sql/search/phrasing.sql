-- Tells a query's topic from its other words: the names of speakers, and what only makes it a question.

-- The speakers of these scopes whom a query names, in its order. A speaker may be called Mark, May or support, so
-- capitals and the words on either side must also suit a name.
CREATE FUNCTION named_speakers(query text, period_words text, scope_ids integer[])
RETURNS TABLE (written text, speaker text) LANGUAGE plpgsql STABLE ROWS 1 AS $$
DECLARE
    words CONSTANT text[] := array_remove(regexp_split_to_array(normalize(query) COLLATE letters, '[^\w-]+'), '');
    articles CONSTANT text[] := '{the,a,an,our,my,your,their}';
    determiners CONSTANT text[] := articles || '{which,what,this,that,each,every,any}';
    pronouns CONSTANT text[] := '{i,we,you,he,she,it,they,there,this,that,these,those}';
    before_a_person CONSTANT text[] := '{did,does,has,had,is,was,would,will,can,could,should,ask,asked,told,tell,by}';
    after_a_person CONSTANT text[] := '{s,said,says,say,asked,told,thinks,wrote}';
BEGIN
    RETURN QUERY
    SELECT name, substr(known.term, 2)
    FROM generate_series(1, cardinality(words)) AS start, generate_series(1, 3) AS width,
         array_to_string(words[start:start + width - 1], ' ') AS name,
         LATERAL (VALUES (name), (nullif(lower(name), name)),
                         (CASE WHEN query = lower(query) THEN initcap(name) END)) AS spellings (spelled),
         LATERAL (SELECT coalesce(lower(words[start - 1]), '') AS before, coalesce(lower(words[start + width]), '') AS after) AS around,
         -- A first name stands for a full one, where a capital shows it to be a name and no surname follows.
         LATERAL (SELECT name <> lower(name) AND (start > 1 OR after = 's') AND (words[start + width] ~ '^[[:upper:]]') IS NOT TRUE
                     AS may_be_first_name) AS given,
         LATERAL (SELECT DISTINCT term FROM vocabulary
                  WHERE scope_id = ANY (scope_ids) AND term >= speaker_term(spelled) AND term < speaker_term(spelled) || '!'
                    AND (term = speaker_term(spelled) OR may_be_first_name)) AS known
    WHERE spelled <> '' AND (width = 1 OR words[start + width - 1] ~ '^[[:upper:][:digit:]]')
      AND name <> ALL (string_to_array(period_words, ' '))
      AND CASE WHEN start > 1 AND name <> lower(name) THEN before <> ALL (articles)
               WHEN before = ANY (before_a_person) OR after = ANY (after_a_person) THEN before <> ALL (determiners)
               -- A script with no capitals has only this test.
               ELSE (spelled <> lower(spelled) OR upper(spelled) = spelled)
                    AND before <> ALL (determiners) AND after <> ALL (pronouns || articles) END
    ORDER BY start, width DESC;
END $$;

-- Turns mostly hold a name when they address that person, so matching on it would find the wrong half of a
-- conversation. "You" takes its place, and keeps the sentence whole. A query that is nothing but names keeps them.
CREATE FUNCTION without_names(query text, names text[]) RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    any_name CONSTANT text := '\m(?:' || array_to_string(names, '|') || ')';
    rest text;
BEGIN
    IF coalesce(cardinality(names), 0) = 0 THEN
        RETURN without_names.query;
    END IF;
    rest := regexp_replace(normalize(query) COLLATE letters, any_name || '[''’]s\M', 'your', 'g');
    rest := regexp_replace(rest COLLATE letters, any_name || '\M', 'you', 'g');
    RETURN CASE WHEN EXISTS (SELECT FROM terms(rest)) THEN rest ELSE query END;
END $$;

-- How English asks for a whole history, whatever its subject.
CREATE FUNCTION history_wording() RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN $regex$ summari[sz]e | recap | (?<=^|\man?\s(?:\w+\s)?) (?:summary|overview) \s+ of
             | (?:walk|take) \s+ (?:me|us) \s+ through | in \s+ (?:what|which) \s+ order | order \s+ in \s+ which
             | chronological(?:ly)? | over \s+ time $regex$;

CREATE FUNCTION asks_for_history(query text) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN query ~ ('(?xi)\m(?:' || history_wording() || ')\M')
    OR query ~* '\mhow (?:\w+ )?(?:i|my|we|our|it)\M.*\m(?:evolved?|progress(?:ed)?)\M';

-- Drops words that only frame a question. Most do so only in a phrase: "type of", but not "blood type".
CREATE FUNCTION without_framing(query text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN regexp_replace(query, '(?xi)\m(?:' || history_wording() || $regex$
    | many | much | would | could | might | please | previously | mentioned | say(?:s|ing)? | tell(?:s|ing)?
    | (?:kind|type|sort)s? \s+ of
    | remind \s+ (?:me|us)
    | (?<=^|\m(?:i|we|you|to|please)\s) (?:remember|recall)
    | (?<=\m(?:did|does|do)\s(?:\w+\s){1,3}|\m(?:i|we|you)\s) mention
    | (?:(?:our|previous|earlier|prior|last|past)\s+)+ (?:conversation|chat)s?
        (?=\s*(?:$|[,.?!;:]|(?:about|on|where|when|regarding|with|and|we|you|i)\M))
    | the \s+ (?:conversation|chat)s? \s+ (?:with|between)
    | (?:what|anything|something)(?:['’]s|\s+(?:has|had|was|is|else|that))* \s+ (?:happen(?:ed|ing|s)?|going\s+on|went\s+on)
)\M$regex$, '', 'g');
