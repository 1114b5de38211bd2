"""Which earlier memories a new one is paired with."""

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


def offers(ada, earlier, later, at_least=1):
    """A pair is stored when it is found, so each trial has a scope of its own."""
    trials = iter(range(2))

    def is_offered():
        writer = ada.within(f"{ada.scope}-{next(trials)}")
        for statement in earlier:
            writer.entry(statement)
        return len(writer.entry(later).get("similar", [])) >= at_least

    return is_offered


@fails_with(similar_words_weight=0)
def a_shared_rare_word_pairs_texts_that_are_not_near(ada):
    later = "Finance cancelled the quarterly vendor contract with Zorblat after the audit."
    return offers(ada, ["Zorblat is red."], later)


@fails_with(least_likeness=-1)
def an_unrelated_memory_is_not_offered(ada):
    is_offered = offers(ada, ["The boiler was serviced."], "Mira is learning Korean.")
    return lambda: not is_offered()


@fails_with(runner_up_margin=0, earlier_pairs=1)
def a_close_runner_up_is_offered_though_it_would_not_be_alone(ada):
    return offers(
        ada, ["Lunch is served at noon.", "Cocoa comes before bed."], "We drink tea at breakfast.", at_least=2
    )


@fails_with(most_topic_discount=0, topic_trust_offset=1000)
def the_topic_of_a_whole_scope_is_not_enough(ada):
    is_offered = offers(ada, CLINIC, "Prescriptions are signed by a physician.")
    return lambda: not is_offered()


@fails_with(most_topic_discount=1)
def a_scope_of_one_subject_still_has_pairs(ada):
    earlier = [f"The nightly build took {minutes} minutes." for minutes in range(10, 35)]
    return offers(ada, earlier, "Compiling overnight now lasts an hour.")


@fails_with(least_shared_words=0)
def with_no_vector_one_common_word_is_not_enough(service, ada):
    trials = iter(range(2))

    def is_not_offered():
        writer = ada.within(f"{ada.scope}-{next(trials)}")
        earlier = writer.entry("The boiler, the gutters, the chimney and the drains were inspected on Monday.")
        service.deployment.sql(
            "DELETE FROM memory_private.embeddings"
            " WHERE group_id = (SELECT id FROM memory_private.memories WHERE public_id = %s)",
            [earlier["id"]],
        )
        return "similar" not in writer.entry("Mira takes Korean grammar lessons downtown every Monday.")

    return is_not_offered
