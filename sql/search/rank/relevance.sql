-- Whether anything closely matches. A score only compares the matches of one search, so this uses a second measure,
-- closeness, which is absolute. It drops weak facts, and never changes the order of what stays.

-- A model is calibrated on English, and puts unrelated texts of some other languages closer together. This moves its
-- scale up to what is usual between the query and the largest scopes' latest passages, of which some may match it.
CREATE FUNCTION calibrated_for_language(model models, query_vector halfvec, filters filters) RETURNS models
LANGUAGE plpgsql STABLE AS $$
DECLARE
    largest CONSTANT integer[] := ARRAY(
        SELECT id FROM scopes WHERE id = ANY (filters.scope_ids) ORDER BY passage_count DESC, id LIMIT 10);
    usual CONSTANT float8 := (
        SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY -distance(embedding, query_vector))
        FROM weights AS w, unnest(largest) AS in_scope, LATERAL (
            SELECT embedding FROM embeddings WHERE (scope_id, model_id) = (in_scope, model.id)
            ORDER BY group_id DESC, position DESC LIMIT w.language_sample_size) AS latest
        HAVING count(*) > 4);
    shift CONSTANT float8 := least(greatest(0, usual - model.unrelated_similarity),
                                   (model.related_similarity - model.unrelated_similarity) * (SELECT most_language_shift FROM weights));
BEGIN
    model.unrelated_similarity := model.unrelated_similarity + shift;
    model.related_similarity := model.related_similarity + shift;
    RETURN model;
END $$;

-- The cosine, on a scale where the model's unrelated texts are 0 and its related ones 1, weighed, and less in short text.
CREATE FUNCTION calibrated_cosine(m match, model models, w weights) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (m.similarity - model.unrelated_similarity) / (model.related_similarity - model.unrelated_similarity)
       * w.closeness_cosine_weight
       * least(m.length + 1, w.full_cosine_length) / w.full_cosine_length;

-- speaker_factor * (the share of the query that the match holds + its cosine) - a penalty for the share that
-- nothing in the scopes holds. Shares are of IDF.
CREATE FUNCTION closeness(m match, question question, model models) RETURNS float8
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT m.speaker_factor * CASE
                   WHEN question.lean_on_words THEN shared * w.unreadable_words_weight
                   WHEN m.similarity IS NULL THEN shared * (1 + w.missing_cosine)
                   ELSE shared ^ CASE WHEN m.kind IN ('fact', 'entry') THEN w.statement_shared_power ELSE 1 END
                        + greatest(0, calibrated_cosine(m, model, w)) END
               -- New words are expected in a paraphrase, and in a language that inflects more than English.
               -- Chat is near too many questions to be given a paraphrase's credit.
               - CASE WHEN question.lean_on_words OR question.is_paraphrase AND m.terms = 0 AND m.kind <> 'turn' THEN 0
                      ELSE w.unseen_words_penalty * question.size_factor * question.unseen_share END
        FROM weights AS w, (
            SELECT coalesce(sum(idf ^ shared_idf_power) FILTER (WHERE bit & m.terms <> 0) / sum(idf ^ shared_idf_power), 0)
            FROM weights, unnest(question.terms) WHERE bit <> 0) AS share (shared));
END $$;

-- It shares a word with the query, or reaches the bar. The cheap test in the middle spares most the call after it.
CREATE FUNCTION matches_by_itself(m match, question question, model models, bar float8, w weights) RETURNS boolean
LANGUAGE sql STABLE
RETURN (m.words > 0 OR (m.terms <> 0 OR calibrated_cosine(m, model, w) >= bar) AND closeness(m, question, model) >= bar) IS TRUE;

CREATE FUNCTION as_only_near(m match) RETURNS match LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    m.only_near := true;
    RETURN m;
END $$;

-- A fact must match by itself, because facts are seated ahead of most notes. A note that does not is marked, so that it
-- takes no fact's seat. A replaced fact or entry must have a correction that can be shown.
CREATE FUNCTION eligible_matches(matches match[], question question, model models, bar float8, filters filters)
RETURNS match[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    -- Without facts, the mark counts only where no match shares a word with the query.
    IF NOT EXISTS (SELECT FROM unnest(matches) WHERE kind = 'fact' OR NOT shown)
       AND (question.is_paraphrase IS NOT TRUE OR EXISTS (SELECT FROM unnest(matches) WHERE terms <> 0)) THEN
        RETURN matches;
    END IF;
    RETURN ARRAY(
        SELECT CASE WHEN by_itself THEN m ELSE as_only_near(m) END
        FROM weights AS w, unnest(matches) AS m,
             LATERAL (SELECT matches_by_itself(m, question, model, bar, w) AS by_itself OFFSET 0) AS judged
        WHERE (m.kind <> 'fact' OR by_itself)
          AND (m.shown OR EXISTS (
                SELECT FROM current_corrections(m.scope_id, m.memory_id, filters.as_of) AS fix,
                            passage_at(fix.scope_id, fix.id, 1) AS p
                WHERE may_show(p, filters))));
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
        closest.only_near := false;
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
