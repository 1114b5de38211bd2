-- Checks for the published functions. The API has made its own by then; a caller in psql has not.

CREATE OR REPLACE FUNCTION checked_query(query text, has_vector boolean DEFAULT false) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF length(query) > 2000 THEN
        PERFORM refuse(400, 'query: it may have at most 2,000 characters.');
    ELSIF btrim(coalesce(query, '')) = '' AND NOT has_vector THEN
        PERFORM refuse(400, 'query: give some words to search for.');
    END IF;
    RETURN coalesce(query, '');
END $$;

CREATE OR REPLACE FUNCTION check_listing(top_k integer, ranked_by text DEFAULT 'score') RETURNS void
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF (top_k BETWEEN 1 AND 200) IS NOT TRUE THEN
        PERFORM refuse(400, 'top_k: it must be from 1 to 200.');
    ELSIF (ranked_by IN ('session_date', 'score')) IS NOT TRUE THEN
        PERFORM refuse(400, 'ranked_by: it must be session_date or score.');
    END IF;
END $$;

CREATE OR REPLACE FUNCTION check_filters(
    as_of timestamptz, since date DEFAULT NULL, until date DEFAULT NULL, kinds text[] DEFAULT NULL)
RETURNS void LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF NOT isfinite(as_of) THEN
        PERFORM refuse(400, 'as_of: give a finite instant, or leave it out.');
    ELSIF since > until THEN
        PERFORM refuse(400, 'since is later than until, so nothing could match.');
    ELSIF NOT kinds <@ '{fact,entry,document,conversation}' THEN
        PERFORM refuse(400, 'kinds: each must be fact, entry, document or conversation.');
    END IF;
END $$;
