-- For suggesting what a mistyped subject or scope may have meant.

CREATE FUNCTION letter_pairs(words text) RETURNS SETOF text LANGUAGE sql IMMUTABLE AS $$
    SELECT DISTINCT substr(padded, start, 2)
    FROM concat(' ', plain(words), ' ') AS padded, generate_series(1, length(padded) - 1) AS start
$$;

-- Dice's coefficient, from 0 to 1.
CREATE FUNCTION spelling_likeness(pairs text[], words text) RETURNS TABLE (likeness numeric) LANGUAGE sql IMMUTABLE AS $$
    SELECT 2.0 * count(*) FILTER (WHERE pair = ANY (pairs)) / (count(*) + cardinality(pairs)) FROM letter_pairs(words) AS pair
$$;
