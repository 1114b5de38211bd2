"""What readers get while guesses stand and nobody rules."""

from tests.currency.reading import OSLO, assume_guess, briefed, compared, reviews
from tests.support.client import ids


def test_a_likelier_turn_does_not_keep_a_successor_from_ranking_first(service, ada):
    old, new = ada.entry(OSLO)["id"], ada.entry("Home is Porto these days.")["id"]
    ada.chat("chat", "user: I have moved, you know.")
    compared(ada)
    assume_guess(service, new, old, 0.9)
    turn = ada.word_hits("moved")[0]["id"]
    assume_guess(service, turn, old, 0.99)
    assert ids(ada.hits("Oslo", ranked_by="score")) == [new, old, turn]
    assert [hit["id"] for hit in briefed(ada) if hit["kind"] == "entry"] == [new]


def test_a_value_that_the_writer_replaced_by_id_is_not_guessed_to_hold(classifying_service, scope):
    ada, bob = classifying_service.agent(scope), classifying_service.agent(scope)
    peanuts = ada.fact("Sam", "allergic_to", "peanuts")["id"]
    penicillin = bob.fact("Sam", "allergic_to", "penicillin", replaces=peanuts)
    compared(ada)
    assert "earlier" not in penicillin and "earlier" not in ada.word_hits("Sam")[0]
    assert reviews(ada) == [("conflict", peanuts, penicillin["id"])]


def test_a_briefing_looks_past_a_chain_of_guesses_unless_it_is_very_long(modelless, scope):
    ada = modelless.agent(scope)
    first, steps = ada.entry(OSLO)["id"], []
    for batches, beyond in ((1, [first]), (5, [])):
        for _ in range(batches):
            items = [{"statement": f"Step{len(steps) + number}"} for number in range(100)]
            steps += ids(ada.call("remember_many", items=items)["results"])
        modelless.deployment.sql(
            """INSERT INTO memory_private.similar_pairs (scope_id, newer_id, older_id, likeness, relation, confidence)
            SELECT scope_id, lead(id) OVER (ORDER BY id), id, 1, 'replaces', 1 FROM memory_private.memories
            WHERE public_id = ANY (%s) ORDER BY id LIMIT %s ON CONFLICT DO NOTHING""",
            [steps, len(steps) - 1],
        )
        assert ids(briefed(ada)) == [steps[-1], *beyond]
