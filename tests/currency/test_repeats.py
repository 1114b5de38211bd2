"""Memories that say the same take one seat."""

import pytest

from tests.currency.reading import OSLO, PORTO, briefed, current, relate, reviews, shown
from tests.support.client import ids


@pytest.fixture
def same(ada, bob):
    """Oldest first: two plain repeats, and a fact ruled to say the same."""
    first, second = ada.entry(OSLO)["id"], bob.entry("mira  lives in OSLO!")["id"]
    fact = ada.fact("Mira", "lives_in", "Oslo")["id"]
    relate(ada, fact, "repeats", second)
    return first, second, fact


def test_the_newest_has_the_seat_and_the_next_takes_it_over(service, ada, same):
    first, second, fact = same
    for hits in (ada.hits("Where does Mira live?"), ada.word_hits("Oslo"), briefed(ada), briefed(ada, query="Oslo")):
        assert [(hit["id"], hit["repeats"]) for hit in hits] == [(fact, [second, first])]
    assert current(service, ada) == set(same) and reviews(ada) == []
    ada.call("retire_memory", id=fact)
    assert [(hit["id"], hit["repeats"]) for hit in ada.word_hits("Oslo")] == [(second, [first])]


def test_newest_is_by_date_and_filters_choose_among_repeats(ada, bob):
    new, old = ada.entry(OSLO, at="2026-02-01")["id"], bob.entry(OSLO, at="2026-01-01")["id"]
    assert ids(ada.word_hits("Oslo")) == [new]
    (hit,) = ada.word_hits("Oslo", as_of="2026-01-15")
    assert hit["id"] == old and "repeats" not in hit


def test_other_signs_keep_entries_apart_and_so_does_a_ruling(ada, bob):
    for words in ("Mira knows C.", "Mira knows C++.", "Mira knows C#.", "Mira owes 1.5", "Mira owes 15"):
        ada.entry(words)
    relate(ada, ada.entry(OSLO)["id"], "coexists", bob.entry(OSLO)["id"])
    assert [hit.get("repeats") for hit in ada.word_hits("Mira", top_k=20)] == [None] * 7


def test_a_ruling_on_the_newest_covers_its_repeats_and_so_does_undoing_it(service, ada, same):
    new = ada.entry(PORTO)
    relate(ada, new["id"], "replaces", same[-1])
    assert current(service, ada) == {new["id"]}
    relate(ada, new["id"], "coexists", same[-1])
    assert current(service, ada) == {new["id"], *same} and reviews(ada) == []


def test_rewording_an_entry_outdates_its_repeats(ada, same):
    new = ada.entry(PORTO, replaces=same[1])["id"]
    assert shown(ada) == {new}


def test_a_facts_next_value_outdates_its_repeats_unless_it_is_the_same(ada, same):
    restated = ada.fact("Mira", "lives_in", "OSLO")["id"]
    assert shown(ada) == {*same[:2], restated}
    relate(ada, restated, "repeats", same[1])
    new = ada.fact("Mira", "lives_in", "Porto")["id"]
    assert shown(ada) == {new}
    ada.call("retire_memory", id=new)
    assert shown(ada) == {*same[:2], restated}


def test_a_correction_and_its_repeat_take_one_seat(ada, bob):
    fix = ada.entry(OSLO, replaces=ada.entry(PORTO)["id"])["id"]
    again = bob.entry(OSLO)["id"]
    assert [(hit["id"], hit["repeats"]) for hit in ada.hits("Does Mira live in Porto?")] == [(again, [fix])]
