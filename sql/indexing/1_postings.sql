-- The index of words. The caller holds the scope's lock, so its counts are exact.

CREATE OR REPLACE FUNCTION count_passages(in_scope integer, changed passages[], sign integer)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    unused tid[];
BEGIN
    WITH counted AS (
        INSERT INTO vocabulary (scope_id, term, holders)
        SELECT in_scope, term, sign * count(*) FROM unnest(changed) AS p, unnest(p.terms) AS term
        WHERE p.shelf <> 'history' GROUP BY term
        ON CONFLICT (scope_id, term) DO UPDATE SET holders = vocabulary.holders + excluded.holders
        RETURNING ctid, holders
    )
    SELECT array_agg(ctid) INTO unused FROM counted WHERE holders = 0;
    DELETE FROM vocabulary WHERE ctid = ANY (unused);

    UPDATE scopes
    SET (passage_count, term_count, history_count) = (
        SELECT passage_count + sign * count(*) FILTER (WHERE shelf <> 'history'),
               term_count + sign * coalesce(sum(length) FILTER (WHERE shelf <> 'history'), 0),
               history_count + sign * count(*) FILTER (WHERE shelf = 'history')
        FROM unnest(changed))
    WHERE id = in_scope;
END $$;

CREATE OR REPLACE FUNCTION post(in_scope integer, added passages[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO postings (scope_id, shelf, term, group_id, position, frequency, length, is_turn)
    SELECT in_scope, shelf, term, group_id, position, frequency, least(length, 32767), kind = 'turn'
    FROM unnest(added) AS p, unnest(p.terms, p.frequencies) AS tally (term, frequency)
    -- A speaker's term is only counted.
    WHERE frequency > 0;
    PERFORM count_passages(in_scope, added, 1);
END $$;

CREATE OR REPLACE FUNCTION unpost(in_scope integer, removed passages[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    -- By ctid, because a join might be planned as a scan of all the scope's postings.
    DELETE FROM postings WHERE ctid = ANY (ARRAY(
        SELECT (SELECT ctid FROM postings
                WHERE (scope_id, shelf, term, group_id, position) = (in_scope, p.shelf, word, p.group_id, p.position))
        FROM unnest(removed) AS p, unnest(p.terms) AS word));
    PERFORM count_passages(in_scope, removed, -1);
END $$;
