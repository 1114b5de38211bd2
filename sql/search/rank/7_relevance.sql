-- Whether anything closely matches. A score only compares the matches of one search, so this uses a second measure,
-- closeness, which is absolute. It drops weak facts, and never changes the order of what stays.

-- The cosine, on a scale where the model's unrelated texts are 0 and its related ones 1, less in chat and short text.
CREATE FUNCTION calibrated_cosine(m match, model models, w weights) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (m.similarity - model.unrelated_similarity) / (model.related_similarity - model.unrelated_similarity)
       * CASE m.kind WHEN 'turn' THEN w.turn_cosine_factor ELSE 1 END
       * least(m.length + 1, w.full_cosine_length) / w.full_cosine_length;

-- speaker_factor * (the share of the query that the match holds + its cosine) - a penalty for the share that
-- nothing in the scopes holds. Shares are of IDF.
CREATE FUNCTION closeness(m match, question question, model models) RETURNS float8
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT m.speaker_factor * (shared + greatest(0, coalesce(calibrated_cosine(m, model, w), shared * w.missing_cosine)))
               - w.unseen_words_penalty * unseen
        FROM weights AS w, (
            SELECT coalesce(sum(idf ^ shared_idf_power) FILTER (WHERE bit & m.terms <> 0) / sum(idf ^ shared_idf_power), 0)
                       AS shared,
                   coalesce(sum(idf) FILTER (WHERE document_frequency = 0 AND bit & coalesce(question.date_terms, 0) = 0)
                            / sum(idf), 0) AS unseen
            FROM weights, unnest(question.terms) WHERE bit <> 0) AS shares);
END $$;

-- The closeness that counts as relevant. The more passages there are, the closer the nearest one comes by chance.
CREATE FUNCTION relevance_bar(filters filters) RETURNS float8 LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT least(highest_bar, greatest(lowest_bar, bar_growth * ln(1 + passages)))
            FROM weights,
                 (SELECT sum(passage_count)::float8 AS passages FROM scopes WHERE id = ANY (filters.scope_ids)) AS size);
END $$;

-- A fact must share a word with the query or reach the bar, because facts are seated ahead of most notes. A replaced
-- fact or entry must have a correction that can be shown. Other notes stay, however weak.
CREATE FUNCTION eligible_matches(matches match[], question question, model models, bar float8, filters filters)
RETURNS match[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM unnest(matches) WHERE kind = 'fact' OR NOT shown) THEN
        RETURN matches;
    END IF;
    RETURN ARRAY(
        SELECT m FROM weights AS w, unnest(matches) AS m
        WHERE (m.shown OR EXISTS (
                SELECT FROM current_corrections(m.scope_id, m.memory_id, filters.as_of) AS fix,
                            passage_at(fix.scope_id, fix.id, 1) AS p
                WHERE may_show(p, filters)))
          -- The cheap test in the middle spares most facts the call after it.
          AND (m.kind <> 'fact' OR m.words > 0
               OR (m.terms <> 0 OR calibrated_cosine(m, model, w) >= bar) AND closeness(m, question, model) >= bar));
END $$;

-- A match that meaning did not put forward has no cosine yet.
CREATE FUNCTION with_similarity(m match, query_vector halfvec, model models) RETURNS match
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF m.similarity IS NULL THEN
        SELECT -distance(embedding, query_vector) INTO m.similarity
        FROM passage_at(m.scope_id, m.group_id, m.position) AS p, embeddings AS e
        WHERE (e.scope_id, e.group_id, e.position, e.model_id)
            = (p.scope_id, coalesce(p.original_group, p.group_id), coalesce(p.original_position, p.position), model.id);
    END IF;
    RETURN m;
END $$;

-- Sets makes_relevant on the match that makes the reply relevant, if there is one. Of the best few notes, it takes the
-- first that reaches the bar, and likewise of the facts. Of those two, the closer wins.
CREATE FUNCTION with_closest(matches match[], question question, query_vector halfvec, model models, bar float8)
RETURNS match[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    of_facts boolean;
    place integer;
    m match;
    its_closeness float8;
    to_beat float8 := bar;
    closest match;
    closest_place integer;
BEGIN
    FOREACH of_facts IN ARRAY '{false,true}'::boolean[] LOOP
        FOR place IN SELECT ordinality FROM unnest(matches) WITH ORDINALITY WHERE (kind = 'fact') = of_facts
                     LIMIT (SELECT matches_judged FROM weights) LOOP
            m := with_similarity(matches[place], query_vector, model);
            its_closeness := closeness(m, question, model);
            IF its_closeness >= to_beat THEN
                closest := m;
                closest_place := place;
                to_beat := its_closeness;
                EXIT;
            END IF;
        END LOOP;
    END LOOP;
    IF closest_place IS NOT NULL THEN
        closest.makes_relevant := true;
        matches[closest_place] := closest;
    END IF;
    RETURN matches;
END $$;

-- For `explain`: a reply's scoreParts.
CREATE FUNCTION explained(m match, question question, model models, bar float8) RETURNS match
LANGUAGE plpgsql STABLE AS $$
BEGIN
    m.explanation := jsonb_build_object(
        'words', m.words, 'meaning', m.meaning, 'neighbours', m.neighbours, 'session', m.session, 'coverage', m.coverage,
        'dates', m.dates, 'timesSpeaker', m.speaker_factor, 'timesTurn', m.turn_factor,
        'closeness', closeness(m, question, model), 'bar', bar);
    RETURN m;
END $$;
