"""The relevance verdict: whether any match is close enough to the query."""

import pytest


@pytest.fixture
def engineering(ada):
    ada.entry("We deploy the API with a blue-green rollout behind the load balancer.")
    ada.entry("The outage was caused by an expired TLS certificate.")
    ada.note("db.md", "# Backups\n\nThe database is dumped every night and kept for thirty days.")
    ada.fact("billing service", "owner", "Priya")


def test_an_off_topic_question_gets_only_the_nearest_and_is_told_so(ada, engineering):
    reply = ada.search("What is the best pizza topping?")
    assert reply["relevance"]["relevant"] is False
    assert "nearest" in reply["relevance"]["message"]
    assert reply["hits"]


@pytest.mark.parametrize("query", ["What caused the outage?", "How long do we retain snapshots of our data?"])
def test_a_real_question_is_relevant_even_in_other_words(ada, engineering, query):
    relevance = ada.search(query)["relevance"]
    assert relevance["relevant"] is True
    assert 0 < relevance["similarity"] <= 1 and "message" not in relevance


def test_the_verdict_comes_after_the_filters(ada, engineering):
    assert ada.search("What caused the outage?", kind="fact")["relevance"]["relevant"] is False


def test_an_unused_scope_reads_as_empty(ada):
    reply = ada.search("anything")
    assert (reply["hits"], reply["relevance"]["relevant"]) == ([], False)


def test_a_superseded_value_makes_nothing_relevant(ada):
    ada.note("plan.md", "We will cross the Atlantic by zeppelin.")
    ada.note("plan.md", "Buy more printer paper.")
    assert ada.search("crossing the Atlantic by zeppelin")["relevance"]["relevant"] is False


def test_the_closest_fact_is_given_even_when_top_k_leaves_no_room(ada, bob, scope):
    note = ada.entry("Mira went paddling on the lake.")
    ada.fact("Mira", "kayak_storage", "shed")
    garage = bob.fact("Mira", "kayak_storage", "garage")
    reply = ada.search("Mira kayak storage", top_k=1)
    assert [hit["id"] for hit in reply["hits"]] == [note["id"]]
    assert reply["relevance"]["relevant"] is True
    fact = reply["relevance"]["fact"]
    assert '"shed"' in fact.pop("writerConflict")
    assert fact == {"subject": "Mira", "predicate": "kayak_storage", "object": "garage", "scope": scope}
    line, conflict, *_ = ada.search("Mira kayak storage", top_k=1, format="text")["text"].splitlines()
    assert line.startswith(garage["id"]) and conflict.startswith("CONFLICT")
    assert line.endswith(f"{bob.name} in {scope} [closest, but past top_k] > Mira — kayak_storage: garage")
    assert "fact" not in ada.search("Mira kayak storage", top_k=2)["relevance"]


def test_a_replaced_entry_whose_correction_is_filtered_out_does_not_spoil_the_verdict(ada, bob):
    replaced = ada.entry("The launch is on the island route.")
    ada.entry("The launch on the island route needs a permit.")
    bob.entry("It is on the coast.", replaces=replaced["id"])
    assert ada.search("The launch is on the island route.", writer=ada.name)["relevance"]["relevant"] is True


def test_a_paraphrase_is_not_penalised_for_its_new_words(ada):
    ada.entry("We paddled a kayak around the lake.")
    assert ada.search("Who went swimming?")["relevance"]["relevant"] is True
