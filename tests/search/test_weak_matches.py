"""Matches far below the best are left out, unless include_weak asks for them."""

import pytest

from tests.support.client import ids

CHORES = [
    "The tax return is due.",
    "Call the bank about the mortgage.",
    "Water the plants on Sunday.",
    "The printer needs toner.",
    "Renew the passport.",
    "The dentist has moved.",
    "Send the invoice to Priya.",
    "The choir rehearses in the evening.",
]


@pytest.fixture
def kayak(ada):
    for chore in CHORES:
        ada.entry(chore)
    return ada.entry("The kayak is stored in the shed.")["id"]


def test_include_weak_brings_back_the_long_tail_and_changes_nothing_else(ada, kayak):
    cut = ada.search("Where is the kayak stored?", ranked_by="score")
    whole = ada.search("Where is the kayak stored?", ranked_by="score", include_weak=True)
    assert ids(cut["hits"]) == [kayak]
    assert len(whole["hits"]) == len(CHORES) + 1
    assert (whole["hits"][:1], whole["relevance"]) == (cut["hits"], cut["relevance"])
    assert len(ada.hits("Where is the kayak stored?", include_weak=True, top_k=3)) == 3


def test_a_reply_that_is_not_relevant_keeps_only_the_nearest_few(ada, kayak):
    cut = ada.search("What is the best pizza topping?", ranked_by="score")
    whole = ada.hits("What is the best pizza topping?", ranked_by="score", include_weak=True)
    assert cut["relevance"]["relevant"] is False
    assert 1 <= len(cut["hits"]) <= 5 < len(whole)
    assert ids(cut["hits"]) == ids(whole)[: len(cut["hits"])]


def test_a_month_in_the_query_does_not_bring_all_of_that_month(ada):
    for chore in CHORES:
        ada.entry(chore, at="2026-03-10")
    vet = ada.entry("The dog went to the vet with a sore paw.", at="2026-03-12")["id"]
    assert ids(ada.hits("Why did the dog go to the vet in March 2026?")) == [vet]
    assert len(ada.hits("What happened in March 2026?")) == len(CHORES) + 1


def test_a_paraphrase_keeps_the_nearest_few_and_all_that_reach_the_bar(ada):
    for chore in CHORES:
        ada.entry(chore)
    dog = ada.entry("Our dog is a spaniel.")["id"]
    reply = ada.search("Which breed of puppy?")
    assert reply["relevance"]["relevant"] and dog in ids(reply["hits"]) and len(reply["hits"]) <= 5
    breeds = ["beagle", "poodle", "terrier", "collie", "labrador", "dachshund"]
    others = [ada.entry(f"Their dog is a {breed}.")["id"] for breed in breeds]
    assert set(ids(ada.hits("Which breed of puppy?"))) >= {dog, *others}
