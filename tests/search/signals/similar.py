"""Which earlier memories a new one is paired with."""

from tests.support.signals import fails_with


def offers(ada, earlier, later):
    """A pair is stored when it is found, so each trial has a scope of its own."""
    trials = iter(range(2))

    def is_offered():
        writer = ada.within(f"{ada.scope}-{next(trials)}")
        writer.entry(earlier)
        return "similar" in writer.entry(later)

    return is_offered


@fails_with(similar_words_weight=0)
def a_shared_rare_word_pairs_texts_that_are_not_near(ada):
    return offers(
        ada, "Zorblat is red.", "Finance cancelled the quarterly vendor contract with Zorblat after the audit."
    )


@fails_with(least_likeness=-1)
def an_unrelated_memory_is_not_offered(ada):
    is_offered = offers(ada, "The boiler was serviced.", "Mira is learning Korean.")
    return lambda: not is_offered()


@fails_with(runner_up_margin=0)
def a_close_runner_up_is_offered_though_it_would_not_be_alone(ada):
    trials = iter(range(2))

    def both_are_offered():
        writer = ada.within(f"{ada.scope}-{next(trials)}")
        writer.entry("Lunch is served at noon.")
        writer.entry("Dinner is soup.")
        return len(writer.entry("We drink tea at breakfast.")["similar"]) == 2

    return both_are_offered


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
