-- Every number that ranking depends on. The planner folds them in as constants.
CREATE OR REPLACE VIEW weights AS SELECT
    100 AS pool,
    1.2::float8 AS saturation,
    0.75::float8 AS length_penalty,
    0.5::float8 AS meaning,
    0.5::float8 AS words,
    0.3::float8 AS session,
    0.25::float8 AS named_speaker,
    0.6::float8 AS named_date,
    0.45::float8 AS bar,
    -- Session expansion: the longest turn that counts as short, and all that a reply may gain, in characters.
    300 AS short_turn,
    3000 AS expansion_budget;

CREATE OR REPLACE VIEW lending (step, share) AS VALUES
    (0, 1::float8), (1, 0.4), (-1, 0.25), (2, 0.2), (-2, 0.15);
