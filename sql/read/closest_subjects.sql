-- Subjects spelled like one that is unknown. It compares those of the newest facts, and of facts with a
-- word that begins the same way, so its cost does not grow with the scope.
CREATE FUNCTION closest_subjects(as_agent text, scope text, about text, as_of timestamptz) RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    filters CONSTANT filters := read_filters(as_agent, scope, jsonb_build_object('as_of', as_of));
    wanted CONSTANT text[] := ARRAY(SELECT letter_pairs(about));
BEGIN
    RETURN ARRAY(
        WITH alike AS (
            (SELECT scope_id, id FROM facts WHERE scope_id = ANY (filters.scope_ids) ORDER BY scope_id DESC, id DESC LIMIT 500)
            UNION
            SELECT p.*
            FROM (SELECT DISTINCT left(term, 3) COLLATE "C" AS start FROM terms(about, true) AS term LIMIT 5) AS word, LATERAL (
                SELECT scope_id, unnest(group_ids) FROM posting_blocks
                WHERE scope_id = ANY (filters.scope_ids) AND partition = 'facts'
                  AND term BETWEEN word.start AND word.start || chr(1114111) LIMIT 200) AS p
        ), subjects AS (
            SELECT DISTINCT ON (f.subject_key) f.subject
            FROM alike JOIN facts AS f USING (scope_id, id), passage_at(f.scope_id, f.id, 1) AS p
            WHERE may_show(p, filters)
        )
        SELECT subject FROM subjects, spelling_likeness(wanted, subject)
        WHERE likeness > 0 ORDER BY likeness DESC, subject LIMIT 5);
END $$;
