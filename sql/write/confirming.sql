-- A change to many memories is two calls. The first lists all that it would touch, with a token that stands for that list.
-- The second makes the list again under the scopes' locks, and goes ahead only if the token still fits.

-- Its excerpt is of `passage` if it has one, and is taken around `word`.
CREATE TYPE list_item AS (scope_id integer, id bigint, why text, word text, passage text);

-- It covers the ids, and the marks that a row shows. It has no text, so it confirms no guess at what was asked for.
CREATE FUNCTION token_for(listed list_item[]) RETURNS text LANGUAGE sql STABLE
RETURN (SELECT left(encode(sha256(convert_to(string_agg(
                   concat(public_id, holds(m.scope_id, m.id, clock_timestamp()), is_pinned(m.scope_id, m.id, NULL)), ' ' ORDER BY m.id),
                   'UTF8')), 'hex'), 20)
        FROM unnest(listed) AS item, memory_at(item.scope_id, item.id) AS m);

CREATE FUNCTION require_same_list(token text, listed list_item[]) RETURNS void LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF token IS DISTINCT FROM token_for(listed) THEN
        PERFORM refuse(409, 'What matches has changed since it was listed, so nothing was done. Read the list as it is now.');
    END IF;
END $$;

CREATE FUNCTION totals_of(listed list_item[]) RETURNS jsonb LANGUAGE sql STABLE
RETURN (SELECT jsonb_build_object('total', count(*), 'counts', by_kind(array_agg(kind)))
        FROM unnest(listed) AS item, memory_at(item.scope_id, item.id));

-- In the order of saving.
CREATE FUNCTION described_items(listed list_item[], skipped integer, at_most integer) RETURNS jsonb[]
LANGUAGE plpgsql STABLE SET timezone = 'UTC' AS $$
BEGIN
    RETURN ARRAY(
        SELECT jsonb_build_object(
            'id', d.id, 'kind', d.kind, 'scope', d.scope, 'at', d.at, 'session_date', d.session_date, 'source', d.source,
            'speaker', d.speaker, 'note_path', d.note_path, 'why', item.why,
            'pinned', CASE item.why WHEN 'returned' THEN nullif(is_pinned(item.scope_id, item.id, NULL), false) ELSE d.pinned END,
            'state', CASE WHEN d.retired THEN 'retired' WHEN d.valid_to <= statement_timestamp() THEN 'historical' END,
            'excerpt', excerpt_at(CASE
                WHEN item.passage IS NOT NULL AND d.kind <> 'fact' THEN item.passage
                WHEN item.why <> 'words' AND d.kind = 'turn' THEN d.text
                ELSE whole_text(d) END, item.word))
        FROM (SELECT * FROM unnest(listed) ORDER BY id OFFSET skipped LIMIT at_most) AS item, details_at(item.scope_id, item.id) AS d
        ORDER BY item.id);
END $$;

-- A later page has the `token` of the first. It also stands for the `others` that change as a result.
CREATE FUNCTION page_of_list(listed list_item[], token text, skipped integer, at_most integer, others list_item[] DEFAULT '{}')
RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    PERFORM require_same_list(token, listed || others) WHERE token IS NOT NULL;
    RETURN totals_of(listed) || jsonb_build_object('token', token_for(listed || others), 'items', described_items(listed, skipped, at_most));
END $$;

-- A conversation's title and path go with its last turn.
CREATE FUNCTION with_emptied(listed list_item[]) RETURNS list_item[] LANGUAGE sql STABLE
RETURN listed || ARRAY(
    SELECT (m.scope_id, series_id, 'emptied', NULL, NULL)::list_item FROM unnest(listed) AS item, memory_at(item.scope_id, item.id) AS m
    GROUP BY m.scope_id, series_id
    HAVING every(kind = 'turn') AND count(*) = (SELECT count(*) FROM turns_in(m.scope_id, series_id)));
