-- A search's arguments other than its filters, which are in sql/search/filters.sql. Both come in one jsonb object.
CREATE TYPE options AS (
    top_k integer,
    -- Only the order in which hits are listed. They are always chosen by score.
    ranked_by text, facts_first boolean,
    explain boolean,
    include_weak boolean,
    -- The days that the query's time phrases mean, and those phrases. They are read outside Postgres.
    periods datemultirange, period_words text,
    -- The model that made the query's vector. If NULL, the live one is assumed and the vector is checked.
    model_id integer,
    -- That model cannot read these scopes' language, so its cosines count for little.
    lean_on_words boolean,
    -- The query is plainly not in English, and the model may well read it.
    in_other_language boolean,
    -- How many of the top_k hits to reserve for the evidence pass, in which a chat model picks items out of the matches.
    evidence_items integer
);

CREATE FUNCTION read_options(given jsonb) RETURNS options LANGUAGE plpgsql STABLE AS $$
DECLARE
    options CONSTANT options := jsonb_populate_record(
        ROW(50, 'session_date', true, false, false, '{}', '', NULL, false, false, 0)::options, given);
BEGIN
    IF (options.top_k BETWEEN 1 AND 200) IS NOT TRUE THEN
        PERFORM refuse(400, 'top_k: it must be from 1 to 200.');
    ELSIF (options.ranked_by IN ('session_date', 'score')) IS NOT TRUE THEN
        PERFORM refuse(400, 'ranked_by: it must be session_date or score.');
    END IF;
    RETURN options;
END $$;
