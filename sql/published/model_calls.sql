CREATE OR REPLACE VIEW memory.model_calls WITH (security_barrier) AS
SELECT s.scope, used.day, used.worker, used.calls, used.input_tokens, used.output_tokens
FROM visible_scopes() AS s, LATERAL (SELECT * FROM model_calls WHERE scope_id = s.scope_id OFFSET 0) AS used;

COMMENT ON VIEW memory.model_calls IS 'What each scope has cost at the chat model, by day.';
CALL comment_on_columns('memory.model_calls', $$
    scope          The scope.
    day            The day, in UTC.
    worker         pgrecall-distiller or pgrecall-judge.
    calls          The calls that were begun, failed ones included.
    input_tokens   As the model's server reported them, or else as o200k counts them.
    output_tokens  Likewise.
$$);
