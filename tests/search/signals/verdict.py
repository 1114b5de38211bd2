"""Whether anything matches closely."""

from tests.support.signals import at_length, crowd, fails_with, is_relevant


@fails_with(best_few=1)
def a_close_match_counts_though_another_scores_higher(ada):
    ada.entry("Our puppy chewed through the sofa and ruined the armchair.", at="2026-01-05")
    ada.entry("Yesterday the tax return was sent.", at="2026-03-11")
    return lambda: is_relevant(ada, "Which dog destroyed the furniture on 10 March 2026?")


@fails_with(closeness_cosine_weight=1.2)
def chat_that_only_resembles_the_question_is_not_relevant(ada):
    ada.chat("chat", "Sam: What did you cook for dinner last night?")
    return lambda: not is_relevant(ada, "What did you buy at the market?")


@fails_with(full_cosine_length=1)
def a_note_of_one_word_is_not_relevant_to_everything_near_it(ada):
    ada.entry("Food.")
    return lambda: not is_relevant(ada, "Where is the fridge?")


@fails_with(unseen_words_penalty=0)
def a_question_in_words_that_were_never_saved_needs_a_closer_match(ada):
    ada.entry("We paddled a kayak around the lake.")
    return lambda: not is_relevant(ada, "Which fish, frogs and newts breed in the lake?")


@fails_with(size_offset=1)
def a_loose_match_is_not_relevant_even_in_a_tiny_scope(ada):
    ada.entry("We paddled a kayak around the lake.")
    return lambda: not is_relevant(ada, "Is the bridge closed?")


@fails_with(relevance_bar=0)
def a_loose_match_is_not_relevant_among_many_passages(ada):
    ada.entry("We paddled a kayak around the lake.")
    crowd(ada, (f"Sam: Build {n} passed." for n in range(300)))
    return lambda: not is_relevant(ada, "Where can I go skiing?")


@fails_with(shared_idf_power=1)
def sharing_only_the_common_words_is_not_relevant(ada):
    for number, subject in enumerate(["budget", "roadmap", "hiring plan", "office"]):
        ada.chat(f"chat{number}", *at_length(f"Sam: The team had a new idea about the {subject}."))
    ada.chat("greetings", "Sam: Hello.")
    return lambda: not is_relevant(ada, "the team's new idea about zeppelins")


@fails_with(missing_cosine=0)
def words_stand_in_for_meaning_until_a_note_is_embedded(ada, service):
    for statement in ("The zeppelin is late.", "The hangar is locked.", "The pilot is ill.", "The crew left."):
        ada.entry(statement)
    service.deployment.sql(
        "DELETE FROM memory_private.embeddings USING memory_private.scopes WHERE scope_id = id AND name = %s",
        [ada.scope],
    )
    return lambda: is_relevant(ada, "Is the zeppelin's pilot in the hangar with the crew?")


@fails_with(date_query_terms=0)
def a_question_that_is_mostly_a_date_is_answered_by_that_day(ada):
    ada.entry("Blue paint for the hallway.", at="2026-07-25")
    return lambda: is_relevant(ada, "What did we decide on 25 July 2026?")


@fails_with(statement_shared_power=1)
def an_entry_that_holds_only_part_of_the_question_is_not_relevant(ada):
    ada.entry("The kayak is green, and needs a new seat before the trip.")
    ada.entry("Lunch is at noon.")
    return lambda: not is_relevant(ada, "Who is the new Green party leader?")


@fails_with(unreadable_words_weight=1)
def in_a_language_that_the_model_cannot_read_part_of_the_words_is_enough(ada):
    ada.entry("Ключи от лодки лежат в гараже на верхней полке.")
    ada.entry("Совещание по бюджету перенесли на четверг.")
    return lambda: is_relevant(ada, "Куда положили ключи от лодки?")


@fails_with(missing_name_penalty=0, short_question_terms=0)
def a_statement_that_lacks_the_name_that_is_asked_about_is_not_relevant(ada):
    for statement in ("We accept Bluepeak insurance.", "Lunch is at noon.", "The printer needs toner."):
        ada.entry(statement)
    return lambda: not is_relevant(ada, "Do we accept Medicaid insurance?")
