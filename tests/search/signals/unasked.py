"""What a hook recalls."""

from tests.currency.reading import assume_guess
from tests.support.signals import fails_with

QUESTION = "Where does Mira keep her red kayak?"
ANSWER = "Mira keeps her red kayak in the garage."
OTHERS = ["Lunch is at noon.", "The boiler was serviced.", "Invoices are due on Fridays.", "The printer needs toner."]


def recalls(ada, statements, prompt, *wanted):
    """The statements are saved a day apart. Exactly those at the places `wanted` must come."""
    ids = [ada.entry(statement, at=f"2026-03-{day:02}")["id"] for day, statement in enumerate(statements, 1)]
    return lambda: set(ada.call("recall_unasked", query=prompt)["ids"]) == {ids[place] for place in wanted}


def newest_first(ada):
    return [item["id"] for item in ada.call("list_memories")["items"]]


@fails_with(unasked_strength=1)
def a_loose_match_is_not_recalled(ada):
    return recalls(ada, ["We paddled a canoe around the lake."], "Where can I go skiing in winter?")


@fails_with(unasked_other_strength=-9)
def nor_does_it_come_with_a_close_one(ada):
    return recalls(ada, [ANSWER, "Sam rides a bicycle to work."], QUESTION, 0)


@fails_with(unasked_share_of_strongest=0, unasked_candidates=1)
def a_close_match_comes_beside_a_far_closer_one_only_if_it_is_later(ada):
    statements = ["Mira once kept a canoe on the porch.", ANSWER, "Mira's boat has gone to the boathouse."]
    return recalls(ada, statements, QUESTION, 1, 2)


@fails_with(unasked_matches=50)
def only_a_few_are_recalled(ada):
    for part in ("paddle", "helmet", "spray skirt", "trailer", "life jacket"):
        ada.chat(part, f"Sam: Mira keeps her red kayak next to the {part}.")
    return lambda: len(ada.call("recall_unasked", query=QUESTION)["ids"]) == 3


@fails_with(unasked_fewest_terms=0, unasked_short_closeness=0)
def a_prompt_that_says_little_is_not_matched_by_its_words_alone(ada):
    return recalls(ada, ["Backups keep going when a disk fills, and retry in the night.", *OTHERS], "keep going")


@fails_with(unasked_short_closeness=9)
def but_it_is_if_the_meaning_is_close_too(ada):
    return recalls(ada, ["Standup is at 9:30 every morning.", *OTHERS], "When is standup?", 0)


@fails_with(unasked_quote_weight=0)
def a_pasted_errors_exact_words_find_their_entry(ada):
    entry = "Ines says to rotate the ferry's token whenever the kiosk shows upstream handshake refused at the harbour."
    error = (
        'Traceback (most recent call last):\n  File "app/views.py", line 41, in render_page\n'
        "    rows = fetch_rows(cursor)\n"
        "RuntimeError: upstream handshake refused\nmake: *** [Makefile:12: build] Error 2"
    )
    return recalls(ada, [entry, *OTHERS], error, 0)


@fails_with(unasked_rare_word_weight=0)
def a_task_finds_the_one_entry_that_has_a_word_of_it(ada):
    entry = "Dropping a column takes two deploys: ignore it in the model first."
    return recalls(ada, [entry, *OTHERS], "Remove the unused nickname column from members", 0)


@fails_with(unasked_outdated_confidence=0)
def a_guess_that_may_be_wrong_hides_no_answer(ada, service):
    holds = recalls(ada, [ANSWER, "The garage has a new door."], QUESTION, 0, 1)
    assume_guess(service, *newest_first(ada), 0.5)
    return holds


@fails_with(unasked_outdated_confidence=1)
def what_is_almost_surely_outdated_gives_way_to_its_successor(ada, service):
    holds = recalls(ada, [ANSWER, "It is in the boathouse now."], QUESTION, 1)
    assume_guess(service, *newest_first(ada), 0.9)
    return holds


@fails_with(unasked_turn_factor=1.2)
def chat_must_match_more_closely(ada):
    ada.chat("trip", "Sam: We paddled a canoe around the lake.")
    return lambda: not ada.call("recall_unasked", query="Which lake has the best fishing?")["ids"]


@fails_with(unasked_document_factor=1)
def and_so_must_a_document(ada):
    ada.note("trip.md", "We paddled a canoe around the lake.")
    return lambda: not ada.call("recall_unasked", query="Can we rent a kayak at the lake?")["ids"]
