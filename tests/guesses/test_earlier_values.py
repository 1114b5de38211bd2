"""A superseded value that probably still holds comes with the one that superseded it."""

import pytest

from pgrecall.settings import PAIR_MODEL
from tests.currency.reading import briefed, now, relate, reviews
from tests.support.client import ids


def earlier(client, **arguments):
    """What every read gives as the latest allergy's earlier values."""
    first, *others = (
        next([value["object"] for value in hit.get("earlier", ())] for hit in hits if hit["object"] != "peanuts")
        for hits in (
            client.hits("What is Mira allergic to?", **arguments),
            client.word_hits("allergy", **arguments),
            briefed(client, **arguments),
        )
    )
    assert others == [first] * 2
    return first


@pytest.fixture
def allergies(ada):
    return [ada.fact("Mira", "allergy", value, metadata={"about": value}) for value in ("peanuts", "penicillin")]


def test_the_reply_and_the_hit_name_the_first_allergy(ada, allergies):
    peanuts, penicillin = allergies
    assert (penicillin["action"], penicillin["earlier"]) == ("supersede", [{"id": peanuts["id"], "object": "peanuts"}])
    assert f'others=["{peanuts["id"]}"], relation="coexists"' in penicillin["message"]
    assert earlier(ada) == ["peanuts"] and reviews(ada) == []
    assert f"{peanuts['id']} > peanuts" in ada.search("allergy", format="text")["text"]
    assert ada.call("retrieve_memory", subject="Mira")["facts"][0]["earlier"] == penicillin["earlier"]


def test_the_earlier_value_is_found_by_its_own_words(ada, allergies):
    for number in range(12):
        ada.fact("Mira", f"snack {number}", "crisps")
    assert ada.hits("peanuts", top_k=1)[0]["earlier"][0]["object"] == "peanuts"


def test_a_third_value_brings_both_and_one_that_returns_is_not_its_own_earlier(ada, allergies):
    assert [value["object"] for value in ada.fact("Mira", "allergy", "latex")["earlier"]] == ["penicillin", "peanuts"]
    assert [value["object"] for value in ada.fact("Mira", "allergy", "peanuts")["earlier"]] == ["latex", "penicillin"]


@pytest.mark.parametrize(("predicate", "values"), [("lives_in", ("Oslo", "Porto")), ("phone", ("555 01", "555 77"))])
def test_a_value_that_was_really_replaced_is_not_named(ada, predicate, values):
    assert not any("earlier" in ada.fact("Mira", predicate, value) for value in values)
    assert "earlier" not in ada.word_hits("Mira")[0]


def test_nothing_before_an_ending_is_named(ada, allergies):
    ada.call("remember", subject="Mira", predicate="allergy", ended=True)
    assert "earlier" not in ada.fact("Mira", "allergy", "latex")


def test_a_writer_that_says_what_it_replaces_is_believed(ada):
    peanuts = ada.fact("Mira", "allergy", "peanuts")["id"]
    assert "earlier" not in ada.fact("Mira", "allergy", "penicillin", replaces=peanuts)
    assert earlier(ada) == []


@pytest.mark.parametrize("relation", ["replaces", "coexists"])
def test_a_ruling_ends_the_guess_from_then(service, ada, allergies, relation):
    peanuts, penicillin = ids(allergies)
    before = now(service)
    assert relate(ada, penicillin, relation, peanuts) == "relate"
    assert (earlier(ada), earlier(ada, as_of=before)) == ([], ["peanuts"])
    assert "peanuts" not in str(ada.fact("Mira", "allergy", "latex").get("earlier"))


def test_so_does_settling_a_conflict_for_the_later_value(ada, bob):
    ada.fact("Mira", "allergy", "peanuts")
    later = bob.fact("Mira", "allergy", "penicillin")["id"]
    assert earlier(ada) == ["peanuts"]
    ada.call("settle_conflict", id=later, keep="current")
    assert earlier(ada) == []


@pytest.mark.parametrize("operation", ["retire_memory", "erase_memory"])
def test_a_value_that_was_taken_back_is_not_named(ada, allergies, operation):
    ada.call(operation, id=allergies[0]["id"])
    assert earlier(ada) == []


def test_a_value_that_a_filter_excludes_is_not_named(ada, allergies):
    assert earlier(ada, where={"about": "penicillin"}) == []


def test_it_is_found_again_after_an_export(service, ada, allergies, scope, pgrecall, tmp_path, deployment):
    file = tmp_path / "export.jsonl"
    pgrecall("export", file, "--scope", scope, database_url=service.deployment.url)
    pgrecall("import", file, database_url=deployment.url, pair_model=PAIR_MODEL)
    (hit,) = pgrecall("search", "allergy", "--text", "--scope", scope, database_url=deployment.url)["hits"]
    assert hit["earlier"] == allergies[1]["earlier"]
