"""Chats with an assistant whose replies are long, and questions about the whole of them."""

from tests.support.signals import at_length, comes_back, crowd, fails_with, is_relevant

LECTURE = " ".join(f"A kayak hull is repaired with resin, in step {number} of the repair." for number in range(60))


@fails_with(same_turn_factor=1)
def a_long_turn_leaves_a_seat_for_another(ada):
    ada.chat("one", f"assistant: {LECTURE}")
    ada.chat("two", *at_length("Mira: The kayak hull cracked in Bergen."))
    return lambda: comes_back("Bergen", ada, "kayak hull repair", top_k=3)


@fails_with(answer_share=0)
def a_reply_lends_its_match_to_the_turn_that_it_answers(ada):
    said = at_length("user: Hello.", "user: Any ideas?", "assistant: Patch the kayak with resin.", "user: Thanks.")
    ada.chat("chat", *said)
    return lambda: comes_back("Any ideas?", ada, "What did I need for my kayak?", top_k=2)


@fails_with(prompt_reach=0)
def the_users_turn_is_found_though_others_fill_the_pools(ada):
    crowd(ada, [f"Sam: Boat {number} is on the river." for number in range(60)])
    steps = (f"assistant: {step}." for step in ("Hold on", "Looking", "Still looking", "Patch the kayak"))
    ada.chat("chat", *at_length("user: The tax return is late."), *steps)
    return lambda: comes_back("tax return", ada, "my kayak on the river", include_weak=True)


@fails_with(same_session_factor=1)
def a_summary_draws_on_every_session(ada):
    ada.chat("one", *at_length(*(f"user: I sanded the kayak hull, coat {number}." for number in range(12))))
    ada.chat("two", *at_length("user: I launched the kayak in Bergen."))
    return lambda: comes_back("Bergen", ada, "Summarise the work on the kayak hull", top_k=11)


@fails_with(assistant_about_me_factor=1)
def a_history_is_told_from_the_users_turns(ada):
    ada.chat("one", "user: After work I cycled to the shop for a tent, boots and a kayak.")
    ada.chat("two", "assistant: A touring kayak is a good first kayak for most people.")
    asked = ("Recap our kayak chats", "In what order did we get to the kayak?", "How did our kayak evolve?")
    return lambda: all(comes_back("cycled", ada, query, top_k=1) for query in asked)


@fails_with(history_bar_factor=1)
def a_history_is_relevant_though_no_turn_holds_much_of_the_question(ada):
    parts = ("venue", "cake", "flowers", "band")
    ada.chat("chat", *(f"user: After the dentist and the school run, I saw to the {part}." for part in parts))
    asked = "Summarise the venue, cake, flowers and band, with costs, owners and problems"
    return lambda: is_relevant(ada, asked) and not is_relevant(ada, "Summarise my tax affairs")
