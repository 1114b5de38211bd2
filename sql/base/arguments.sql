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

CREATE FUNCTION check_top_k(top_k integer) RETURNS void LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF (top_k BETWEEN 1 AND 200) IS NOT TRUE THEN
        PERFORM refuse(400, 'top_k: it must be from 1 to 200.');
    END IF;
END $$;

CREATE FUNCTION check_as_of(as_of timestamptz) RETURNS void LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF NOT isfinite(as_of) THEN
        PERFORM refuse(400, 'as_of: give a finite instant, or leave it out.');
    END IF;
END $$;
