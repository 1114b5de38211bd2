-- The ranking of search_text: BM25 and quoted phrases, with none of the other signals.

-- Text as bare words between single spaces, so that a phrase is found by strpos, on word boundaries.
-- Each character of an unspaced script counts as a word.
CREATE FUNCTION spaced(words text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN regexp_replace(
    ' ' || regexp_replace(plain(words) COLLATE letters, '[\u0e00-\u17ff\u3040-\ud7af]', ' \& ', 'g') || ' ',
    '\W+', ' ', 'g');

-- The passages that hold a phrase word for word.
CREATE FUNCTION phrase_matches(phrase text, filters filters)
RETURNS TABLE (scope_id integer, group_id bigint, "position" integer, score float8) LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
DECLARE
    asked CONSTANT query_term[] := weigh_terms(ARRAY(SELECT terms(phrase, true)), NULL, filters);
    average_length CONSTANT float8 := mean_length(filters);
    wanted CONSTANT text := spaced(phrase);
BEGIN
    IF cardinality(asked) > 0 THEN
        RETURN QUERY
        SELECT b.scope_id, b.group_id, b.position, b.score
        FROM unnest(partitions_read(filters)) AS in_partition, bm25(asked, in_partition, filters, average_length, NULL) AS b,
             passage_at(b.scope_id, b.group_id, b.position) AS p
        WHERE b.term_count = cardinality(asked) AND strpos(spaced(p.text), wanted) > 0;
    ELSIF wanted <> ' ' THEN
        -- Stop words have no postings, so a phrase of nothing else is looked for in the newest passages.
        RETURN QUERY
        SELECT p.scope_id, p.group_id, p.position, 1::float8
        FROM (SELECT * FROM passages WHERE scope_id = ANY (filters.scope_ids)
              ORDER BY scope_id DESC, group_id DESC LIMIT (SELECT phrase_scan_cap FROM weights)) AS p
        WHERE strpos(spaced(p.text), wanted) > 0;
    END IF;
END $$;

-- The best top_k, each of which can be shown and takes a seat of its own.
CREATE FUNCTION rank_by_keywords(query text, filters filters, top_k integer) RETURNS match[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    quoted CONSTANT text := '["“„]([^"“”]+)["”“]';
    words CONSTANT query_term[] := weigh_terms(
        ARRAY(SELECT terms(regexp_replace(checked_query(query), quoted, ' ', 'g'), true)), NULL, filters);
    average_length CONSTANT float8 := mean_length(filters);
    phrases text[] := ARRAY(SELECT DISTINCT phrase[1] FROM regexp_matches(query, quoted, 'g') AS phrase);
    m match;
    matches match[] := '{}';
    shown_whole bigint[] := '{}';
BEGIN
    IF cardinality(words) = 0 AND cardinality(phrases) = 0 THEN
        phrases := ARRAY[query];
    END IF;
    -- A loop, so that it looks up only as many passages as it takes.
    FOR m IN
        SELECT matched.*
        FROM (SELECT scope_id, group_id, position, sum(score) AS score
              FROM (SELECT scope_id, group_id, position, score
                    FROM unnest(partitions_read(filters)) AS in_partition,
                         bm25(words, in_partition, filters, average_length, NULL)
                    UNION ALL
                    SELECT holding.* FROM unnest(phrases) AS phrase, phrase_matches(phrase, filters) AS holding) AS either
              GROUP BY 1, 2, 3 ORDER BY score DESC, group_id DESC, position OFFSET 0) AS scored,
             passage_at(scored.scope_id, scored.group_id, scored.position) AS p, as_match(p, scored.score, 'keyword') AS matched
        WHERE may_show(p, filters)
    LOOP
        CONTINUE WHEN m.group_id = ANY (shown_whole);
        matches := matches || m;
        EXIT WHEN cardinality(matches) = top_k;
        IF m.kind IN ('fact', 'entry') THEN
            shown_whole := shown_whole || m.group_id;
        END IF;
    END LOOP;
    RETURN matches;
END $$;
