-- What a query asks: which terms, about whom, and about when.

-- A set of the query's terms is a bigint, in which `bit` stands for this one. It is 0 for a speaker's name, which is
-- not part of the topic. `scope_ids` are where to look it up.
CREATE TYPE query_term AS (term text, document_frequency float8, idf float8, bit bigint, scope_ids integer[]);

CREATE TYPE question AS (
    -- One for each word, and one for each of its stems. They differ only where several languages are read.
    terms query_term[], stems query_term[],
    -- Of the topic's terms.
    total_idf float8,
    -- The dates that it names, the same with days_to_report added, and the set of terms that spell them.
    periods datemultirange, reported_on datemultirange, date_terms bigint,
    -- The speakers whom it names, and those names as it writes them.
    speakers text[], names text[],
    -- It says "I" or "my", and not "you" or "we".
    about_me boolean,
    -- What kind of answer its question word calls for.
    asks_for_name boolean, asks_for_date boolean,
    -- The share of its topic's IDF that nothing in the scopes holds, and size_factor() of those scopes.
    unseen_share float8, size_factor float8,
    -- The passage nearest to it in meaning has none of its words. It is set once there are candidates.
    is_paraphrase boolean,
    -- From the options.
    lean_on_words boolean, in_other_language boolean
);

CREATE FUNCTION idf_of(passages float8, document_frequency float8) RETURNS float8 LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ln(1 + (passages - document_frequency + 0.5) / (document_frequency + 0.5));

-- The best of many passages comes close to any query by chance. The largest of n normal draws grows like this.
CREATE FUNCTION size_factor(passages float8, w weights) RETURNS float8 LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN sqrt(ln(w.size_offset + coalesce(passages, 0)));

-- Statistics are summed over the scopes read, and no others.
CREATE FUNCTION weigh_terms(topic text[], names text[], filters filters) RETURNS query_term[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    total CONSTANT float8 := (SELECT coalesce(sum(passage_count), 0) FROM scopes WHERE id = ANY (filters.scope_ids));
BEGIN
    RETURN ARRAY(
        SELECT (asked.term, df, idf_of(total, df),
                CASE WHEN asked.term = ANY (topic) THEN 1::bigint << (row_number() OVER () % 63)::integer ELSE 0 END,
                filters.scope_ids)::query_term
        FROM (SELECT DISTINCT term COLLATE "C" FROM unnest(topic || names) AS term) AS asked,
             frequency_in(filters.scope_ids, asked.term) AS tally (df));
END $$;

-- The same for text that is yet to be stemmed. A word's stems share its IDF and its bit.
CREATE FUNCTION weigh_words(topic text, names text[], filters filters, OUT terms query_term[], OUT stems query_term[])
LANGUAGE plpgsql STABLE AS $$
DECLARE
    total CONSTANT float8 := (SELECT coalesce(sum(passage_count), 0) FROM scopes WHERE id = ANY (filters.scope_ids));
BEGIN
    SELECT coalesce(array_agg(weighed) FILTER (WHERE s.ordinality = 1), '{}'), coalesce(array_agg(weighed), '{}') INTO terms, stems
    FROM (SELECT found.stems, CASE WHEN min(place) = 1 THEN 1::bigint << (row_number() OVER () % 63)::integer ELSE 0 END AS bit
          FROM unnest(topic || names) WITH ORDINALITY AS part (words, place), content_words(words, filters.scope_ids) AS found
          GROUP BY found.stems) AS word,
         LATERAL (SELECT least(sum(document_frequency), total) AS df FROM unnest(word.stems)) AS tally,
         unnest(word.stems) WITH ORDINALITY AS s,
         LATERAL (SELECT (s.term, df, idf_of(total, df), bit, s.scope_ids)::query_term AS weighed) AS each;
END $$;

CREATE FUNCTION read_question(query text, periods datemultirange, period_words text, filters filters)
RETURNS question LANGUAGE plpgsql STABLE AS $$
DECLARE
    question question;
BEGIN
    SELECT array_agg(written), array_agg(speaker) INTO question.names, question.speakers
    FROM named_speakers(query, period_words, filters.scope_ids);
    SELECT * INTO question.terms, question.stems
    FROM weigh_words(without_names(without_framing(query), question.names), question.names, filters);
    IF NOT EXISTS (SELECT FROM unnest(question.terms) WHERE bit <> 0) THEN
        SELECT * INTO question.terms, question.stems FROM weigh_words(query, question.names, filters);
    END IF;

    question.total_idf := (SELECT sum(idf) FROM unnest(question.terms) WHERE bit <> 0);
    IF NOT isempty(periods) THEN
        question.periods := periods;
        question.reported_on := (SELECT range_agg(daterange(lower(days), upper(days) + days_to_report))
                                 FROM weights, unnest(periods) AS days);
        question.date_terms := (SELECT coalesce(bit_or(bit), 0) FROM unnest(question.stems)
                                WHERE term IN (SELECT terms(period_words, true)));
    END IF;
    -- "What did you tell me?" is about the assistant, but "can you" is only politeness.
    question.about_me := query ~* '\m(?:i|me|my|mine)\M' AND regexp_replace(
        query, '\m(?:can|could|would|will|do) you\M', '', 'gi') !~* '\m(?:you|your|we|our|assistant)\M';
    question.asks_for_name := query ~* '^\W*(?:where|who)\M|\m(?:which|name)\M';
    question.asks_for_date := query ~* '^\W*(?:when|how long)\M';
    question.unseen_share := (
        SELECT coalesce(sum(idf) / question.total_idf, 0) FROM unnest(question.terms)
        WHERE bit <> 0 AND document_frequency = 0 AND bit & coalesce(question.date_terms, 0) = 0);
    question.size_factor := (
        SELECT size_factor((SELECT sum(passage_count) FROM scopes WHERE id = ANY (filters.scope_ids)), w) FROM weights AS w);
    RETURN question;
END $$;
