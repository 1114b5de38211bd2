"""What remember offers for a ruling."""

from functools import partial

import psycopg

from tests.currency.reading import OSLO, PORTO, compared, relate, reviews
from tests.support.client import ids


def test_the_outdated_memory_is_offered_with_what_to_do(ada, bob):
    first = bob.entry(OSLO, at="2026-01-05")
    unrelated = ada.entry("The build server needs more disk space.")
    assert not {"similar", "message"} & {*first, *unrelated}
    moved = ada.fact("Mira", "lives_in", "Porto")
    offered = {"id": first["id"], "kind": "entry", "text": OSLO, "session_date": "2026-01-05", "source": bob.name}
    assert moved["similar"] == [offered]
    assert "relate_memories" in moved["message"] and moved["id"] in moved["message"]


def test_at_most_three_are_offered_closest_first(ada):
    for place in ("in a shed", "by the lake", "at her aunt's", "under the stairs"):
        ada.entry(f"Mira keeps a kayak {place}.")
    closest = ada.entry("Mira keeps her red sea kayak in the garage.", at="2026-01-01")
    similar = ada.entry("Mira keeps her red sea kayak in the garage loft.")["similar"]
    assert (len(similar), similar[0]["id"]) == (3, closest["id"])


def test_only_earlier_current_memories_of_the_scope_are_offered(ada, scope):
    ada.within(f"{scope}-other").entry(OSLO, at="2026-01-01")
    ada.call("retire_memory", id=ada.entry("Mira lives in Bergen.", at="2026-01-01")["id"])
    ada.entry("Mira lives in Rome.", at="2026-01-01", expires_at="2026-01-02")
    ada.fact("Mira", "lives_in", "Riga", at="2026-01-01")
    ruled_out = ada.entry("Mira lives in Turin.", at="2026-01-02")["id"]
    holding = ada.fact("Mira", "lives_in", "Lyon", at="2026-01-03")["id"]
    relate(ada, holding, "replaces", ruled_out)
    ada.entry("Mira lives in Graz.", at="2026-03-01")
    assert ids(ada.entry(PORTO, at="2026-02-01")["similar"]) == [holding]


def test_a_facts_own_past_value_and_a_plain_repeat_are_not_offered(ada, bob):
    ada.fact("ferry", "price", "4 euros")
    ada.entry(OSLO)
    assert "similar" not in ada.fact("ferry", "price", "5 euros")
    assert "similar" not in bob.entry(OSLO.upper())


def test_an_entry_is_found_among_many_turns_and_no_turn_is_offered(ada):
    old = ada.entry(OSLO)["id"]
    ada.chat("chat", *(f"Sam: Mira now lives in Porto, at number {n}." for n in range(60)))
    compared(ada)
    assert ids(ada.entry(PORTO)["similar"]) == [old]


def test_words_alone_find_it_when_no_model_can_serve(modelless, scope):
    ada = modelless.agent(scope)
    assert "similar" not in ada.entry("The build server needs more disk space.")
    old = ada.entry("Mira keeps her kayak in the shed.")["id"]
    new = ada.entry("Mira keeps her kayak in the garage.")
    assert (ids(new["similar"]), new["indexed"]) == ([old], False)
    assert ada.word_hits("shed")[0]["newer"]["id"] == new["id"]


def test_two_batches_that_find_the_same_pairs_in_opposite_orders_do_not_wait_for_each_other(service, ada):
    texts = (OSLO, PORTO, "The ferry costs 4 euros.", "The ferry now costs 5 euros.")
    oslo, porto, four, five = (ada.entry(text)["id"] for text in texts)
    compared(ada)
    service.deployment.sql(
        "DELETE FROM memory_private.similar_pairs USING memory_private.scopes WHERE (id, name) = (scope_id, %s)",
        [ada.scope],
    )
    connect = partial(
        psycopg.connect, service.deployment.url, options="-c search_path=memory_private -c lock_timeout=10s"
    )
    with connect() as one, connect() as other:
        for batch, memory in ((one, porto), (other, five), (one, four), (other, oslo)):
            batch.execute("SELECT compare(scope_id, id) FROM memories WHERE public_id = %s", [memory])
    assert {(older, newer) for _, older, newer in reviews(ada)} == {(oslo, porto), (four, five)}


def test_a_ruling_does_not_wait_for_a_batch_that_is_storing_a_pair_which_it_inherits(service, ada):
    oslo, porto, riga = (ada.entry(text)["id"] for text in (OSLO, PORTO, "Mira now lives in Riga."))
    compared(ada)
    service.deployment.sql(
        "DELETE FROM memory_private.similar_pairs USING memory_private.memories WHERE (id, public_id) = (newer_id, %s)",
        [riga],
    )
    with psycopg.connect(service.deployment.url, options="-c search_path=memory_private") as batch:
        batch.execute("SELECT compare(scope_id, id) FROM memories WHERE public_id = %s", [riga])
        relate(ada, riga, "replaces", porto)
    assert reviews(ada) == [("similar", oslo, riga)]
