-- What a query asks: which words, about whom, and about when.

CREATE TYPE query_term AS (
    word text, term text COLLATE "C", document_frequency float8, idf float8,
    -- False for a speaker's name.
    in_topic boolean,
    -- A set of the query's words is a bit string as long as the query. This is the word's place in it, and the set
    -- of that word alone, which is empty outside the topic.
    place integer, as_set varbit,
    -- Where to look the term up.
    scope_ids integer[]
);

CREATE TYPE question AS (
    -- One for each word, and one for each of its stems. They differ only where several languages are read.
    terms query_term[], stems query_term[],
    -- The sum over the topic's words, and the share of it that nothing in the scopes holds.
    total_idf float8, unseen_share float8,
    -- Sets of its words: the empty one, those that spell its dates, and the rest of the topic.
    no_words varbit, date_words varbit, other_words varbit,
    -- The dates that it names, and the same with days_to_report added.
    periods datemultirange, reported_on datemultirange,
    -- The speakers whom it names, and those names as it writes them.
    speakers text[], names text[],
    -- It asks for a summary, an order of events, or how something went on, which no one passage holds.
    whole_history boolean,
    -- The user's turns hold its answer, rather than the assistant's.
    about_me boolean,
    -- What kind of answer its question word calls for.
    asks_for_name boolean, asks_for_date boolean
);

CREATE FUNCTION idf_of(passages float8, document_frequency float8) RETURNS float8 LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ln(1 + (passages - document_frequency + 0.5) / (document_frequency + 0.5));

-- BM25's statistics are summed over the scopes read, and no others.
CREATE FUNCTION size_of(scope_ids integer[]) RETURNS TABLE (passages float8, mean_length float8) LANGUAGE sql STABLE AS $$
    SELECT coalesce(sum(passage_count), 0)::float8, greatest(1, sum(term_count)::float8) / greatest(1, sum(passage_count))
    FROM scopes WHERE id = ANY (scope_ids)
$$;

-- For terms that are already stemmed.
CREATE FUNCTION weigh_terms(terms text[], in_topic boolean, scope_ids integer[]) RETURNS query_term[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT (term, term, document_frequency, idf_of(passages, document_frequency), in_topic, NULL, NULL, scope_ids)::query_term
        FROM size_of(scope_ids), (SELECT DISTINCT unnest(terms) COLLATE "C") AS asked (term), frequency_in(scope_ids, term));
END $$;

-- For text. A word's stems share its IDF and its place.
CREATE FUNCTION weigh_words(topic text, names text[], scope_ids integer[], OUT terms query_term[], OUT stems query_term[])
LANGUAGE plpgsql STABLE AS $$
BEGIN
    WITH words AS (
        SELECT min(found.word) AS word, found.stems, min(part) = 1 AS in_topic,
               (row_number() OVER () - 1)::integer AS place, repeat('0', (count(*) OVER ())::integer)::varbit AS no_words
        FROM unnest(topic || names) WITH ORDINALITY AS parts (written, part), content_words(written, scope_ids) AS found
        GROUP BY found.stems
    ), weighed AS (
        SELECT s.ordinality = 1 AS is_first_stem,
               (word, s.term, frequency, idf_of(passages, frequency), in_topic,
                place, set_bit(no_words, place, in_topic::integer), s.scope_ids)::query_term AS term
        FROM size_of(scope_ids), words, unnest(words.stems) WITH ORDINALITY AS s,
             LATERAL (SELECT least(sum(document_frequency), passages) FROM unnest(words.stems)) AS tally (frequency)
    )
    SELECT coalesce(array_agg(term) FILTER (WHERE is_first_stem), '{}'), coalesce(array_agg(term), '{}') INTO terms, stems
    FROM weighed;
END $$;

CREATE FUNCTION read_question(query text, periods datemultirange, period_words text, filters filters)
RETURNS question LANGUAGE plpgsql STABLE AS $$
DECLARE
    question question;
BEGIN
    SELECT array_agg(written), array_agg(speaker) INTO question.names, question.speakers
    FROM named_speakers(query, period_words, filters.scope_ids);
    SELECT * INTO question.terms, question.stems
    FROM weigh_words(without_names(without_framing(query), question.names), question.names, filters.scope_ids);
    IF NOT EXISTS (SELECT FROM unnest(question.terms) WHERE in_topic) THEN
        SELECT * INTO question.terms, question.stems FROM weigh_words(query, question.names, filters.scope_ids);
    END IF;

    question.no_words := repeat('0', cardinality(question.terms));
    question.date_words := question.no_words;
    IF NOT isempty(periods) THEN
        question.periods := periods;
        question.reported_on := (SELECT range_agg(daterange(lower(days), upper(days) + days_to_report))
                                 FROM weights, unnest(periods) AS days);
        question.date_words := (SELECT coalesce(bit_or(as_set), question.no_words) FROM unnest(question.stems)
                                WHERE term IN (SELECT terms(period_words, true) COLLATE "C"));
    END IF;
    SELECT sum(idf),
           coalesce(sum(idf) FILTER (WHERE document_frequency = 0 AND get_bit(question.date_words, place) = 0) / sum(idf), 0),
           coalesce(bit_or(as_set) & ~question.date_words, question.no_words)
    INTO question.total_idf, question.unseen_share, question.other_words FROM unnest(question.terms) WHERE in_topic;

    question.whole_history := asks_for_history(query);
    -- "What did you tell me?" is about the assistant and "What did we decide?" about both, but "can you" is only politeness.
    question.about_me := (question.whole_history OR query ~* '\m(?:i|me|my|mine)\M' AND query !~* '\m(?:we|our)\M')
        AND regexp_replace(query, '\m(?:can|could|would|will|do) you\M', '', 'gi') !~* '\m(?:you|your|assistant)\M';
    question.asks_for_name := query ~* '^\W*(?:where|who)\M|\m(?:which|name)\M';
    question.asks_for_date := query ~* '^\W*(?:when|how long)\M';
    RETURN question;
END $$;
