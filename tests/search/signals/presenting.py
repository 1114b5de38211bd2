"""Which matches get a seat, and which turns come with them."""

from tests.support.signals import at_length, comes_back, fails_with


@fails_with(expansion_turn_length=10_000)
def expansion_leaves_out_a_long_turn(ada):
    ada.chat("chat", "Mira: I bought a kayak.", *at_length("Sam: That reminds me of my uncle."))
    return lambda: not comes_back("uncle", ada, "kayak", top_k=1)


@fails_with(expansion_turn_length=0, expansion_budget=0)
def expansion_adds_a_short_turn(ada):
    ada.chat("chat", "Mira: I bought a kayak.", "Sam: So did my uncle.")
    return lambda: comes_back("uncle", ada, "kayak", top_k=1)


@fails_with(expansion_budget=1_000_000)
def expansion_stops_when_its_budget_is_spent(ada):
    chatter = [f"Sam: Remark {n}. " + "The quarterly figures were discussed at length. " * 6 for n in range(14)]
    ada.chat("chat", *chatter[:7], "Mira: I bought a kayak.", *chatter[7:])
    return lambda: not comes_back("Remark 0.", ada, "kayak", top_k=1)


@fails_with(expansion_reach=0)
def expansion_reaches_several_turns_from_the_best_match(ada):
    ada.chat("chat", "Mira: I bought a kayak.", "Sam: Really?", "Mira: Yes.", "Sam: So did my uncle.")
    return lambda: comes_back("uncle", ada, "kayak", top_k=1)


@fails_with(seats_per_fact=1000)
def facts_get_a_share_of_the_seats_though_notes_could_fill_them_all(ada):
    ada.fact("kayak", "colour", "green")
    ada.fact("kayak", "length", "five metres")
    for number in range(10):
        ada.entry(f"A kayak is stored in shed {number}.")
    return lambda: sum(hit["kind"] == "fact" for hit in ada.hits("Where is the kayak stored?", top_k=10)) == 2


@fails_with(weak_note_share=0)
def a_note_far_below_the_best_is_left_out(ada):
    ada.entry("The kayak is stored in the shed.")
    ada.entry("The tax return is due.")
    return lambda: not comes_back("tax", ada, "Where is the kayak stored?")


@fails_with(weak_turn_share=0)
def a_turn_far_below_the_best_is_left_out(ada):
    ada.chat("one", "Mira: The kayak is stored in the shed.")
    ada.chat("two", "Sam: The tax return is due.")
    return lambda: not comes_back("tax", ada, "Is the kayak in the shed?")


@fails_with(strong_score=100)
def a_literal_match_does_not_push_out_a_rewording(ada):
    ada.entry("The dog destroyed the furniture.")
    ada.entry("Our puppy chewed through the sofa.")
    ada.entry("The tax return is due.")
    # It would also come back as a newer memory, with a score of 0.
    return lambda: any(
        hit["score"] and "puppy" in hit["text"] for hit in ada.hits("Which dog destroyed the furniture?")
    )


@fails_with(best_few=100)
def a_reply_that_is_not_relevant_has_few_hits(ada):
    for number in range(8):
        ada.entry(f"Invoice {number} is overdue.")
    return lambda: sum(hit["score"] > 0 for hit in ada.hits("Which zeppelin pilot is overdue in Antarctica?")) == 5


@fails_with(nearest_passages=100)
def a_reply_that_is_not_relevant_has_few_turns(ada):
    ada.chat("chat", *at_length(*(f"Sam: Invoice {number} is overdue." for number in range(24))))
    query = "Which zeppelin pilot is overdue in Antarctica?"
    return lambda: sum(hit["text"].count("Invoice") for hit in ada.hits(query)) == 20


@fails_with(lasting_confidence=1)
def a_standing_rule_is_taken_as_lasting(ada):
    ada.entry("Never merge a pull request without a review.")
    return lambda: "lasting" in ada.word_hits("merge")[0]
