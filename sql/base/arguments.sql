-- Checks for the published functions. The API has made its own by then; a caller in psql has not.

CREATE FUNCTION checked_query(query text, has_vector boolean DEFAULT false) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF length(query) > 2000 THEN
        PERFORM refuse(400, 'query: it may have at most 2,000 characters.');
    ELSIF btrim(coalesce(query, '')) = '' AND NOT has_vector THEN
        PERFORM refuse(400, 'query: give some words to search for.');
    END IF;
    RETURN coalesce(query, '');
END $$;

CREATE FUNCTION check_as_of(as_of timestamptz) RETURNS void LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF NOT isfinite(as_of) THEN
        PERFORM refuse(400, 'as_of: give a finite instant, or leave it out.');
    END IF;
END $$;
