CREATE OR REPLACE VIEW memory.facts WITH (security_barrier) AS
SELECT m.public_id AS id, m.scope, f.subject, f.predicate, f.object, f.statement, m.source, f.via,
       m.valid_from, m.valid_to, m.current, m.session_date, m.saved_at, m.metadata, m.holds
FROM visible_memories AS m JOIN visible_facts AS f USING (scope_id, id)
WHERE m.kind = 'fact' AND NOT f.is_ending;

COMMENT ON VIEW memory.facts IS 'Every value that a fact has had or will have, and when it holds.';
CALL comment_on_columns('memory.facts', $$
    id            The value's id, as the API gives it.
    scope         The scope that holds it.
    subject       What the fact is about, spelled as it was saved.
    predicate     Which of the subject's properties it gives.
    object        The value.
    statement     The sentence that it came from, if one was saved.
    source        The agent that saved it.
    via           The writer's label for where it came from.
    valid_from    When it became true.
    valid_to      When the next value, an ending, a ruling or its expiry ends it. NULL if nothing does.
    current       Whether it holds now.
    session_date  The calendar day of valid_from, where it was said.
    saved_at      When it was saved.
    metadata      The application's own fields. NULL if there are none.
    holds         The periods in which it is current, as in timeline.
$$);

CREATE OR REPLACE VIEW memory.current_facts WITH (security_barrier) AS
SELECT id, scope, subject, predicate, object, statement, source, via, valid_from, session_date, saved_at, metadata
FROM memory.facts WHERE current;

COMMENT ON VIEW memory.current_facts IS 'The values that hold now. A fact has several only if one was added, or kept by a ruling.';
CALL comment_on_columns('memory.current_facts', others_as_in => 'memory.facts');

CREATE OR REPLACE VIEW memory.changing_facts WITH (security_barrier) AS
SELECT scope, min(subject COLLATE "C") COLLATE "default" AS subject, min(predicate COLLATE "C") COLLATE "default" AS predicate,
       count(*) FILTER (WHERE changed) AS changes, count(DISTINCT object) AS distinct_values,
       array_agg(DISTINCT source) AS sources, min(at) AS first_at, max(at) FILTER (WHERE changed) AS last_changed_at
FROM (SELECT m.scope, m.series_id, m.source, m.at, f.subject, f.predicate, f.object,
             m.is_added IS NULL AND f.object IS DISTINCT FROM lag(f.object, 1, f.object) OVER in_time AS changed
      FROM visible_memories AS m JOIN visible_facts AS f USING (scope_id, id)
      WHERE m.kind = 'fact'
      WINDOW in_time AS (PARTITION BY m.scope, m.series_id, m.is_added ORDER BY m.at, m.id)) AS versions
GROUP BY scope, series_id
HAVING bool_or(changed);

COMMENT ON VIEW memory.changing_facts IS 'The facts whose value has changed, and how often.';
CALL comment_on_columns('memory.changing_facts', $$
    subject          What the fact is about, in one of the spellings that were saved.
    changes          How many times its value changed or ended. A repeated or added value is no change.
    distinct_values  How many different values it has had.
    sources          The agents that have saved it.
    first_at         When its first value became true.
    last_changed_at  When it last changed.
$$, others_as_in => 'memory.facts');
