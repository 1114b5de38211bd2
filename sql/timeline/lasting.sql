-- What is worth knowing whatever the task. A writer may say so of a fact or entry, in memories.lasting. Otherwise it is
-- guessed: jobs/lasting.sql fills lasting_guesses.

-- For a fact or entry. `repeat_ids` is what with_repeats gives for it, or NULL.
CREATE FUNCTION is_lasting(m memories, repeat_ids bigint[]) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN coalesce(
        m.lasting,
        (SELECT same.lasting FROM unnest(repeat_ids) AS id, memory_at(m.scope_id, id) AS same
         WHERE same.lasting IS NOT NULL ORDER BY same.id DESC LIMIT 1),
        EXISTS (SELECT FROM lasting_guesses
                WHERE scope_id = m.scope_id AND group_id = ANY (m.id || repeat_ids)
                  AND confidence >= (SELECT lasting_confidence FROM weights)));
END $$;

CREATE FUNCTION sentence_of(guess lasting_guesses, p passages) RETURNS text LANGUAGE sql STABLE
RETURN substr(text_of(p), guess.start + 1, guess.length);

-- The hit that stands for a lasting fact or entry: the newest of its repeats, or what has very likely outdated it.
-- No guess displaces what its writer called lasting.
CREATE FUNCTION latest_word(p passages, filters filters) RETURNS SETOF passages LANGUAGE plpgsql STABLE AS $$
DECLARE
    repeat_ids CONSTANT bigint[] := with_repeats(p, filters);
    m CONSTANT memories := (SELECT own FROM memory_at(p.scope_id, repeat_ids[1]) AS own);
    later_ids bigint[];
BEGIN
    IF m.lasting IS NULL THEN
        later_ids := outranking_ids(p.scope_id, newer_than(p.scope_id, m.id, repeat_ids, filters), filters);
    END IF;
    RETURN QUERY
    SELECT latest.* FROM memory_at(p.scope_id, coalesce(later_ids[cardinality(later_ids)], m.id)) AS its, passage_at(p.scope_id, its.id, 1) AS latest
    WHERE is_lasting(m, repeat_ids) AND its.lasting IS NOT FALSE;
END $$;

CREATE FUNCTION lasting_in(in_scope integer, filters filters, at_most integer)
RETURNS TABLE (p passages, sentence text, confidence real) LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
DECLARE
    candidate record;
    guess lasting_guesses;
    shown_ids bigint[] := '{}';
    shown_sayings bigint[] := '{}';
    wanted integer := at_most;
BEGIN
    FOR candidate IN
        (SELECT id, 1::real AS confidence, NULL::lasting_guesses AS guess FROM memories
         WHERE scope_id = in_scope AND lasting ORDER BY id DESC LIMIT (SELECT lasting_scan_cap FROM weights))
        UNION ALL
        (SELECT NULL, confidence, own FROM lasting_guesses AS own
         WHERE scope_id = in_scope AND confidence >= (SELECT lasting_confidence FROM weights)
         ORDER BY confidence DESC, id DESC LIMIT (SELECT lasting_scan_cap FROM weights))
    LOOP
        EXIT WHEN wanted <= 0;
        guess := candidate.guess;
        IF guess.saying IS NOT NULL THEN
            CONTINUE WHEN guess.saying = ANY (shown_sayings);
            shown_sayings := shown_sayings || guess.saying;
            SELECT same.* INTO guess FROM lasting_guesses AS same, passage_at(in_scope, same.group_id, same.position) AS own
            WHERE (same.scope_id, same.saying) = (in_scope, guess.saying) AND may_show(own, filters)
            ORDER BY same.said_at DESC, same.id DESC LIMIT 1;
            CONTINUE WHEN NOT FOUND;
        END IF;
        SELECT * INTO p FROM passage_at(in_scope, coalesce(guess.group_id, candidate.id), coalesce(guess.position, 1)) AS own
        WHERE may_show(own, filters);
        CONTINUE WHEN NOT FOUND;
        IF p.kind IN ('fact', 'entry') THEN
            SELECT * INTO p FROM latest_word(p, filters);
            CONTINUE WHEN NOT FOUND OR p.memory_id = ANY (shown_ids);
            shown_ids := shown_ids || p.memory_id;
        ELSE
            CONTINUE WHEN (SELECT NOT lasting FROM memory_at(in_scope, p.memory_id));
        END IF;
        sentence := CASE WHEN p.kind IN ('turn', 'document') THEN sentence_of(guess, p) END;
        confidence := candidate.confidence;
        RETURN NEXT;
        wanted := wanted - 1;
    END LOOP;
END $$;

-- The lasting things that are current under these filters, most certain first. What a writer called lasting has confidence 1.
-- `sentence` is NULL for a whole fact or entry, and otherwise is the part of a person's turn or of a rules file that matters.
-- A sentence that was said many times comes once, from the latest turn.
CREATE FUNCTION lasting_sentences(filters filters, at_most integer)
RETURNS TABLE (p passages, sentence text, confidence real) LANGUAGE plpgsql STABLE AS $$
BEGIN
    filters.include_history := false;
    RETURN QUERY
    SELECT found.p, found.sentence, found.confidence
    FROM unnest(filters.scope_ids) AS in_scope, lasting_in(in_scope, filters, at_most) WITH ORDINALITY AS found
    ORDER BY found.confidence DESC, found.ordinality, in_scope LIMIT at_most;
END $$;
