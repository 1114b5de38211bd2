"""What a passage gains from those around it."""

from tests.support.signals import at_length, comes_back, fails_with


@fails_with(answer_share=0)
def an_answer_comes_back_with_its_question(ada):
    ada.chat(
        "chat",
        "Sam: Where do you keep the kayak?",
        *at_length("Mira: Behind my aunt's house.", "Sam: That sounds handy for the river."),
    )
    return lambda: comes_back("aunt", ada, "Where do we keep the kayak?", top_k=2)


@fails_with(coverage_weight=0)
def the_reply_to_a_match_beats_a_partial_match(ada):
    ada.chat("chat", "Mira: My kayak has a leak.", *at_length("Sam: Try some epoxy."))
    for statement in ("The canoe leaks, and the leak is getting worse.", "The tax return is due.", "Call the bank."):
        ada.entry(statement)
    return lambda: comes_back("epoxy", ada, "kayak leak", top_k=2)


@fails_with(session_weight=0)
def a_weak_match_gains_from_a_strong_one_in_its_session(ada):
    ada.chat(
        "boats",
        "Mira: My kayak needs a repair.",
        "Sam: Oh no.",
        "Mira: Never mind.",
        *at_length("Sam: My cousin charges little for a repair."),
    )
    ada.chat("bikes", "Sam: Hello.", *at_length("Mira: The repair shop did the repair on my bike."))
    return lambda: comes_back("cousin", ada, "kayak repair", top_k=4)


@fails_with(coverage_weight=0)
def the_turn_after_a_match_comes_back_before_the_one_ahead_of_it(ada):
    before, after = at_length("Sam: I went rowing on the river.", "Sam: You must show my uncle.")
    ada.chat("chat", "Mira: Hello.", before, "Mira: I bought a kayak.", after)
    return lambda: comes_back("uncle", ada, "kayak", top_k=2)


@fails_with(coverage_weight=0)
def the_turn_that_leads_up_to_a_match_beats_a_loose_match(ada):
    ada.chat(
        "chat",
        "Sam: Morning.",
        "Mira: The tax return is due.",
        *at_length("Sam: My uncle is selling up."),
        "Mira: Then I will take the ladder, the tent and the kayak.",
    )
    ada.entry("The ferry sails at noon.")
    return lambda: comes_back("uncle", ada, "kayak", top_k=2)
