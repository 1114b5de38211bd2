-- The memories that say the same as this one, itself included: those ruled to repeat it, and entries that differ only in
-- case, spacing and closing punctuation, unless a ruling sets them apart. Of the latter it takes the newest `at_most`.
CREATE FUNCTION saying_the_same(in_scope integer, memory bigint, as_of timestamptz, at_most integer)
RETURNS SETOF bigint LANGUAGE plpgsql STABLE ROWS 2 AS $$
BEGIN
    RETURN QUERY
    WITH RECURSIVE member (id, found_by_key) AS (
        SELECT memory, false
        UNION
        SELECT next.* FROM member, LATERAL (
            (SELECT id, true FROM entries
             WHERE NOT found_by_key AND scope_id = in_scope AND id <> member.id
               AND repeat_key = (SELECT repeat_key FROM entries WHERE (scope_id, id) = (in_scope, member.id))
               AND coalesce(relation_between(in_scope, id, member.id, as_of), 'repeats') = 'repeats'
             ORDER BY id DESC LIMIT at_most)
            UNION ALL
            SELECT other_id, false FROM rulings_in_force(in_scope, as_of) WHERE (memory_id, relation) = (member.id, 'repeats')
            UNION ALL
            SELECT memory_id, false FROM rulings_in_force(in_scope, as_of) WHERE (other_id, relation) = (member.id, 'repeats')
        ) AS next
    )
    SELECT DISTINCT id FROM member;
END $$;

-- A current fact or entry and its current repeats that pass the filters, newest first. The first stands for them all.
CREATE FUNCTION with_repeats(p passages, filters filters) RETURNS bigint[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    most_listed CONSTANT integer := 20;
BEGIN
    IF NOT p.has_relations OR p.kind NOT IN ('fact', 'entry') OR is_historical(p, filters) THEN
        RETURN ARRAY[p.memory_id];
    END IF;
    filters.include_history := false;
    RETURN ARRAY(
        SELECT id FROM saying_the_same(p.scope_id, p.memory_id, filters.as_of, most_listed) AS id,
                       passage_at(p.scope_id, id, 1) AS same
        WHERE id = p.memory_id OR may_show(same, filters) ORDER BY same.valid_from DESC, id DESC);
END $$;
