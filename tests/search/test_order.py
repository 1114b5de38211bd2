"""Matches are filtered, chosen by score, and then listed in the order asked for."""

import pytest

from tests.support.client import ids


@pytest.fixture
def notes(ada):
    return {
        "best": ada.entry("The kayak is stored in the garage.", at="2026-01-05")["id"],
        "newer": ada.entry("We paddled a kayak around the lake.", at="2026-02-05")["id"],
        "undated": ada.note("boats.md", "A kayak needs a dry place for storage.")["id"],
        "newest": ada.entry("The tax return is due.", at="2026-03-05")["id"],
    }


def test_hits_are_listed_newest_first_with_undated_last(ada, notes):
    reply = ada.search("where is the kayak stored", include_weak=True)
    assert reply["rankedBy"] == "session_date"
    assert ids(reply["hits"]) == [notes[name] for name in ("newest", "newer", "best", "undated")]
    assert "session_date" not in reply["hits"][-1]


@pytest.mark.parametrize("argument", ["ranked_by", "rankedBy"])
def test_score_lists_best_first(ada, notes, argument):
    hits = ada.hits("where is the kayak stored", **{argument: "score"})
    assert hits[0]["id"] == notes["best"]
    assert [hit["score"] for hit in hits] == sorted((hit["score"] for hit in hits), reverse=True)


def test_the_order_never_changes_what_is_chosen(ada, notes):
    assert ids(ada.hits("where is the kayak stored", top_k=1)) == [notes["best"]]


def test_ties_break_the_same_way_every_time(ada):
    for number in range(6):
        ada.note(f"{number}/same.md", "The kayak is red.")
    assert len({tuple(ids(ada.hits("kayak", top_k=3))) for _ in range(5)}) == 1


@pytest.mark.parametrize(
    ("path", "front_matter", "arguments", "day"),
    [
        ("2026-01-01.md", "date: 2026-02-02", {"session_date": "2026-03-03"}, "2026-03-03"),
        ("2026-01-01.md", "created: 2026-04-04\ndate: 2026-02-02", {}, "2026-02-02"),
        ("2026-01-01.md", "title: Boats", {}, "2026-01-01"),
        ("boats.md", "title: Boats", {}, None),
        ("boats.md", "date: 0001-01-01T00:00:00Z", {"timezone": "Europe/Berlin"}, None),
    ],
)
def test_a_documents_date(ada, path, front_matter, arguments, day):
    ada.note(path, f"---\n{front_matter}\n---\nThe kayak is red.", **arguments)
    assert ada.hits("kayak")[0].get("session_date") == day


def test_filters_keep_only_what_they_name(ada, bob, notes):
    bobs = bob.chat("trip", "Sam: My kayak leaks.", at="2026-02-20T10:00:00Z")
    assert [hit["noteId"] for hit in ada.hits("kayak", writer=bob.name)] == [bobs["id"]]
    assert [hit["noteId"] for hit in ada.hits("kayak", kind="conversation")] == [bobs["id"]]
    assert ids(ada.hits("kayak", kind=["document", "fact"])) == [notes["undated"]]
    assert ids(ada.hits("kayak", since="2026-01-06", until="2026-02-05")) == [notes["newer"]]
    assert ada.hits("kayak", writer="nobody") == []


def test_a_filter_applies_before_the_best_are_chosen(ada):
    ada.chat("crowd", *(f"Sam: The kayak number {n} is stored in the garage." for n in range(250)))
    wanted = ada.entry("Somebody once mentioned a kayak.", at="2020-01-01")
    assert ids(ada.hits("kayak stored in the garage", until="2020-12-31")) == [wanted["id"]]


def test_a_read_may_cover_several_scopes(ada, scope):
    here, there = ada.entry("The kayak is red."), ada.within(f"{scope}-2").entry("The kayak is blue.")
    assert ids(ada.hits("kayak")) == [here["id"]]
    for both in (f"{scope},{scope.replace('project:', 'Scope:')}-2", "*"):
        assert {(hit["id"], hit["scope"]) for hit in ada.hits("kayak", scope=both)} == {
            (here["id"], scope),
            (there["id"], f"{scope}-2"),
        }
