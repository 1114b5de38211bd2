-- Every tunable number of a search. The planner folds them in as constants.
CREATE VIEW weights AS SELECT
    -------------------------------------------------------------------------------- Limits on work
    50 AS pool_size,  -- By words, and again by meaning, in each partition, and by dates. A larger top_k raises it.
    130 AS meaning_depth,  -- How many of the nearest are found. The last one's cosine is the zero of `meaning`.
    500 AS alias_depth,  -- How many replaced wordings and older repeats are read, before each chain takes one place.
    10 AS neighbour_sources,  -- The best of each pool, whose neighbours are scored too.
    30 AS prompt_reach,  -- The passages read back from one of the assistant's, to find the turn that it replies to.
    5 AS best_few,  -- They are judged and reranked, and are all that a reply keeps if it is not relevant.
    8000 AS scan_budget,  -- The postings that a query's words share, and the passages read for each of its periods.
    100000 AS keyword_scan_budget,  -- The postings of search_text, which has only words to go by.
    20000 AS phrase_scan_cap,  -- The newest passages, for a quoted phrase of stop words.
    25 AS prefilter_factor,  -- If a filter passes at most this * sqrt(passages), reading each beats the indexes.
    0.7::float8 AS graph_width,  -- HNSW's ef_search is this * sqrt(passages), and less when fewer than meaning_depth are wanted.
    25 AS sample_size,  -- The latest vectors, from which a scope's topic or its usual cosine is estimated.

    ------------------------------------------------------------------------- The score, in score.sql
    1::float8 AS words_weight,
    1.2::float8 AS bm25_k1,
    0.5::float8 AS bm25_b,  -- Less than the usual 0.75, because passages are already cut to a size.
    1::float8 AS meaning_weight,
    0.15::float8 AS unreadable_meaning_factor,  -- In a language that the model cannot read, it knows only names and numbers.
    0.5::float8 AS least_meaning_spread,  -- The narrowest scale, as a share of the model's related - unrelated cosine.
    0.5::float8 AS answer_share,  -- Of a question's words + meaning, for the turn after it, and of a reply's for the turn before.
    0.65::float8 AS session_weight,
    1.8::float8 AS coverage_weight,
    1.5::float8 AS other_language_coverage,  -- Outside English fewer of a query's terms are found, as more are inflected.
    0.75::float8 AS dates_weight,
    7 AS days_to_report,  -- What happened on a day is often told in the week after.
    31 AS longest_reference,  -- In days. "Last year" overlaps every date of that year, and says little about any.
    0.6::float8 AS other_speaker_factor,
    0.5::float8 AS assistant_about_me_factor,  -- What is true of "me" is in the user's turns.
    1.2::float8 AS opening_turn_factor,  -- People open with their news.
    0.7::float8 AS asking_turn_factor,  -- A turn that only asks resembles the query, and does not answer it.
    1.15::float8 AS reporting_turn_factor,  -- "I went", "we bought": the speaker tells of something that happened.
    0.75::float8 AS wrong_kind_factor,  -- The answer to "where", "who" or "which" holds a name, and to "when" a time phrase.

    --------------------------------------------------------------------- The verdict, in verdict.sql
    2::float8 AS shared_idf_power,  -- The rare word is the subject: sharing only common ones means little.
    0.65::float8 AS closeness_cosine_weight,
    3::float8 AS statement_shared_power,  -- A fact or an entry that holds only part of the query is usually about something else.
    6 AS short_question_terms,  -- A question of so few terms asks one thing. A statement that lacks its names answers another,
    0.8::float8 AS missing_name_penalty,  -- and loses this much of their share. Doing so for every word flagged far more answers.
    4 AS full_cosine_length,  -- Discounts the cosine of a passage of fewer terms, which is near most queries.
    0.5::float8 AS missing_cosine,  -- With no vector, this share of the shared words stands in.
    2.4::float8 AS unreadable_words_weight,  -- In a language that the model cannot read, the shared words are all there is.
    0.5::float8 AS most_language_shift,  -- Of the model's related - unrelated cosine, for a scope that is all on one subject.
    1 AS date_query_terms,  -- With this few terms beside its dates ("decided on 4 May"), a date's match is enough.
    -- These two are multiplied by size_factor, because they must rise with the scope.
    0.15::float8 AS unseen_words_penalty,  -- A word that the scope has never held suggests a new topic, or a paraphrase.
    0.215::float8 AS relevance_bar,  -- Unless an operator has fixed the bar for the model.
    0.7::float8 AS history_bar_factor,  -- Of the bar, for a turn, if the query asks for a whole history: each holds only a part.
    10 AS size_offset,  -- Added to the passages in size_factor, so that a loose match is not relevant in a tiny scope.

    ------------------------------------------------------------------ The reranker, in rerank.sql
    -10::float8 AS unrelated_logit,  -- What an MS MARCO cross-encoder gives the nearest passage on another subject.
    0.2::float8 AS rerank_weight,  -- Of the logit above that, in the score.
    0.1::float8 AS rerank_closeness_weight,  -- Of the logit above or below it, in a turn's closeness.

    ------------------------------------------------------------ Similar memories, in similar.sql
    20 AS similar_pool_size,  -- By words, and again by meaning, among facts and among notes.
    200 AS similar_scan_cap,  -- The newest postings of each term, and the newest entries of a scope full of chat.
    10::float8 AS topic_trust_offset,  -- With n vectors, the topic is weighted by n / (n + this).
    0.3::float8 AS most_topic_discount,
    0.3::float8 AS similar_words_weight,
    3 AS earlier_pairs,  -- How many earlier memories a new one is paired with,
    8 AS most_earlier_values,  -- and how many of its own fact's values.
    0.4::float8 AS full_likeness,  -- One that is less alike than this has its confidence reduced in proportion.
    -- The three levels of confidence, in timeline/pairs.sql. They are real, as the column is.
    0.25::real AS offered_confidence,
    0.3::real AS marked_confidence,
    0.45::real AS promoted_confidence,

    ---------------------------------------------------------------- What is lasting, in lasting.sql
    0.5::real AS lasting_confidence,  -- A guess counts from here.
    300 AS compared_sentences,  -- The latest of a scope, which a new one may repeat or overturn.
    5000 AS lasting_scan_cap,  -- The most certain of a scope, among which the current ones are looked for.

    ---------------------------------------------------------------- Hooks, in recall_unasked.sql
    30 AS unasked_candidates,  -- The best by score, which are weighed.
    3 AS unasked_fewest_terms,  -- A turn or prompt with fewer says little. A prompt's question mark and dates count one each.
    1.65::float8 AS unasked_short_closeness,  -- Such a prompt needs a match with all of its words, that is as near as an answer.
    0.3::float8 AS unasked_quote_weight,  -- Added to closeness for each of the rarest words that a prompt quotes from a statement,
    0.4::float8 AS unasked_rare_word_weight,  -- and once for sharing one, unless it is a question.
    0.9::float8 AS unasked_turn_factor,  -- Chat costs three times the tokens of a statement, and has more chance matches.
    0.5::float8 AS unasked_document_factor,
    1.3::float8 AS unasked_strength,  -- Nobody asked, so the strongest match must pass the relevance bar by this much.
    1::float8 AS unasked_other_strength,  -- Other statements need only this,
    0.6::float8 AS unasked_share_of_strongest,  -- and this share of its strength, unless they are later.
    0.7::real AS unasked_outdated_confidence,  -- From here only the successor is given. Below it, wrong guesses would hide answers.
    3 AS unasked_matches,  -- Counted before those already shown are left out, so a repeated prompt brings no weaker ones.

    ---------------------------------------------------------- Forgetting a topic, in topic.sql
    0.8::float8 AS topic_bar,  -- A memory that lacks some of the topic's words must be this near,
    0.5::float8 AS topic_share_weight,  -- less this much of the share that it has.

    ------------------------------------------------------------------------------------ Presenting
    0.33::float8 AS weak_note_share,  -- A match below this share of the best score is left out.
    0.2::float8 AS weak_turn_share,  -- An answer in chat is more often spread over turns that match poorly.
    2.5::float8 AS strong_score,  -- The best counts as no more, so that a literal match does not push out its rewordings.
    20 AS nearest_passages,  -- In all the hits of a reply that is not relevant.
    0.55::float8 AS same_turn_factor,  -- In the order of seats, for each better passage of the same turn,
    0.92::float8 AS same_session_factor,  -- and of the same session, if the query asks for a whole history.
    5 AS seats_per_fact,  -- One seat in this many goes to a fact ahead of the other notes.
    8 AS expansion_reach,  -- Turns on either side of the first seat. Each later seat reaches one less, down to 1.
    300 AS expansion_turn_length,  -- In characters, the longest turn that is added,
    3000 AS expansion_budget;  -- and all that a reply may gain.
