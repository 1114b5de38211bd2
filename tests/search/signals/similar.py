"""Which earlier memories a new one is paired with, and what a pair's confidence does."""

import psycopg

from tests.currency.reading import OSLO, assume_guess, compared
from tests.support.client import ids
from tests.support.signals import fails_with

CLINIC = [
    "The clinic's waiting room has a fish tank.",
    "Patients park behind the clinic.",
    "Nurses at the clinic wear green.",
    "The clinic treats children on weekdays.",
    "Doctors share three consulting rooms.",
    "Patients may bring a guide dog.",
    "The practice nurse gives vaccines.",
    "The clinic was founded by two doctors.",
]


def pairs(service, ada, earlier, later, at_least=1):
    """Whether the classifier is given that many pairs to read. What it then says is another matter."""
    newer = [ada.entry(statement)["id"] for statement in (*earlier, later)][-1]
    compared(ada)

    def are_found():
        with psycopg.connect(service.deployment.url, options="-c search_path=memory_private") as connection:
            own = connection.execute("SELECT scope_id, id FROM memories WHERE public_id = %s", [newer]).fetchone()
            connection.execute("DELETE FROM similar_pairs WHERE (scope_id, newer_id) = (%s, %s)", own)
            connection.execute("SELECT compare(%s, %s)", own)
            found = connection.execute("SELECT FROM similar_pairs WHERE (scope_id, newer_id) = (%s, %s)", own).rowcount
            connection.rollback()
        return found >= at_least

    return are_found


@fails_with(similar_words_weight=0)
def a_shared_rare_word_pairs_texts_that_are_not_near(service, ada):
    later = "Finance cancelled the quarterly vendor contract after the audit, as the board asked of Zorblat."
    return pairs(service, ada, ["Zorblat grows flowers."], later)


@fails_with(full_likeness=0.001, offered_confidence=0)
def an_unrelated_memory_is_not_classified(service, ada):
    are_found = pairs(service, ada, ["The boiler was serviced."], "Mira fixed a bicycle.")
    return lambda: not are_found()


@fails_with(earlier_pairs=1)
def a_runner_up_is_classified_too(service, ada):
    return pairs(service, ada, ["Lunch is at noon.", "Lunch is in the hall."], "Lunch is at one.", at_least=2)


@fails_with(most_earlier_values=0)
def a_value_is_classified_with_the_one_before(service, ada):
    trials = iter(range(2))

    def is_paired():
        subject = f"Mira {next(trials)}"
        _, newer = (ada.fact(subject, "allergy", value)["id"] for value in ("peanuts", "latex"))
        return service.deployment.sql(
            "SELECT 1 FROM memory_private.similar_pairs, memory_private.memories"
            " WHERE (id, public_id) = (newer_id, %s) AND likeness IS NULL",
            [newer],
        )

    return is_paired


@fails_with(most_topic_discount=0, topic_trust_offset=1000)
def the_topic_of_a_whole_scope_is_not_enough(service, ada):
    are_found = pairs(service, ada, CLINIC, "The ambulance is yellow.")
    return lambda: not are_found()


@fails_with(marked_confidence=1, promoted_confidence=1)
def a_very_likely_successor_comes_with_what_it_outdates(service, ada):
    old, new = ada.entry(OSLO)["id"], ada.entry("Home is Porto these days.")["id"]
    assume_guess(service, new, old, 0.9)
    return lambda: ids(ada.hits("Oslo", ranked_by="score")) == [new, old]
