-- What one call of the distiller is shown: a conversation's next turns, the few before them, and what the scope already knows.

-- One of our ids, as a line of the text format has it or as a JSON field, however often that was escaped.
CREATE FUNCTION quotes_a_reply(words text) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN words COLLATE "C" ~ $regex$(?x)
    (?:^|[^0-9a-f]) [0-9a-f]{20} \s (?: \d{4}-\d\d-\d\d | \S+ \s (?:document|conversation)\M | (?:[^\n]*\s)? >\s )
    | (?:^|[^0-9a-f]) [0-9a-f]{8} \s \d{4}-\d\d-\d\d \s (?:\S+\s)? (?:in\s\S+\s)? (?: (?:\[[^\n]*\]\s)? >\s | (?:document|conversation)\M )
    | [iI]d [\\"']* \s* [:=] \s* \\* ["'] [0-9a-f]{20} \\* ["']
$regex$;

-- It is not erased, retired or corrected.
CREATE FUNCTION turn_stands(in_scope integer, turn bigint) RETURNS boolean LANGUAGE sql STABLE
RETURN holds(in_scope, turn, statement_timestamp()) AND NOT EXISTS (SELECT FROM current_corrections(in_scope, turn, NULL));

-- NULL for a turn that is never sent: a system's or a tool's, or one that quotes recalled memory.
CREATE FUNCTION turn_to_show(m memories, longest integer) RETURNS jsonb LANGUAGE sql STABLE
RETURN (SELECT jsonb_build_object('id', m.id, 'at', m.at, 'session_date', m.session_date, 'undated', m.undated,
                                  'speaker', speaker, 'text', left(text, longest), 'by_assistant', NOT is_person(speaker))
        FROM turns WHERE (scope_id, id) = (m.scope_id, m.id) AND NOT is_system_or_tool(speaker)
                     AND NOT quotes_a_reply(text) AND turn_stands(m.scope_id, m.id));

-- The turns to show next, and the id `through` which they and those passed over reach. `is_full` if no more would fit.
CREATE FUNCTION next_turns(job jobs, OUT shown jsonb, OUT through bigint, OUT is_full boolean) LANGUAGE plpgsql STABLE AS $$
DECLARE
    most_turns CONSTANT integer := 40;
    room integer := 12000;
    seen integer := 0;
    m memories;
    turn jsonb;
BEGIN
    shown := '[]';
    FOR m IN SELECT * FROM memories WHERE (scope_id, series_id) = (job.scope_id, job.memory_id) AND kind = 'turn' AND id > job.done_through
             ORDER BY id LIMIT most_turns
    LOOP
        turn := turn_to_show(m, 4000);
        room := room - coalesce(length(turn ->> 'text') + length(turn ->> 'speaker'), 0);
        EXIT WHEN room < 0;
        shown := shown || coalesce(turn, '[]');
        through := m.id;
        seen := seen + 1;
    END LOOP;
    is_full := room < 0 OR seen = most_turns;
END $$;

CREATE FUNCTION earlier_turns(job jobs) RETURNS jsonb LANGUAGE sql STABLE
RETURN (SELECT coalesce(jsonb_agg(turn ORDER BY id), '[]') FROM (
            SELECT id, turn
            FROM (SELECT m, id FROM memories AS m
                  WHERE (scope_id, series_id) = (job.scope_id, job.memory_id) AND kind = 'turn' AND id <= job.done_through
                  ORDER BY id DESC LIMIT 12) AS latest, turn_to_show(m, 800) AS turn
            WHERE turn IS NOT NULL ORDER BY id DESC LIMIT 4) AS shown);

-- It has no word but greetings and thanks, or "yes" and "no" where no question came before it.
CREATE FUNCTION is_small_talk(words text, said_before text) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN regexp_replace(lower(words COLLATE letters), '\m(?:hi|hello|hey|there|good|morning|afternoon|evening|night|bye|goodbye|see|later|'
           'thanks?|thx|cheers|you|very|so|much|a|lot|ok|okay|great|cool|nice|perfect|lovely|got|it|that[''’]?s|all|for|now|lol|haha'
           || CASE WHEN said_before ~ '[?？]' AND said_before !~* 'anything else' THEN '' ELSE '|yes|yeah|yep|sure|no|nope' END || ')\M',
           '', 'g') !~ '[[:alnum:]]';

-- An assistant's turn is worth a call only where `instructions` may ask for its promises, and it has a figure or some length.
CREATE FUNCTION is_worth_a_call(turns jsonb, earlier jsonb, instructions text) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN EXISTS (
    SELECT FROM jsonb_array_elements(turns) WITH ORDINALITY AS listed (turn, place)
    WHERE CASE WHEN (turn -> 'by_assistant')::boolean THEN instructions IS NOT NULL AND turn ->> 'text' ~ '\d|^.{80}'
               ELSE NOT is_small_talk(turn ->> 'text', CASE place WHEN 1 THEN earlier -> -1 ELSE turns -> (place::integer - 2) END ->> 'text') END);

-- The current facts and entries that these turns may bear on: all of a small scope's. Of a larger one's, what each turn of a
-- person finds by search, with the user's name first, and then the latest.
CREATE FUNCTION known_memories(worker text, in_scope integer, turns jsonb) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
DECLARE
    at_most CONSTANT integer := 30;
    model CONSTANT integer := (SELECT id FROM models WHERE state = 'live');
    wanted bigint[] := ARRAY(
        SELECT id FROM unnest('{fact,entry}'::kind[]) AS of_kind, LATERAL (
            SELECT id FROM timeline_cache
            WHERE (scope_id, kind) = (in_scope, of_kind) AND kind IN ('fact', 'entry') AND is_live AND NOT is_repeated AND is_counted
            ORDER BY session_date DESC, id DESC LIMIT at_most + 1) AS latest
        ORDER BY id DESC);
BEGIN
    IF cardinality(wanted) > at_most THEN
        wanted := ARRAY(SELECT id FROM value_at(in_scope, fact_series(in_scope, 'user', 'name'), now())) || ARRAY(
            SELECT (memory_with(in_scope, found.id)).id
            FROM jsonb_array_elements(turns) AS turn, first_passage(in_scope, (turn -> 'id')::bigint) AS p,
                 search_memory(worker, (SELECT name FROM scopes WHERE id = in_scope), left(p.text, 2000),
                               (SELECT embedding FROM vector_of(p, model)), '{"kinds": ["fact", "entry"], "top_k": 5}') AS found
            WHERE NOT (turn -> 'by_assistant')::boolean ORDER BY found.seat) || wanted;
    END IF;
    RETURN (
        SELECT coalesce(jsonb_agg(jsonb_build_object(
                   'id', m.id, 'session_date', m.session_date, 'expires_at', m.expires_at, 'text', left(e.statement, 300),
                   'subject', f.subject, 'predicate', f.predicate, 'object', left(f.object, 300)) ORDER BY m.id), '[]')
        FROM (SELECT id FROM unnest(wanted) WITH ORDINALITY AS listed (id, place) WHERE holds(in_scope, id, now())
              GROUP BY id ORDER BY min(place) LIMIT at_most) AS chosen
        CROSS JOIN memory_at(in_scope, chosen.id) AS m
        LEFT JOIN LATERAL (SELECT * FROM facts WHERE (scope_id, id) = (in_scope, m.id) LIMIT 1) AS f ON true
        LEFT JOIN LATERAL (SELECT * FROM entries WHERE (scope_id, id) = (in_scope, m.id) LIMIT 1) AS e ON true
        WHERE coalesce(f.object, e.statement) IS NOT NULL);
END $$;
