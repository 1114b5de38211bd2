-- Finds all that says a topic, for forget_topic. A search ranks a few current candidates. This reads every memory and
-- vector of one scope, whatever its state, and cuts nothing.

-- Everything of a memory that a person could have written. A turn's title, path and metadata are its conversation's.
CREATE FUNCTION whole_text(d memory_details) RETURNS text LANGUAGE sql STABLE
RETURN concat_ws(E'\n', d.subject, d.predicate, d.object, substr(speaker_term(d.speaker), 2), d.text, d.ref, d.via,
                 array_to_string(d.paths, ' '),
                 CASE WHEN d.kind IN ('document', 'conversation') THEN concat_ws(E'\n', d.title, d.note_path) END,
                 -- JSON's own text would join an escape to the word after it.
                 CASE WHEN d.kind <> 'turn' THEN regexp_replace(d.metadata::text, '\\(?:u00..|.)', ' ', 'g') END);

-- `word` is the rarest of the topic's that it holds. `passage` is its nearest, if that is why it matches.
CREATE TYPE topic_match AS (id bigint, why text, word text, passage text);

CREATE FUNCTION topic_matches(in_scope integer, topic text, query_vector halfvec, options options) RETURNS topic_match[]
LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
DECLARE
    languages CONSTANT text[] := (SELECT language || earlier_languages FROM scopes WHERE id = in_scope);
    phrase CONSTANT text := nullif(spaced(topic), ' ');
    model models := (SELECT models FROM models WHERE id = options.model_id AND query_vector IS NOT NULL);
BEGIN
    IF topic = lower(topic) AND NOT EXISTS (SELECT FROM content_words(topic, ARRAY[in_scope])) THEN
        PERFORM refuse(400, 'topic: it has only words such as "it" or "me", which nearly everything has. Name the subject, '
                            'with capitals if it is a name. To forget everything, use erase_scope.');
    ELSIF options.in_other_language THEN
        model := calibrated_for_language(model, query_vector, unfiltered(in_scope, NULL));
    END IF;
    RETURN ARRAY(
        WITH asked AS MATERIALIZED (
            SELECT DISTINCT ON (word) word, ARRAY(SELECT term FROM unnest(stems)) AS terms,
                   idf_of(passage_count, least(passage_count, (SELECT sum(document_frequency) FROM unnest(stems)))) AS idf
            FROM content_words(topic, ARRAY[in_scope]), scopes WHERE id = in_scope
        ), stored AS MATERIALIZED (
            SELECT m.id, words, plain(words) AS plain_words
            FROM memories AS m, LATERAL (SELECT whole_text(d) AS words FROM details_at(in_scope, m.id) AS d OFFSET 0) AS whole
            WHERE m.scope_id = in_scope AND m.erased_at IS NULL
        ), likely AS MATERIALIZED (
            -- Stemming is slow, so it is only for the lines that have a stem's letters, and the passages indexed under one.
            SELECT id, line FROM (SELECT DISTINCT left(term, greatest(3, length(term) - 1)) FROM asked, unnest(word || terms) AS term) AS wanted (letters),
                                 stored, string_to_table(CASE WHEN strpos(plain_words, letters) > 0 THEN words END, E'\n') AS line
            WHERE strpos(plain(line), letters) > 0
            UNION
            SELECT p.memory_id, original.text FROM passages AS p, original_of(p) AS original
            WHERE p.scope_id = in_scope AND original.terms && ARRAY(SELECT unnest(terms) FROM asked)
        ), lines AS MATERIALIZED (
            SELECT array_agg(id) AS ids, plain(line) AS plain_line,
                   ARRAY(SELECT terms(line, false, language) COLLATE "C" FROM unnest(languages) AS language) AS held
            FROM likely GROUP BY line
        ), by_words AS MATERIALIZED (
            SELECT id, count(*) = (SELECT count(*) FROM asked) AS has_all, sum(idf) / (SELECT sum(idf) FROM asked) AS share,
                   (array_agg(word ORDER BY idf DESC, word))[1] AS word
            -- A long word counts inside another too, as in prediabetes.
            FROM (SELECT DISTINCT unnest(ids) AS id, word, idf FROM lines, asked
                  WHERE held && terms OR length(word) >= 6 AND strpos(plain_line, word) > 0) AS found GROUP BY id
        ), by_meaning AS MATERIALIZED (
            -- Nearness is on the verdict's scale: 0 for the model's unrelated texts, and 1 for its related ones.
            SELECT DISTINCT ON (p.memory_id) p.memory_id AS id, e.group_id, e.position,
                   (-distance(e.embedding, query_vector) - model.unrelated_similarity) / (model.related_similarity - model.unrelated_similarity)
                       * least((SELECT length FROM original_of(p)) + 1, w.full_cosine_length) / w.full_cosine_length AS nearness
            FROM weights AS w, passages AS p, LATERAL (
                SELECT * FROM embeddings WHERE (scope_id, group_id, position, model_id) = (
                    in_scope, coalesce(p.original_group, p.group_id), coalesce(p.original_position, p.position), model.id) LIMIT 1) AS e
            WHERE p.scope_id = in_scope AND model.id IS NOT NULL ORDER BY p.memory_id, nearness DESC
        ), measured AS MATERIALIZED (
            -- A full join can only be planned as a hash or a merge, however few rows the planner expects.
            -- spaced is slow, so it is only for the texts that have the phrase's words in order.
            SELECT id, share, word, nearness, group_id, position,
                   has_all OR CASE WHEN plain_words LIKE replace(phrase, ' ', '%') THEN strpos(spaced(words), phrase) > 0 END AS has_words
            FROM stored FULL JOIN by_words USING (id) FULL JOIN by_meaning USING (id)
        )
        SELECT CASE WHEN has_words THEN (id, 'words', coalesce(word, btrim(phrase)), NULL)::topic_match
                    ELSE (id, 'meaning', word, text_at(in_scope, group_id, position))::topic_match END
        FROM weights AS w, measured WHERE has_words OR nearness + w.topic_share_weight * coalesce(share, 0) >= w.topic_bar);
