-- A session is one day of one conversation, and a search returns each as one hit. It has the id of the turn that
-- opened the day, which is also the group_id of the day's passages.
-- It is not written with GROUP BY, so that looking one up costs the same however many turns it has.
CREATE VIEW sessions AS
SELECT opener.scope_id, opener.id, opener.series_id, opener.session_date,
       conversation.public_id AS note_id, note.path AS note_path, note.title
FROM memories AS opener, memory_at(opener.scope_id, opener.series_id) AS conversation,
     LATERAL (SELECT path, title FROM paths WHERE (scope_id, series_id) = (opener.scope_id, opener.series_id) LIMIT 1) AS note
WHERE opener.kind = 'turn' AND opener.id = (SELECT * FROM opening_turn(opener.scope_id, opener.series_id, opener.session_date));
