"""A passage's own match: its words and its meaning."""

from tests.support.signals import comes_first, fails_with


@fails_with(words_weight=0, bm25_k1=0)
def a_note_that_keeps_naming_the_subject_beats_one_that_names_it_once(ada):
    ada.entry("Invoice: kayak, kayak deposit, kayak paddle, kayak seat.")
    ada.entry("A kayak is a small narrow boat that you paddle on rivers and lakes.")
    return lambda: comes_first("Invoice", ada, "kayak")


@fails_with(bm25_b=0)
def a_word_counts_for_more_in_a_short_note(ada):
    ada.entry("Invoice for the kayak: overdue.")
    ada.entry(
        "A kayak is a small, narrow boat, moved with a double paddle. The paddler sits low in the cockpit, facing"
        " forward, under a spray deck that keeps waves out. Such boats suit rivers, lakes, white water and the open"
        " sea, and are lighter and faster than canoes."
    )
    for chore in ("Buy milk.", "Call the bank.", "Water the plants."):
        ada.entry(chore)
    return lambda: comes_first("Invoice", ada, "kayak")


@fails_with(meaning_weight=0)
def a_paraphrase_beats_a_stray_shared_word(ada):
    ada.entry("Our puppy chewed through the sofa.")
    ada.entry("The power cut destroyed the database index.")
    return lambda: comes_first("puppy", ada, "Which dog destroyed the furniture?")


@fails_with(coverage_weight=0)
def all_of_the_querys_words_beat_one_of_them_repeated(ada):
    ada.entry(
        "Bills still to pay this quarter: rent, phone, electricity, dentist, car insurance, and Sam for the kayak."
    )
    ada.entry("Kayak hire, kayak repairs and kayak cover.")
    ada.entry("The insurance broker has moved.")
    return lambda: comes_first("Bills", ada, "kayak insurance")


@fails_with(least_meaning_spread=0)
def the_nearest_of_unrelated_notes_is_not_taken_for_a_match(ada):
    ada.entry("The orchestra played Mozart in Vienna two months ago.", at="2026-05-12")
    ada.entry("The fence is rotten.", at="2026-05-12")
    return lambda: comes_first("orchestra", ada, "Which plumber fixed the tap in March 2026?")


@fails_with(unreadable_meaning_factor=1)
def in_a_language_that_the_model_cannot_read_a_shared_word_beats_a_high_cosine(ada):
    ada.entry("Бюджет, ремонт, офис, 2026 год, план, гараж, 15 вёсел, фонарь, шкаф, ключи.")
    ada.entry("Где сейчас лежит карта?")
    return lambda: comes_first("гараж", ada, "Куда могли подеваться старые запасные ключи?")
