CREATE OR REPLACE VIEW memory.supersessions WITH (security_barrier) AS
SELECT new.public_id AS id, new.scope, s.action, s.at, new.source, s.text, s.subject, s.predicate, s.note_path,
       s.replaced_id, s.replaced_kind, s.replaced_source, s.replaced_text, new.valid_from
FROM visible_memories AS new, LATERAL (
    SELECT s.action, s.at, f.subject, f.predicate, (SELECT text FROM contents WHERE (scope_id, id) = (s.scope_id, s.newer_id)),
           coalesce((SELECT path FROM paths WHERE (scope_id, series_id) = (old.scope_id, old.series_id)),
                    CASE old.kind WHEN 'entry' THEN daily_path(old.session_date) END) AS note_path,
           old.public_id AS replaced_id, old.kind::text AS replaced_kind,
           (SELECT name FROM agents WHERE id = old.writer_id) AS replaced_source,
           (SELECT text FROM contents WHERE (scope_id, id) = (s.scope_id, s.older_id)) AS replaced_text
    FROM supersessions AS s
    CROSS JOIN LATERAL (SELECT * FROM memories WHERE (scope_id, id) = (s.scope_id, s.older_id) LIMIT 1) AS old
    LEFT JOIN facts AS f ON (f.scope_id, f.id) = (s.scope_id, s.newer_id)
    WHERE (s.scope_id, s.newer_id) = (new.scope_id, new.id) OFFSET 0) AS s
WHERE new.kind <> 'conversation';

COMMENT ON VIEW memory.supersessions IS 'What replaced or corrected what, by saving or by a ruling, with both texts.';
CALL comment_on_columns('memory.supersessions', $$
    id               The id of the newer memory.
    scope            The scope that holds both.
    action           supersede; end, if a fact was left with no value; or correct, if it outdates only part of the older.
    at               When it took effect. For a ruling, that is when it was made.
    source           The agent that saved the newer memory.
    text             The newer value, statement, Markdown or turn. NULL for an ending.
    subject          A fact's subject.
    predicate        A fact's predicate.
    note_path        The path of the older note.
    replaced_id      The id of the older memory.
    replaced_kind    fact, entry, document or turn.
    replaced_source  The agent that saved the older memory.
    replaced_text    The older value, statement, Markdown or turn.
    valid_from       When the newer memory began to hold, which may be weeks before a ruling.
$$);
