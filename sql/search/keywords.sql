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
    average_length CONSTANT float8 := (SELECT mean_length FROM size_of(filters.scope_ids));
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
             LATERAL (SELECT weigh_terms(ARRAY(SELECT phrase_terms(phrase, language)), true, filters.scope_ids) AS terms OFFSET 0) AS asked,
             unnest(partitions_read(filters)) AS in_partition, by_words(asked.terms, in_partition, average_length, NULL) AS b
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

CREATE FUNCTION quoted_phrase() RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN '["“„]([^"“”]+)["”“]';

-- The words outside its quotation marks.
CREATE FUNCTION keywords_of(query text, filters filters) RETURNS query_term[] LANGUAGE sql STABLE
RETURN (weigh_words(regexp_replace(checked_query(query), quoted_phrase(), ' ', 'g'), NULL, filters.scope_ids)).stems;

-- The best top_k. Each can be shown, and takes a seat of its own.
CREATE FUNCTION rank_by_keywords(query text, filters filters, top_k integer) RETURNS match[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    stems CONSTANT query_term[] := keywords_of(query, filters);
    phrases text[] := ARRAY(SELECT DISTINCT phrase[1] FROM regexp_matches(query, quoted_phrase(), 'g') AS phrase);
    partitions CONSTANT index_partition[] := partitions_read(filters);
    prefiltered CONSTANT passage_key[] := prefiltered_passages(filters);
    mean_length CONSTANT float8 := (SELECT size.mean_length FROM size_of(filters.scope_ids) AS size);
    budget bigint := (SELECT keyword_scan_budget FROM weights);
    in_part boolean;
    wanted integer;
    best record;
    matches match[];
    newest bigint;
    seated bigint[];
BEGIN
    IF cardinality(stems) = 0 AND cardinality(phrases) = 0 THEN
        phrases := ARRAY[query];
    END IF;
    LOOP
        -- Postings that were read in part only estimate the order, so then a whole pool is scored.
        in_part := read_in_part(stems, budget, filters) <> '{}';
        wanted := greatest(top_k, (SELECT top_k + pool_size FROM weights WHERE in_part));
        matches := '{}';
        seated := '{}';
        -- A loop, so that it looks up only as many passages as it takes.
        FOR best IN
            WITH best_first AS (
                SELECT scope_id, group_id, position, sum(for_phrases) AS for_phrases
                FROM (SELECT scope_id, group_id, position, score, 0 AS for_phrases
                      FROM unnest(partitions) AS in_partition, by_words(stems, in_partition, mean_length, budget)
                      WHERE in_partition <> 'aliases'
                      UNION ALL
                      SELECT scope_id, group_id, position, strength, 0
                      FROM pool_by('words', 'aliases', filters, (SELECT alias_depth FROM weights), NULL, stems, mean_length, budget)
                      WHERE 'aliases' = ANY (partitions)
                      UNION ALL
                      SELECT *, score FROM phrase_matches(phrases, filters) WHERE cardinality(phrases) > 0) AS either
                WHERE prefiltered IS NULL OR group_id IN (
                    SELECT coalesce(p.original_group, p.group_id)
                    FROM unnest(prefiltered) AS key, passage_at(key.scope_id, key.group_id, key.position) AS p)
                GROUP BY 1, 2, 3 ORDER BY sum(score) DESC, group_id DESC, position OFFSET 0
            )
            SELECT p, p.kind, for_phrases + coalesce((SELECT score FROM bm25(p, stems, mean_length)), 0) AS score
            FROM best_first, passages_indexed_at(best_first.scope_id, best_first.group_id, best_first.position, filters) AS p
            WHERE may_show(p, filters)
        LOOP
            -- A fact or an entry takes one seat with all its passages and repeats, of which the newest stands for the rest.
            IF best.kind IN ('fact', 'entry') THEN
                newest := (with_repeats(best.p, filters))[1];
                CONTINUE WHEN newest = ANY (seated);
                seated := seated || newest;
            END IF;
            matches := matches || as_match(best.p, best.score, 'keyword');
            EXIT WHEN cardinality(matches) = wanted;
        END LOOP;
        EXIT WHEN cardinality(matches) >= top_k OR NOT in_part;
        budget := budget * 8;
    END LOOP;
    RETURN ARRAY(SELECT m FROM unnest(matches) AS m ORDER BY score DESC, group_id DESC, position LIMIT top_k);
END $$;

-- The words of which search_text reads only the newest postings. Its reply names them.
CREATE FUNCTION common_keywords(as_agent text, scope text, query text, given jsonb) RETURNS text[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    filters CONSTANT filters := read_filters(as_agent, scope, given);
BEGIN
    RETURN read_in_part(keywords_of(query, filters), (SELECT keyword_scan_budget FROM weights), filters);
END $$;
