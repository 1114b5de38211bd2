CREATE OR REPLACE VIEW memory.scopes WITH (security_barrier) AS
SELECT s.scope, (SELECT language FROM scopes WHERE id = s.scope_id) AS language,
       EXISTS (SELECT FROM jobs WHERE (kind, scope_id) = ('rebuild_text', s.scope_id) AND due_at IS NOT NULL OFFSET 0) AS rebuilding,
       (SELECT distil FROM scopes WHERE id = s.scope_id) AS distil
FROM visible_scopes() AS s;

COMMENT ON VIEW memory.scopes IS 'Each scope''s settings, as configure_scope gives them.';
CALL comment_on_columns('memory.scopes', $$
    scope       The scope.
    language    Picks its stemmer and stop words. It is the name of a text search configuration, such as german.
    rebuilding  Whether its text index is being rebuilt. It can be searched meanwhile.
    distil      Whether a chat model turns its conversations into facts and entries.
$$);
