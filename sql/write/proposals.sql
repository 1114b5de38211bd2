-- A write that would change another agent's pinned memory is saved as a proposal. timeline/proposals.sql says how one is stored.

-- Whether a proposal already says this, on the same terms.
CREATE FUNCTION is_resent(m memories, sent jsonb) RETURNS boolean LANGUAGE sql STABLE
RETURN matches_record(m, sent) AND m.expires_at IS NOT DISTINCT FROM (sent ->> 'expires_at')::timestamptz
   AND m.at = coalesce((sent ->> 'at')::timestamptz, m.saved_at) AND m.is_added IS NOT DISTINCT FROM (sent ->> 'is_added')::boolean;

CREATE FUNCTION proposed(result jsonb, pinned bigint) RETURNS jsonb LANGUAGE sql STABLE
RETURN result || jsonb_build_object('proposed', true, 'pinned_by', (
    SELECT name FROM memory_at((result ->> 'scope_id')::integer, pinned) AS m, pin_in_force(m.scope_id, m.series_id, NULL) AS pin, agents
    WHERE agents.id = pin.writer_id));

-- The guard of every save. `targets` are the memories that `sent` would follow, replace or correct. If a pin is in the way, it
-- saves a proposal and returns the write's outcome. Otherwise it returns NULL, and the write goes on.
CREATE FUNCTION propose_if_pinned(write write, of_kind kind, series bigint, sent jsonb, targets bigint[]) RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
    pinned CONSTANT bigint[] := pinned_against(write.scope_id, write.writer_id, targets);
    linked bigint[];
    target bigint;
    named memories;
    saved memories;
BEGIN
    IF pinned = '{}' THEN
        RETURN NULL;
    END IF;
    linked := ARRAY(SELECT DISTINCT unnest(targets || pinned) ORDER BY 1);
    -- What would be refused without the pin is refused with it.
    FOREACH target IN ARRAY targets LOOP
        named := replaceable(write, (SELECT public_id FROM memory_at(write.scope_id, target)));
        PERFORM require_unreplaced(write, named) WHERE named.kind IN ('fact', 'entry') AND named.series_id IS DISTINCT FROM series;
    END LOOP;

    SELECT m.* INTO saved FROM proposals AS p, memory_at(p.scope_id, p.newer_id) AS m
    WHERE (p.scope_id, p.older_id, p.writer_id) = (write.scope_id, pinned[1], write.writer_id) AND p.is_open AND p.is_unsaved
      AND m.kind = of_kind AND m.series_id = coalesce(series, m.id) AND (series IS NOT NULL OR of_kind = 'entry') AND is_resent(m, sent)
      AND linked = ARRAY(SELECT older_id FROM links WHERE (scope_id, newer_id, relation) = (m.scope_id, m.id, 'proposes') ORDER BY 1)
    LIMIT 1;
    IF FOUND THEN
        RETURN proposed(outcome(saved, 'nochange'), pinned[1]);
    END IF;
    saved := add_memory(write, of_kind, series, sent || jsonb_build_object('retired_at', write.now));
    PERFORM add_links(write, array_fill(saved.id, ARRAY[cardinality(linked)]), linked, 'proposes', write.now);
    PERFORM record_changes(write, 'propose', ARRAY[saved.id]);
    RETURN proposed(outcome(saved, 'store'), pinned[1]);
END $$;

-- What a new value or version would follow, as a list of one or none. If all of a pinned series is retired or erased, its pin
-- guards nothing. Another agent's write then ends the pin, so that it cannot lead briefings in the owner's name.
CREATE FUNCTION followed_in(write write, series bigint) RETURNS bigint[] LANGUAGE plpgsql AS $$
DECLARE
    followed bigint[];
BEGIN
    IF series IS NULL OR pinned_against(write.scope_id, write.writer_id, ARRAY[series]) = '{}' THEN
        RETURN '{}';
    END IF;
    followed := ARRAY(SELECT id FROM series_fronts WHERE (scope_id, series_id) = (write.scope_id, series) ORDER BY place DESC LIMIT 1);
    IF followed = '{}' THEN
        INSERT INTO pins (scope_id, series_id, pinned, writer_id, at, saved_at)
        SELECT write.scope_id, series, false, write.writer_id, write.now, write.now WHERE is_pinned(write.scope_id, series, NULL);
    END IF;
    RETURN followed;
END $$;

-- Proposes that a memory which is already saved replace pinned ones. Returns whether that is new.
CREATE FUNCTION propose_ruling(write write, memory bigint, pinned bigint[]) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    fresh CONSTANT bigint[] := ARRAY(
        SELECT unnest(pinned) EXCEPT SELECT older_id FROM proposals WHERE (scope_id, newer_id) = (write.scope_id, memory) AND is_open);
BEGIN
    IF fresh <> '{}' THEN
        PERFORM add_links(write, array_fill(memory, ARRAY[cardinality(fresh)]), fresh, 'proposes', write.now);
        PERFORM record_changes(write, 'propose', ARRAY[memory]);
    END IF;
    RETURN fresh <> '{}';
END $$;

-- Adds to the outcome of a ruling whether it waits as a proposal for any of the memories that it named.
CREATE FUNCTION with_proposal(write write, result jsonb, named text[]) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
DECLARE
    pinned CONSTANT bigint[] := pinned_against(
        write.scope_id, write.writer_id, ARRAY(SELECT (memory_with(write.scope_id, wanted)).id FROM unnest(named) AS wanted));
