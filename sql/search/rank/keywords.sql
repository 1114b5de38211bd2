-- The ranking of search_text: BM25 and quoted phrases, with none of the other signals.

-- The terms that any passage with the phrase must have, whatever its capitals, marks and punctuation there.
CREATE FUNCTION phrase_terms(phrase text, language text) RETURNS SETOF text LANGUAGE sql STABLE AS $$
    SELECT coalesce(bare_term, term)
    FROM stemmed_words(regexp_replace(for_stemmer(phrase, language), '[_./:@\\-]', ' ', 'g'), true, language)
    WHERE term IS NOT NULL AND stem_of(word, dictionary_of(language)) IS NOT NULL
$$;

-- The passages that hold these phrases word for word, in their text, headings or path. However many phrases there are,
-- each passage is read once.
CREATE FUNCTION phrase_matches(phrases text[], filters filters)
RETURNS TABLE (scope_id integer, group_id bigint, "position" integer, score float8) LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
DECLARE
    average_length CONSTANT float8 := mean_length(filters);
    spoken CONSTANT text[] := ARRAY(
        SELECT DISTINCT unnest(language || earlier_languages) FROM scopes WHERE id = ANY (filters.scope_ids));
    -- Stop words have no postings, so a phrase of nothing else is looked for in the newest passages.
    unindexed CONSTANT text[] := ARRAY(
        SELECT spaced(phrase) FROM unnest(phrases) AS phrase, unnest(spoken) AS language
        WHERE NOT EXISTS (SELECT FROM phrase_terms(phrase, language)) EXCEPT SELECT ' ');
BEGIN
    RETURN QUERY
    WITH possible AS (
        SELECT b.scope_id, b.group_id, b.position, array_agg(wanted) AS wanted, array_agg(b.score) AS scores
        FROM unnest(phrases) AS phrase, spaced(phrase) AS wanted, unnest(spoken) AS language,
             LATERAL (SELECT weigh_terms(ARRAY(SELECT phrase_terms(phrase, language)), NULL, filters) AS terms OFFSET 0) AS asked,
             unnest(partitions_read(filters)) AS in_partition, bm25(asked.terms, in_partition, average_length, NULL) AS b
        WHERE b.term_count = cardinality(asked.terms) GROUP BY 1, 2, 3
        UNION ALL
        (SELECT newest.*, unindexed, '{}'
         FROM weights AS w, unnest(filters.scope_ids) AS in_scope, LATERAL (
             SELECT scope_id, group_id, position FROM passages
             WHERE scope_id = in_scope AND original_group IS NULL ORDER BY group_id DESC LIMIT w.phrase_scan_cap) AS newest
         WHERE cardinality(unindexed) > 0 ORDER BY group_id DESC LIMIT (SELECT phrase_scan_cap FROM weights))
    )
    SELECT possible.scope_id, possible.group_id, possible.position, coalesce(max(each.score), 1)
    FROM possible, LATERAL (
        SELECT spaced(concat_ws(' ', CASE p.kind WHEN 'document' THEN (
                   SELECT path FROM memory_at(p.scope_id, p.memory_id) JOIN paths USING (scope_id, series_id)) END,
                   p.context, p.text)) AS words
        FROM passage_at(possible.scope_id, possible.group_id, possible.position) AS p OFFSET 0) AS passage,
        unnest(possible.wanted, possible.scores) AS each (wanted, score)
    WHERE strpos(passage.words, each.wanted) > 0
    -- Several languages may have led to it.
    GROUP BY 1, 2, 3, each.wanted;
END $$;

-- The best `wanted`, by phrases and each word's newest `cap` postings. Each can be shown, and takes a seat of its own.
CREATE FUNCTION keyword_matches(
    asked query_term[], phrases text[], filters filters, few passage_key[], cap bigint, wanted integer)
RETURNS match[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    average_length CONSTANT float8 := mean_length(filters);
    best record;
    m match;
    matches match[] := '{}';
    shown_whole bigint[] := '{}';
BEGIN
    -- A loop, so that it looks up only as many passages as it takes.
    FOR best IN
        SELECT p, scored.score, scored.by_words
        FROM (SELECT scope_id, group_id, position, sum(score) AS score, sum(by_words) AS by_words
              FROM (SELECT scope_id, group_id, position, score, score AS by_words
                    FROM unnest(partitions_read(filters)) AS in_partition,
                         term_scores(asked, in_partition, average_length, cap)
                    UNION ALL
                    SELECT *, 0 FROM phrase_matches(phrases, filters) WHERE cardinality(phrases) > 0) AS either
              WHERE few IS NULL OR group_id IN (
                  SELECT coalesce(p.original_group, p.group_id)
                  FROM unnest(few) AS key, passage_at(key.scope_id, key.group_id, key.position) AS p)
              GROUP BY 1, 2, 3 ORDER BY score DESC, group_id DESC, position OFFSET 0) AS scored,
             passages_indexed_at(scored.scope_id, scored.group_id, scored.position, filters) AS p
        WHERE may_show(p, filters)
    LOOP
        m := as_match(best.p, best.score, 'keyword');
        m.words := best.by_words;
        CONTINUE WHEN m.group_id = ANY (shown_whole);
        IF m.kind IN ('fact', 'entry') THEN
            shown_whole := shown_whole || with_repeats(best.p, filters);
        END IF;
        matches := matches || m;
        EXIT WHEN cardinality(matches) = wanted;
    END LOOP;
    RETURN matches;
END $$;

-- The best top_k. Where a word is too common to read all its postings, a pool is chosen and then scored on every word.
CREATE FUNCTION rank_by_keywords(query text, filters filters, top_k integer) RETURNS match[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    quoted CONSTANT text := '["“„]([^"“”]+)["”“]';
    asked CONSTANT query_term[] := (weigh_words(regexp_replace(checked_query(query), quoted, ' ', 'g'), NULL, filters)).stems;
    phrases text[] := ARRAY(SELECT DISTINCT phrase[1] FROM regexp_matches(query, quoted, 'g') AS phrase);
    few CONSTANT passage_key[] := few_passages(filters);
    -- The few may be among the oldest.
    cap bigint := (SELECT postings_cap FROM weights WHERE few IS NULL);
    average_length CONSTANT float8 := mean_length(filters);
    pool match[];
BEGIN
    IF cardinality(asked) = 0 AND cardinality(phrases) = 0 THEN
        phrases := ARRAY[query];
    END IF;
    LOOP
        IF cap IS NULL OR NOT is_cut(asked, cap, filters) THEN
            RETURN keyword_matches(asked, phrases, filters, few, NULL, top_k);
        END IF;
        pool := keyword_matches(asked, phrases, filters, few, cap, greatest(top_k, (SELECT pool_size FROM weights)));
        EXIT WHEN cardinality(pool) >= top_k;
        cap := cap * 8;
    END LOOP;
    RETURN ARRAY(
        SELECT as_match(p, score, 'keyword')
        FROM (SELECT m.scope_id, m.group_id, m.position, m.score - m.words + coalesce(own.score, 0) AS score
              FROM unnest(pool) AS m, passage_at(m.scope_id, m.group_id, m.position) AS p,
                   own_bm25(p, asked, average_length) AS own
              ORDER BY 4 DESC, 2 DESC, 3 LIMIT top_k) AS best,
             passage_at(best.scope_id, best.group_id, best.position) AS p
        ORDER BY score DESC, best.group_id DESC, best.position);
END $$;
