"""Current and superseded values in search: by default, with history, and with as_of."""

import pytest

from tests.support.client import ids, texts


def test_only_the_last_value_is_current_and_history_has_all(ada):
    for employer in ("Acme", "Borealis", "Cinder"):
        ada.fact("Mira", "employer", employer)
    assert texts(ada.hits("Mira's employer")) == ["Mira — employer: Cinder"]
    assert {(hit["text"], hit.get("historical")) for hit in ada.hits("Mira's employer", include_history=True)} == {
        ("[historical] Mira — employer: Acme", True),
        ("[historical] Mira — employer: Borealis", True),
        ("Mira — employer: Cinder", None),
    }


def test_changing_one_of_twenty_similar_facts_leaves_the_rest(ada):
    for number in range(20):
        ada.fact(f"server {number}", "region", "Dublin")
    ada.fact("server 7", "region", "Oslo")
    expected = {f"server {number} — region: {'Oslo' if number == 7 else 'Dublin'}" for number in range(20)}
    assert set(texts(ada.hits("server region"))) == expected


@pytest.mark.parametrize(
    ("as_of", "employer"),
    [("2026-02-01T11:59:59.999999Z", "Acme"), ("2026-02-01T12:00:00Z", "Cinder"), ("2026-02-01", "Cinder")],
)
def test_one_value_holds_around_a_change_whatever_order_they_arrived_in(ada, as_of, employer):
    ada.fact("Mira", "employer", "Cinder", at="2026-02-01T12:00:00Z")
    ada.fact("Mira", "employer", "Acme", at="2024-01-01")
    assert texts(ada.hits("Mira's employer", as_of=as_of)) == [f"Mira — employer: {employer}"]


def test_a_value_dated_in_the_future_does_not_hold_yet(ada):
    ada.fact("Mira", "employer", "Acme")
    ada.fact("Mira", "employer", "Cinder", at="2999-01-01")
    assert texts(ada.hits("Mira's employer")) == ["Mira — employer: Acme"]
    assert texts(ada.hits("Mira's employer", as_of="2999-01-01")) == ["Mira — employer: Cinder"]


def test_an_old_document_version_is_history(ada):
    old = ada.note("boats.md", "The kayak is red.", session_date="2026-01-10")
    new = ada.note("boats.md", "The kayak is blue.", session_date="2026-01-11")
    assert ids(ada.hits("red kayak")) == [new["id"]]
    assert texts(ada.hits("kayak", include_history=True)) == ["The kayak is blue.", "[historical] The kayak is red."]
    # The first version counts from its date, and later ones from when they were saved.
    assert ids(ada.hits("kayak", as_of="2026-01-12")) == [old["id"]]
    assert ada.hits("kayak", as_of="2026-01-09") == []


def test_as_of_hides_later_turns_even_from_expansion(ada):
    ada.chat("trip", "Mira: I bought a kayak.", at="2026-03-14T10:00:00Z")
    ada.chat("trip", "Mira: It sank.", at="2026-03-14T15:00:00Z")
    assert texts(ada.hits("kayak", as_of="2026-03-14T12:00", timezone="Europe/Paris")) == [
        "[Saturday 2026-03-14]\nMira: I bought a kayak."
    ]
