-- Every number that ranking depends on. The planner folds them in as constants. docs/ranking.md has what
-- each signal is worth.
CREATE OR REPLACE VIEW weights AS SELECT
    -- How many passages words, meaning and dates each put forward; how many of those are good enough to lend
    -- to their neighbours; and how many are then scored in full.
    130 AS pool,
    50 AS date_pool,
    90 AS lenders,
    160 AS finalists,
    -- Only this many of a common term's postings, the newest, put passages forward.
    3000 AS postings_a_term,

    -- BM25's k1 and b. Passages are already cut to a size, so length counts for less than is usual.
    1.2::float8 AS saturation,
    0.5::float8 AS length_penalty,

    -- A passage's own match. Each is scaled to about 0-1 first.
    1::float8 AS by_words,
    1::float8 AS by_meaning,

    -- Added to it.
    0.75::float8 AS from_question,  -- An answer often repeats no word of the question before it.
    0.25::float8 AS from_adjacent,
    0.5::float8 AS from_own_last_turn,  -- Two back is usually the same speaker, on the same subject.
    0.5::float8 AS alone,  -- A fact or entry has no neighbours to borrow from, and must not lose for it.
    0.5::float8 AS session,  -- Of the best match in its session or document.
    2::float8 AS coverage,  -- Of the share of the query's words found in and around it.
    2::float8 AS said_then,  -- It was said in the query's dates, or soon enough after to report on them.
    7 AS days_to_report,
    1::float8 AS refers_to_then,

    -- The sum is then multiplied by these.
    0.7::float8 AS other_speaker,  -- The query names somebody else.
    0.6::float8 AS assistant_about_me,  -- What is true of "me" is in the user's turns.
    1.2::float8 AS opening_turn,  -- People open with their news.
    0.8::float8 AS empty_turn,  -- Rises to 1 at full_turn terms: "Wow, a kayak!" tells nothing.
    20 AS full_turn,

    -- The verdict judges this many of the best notes, and of the best facts.
    5 AS judged,
    0.6::float8 AS turn_cosine,
    4 AS telling_length,
    0.15::float8 AS unseen_words,  -- A word that the scope has never held suggests a new topic, or a paraphrase.
    -- The bar is bar_growth * ln(passages), within these limits.
    0.097::float8 AS bar_growth,
    0.35::float8 AS lowest_bar,
    0.9::float8 AS highest_bar,

    -- Session expansion: the longest turn that counts as short, and all that a reply may gain, in characters.
    300 AS short_turn,
    3000 AS expansion_budget;
