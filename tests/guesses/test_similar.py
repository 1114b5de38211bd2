"""What remember offers for a ruling."""

from functools import partial

import psycopg
import pytest

from tests.currency.reading import OSLO, PORTO, compared, relate, reviews
from tests.support.client import ids


def test_the_outdated_memory_is_offered_with_what_to_do(ada, bob):
    first = bob.entry(OSLO, at="2026-01-05")
    unrelated = ada.entry("The build server needs more disk space.")
    assert not {"similar", "message"} & {*first, *unrelated}
    moved = ada.fact("Mira", "lives_in", "Porto")
    offered = {"id": first["id"], "kind": "entry", "text": OSLO, "session_date": "2026-01-05", "source": bob.name}
    assert 0.5 <= moved["similar"][0].pop("confidence") <= 1
    assert moved["similar"] == [offered | {"relation": "replaces"}]
    assert f'relate_memories(id="{moved["id"]}", others=["{first["id"]}"], relation="replaces")' in moved["message"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Mira is allergic to peanuts.", "Mira is allergic to penicillin."),
        ("The staging database listens on port 5433.", "The production database listens on port 5432."),
        ("The importer reads CSV files.", "The importer now logs each file that it skips."),
    ],
)
def test_a_look_alike_that_also_holds_is_neither_offered_nor_marked(ada, first, second):
    ada.entry(first)
    assert "similar" not in ada.entry(second)
    assert reviews(ada) == [] and not any("newer" in hit for hit in ada.hits(first))


def test_one_call_settles_a_write_that_outdates_several(ada):
    old = [ada.entry(OSLO)["id"], ada.fact("Mira", "city", "Oslo")["id"]]
    moved = ada.entry("Mira left Oslo, and now lives in Porto.")
    assert set(ids(moved["similar"])) == set(old)
    ada.call("relate_memories", id=moved["id"], others=old, relation="replaces")
    assert reviews(ada) == [] and ids(ada.hits("Where does Mira live?")) == [moved["id"]]


def test_a_large_batch_is_classified_in_the_background(ada):
    others = [{"statement": f"{name} likes tea."} for name in ("Ann", "Bo", "Cy", "Di")]
    results = ada.call("remember_many", items=[{"statement": OSLO}, {"statement": PORTO}, *others])["results"]
    assert not any("similar" in result for result in results)
    compared(ada)
    assert reviews(ada) == [("similar", *ids(results[:2]))]


def test_at_most_three_are_offered_likeliest_first(ada):
    for minutes in range(10, 15):
        ada.entry(f"The session timeout is {minutes} minutes.")
    confidences = [offer["confidence"] for offer in ada.entry("The session timeout is now an hour.")["similar"]]
    assert len(confidences) == 3 and confidences == sorted(confidences, reverse=True)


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
    compared(ada)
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
    compared(ada)
    assert reviews(ada) == [("similar", oslo, riga)]
