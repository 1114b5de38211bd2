-- What one read may see: its scopes, its instant and its filters. NULL filters nothing.
CALL declare_type('lens', $$
    scope_ids integer[], as_of timestamptz, include_history boolean,
    since date, until date, kinds kind[], writer_ids integer[]
$$);

CREATE OR REPLACE FUNCTION lens_for(
    as_agent text, scope text, as_of timestamptz, include_history boolean,
    since date DEFAULT NULL, until date DEFAULT NULL, kinds text[] DEFAULT NULL, writers text[] DEFAULT NULL)
RETURNS lens LANGUAGE plpgsql STABLE AS $$
DECLARE
    lens lens := ROW(readable_scopes(caller(as_agent), scope), as_of, include_history, since, until, NULL, NULL);
BEGIN
    PERFORM check_filters(as_of, since, until, kinds);
    IF kinds IS NOT NULL THEN
        -- A conversation is found through its turns.
        lens.kinds := (kinds || CASE WHEN 'conversation' = ANY (kinds) THEN ARRAY['turn'] END)::kind[];
    END IF;
    IF writers IS NOT NULL THEN
        lens.writer_ids := ARRAY(SELECT id FROM agents WHERE name = ANY (writers));
    END IF;
    RETURN lens;
END $$;

-- The shelves worth reading. Only a read that looks back needs history.
CREATE OR REPLACE FUNCTION shelves(lens lens) RETURNS shelf[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN array_remove(ARRAY[
        CASE WHEN (lens.kinds <@ '{fact}') IS NOT TRUE THEN 'notes' END,
        CASE WHEN ('fact' = ANY (lens.kinds)) IS NOT FALSE
              AND EXISTS (SELECT FROM facts WHERE scope_id = ANY (lens.scope_ids)) THEN 'facts' END,
        CASE WHEN lens.include_history OR lens.as_of IS NOT NULL THEN 'history' END]::shelf[], NULL);
END $$;

CREATE OR REPLACE FUNCTION is_narrowed(lens lens) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN num_nonnulls(lens.as_of, lens.since, lens.until, lens.kinds, lens.writer_ids) > 0;

CREATE OR REPLACE FUNCTION is_historical(passage passages, lens lens) RETURNS boolean
LANGUAGE sql STABLE PARALLEL SAFE
RETURN passage.valid_to <= cutoff(passage.kind, lens.as_of);

-- A replaced entry is not shown, but it may match, because that is one way to find its correction.
CREATE OR REPLACE FUNCTION may_match(passage passages, lens lens) RETURNS boolean
LANGUAGE sql STABLE PARALLEL SAFE
RETURN NOT passage.retired
   AND passage.valid_from <= cutoff(passage.kind, lens.as_of)
   AND (lens.include_history OR passage.kind = 'entry' OR NOT is_historical(passage, lens))
   AND (lens.since IS NULL OR passage.session_date >= lens.since)
   AND (lens.until IS NULL OR passage.session_date <= lens.until)
   AND (lens.kinds IS NULL OR passage.kind = ANY (lens.kinds))
   AND (lens.writer_ids IS NULL OR passage.writer_id = ANY (lens.writer_ids));

CREATE OR REPLACE FUNCTION may_show(passage passages, lens lens) RETURNS boolean
LANGUAGE sql STABLE PARALLEL SAFE
RETURN may_match(passage, lens) AND (lens.include_history OR NOT is_historical(passage, lens));
