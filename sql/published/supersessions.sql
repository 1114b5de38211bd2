-- Each memory beside the one that it followed, in the order that the view `validity` uses, or that it is ruled to replace.
CREATE OR REPLACE VIEW memory.supersessions WITH (security_barrier) AS
SELECT new.public_id AS id, new.scope, CASE WHEN f.object IS NULL THEN 'end' ELSE 'supersede' END AS action,
       new.at, new.source, f.object AS text, f.subject, f.predicate, NULL::text AS note_path,
       old.public_id AS replaced_id, 'fact'::text AS replaced_kind,
       (SELECT name FROM agents WHERE id = old.writer_id) AS replaced_source, old.object AS replaced_text
FROM visible_memories AS new JOIN visible_facts AS f USING (scope_id, id), LATERAL (
    SELECT public_id, writer_id, (SELECT object FROM facts WHERE (scope_id, id) = (m.scope_id, m.id))
    FROM memories AS m
    WHERE (scope_id, series_id) = (new.scope_id, new.series_id) AND kind = 'fact' AND (at, id) < (new.at, new.id)
      AND retired_at IS NULL
    ORDER BY at DESC, id DESC LIMIT 1) AS old
WHERE new.kind = 'fact' AND old.object IS NOT NULL
UNION ALL
SELECT new.public_id, new.scope, link.action, new.at, new.source,
       coalesce((SELECT statement FROM entries WHERE (scope_id, id) = (new.scope_id, new.id)),
                (SELECT markdown FROM documents WHERE (scope_id, id) = (new.scope_id, new.id))),
       NULL, NULL,
       coalesce((SELECT path FROM paths WHERE (scope_id, series_id) = (new.scope_id, old.series_id)),
                daily_path(old.session_date)),
       old.public_id, old.kind::text, (SELECT name FROM agents WHERE id = old.writer_id),
       coalesce((SELECT statement FROM entries WHERE (scope_id, id) = (new.scope_id, link.old_id)),
                (SELECT markdown FROM documents WHERE (scope_id, id) = (new.scope_id, link.old_id)),
                (SELECT text FROM turns WHERE (scope_id, id) = (new.scope_id, link.old_id)))
FROM visible_memories AS new, LATERAL (
    (SELECT 'supersede' AS action, id AS old_id FROM memories
     WHERE (scope_id, series_id) = (new.scope_id, new.series_id) AND id < new.id AND retired_at IS NULL
     ORDER BY id DESC LIMIT 1)
    UNION ALL
    (SELECT 'correct', corrected_id FROM corrections WHERE (scope_id, series_id) = (new.scope_id, new.series_id) LIMIT 1)
) AS link, LATERAL (
    SELECT public_id, kind, series_id, writer_id, session_date FROM validity
    WHERE (scope_id, id) = (new.scope_id, link.old_id) AND NOT retired AND erased_at IS NULL LIMIT 1) AS old
WHERE new.kind IN ('entry', 'document')
UNION ALL
SELECT new.public_id, new.scope, CASE WHEN ruled.kind IN ('fact', 'entry') THEN 'supersede' ELSE 'correct' END,
       ruled.at, new.source, ruled.text, ruled.subject, ruled.predicate, ruled.note_path,
       ruled.id, ruled.kind::text, ruled.source, ruled.replaced_text
FROM visible_memories AS new, LATERAL (
    SELECT r.at, coalesce(f.object, e.statement) AS text, f.subject, f.predicate,
           coalesce((SELECT path FROM paths WHERE (scope_id, series_id) = (old.scope_id, old.series_id)),
                    CASE old.kind WHEN 'entry' THEN daily_path(old.session_date) END) AS note_path,
           old.public_id AS id, old.kind, (SELECT name FROM agents WHERE id = old.writer_id) AS source,
           coalesce((SELECT object FROM facts WHERE (scope_id, id) = (old.scope_id, old.id)),
                    (SELECT statement FROM entries WHERE (scope_id, id) = (old.scope_id, old.id)),
                    (SELECT markdown FROM documents WHERE (scope_id, id) = (old.scope_id, old.id)),
                    (SELECT text FROM turns WHERE (scope_id, id) = (old.scope_id, old.id))) AS replaced_text
    FROM ruling_periods AS r
    JOIN validity AS old ON (old.scope_id, old.id) = (r.scope_id, r.other_id)
    LEFT JOIN facts AS f ON (f.scope_id, f.id) = (r.scope_id, r.memory_id)
    LEFT JOIN entries AS e ON (e.scope_id, e.id) = (r.scope_id, r.memory_id)
    WHERE (r.scope_id, r.memory_id, r.relation) = (new.scope_id, new.id, 'replaces') AND r.undone_at IS NULL
      AND NOT old.retired AND old.erased_at IS NULL OFFSET 0) AS ruled
WHERE new.kind IN ('fact', 'entry');

COMMENT ON VIEW memory.supersessions IS 'What replaced or corrected what, by saving or by a ruling, with both texts.';
CALL comment_on_columns('memory.supersessions', $$
    id               The id of the newer memory.
    scope            The scope that holds both.
    action           supersede; end, if a fact was left with no value; or correct, if it amends a document or turn.
    at               When it took effect.
    source           The agent that saved the newer memory.
    text             The newer value, statement or Markdown. NULL for an ending.
    subject          A fact's subject.
    predicate        A fact's predicate.
    note_path        The path of the older note.
    replaced_id      The id of the older memory.
    replaced_kind    fact, entry, document or turn.
    replaced_source  The agent that saved the older memory.
    replaced_text    The older value, statement, Markdown or turn.
$$);
