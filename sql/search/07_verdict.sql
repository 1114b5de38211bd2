-- Whether anything closely matches. A score only compares the passages of one reply; closeness is absolute.

-- The cosine, on a scale where the model's unrelated texts are 0 and its related ones 1, and discounted
-- where it says less: chat resembles any question in form, and two words lie near everything.
CREATE OR REPLACE FUNCTION nearness(m match, model models, w weights) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (m.similarity - model.unrelated_similarity) / (model.related_similarity - model.unrelated_similarity)
       * CASE m.kind WHEN 'turn' THEN w.turn_cosine ELSE 1 END * least(m.length + 1, w.telling_length) / w.telling_length;

-- IDF is squared because the rare word is the subject: sharing only common ones means little.
CREATE OR REPLACE FUNCTION closeness(m match, question question, model models) RETURNS float8
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT m.by_speaker * (shared + greatest(0, coalesce(nearness(m, model, w), shared / 2))) - w.unseen_words * unseen
        FROM weights AS w, (
            SELECT coalesce(sum(idf ^ 2) FILTER (WHERE bit & m.terms <> 0) / sum(idf ^ 2), 0) AS shared,
                   coalesce(sum(idf) FILTER (WHERE holders = 0 AND bit & coalesce(question.date_terms, 0) = 0) / sum(idf), 0)
                       AS unseen
            FROM unnest(question.terms) WHERE bit <> 0) AS words);
END $$;

-- The more passages there are, the closer the nearest one comes by chance.
CREATE OR REPLACE FUNCTION relevance_bar(lens lens) RETURNS float8 LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT least(highest_bar, greatest(lowest_bar, bar_growth * ln(1 + passages)))
            FROM weights, (SELECT sum(passage_count)::float8 AS passages FROM scopes WHERE id = ANY (lens.scope_ids)) AS size);
END $$;

-- A fact matches by a content word, or by reaching the bar; notes are always the nearest there are. A
-- replaced entry is of use only if its correction can be shown.
CREATE OR REPLACE FUNCTION without_strays(matches match[], question question, model models, bar float8, lens lens)
RETURNS match[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT m FROM weights AS w, unnest(matches) AS m
        WHERE CASE
            WHEN m.kind = 'fact' THEN m.reason LIKE '%keyword'
                OR (m.terms <> 0 OR nearness(m, model, w) >= bar) AND closeness(m, question, model) >= bar
            ELSE m.shown OR EXISTS (
                SELECT FROM current_corrections(m.scope_id, m.memory_id, lens.as_of) AS fix,
                            passage_at(fix.scope_id, fix.id, 1) AS p
                WHERE may_show(p, lens)) END);
END $$;

-- A match found by words alone has no cosine yet.
CREATE OR REPLACE FUNCTION with_similarity(m match, query_vector halfvec, model models) RETURNS match
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF m.similarity IS NULL THEN
        m.similarity := (SELECT -distance(embedding, query_vector) FROM embeddings
                         WHERE (scope_id, group_id, position, model_id) = (m.scope_id, m.group_id, m.position, model.id));
    END IF;
    RETURN m;
END $$;

CREATE OR REPLACE FUNCTION explained(m match, question question, model models, bar float8) RETURNS match
LANGUAGE plpgsql STABLE AS $$
BEGIN
    m.parts := m.parts || jsonb_build_object('closeness', closeness(m, question, model), 'bar', bar);
    RETURN m;
END $$;

-- The match that vouches for the reply, or NULL if none reaches the bar: the closer of the best note and
-- the best fact that do.
CREATE OR REPLACE FUNCTION closest_match(
    matches match[], question question, query_vector halfvec, model models, bar float8)
RETURNS match LANGUAGE plpgsql STABLE AS $$
DECLARE
    of_facts boolean;
    m match;
    its_closeness float8;
    closest match;
BEGIN
    FOREACH of_facts IN ARRAY '{false,true}'::boolean[] LOOP
        FOR m IN SELECT * FROM unnest(matches) WHERE (kind = 'fact') = of_facts LIMIT (SELECT judged FROM weights) LOOP
            m := with_similarity(m, query_vector, model);
            its_closeness := closeness(m, question, model);
            IF its_closeness >= bar THEN
                closest := m;
                bar := its_closeness;
                EXIT;
            END IF;
        END LOOP;
    END LOOP;
    RETURN closest;
END $$;