END $$;

-- How well a text shows a word: from 0 if it has it whole, to 3 if it has only its stem, inside another. Else NULL.
CREATE FUNCTION distance_from(word text, stem text, words text) RETURNS integer LANGUAGE sql IMMUTABLE
RETURN CASE WHEN strpos(plain(words), stem) = 0 THEN NULL WHEN strpos(spaced(words), spaced(word)) > 0 THEN 0
            WHEN strpos(plain(words), word) > 0 THEN 1 WHEN strpos(spaced(words), ' ' || stem) > 0 THEN 2 ELSE 3 END;

-- About 36 words of a text, around this one or else from its beginning.
CREATE FUNCTION excerpt_at(words text, word text) RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    stem CONSTANT text := left(word, greatest(3, length(word) - 3));
    part CONSTANT text := coalesce((
        SELECT line FROM string_to_table(words, E'\n') WITH ORDINALITY AS each (line, number), distance_from(word, stem, line) AS far
        WHERE length(words) > 2000 AND far IS NOT NULL ORDER BY far, number LIMIT 1), left(words, 2000));
    -- Folding changes a text's length, so a place is counted in pieces, which are mostly words.
    pieces CONSTANT text[] := ARRAY(SELECT piece[1] FROM regexp_matches(regexp_replace(part, '\s+', ' ', 'g'), '[^ ]{1,16} ?', 'g') AS piece);
    place CONSTANT integer := (
        SELECT number FROM unnest(pieces, pieces[2:]) WITH ORDINALITY AS each (piece, next, number)
        ORDER BY distance_from(word, stem, concat(piece, next)), number LIMIT 1);
    first CONSTANT integer := greatest(1, least(place - 12, cardinality(pieces) - 35));
BEGIN
    RETURN concat(CASE WHEN first > 1 THEN '…' END, rtrim(array_to_string(pieces[first:first + 35], '')),
                  CASE WHEN first + 35 < cardinality(pieces) THEN '…' END);
END $$;
