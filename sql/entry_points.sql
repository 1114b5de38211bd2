-- The private functions that the service and triggers call, and the settings that they run under. The helpers that they
-- call inherit these. A setting of a helper's own would keep it from being inlined, and cost time on every call.
-- A SECURITY DEFINER function is not listed: it sets its own search_path, where it is defined.
DO $$
DECLARE
    -- Planned as any statement is. Compiling one by JIT would take longer than running it.
    ordinary CONSTANT regproc[] := '{
        grant_rights, add_agent, list_agents, authenticate, require_standing, issue_key, list_keys, revoke_key, replace_key,
        open_sign_in, follow_link, signed_in, close_sign_in, issue_console_key, admit_service, add_analyst, remove_analyst,
        give_consent, find_consent, renew_consent, end_consent, list_consents, keys_ending_with, note_key_uses, unmet_grants,
        add_model, list_models, cancel_rebuild, advance_model, sweep_replaced_model, set_relevance_bar, relocate_model,
        release_embeddings, backlog, queue_text_rebuild, text_rebuild_backlog, announce_worker, call_failed,
        configure_scope, settings_of, explain_settings, turns_to_expire, marks_to_save,
        add_saved_marks, apply_erasures, log_export, prunable_paths, require_import, queue_classifying, search_memory, with_logits, empty_scopes,
        export_lines, export_current, list_reads, last_changes, save_feed_position, load_feed_position}';
    -- These also forbid sequential scans, since a plan made while the tables were empty must still be good.
    by_index CONSTANT regproc[] := '{
        count_pending, link_vectors, claim_text_batch, claim_turns, finish_turns, erase_memory, erase_scope, prune_path, match_folder,
        expire_turns, claim_pair, finish_pair, pin_memory, log_reads, set_retired, settle_conflict, change_many, undo_review,
        get_overview, list_memories, count_memories, list_reviews, memory_status, text_samples, read_memory, inspect_memory,
        count_reviews, dismiss_pairs, if_unchanged, mark_lasting,
        page_of_texts, texts_sent_before, mark_as_masked, mask_memory,
        whole_id, closest_subjects, list_topic, forget_topic, change_selection, matching_words, whats_new}';
    -- These also keep one plan for each statement. Planning afresh more than doubled a write's time, and took longer than
    -- running a search. Their lookups are mostly by distinct keys, which Memoize cannot help.
    frequent CONSTANT regproc[] := '{
        embeddings_due, claim_embeddings, finish_embeddings, claim_comparisons, finish_text_batch,
        claim_lasting, claim_own_lasting, nearest_sayings, finish_lasting,
        claim_classification, claim_own_pairs, finish_classification, guesses_about, earlier_values_of, correction_ids_of,
        recall_for_files, count_erasure, list_selection, import_record, import_snapshot, relate_memories, remember, save_conversation, save_note,
        remember_many, common_keywords, search_hits, rank_matches, present_found, search_text, find_to_rerank, get_context,
        pinned_hits, lasting_hits, prepare_search, recall_unasked}';
    entry_point regprocedure;
BEGIN
    FOREACH entry_point IN ARRAY ordinary || by_index || frequent LOOP
        EXECUTE format('ALTER ROUTINE %s SET search_path = memory_private, pg_temp SET jit = off', entry_point);
    END LOOP;
    FOREACH entry_point IN ARRAY by_index || frequent LOOP
        EXECUTE format('ALTER ROUTINE %s SET enable_seqscan = off', entry_point);
    END LOOP;
    FOREACH entry_point IN ARRAY frequent LOOP
        EXECUTE format('ALTER ROUTINE %s SET plan_cache_mode = force_generic_plan SET enable_memoize = off', entry_point);
    END LOOP;
END $$;
