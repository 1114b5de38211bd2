"""Who spoke a turn, where it stands, and what sort of thing it says."""

from tests.support.signals import comes_first, fails_with


@fails_with(other_speaker_factor=1)
def the_speaker_whom_the_query_names_comes_first(ada):
    ada.chat("one", "Mira: I keep my kayak in the garage, next to the bikes, the ladder and the lawnmower.")
    ada.chat("two", "Sam: My kayak is stored in the shed.")
    return lambda: comes_first("garage", ada, "Where is Mira's kayak?")


@fails_with(assistant_about_me_factor=1)
def a_question_about_me_is_answered_from_the_users_turn(ada):
    ada.chat("one", "user: After work I cycled to the shop for a tent, boots and a kayak.")
    ada.chat("two", "assistant: A touring kayak is a good first kayak for most people.")
    return lambda: comes_first("cycled", ada, "Which kayak do I have?")


@fails_with(opening_turn_factor=1)
def the_turn_that_opens_a_session_comes_first(ada):
    ada.chat("one", "Mira: Big news: there is a kayak in my shed.")
    ada.chat("two", "Sam: Hello.", "Mira: I paddle my kayak, a sea kayak, on the lake.")
    return lambda: comes_first("Big news", ada, "kayak")


@fails_with(asking_turn_factor=1)
def a_turn_that_tells_beats_one_that_only_asks(ada):
    ada.chat("one", "Sam: Is the kayak heavy?")
    ada.chat("two", "Mira: The kayak is heavy, about thirty kilos with the rudder.")
    return lambda: comes_first("thirty", ada, "Is the kayak heavy?")


@fails_with(reporting_turn_factor=1)
def what_happened_beats_what_might(ada):
    ada.chat("one", "Mira: We rented a kayak on holiday.")
    ada.chat("two", "Sam: One could rent a kayak.")
    return lambda: comes_first("holiday", ada, "renting a kayak")


@fails_with(wrong_kind_factor=1)
def where_is_answered_by_a_turn_with_a_name(ada):
    ada.chat("one", "Mira: The kayak race is in Bergen.")
    ada.chat("two", "Sam: The kayak race is on.")
    return lambda: comes_first("Bergen", ada, "Where is the kayak race?")


@fails_with(wrong_kind_factor=1)
def when_is_answered_by_a_turn_with_a_time_phrase(ada):
    ada.chat("one", "Mira: The kayak race is tomorrow, says the club.")
    ada.chat("two", "Sam: The kayak race is on.")
    return lambda: comes_first("tomorrow", ada, "When is the kayak race?")
