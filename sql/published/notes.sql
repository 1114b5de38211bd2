CREATE OR REPLACE VIEW memory.notes WITH (security_barrier) AS
SELECT m.public_id AS id, m.scope, 'entry'::text AS kind, daily_path(m.session_date) AS note_path, NULL::text AS title,
       e.statement AS text, m.source, e.via, m.valid_from, m.valid_to,
       m.current, m.session_date, m.saved_at, m.metadata, m.holds
FROM visible_memories AS m JOIN visible_entries AS e USING (scope_id, id)
WHERE m.kind = 'entry'
UNION ALL
SELECT m.public_id, m.scope, 'document', p.path, d.title, d.markdown, m.source, NULL, m.valid_from, m.valid_to,
       m.current, m.session_date, m.saved_at, m.metadata, m.holds
FROM visible_memories AS m JOIN visible_documents AS d USING (scope_id, id) JOIN visible_paths AS p USING (scope_id, series_id)
UNION ALL
SELECT m.public_id, m.scope, 'conversation', p.path, p.title, NULL, m.source, NULL, m.valid_from, m.valid_to,
       m.current, m.session_date, m.saved_at, m.metadata, m.holds
FROM visible_memories AS m JOIN visible_paths AS p ON (p.scope_id, p.series_id) = (m.scope_id, m.id)
WHERE p.kind = 'conversation';

COMMENT ON VIEW memory.notes IS 'Every entry, version of a document, and conversation.';
CALL comment_on_columns('memory.notes', $$
    id            Its id, as the API gives it.
    kind          entry, document or conversation.
    note_path     Its path. An entry's is daily/ and its date.
    title         A document's or conversation's title.
    text          An entry's statement or a document's Markdown. A conversation's words are in turns.
    via           The writer's label for where an entry came from.
    valid_from    The instant from which as_of counts it.
    valid_to      When a later entry, version or ruling replaced it, or when it expires. Otherwise NULL.
    session_date  Its calendar day, where it was said. A document may have none.
$$, others_as_in => 'memory.facts');

CREATE OR REPLACE VIEW memory.turns WITH (security_barrier) AS
SELECT m.public_id AS id, m.scope, note.public_id AS note_id, p.path AS note_path, m.session_date,
       -- The internal id would order them too, but its gaps tell how much other scopes have saved.
       (SELECT min(position) FROM passages WHERE (scope_id, memory_id) = (m.scope_id, m.id) GROUP BY memory_id) AS position,
       t.speaker, t.text, t.ref, m.source, m.at, m.saved_at, nullif(coalesce(m.metadata, note.metadata), '{}') AS metadata
FROM visible_memories AS m
JOIN visible_turns AS t USING (scope_id, id)
JOIN visible_paths AS p USING (scope_id, series_id)
JOIN visible_memories AS note ON (note.scope_id, note.id) = (p.scope_id, p.series_id)
WHERE m.kind = 'turn';

COMMENT ON VIEW memory.turns IS 'Every turn of every conversation.';
CALL comment_on_columns('memory.turns', $$
    id            The turn's id, as the API gives it.
    note_id       Its conversation's id.
    note_path     Its conversation's path.
    session_date  The calendar day where it was said.
    position      Orders the turns of one conversation and day. It may skip numbers.
    speaker       Who said it.
    text          What was said.
    ref           The writer's own id for it.
    at            When it was said.
    metadata      What it was saved with. NULL if there was none.
$$, others_as_in => 'memory.notes');

CREATE OR REPLACE VIEW memory.sessions WITH (security_barrier) AS
SELECT scope, note_id, note_path, session_date, count(*) AS turns, array_agg(DISTINCT speaker) AS speakers,
       min(at) AS started_at, max(at) AS ended_at
FROM memory.turns GROUP BY scope, note_id, note_path, session_date;

COMMENT ON VIEW memory.sessions IS 'Each day of each conversation, which a search returns as one hit.';
CALL comment_on_columns('memory.sessions', $$
    note_id     The conversation's id.
    note_path   The conversation's path.
    turns       How many turns it has.
    speakers    Who spoke.
    started_at  When its earliest turn was said.
    ended_at    When its latest turn was said.
$$, others_as_in => 'memory.turns');