BEGIN
    IF pinned = '{}' THEN
        RETURN result;
    END IF;
    RETURN coalesce((SELECT proposed(result, older_id) FROM proposals
                     WHERE (scope_id, newer_id) = (write.scope_id, (memory_with(write.scope_id, result ->> 'id')).id)
                       AND older_id = ANY (pinned) AND is_open LIMIT 1), result);
END $$;

-- The arguments that would save a memory again.
CREATE FUNCTION as_sent(m memories) RETURNS jsonb LANGUAGE sql STABLE
RETURN coalesce((SELECT to_jsonb(f) FROM facts AS f WHERE (scope_id, id) = (m.scope_id, m.id)),
                (SELECT to_jsonb(e) FROM entries AS e WHERE (scope_id, id) = (m.scope_id, m.id)),
                (SELECT to_jsonb(d) FROM documents AS d WHERE (scope_id, id) = (m.scope_id, m.id)))
       - '{scope_id,id,subject_key,predicate_key,repeat_key}'::text[]
    || jsonb_build_object(
           'path', (SELECT path FROM paths WHERE (scope_id, series_id) = (m.scope_id, m.series_id)),
           'session_date', m.session_date, 'expires_at', m.expires_at, 'metadata', metadata_at(m.scope_id, m.id),
           'passages', (SELECT coalesce(jsonb_agg(jsonb_strip_nulls(jsonb_build_object(
                                   'text', text_of(p), 'context', context, 'status', status, 'dates', dates)) ORDER BY position), '[]')
                        FROM passages AS p WHERE (scope_id, memory_id) = (m.scope_id, m.id)));

-- Saves an unsaved proposal as the caller's own write. It holds from now, so that as_of keeps showing what agents were given.
CREATE FUNCTION save_proposal(write write, proposal memories, today date) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    is_history CONSTANT boolean := proposal.kind = 'fact' AND proposal.at <> proposal.saved_at AND proposal.is_added IS NULL
                               AND proposal.at < (SELECT at FROM value_at(write.scope_id, proposal.series_id, write.now));
    stated_at CONSTANT timestamptz := CASE WHEN is_history OR proposal.at > write.now AND proposal.kind <> 'document' THEN proposal.at END;
    replaces text[];
    sent jsonb := as_sent(proposal) || jsonb_build_object(
        'at', stated_at, 'add', proposal.is_added, 'lasting', proposal.lasting, 'undated', proposal.undated, 'settles_conflict', true);
    result jsonb;
BEGIN
    IF proposal.expires_at <= write.now AND NOT is_history THEN
        PERFORM refuse(409, 'That proposal has expired, so it can only be declined, with keep: current.');
    END IF;
    IF proposal.kind = 'entry' AND proposal.series_id <> proposal.id THEN
        replaces := ARRAY(SELECT public_id FROM latest_version(write.scope_id, proposal.series_id));
    ELSE
        -- A new value ends the one before it unasked. Only one that is apart must be named.
        replaces := ARRAY(
            SELECT m.public_id FROM proposals AS p, memory_at(p.scope_id, p.current_id) AS m
            WHERE (p.scope_id, p.newer_id) = (write.scope_id, proposal.id)
              AND (m.series_id <> proposal.series_id OR m.id = p.older_id AND proposal.is_added IS NULL AND is_apart(m, write.now))
            GROUP BY m.id, m.public_id ORDER BY m.id);
    END IF;
    sent := sent || jsonb_build_object('replaces', replaces)
                 || CASE WHEN proposal.kind = 'fact' AND stated_at IS NULL THEN jsonb_build_object('session_date', today) ELSE '{}' END;
    result := CASE proposal.kind WHEN 'document' THEN save_document(write, sent)
                                 ELSE with_lasting(write, sent, remember_and_replace(write, sent)) END;
    IF result ? 'proposed' THEN
        PERFORM refuse(403, format('That also changes a memory that %s pinned, so an admin must accept it.', result ->> 'pinned_by'));
    ELSIF result ->> 'id' IS NULL THEN
        PERFORM refuse(409, 'There is no value left to end, so that proposal can only be declined, with keep: current.');
    END IF;
    RETURN result;
END $$;

-- Accepts or declines those of a memory's proposals that the caller may.
CREATE FUNCTION settle_proposal(write write, proposal memories, accept boolean, today date) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    awaiting CONSTANT proposals[] := ARRAY(
        SELECT p FROM proposals AS p WHERE (scope_id, newer_id) = (write.scope_id, proposal.id) AND is_open ORDER BY older_id);
    own CONSTANT proposals[] := ARRAY(SELECT p FROM unnest(awaiting) AS p WHERE may_overrule(write.writer_id, owner_id));
    result jsonb := outcome(proposal, 'settle');
BEGIN
    IF cardinality(own) = 0 THEN
        PERFORM require_unpinned(write, ARRAY[(awaiting[1]).current_id]);
    END IF;
    IF NOT accept THEN
        result := (SELECT outcome(m, 'settle') FROM memory_at(write.scope_id, (own[1]).current_id) AS m);
    ELSIF (own[1]).is_unsaved THEN
        result := save_proposal(write, proposal, today);
    ELSE
        PERFORM relate(write, proposal, m, 'replaces') FROM unnest(own) AS p, memory_at(write.scope_id, p.current_id) AS m;
    END IF;
    -- Where a ruling has just linked the two, that closes the proposal, and this adds nothing.
    PERFORM add_links(write, array_agg(newer_id), array_agg(older_id), 'settles', write.now) FROM unnest(own);
    PERFORM record_changes(write, 'settle', ARRAY[proposal.id]);
    RETURN result;
END $$;
