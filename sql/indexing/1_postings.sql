-- The index of words. The caller holds the scope's lock, so its counts are exact.

CREATE FUNCTION count_passages(in_scope integer, changed passages[], sign integer)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    unused tid[];
BEGIN
    WITH counted AS (
        INSERT INTO vocabulary (scope_id, term, document_frequency)
        SELECT in_scope, term, sign * count(*) FROM unnest(changed) AS p, unnest(p.terms) AS term
        WHERE p.partition <> 'history' GROUP BY term
        ON CONFLICT (scope_id, term)
        DO UPDATE SET document_frequency = vocabulary.document_frequency + excluded.document_frequency
        RETURNING ctid, document_frequency
    )
    SELECT array_agg(ctid) INTO unused FROM counted WHERE document_frequency = 0;
    DELETE FROM vocabulary WHERE ctid = ANY (unused);

    UPDATE scopes
    SET (passage_count, term_count, history_count) = (
        SELECT passage_count + sign * count(*) FILTER (WHERE partition <> 'history'),
               term_count + sign * coalesce(sum(length) FILTER (WHERE partition <> 'history'), 0),
               history_count + sign * count(*) FILTER (WHERE partition = 'history')
        FROM unnest(changed))
    WHERE id = in_scope;
END $$;

CREATE FUNCTION add_postings(in_scope integer, added passages[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO postings (scope_id, partition, term, group_id, position, frequency, length, is_turn)
    SELECT in_scope, partition, term, group_id, position, frequency, least(length, 32767), kind = 'turn'
    FROM unnest(added) AS p, unnest(p.terms, p.frequencies) AS tally (term, frequency)
    -- A speaker's term is only counted.
    WHERE frequency > 0;
    PERFORM count_passages(in_scope, added, 1);
END $$;

CREATE FUNCTION remove_postings(in_scope integer, removed passages[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    -- By ctid, because a join might be planned as a scan of all the scope's postings.
    DELETE FROM postings WHERE ctid = ANY (ARRAY(
        SELECT (SELECT ctid FROM postings
                WHERE (scope_id, partition, term, group_id, position) = (in_scope, p.partition, word, p.group_id, p.position))
        FROM unnest(removed) AS p, unnest(p.terms) AS word));
    PERFORM count_passages(in_scope, removed, -1);
END $$;
