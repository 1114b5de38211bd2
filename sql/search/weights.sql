-- Every tunable number of a search. The planner folds them in as constants.
CREATE VIEW weights AS SELECT
    ------------------------------------------------------------------------------------ Candidates
    130 AS pool_size,  -- By words, and again by meaning, in each partition. A larger top_k raises it.
    50 AS date_pool_size,
    90 AS neighbour_sources,  -- The best of them, whose neighbours become candidates too.
    160 AS finalists,  -- The best of all those, which are scored in full. It rises with the pool.

    -- Limits on work in a large scope.
    3000 AS postings_cap,  -- Of each term, the newest. If a filter passes too few of those, it reads on.
    25 AS few_selected_factor,  -- If a filter passes at most this * sqrt(passages), scoring each beats the indexes.
    2000 AS date_scan_cap,  -- Passages for each period that the query names.
    20000 AS phrase_scan_cap,  -- The newest passages, for a quoted phrase of stop words.
    -- HNSW's ef_search is passages ^ graph_width_power / graph_width_divisor: a larger graph needs a wider search.
    -- It is narrower in proportion when fewer than pool_size are wanted.
    0.6::float8 AS graph_width_power,
    4 AS graph_width_divisor,

    ------------------------------------------------------------- Signals that are added to the score
    0.5::float8 AS words_weight,
    1.2::float8 AS bm25_k1,
    0.5::float8 AS bm25_b,  -- Less than the usual 0.75, because passages are already cut to a size.
    0.5::float8 AS full_words_match,  -- BM25 is divided by this times the query's IDF, so each term once gives about 1.

    1::float8 AS meaning_weight,
    0.15::float8 AS unreadable_meaning_factor,  -- In a language that the model cannot read, it knows only names and numbers.
    0.5::float8 AS least_meaning_spread,  -- The narrowest scale, as a share of the model's related - unrelated cosine.

    -- The share of a passage's words + meaning that a neighbour gets.
    0.6::float8 AS neighbour_answer,  -- The turn after a question, which often repeats no word of it.
    0.2::float8 AS neighbour_same_speaker,  -- Two turns on, usually the same speaker on the same subject.
    0.1::float8 AS neighbour_other,  -- Any other within two places.
    0.2::float8 AS neighbour_standalone,  -- A one-passage fact, entry or document has no neighbours, and gets this of its own.

    0.65::float8 AS session_weight,

    1.1::float8 AS coverage_weight,
    1.7::float8 AS coverage_first,  -- What a term counts for where a session first has it. That turn tells, and later ones react.
    0.5::float8 AS coverage_later,  -- And if it is only in the passages after.
    1.5::float8 AS other_language_coverage,  -- Outside English fewer of a query's terms are found, as more are inflected.

    1.5::float8 AS said_then_weight,
    7 AS days_to_report,  -- What happened on a day is often told in the week after.
    0.5::float8 AS said_after_share,  -- Of said_then_weight, in that week. Only chat, where people catch up, gets it all.
    0.75::float8 AS refers_to_then_weight,
    31 AS longest_reference,  -- In days. "Last year" overlaps every date of that year, and says little about any.

    ------------------------------------------------------------------ Factors that multiply the sum
    0.6::float8 AS other_speaker_factor,
    0.5::float8 AS assistant_about_me_factor,  -- What is true of "me" is in the user's turns.
    1.2::float8 AS opening_turn_factor,  -- People open with their news.
    0.8::float8 AS empty_turn_factor,  -- "Wow, a kayak!" tells little. It rises to 1 at full_turn_length terms.
    20 AS full_turn_length,
    0.7::float8 AS asking_turn_factor,  -- A turn that only asks resembles the query, and does not answer it.
    1.12::float8 AS reporting_turn_factor,  -- "I went", "we bought": the speaker tells of something that happened.
    0.7::float8 AS nameless_turn_factor,  -- The answer to "where", "who" or "which" usually holds a name,
    0.8::float8 AS dateless_turn_factor,  -- and the answer to "when" a time phrase.

    ------------------------------------------------------------------------------------- Relevance
    5 AS matches_judged,  -- The best notes, and as many of the best facts.
    2::float8 AS shared_idf_power,  -- The rare word is the subject: sharing only common ones means little.
    0.65::float8 AS closeness_cosine_weight,
    3::float8 AS statement_shared_power,  -- A fact or an entry that holds only part of the query is usually about something else.
    4 AS full_cosine_length,  -- Discounts the cosine of a passage of fewer terms, which is near most queries.
    0.5::float8 AS missing_cosine,  -- With no vector, this share of the shared words stands in.
    2.4::float8 AS unreadable_words_weight,  -- In a language that the model cannot read, the shared words are all there is.
    0.5::float8 AS most_language_shift,  -- Of the model's related - unrelated cosine, for a scope that is all on one subject.
    40 AS language_sample_size,
    1 AS date_query_terms,  -- With this few terms beside its dates ("decided on 4 May"), a date's match is enough.
    -- These two are multiplied by size_factor(), because they must rise with the scope.
    0.15::float8 AS unseen_words_penalty,  -- A word that the scope has never held suggests a new topic, or a paraphrase.
    0.215::float8 AS relevance_bar,  -- Unless an operator has fixed the bar for the model.
    10 AS size_offset,  -- Added to the passages in size_factor(), so that a loose match is not relevant in a tiny scope.

    ------------------------------------------------------------------ The reranker, in rerank.sql
    5 AS matches_reranked,  -- Ten take twice as long, and put the answer first hardly more often.
    -10::float8 AS unrelated_logit,  -- What an MS MARCO cross-encoder gives the nearest passage on another subject.
    0.2::float8 AS rerank_weight,  -- Of the logit above that, in the score.
    0.1::float8 AS rerank_closeness_weight,  -- Of the logit above or below it, in a turn's closeness.

    ------------------------------------------------------------ Similar memories, in similar.sql
    20 AS similar_pool_size,  -- By words, and again by meaning, among facts and among notes.
    200 AS similar_scan_cap,  -- The newest postings of each term, and the newest entries of a scope full of chat.
    25 AS topic_sample_size,  -- Of facts, and again of entries.
    10::float8 AS topic_trust_offset,  -- The mean of this many is trusted by half.
    0.3::float8 AS most_topic_discount,
    0.3::float8 AS similar_words_weight,
    0.24::float8 AS least_likeness,
    0.1::float8 AS runner_up_margin,  -- Once the best has passed, one this close to it passes too.
    0.15::float8 AS least_shared_words,  -- In place of both, where either has no vector.
    3 AS earlier_pairs,  -- How many a memory is paired with,
    1 AS later_pairs,  -- and how many that were said after it.

    ---------------------------------------------------------------- Hooks, in recall_unasked.sql
    1.2::float8 AS unasked_bar_factor,  -- Nobody asked, so a match must pass the relevance bar by this much,
    0.7::float8 AS unasked_share_of_closest,  -- and have this share of the closest's closeness.
    4 AS unasked_matches,  -- Counted before those already shown are left out, so a repeated prompt brings no weaker ones.

    ------------------------------------------------------------------------------------ Presenting
    0.33::float8 AS weak_note_share,  -- A match below this share of the best score is left out.
    0.2::float8 AS weak_turn_share,  -- An answer in chat is more often spread over turns that match poorly.
    2.8::float8 AS strong_score,  -- The best counts as no more, so that a literal match does not push out its rewordings.
    5 AS nearest_hits,  -- A reply that is not relevant keeps this many hits,
    20 AS nearest_passages,  -- of this many passages in all.
    5 AS seats_per_fact,  -- One seat in this many goes to a fact ahead of the other notes.
    8 AS expansion_reach,  -- Turns on either side of the first seat. Each later seat reaches one less, down to 1.
    300 AS expansion_turn_length,  -- In characters, the longest turn that is added,
    3000 AS expansion_budget;  -- and all that a reply may gain.
