"""Pairs and rulings stay right when their memories are later corrected, ended, restored or said again."""

import pytest

from tests.currency.reading import OSLO, PORTO, by_id, compared, relate, reviews, shown
from tests.support.client import ids


def said(client, *statements):
    return [client.entry(text, at=f"2026-0{month}-01")["id"] for month, text in enumerate(statements, 1)]


def test_a_ruling_spares_a_value_that_came_back(ada):
    first, moved, back = said(ada, OSLO, PORTO, OSLO)
    relate(ada, moved, "replaces", first)
    assert set(ids(ada.call("list_memories")["items"])) == {moved, back}
    assert reviews(ada) == [("similar", moved, back)]


@pytest.mark.parametrize("by_ruling", [False, True])
def test_correcting_the_later_side_keeps_the_earlier_marked(ada, by_ruling):
    old, new = said(ada, OSLO, PORTO)
    fix = ada.entry("Sorry, make that Braga.", replaces=None if by_ruling else new)["id"]
    if by_ruling:
        relate(ada, fix, "replaces", new)
    compared(ada)
    assert by_id(ada.word_hits("Oslo"))[old]["newer"]["id"] == fix
    assert reviews(ada) == [("similar", old, fix)]


@pytest.mark.parametrize(("entry_at", "fact_at"), [("2026-01-01", "2026-02-01"), ("2026-02-01", "2026-01-01")])
def test_ending_a_fact_marks_an_entry_that_said_the_same(ada, entry_at, fact_at):
    entry = ada.entry(OSLO, at=entry_at)["id"]
    ada.fact("Mira", "lives_in", "Oslo", at=fact_at)
    ending = ada.call("remember", subject="Mira", predicate="lives_in", ended=True)
    assert [each["id"] for each in ending["similar"]] == [entry]
    assert by_id(ada.hits("Where does Mira live?"))[entry]["newer"]["id"] == ending["id"]
    relate(ada, ending["id"], "replaces", entry)
    assert (shown(ada), reviews(ada)) == (set(), [])


@pytest.mark.parametrize("way_back", ["restore", "retire its rewording", "retire what replaced it", "undo the ruling"])
def test_what_is_current_again_is_paired_with_what_came_meanwhile(ada, way_back):
    (old,) = said(ada, OSLO)
    other = ada.entry("Invoices are due.", replaces=old if way_back == "retire its rewording" else None)["id"]
    if way_back == "restore":
        ada.call("retire_memory", id=old)
    else:
        relate(ada, other, "replaces", old)
    new = ada.entry(PORTO)["id"]
    if way_back == "restore":
        ada.call("restore_memory", id=old)
    elif way_back == "undo the ruling":
        relate(ada, other, "coexists", old)
    else:
        ada.call("retire_memory", id=other, all_versions=False)
    compared(ada)
    assert reviews(ada) == [("similar", old, new)]


def test_undoing_a_ruling_from_the_other_side_frees_the_repeats_too(ada):
    first, again, moved = said(ada, OSLO, OSLO, PORTO)
    relate(ada, moved, "replaces", again)
    relate(ada, again, "replaces", moved)
    assert shown(ada) == {first, again}
    relate(ada, again, "coexists", moved)
    assert shown(ada) == {first, again, moved}


def test_keeping_the_replaced_value_overrules_one_that_is_yet_to_hold(ada, bob):
    ada.fact("Mira", "city", "Oslo")
    planned = bob.fact("Mira", "city", "Porto", at="2999-01-01")
    ada.call("settle_conflict", id=planned["id"], keep="replaced")
    for as_of in (None, "2999-06-01"):
        assert [fact["object"] for fact in ada.call("retrieve_memory", subject="Mira", as_of=as_of)["facts"]] == [
            "Oslo"
        ]
    assert reviews(ada) == []


def test_a_facts_correction_of_a_document_lapses_while_that_value_is_retired(ada):
    document = ada.note("home.md", "Her flat is in Bergen.")["id"]
    correction = ada.fact("Mira", "city", "Porto", replaces=document)["id"]
    ada.fact("Mira", "city", "Riga")
    ada.call("retire_memory", id=correction)
    assert "replaced" not in ada.word_hits("Bergen")[0]


def test_an_ending_with_no_words_does_not_take_the_seat_of_an_entry_that_it_repeats(ada):
    ada.fact("Mira", "lives_in", "Oslo", at="2026-01-01")
    entry = ada.entry("Mira has left Oslo.")["id"]
    relate(ada, ada.call("remember", subject="Mira", predicate="lives_in", ended=True)["id"], "repeats", entry)
    assert shown(ada) == {entry}


def test_an_ending_that_has_expired_outdates_nothing(ada):
    ada.fact("Mira", "lives_in", "Oslo", at="2026-01-02")
    entry = ada.entry(OSLO, at="2026-01-01")["id"]
    compared(ada)
    february = {"at": "2026-02-01", "expires_at": "2026-03-01"}
    ending = ada.call("remember", subject="Mira", predicate="lives_in", ended=True, **february)["id"]
    assert by_id(ada.word_hits("Oslo", as_of="2026-02-15"))[entry]["newer"]["id"] == ending
    assert "newer" not in by_id(ada.word_hits("Oslo"))[entry] and reviews(ada) == []


def test_a_ruling_covers_the_repeats_of_the_later_side_too(ada, bob):
    old, _, again = ada.entry(OSLO)["id"], ada.entry(PORTO), bob.entry(PORTO)["id"]
    relate(ada, again, "coexists", old)
    assert "newer" not in ada.word_hits("Oslo")[0] and reviews(ada) == []
