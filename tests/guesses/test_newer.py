"""Until someone rules, a hit names the later memory that may have outdated it."""

import pytest

from tests.currency.reading import OSLO, PORTO, assume_guess, briefed, by_id, compared, now, relate, reviews
from tests.support.client import ids


@pytest.fixture
def pair(ada, bob):
    return ada.entry(OSLO, at="2026-01-01", metadata={"by": "ada"})["id"], bob.entry(PORTO, at="2026-02-01")["id"]


def test_a_very_likely_successor_ranks_first_and_the_older_stays_marked(ada, bob, pair):
    old, new = pair
    first, second = ada.hits("Who lives in Oslo?", ranked_by="score")
    assert (first["id"], second["id"]) == (new, old) and first["score"] >= second["score"] and "newer" not in first
    assert second["newer"].pop("confidence") > 0.5
    assert second["newer"] == {"id": new, "at": "2026-02-01T00:00:00Z", "source": bob.name}
    relate(ada, new, "coexists", old)
    plain = ada.hits("Who lives in Oslo?", ranked_by="score")[0]
    assert plain | {"newer": second["newer"]} == second and "newer" not in plain


def test_a_rule_for_files_comes_with_its_likely_successor(service, ada, bob):
    old = ada.entry("Migrations are run with alembic.", paths="migrations/**")["id"]
    new = bob.entry("Migrations are now run with sqitch, not alembic.")["id"]
    assume_guess(service, new, old, 0.9)
    assert ada.call("recall_for_files", files=["migrations/1.py"])["ids"] == [new, old]


@pytest.mark.parametrize(
    ("confidence", "is_marked", "is_demoted"), [(0.25, False, False), (0.3, True, False), (0.45, True, True)]
)
def test_each_level_of_confidence_does_more(service, ada, pair, confidence, is_marked, is_demoted):
    old, new = pair
    assume_guess(service, new, old, confidence)
    hits = ada.hits("Who lives in Oslo?", ranked_by="score")
    assert reviews(ada) == [("similar", old, new)]
    assert ("newer" in by_id(hits)[old], hits[0]["id"] == new) == (is_marked, is_demoted)
    assert set(ids(briefed(ada))) == ({new} if is_demoted else {old, new})
    assert ada.call("read_memory", id=old)["current"]


@pytest.mark.parametrize("ranked_by", ["score", "session_date"])
def test_the_last_of_several_updates_leads_even_an_outdated_fact(ada, ranked_by):
    first = ada.fact("standup", "time", "9:30", at="2026-01-01")["id"]
    second = ada.entry("The standup has moved to 10:15.", at="2026-02-01")["id"]
    third = ada.entry("The standup now starts at 11:00.", at="2026-03-01")["id"]
    assert ids(ada.hits("Is the standup at 9:30?", ranked_by=ranked_by)) == [third, second, first]
    assert ids(briefed(ada)) == [third]


def test_a_guess_never_demotes_a_pin(ada, pair):
    old, new = pair
    ada.call("pin_memory", id=old)
    assert ada.hits("Who lives in Oslo?", ranked_by="score")[0]["newer"]["id"] == new
    assert ids(briefed(ada)) == [old, new]


def test_a_successor_that_a_filter_excludes_demotes_nothing(ada, pair):
    for hits in (ada.hits("Who lives in Oslo?", where={"by": "ada"}), briefed(ada, where={"by": "ada"})):
        assert [(hit["id"], "newer" in hit) for hit in hits] == [(pair[0], False)]


def test_a_repeat_is_offered_and_marks_nothing(ada):
    old = ada.entry("Releases go out every Friday.")["id"]
    (offer,) = ada.entry("We ship a release each Friday.")["similar"]
    assert (offer["id"], offer["relation"]) == (old, "repeats")
    assert not any("newer" in hit for hit in ada.hits("When are releases?"))


@pytest.mark.parametrize("confidence", [0.4, 0.99])
def test_a_guess_never_takes_the_seat_of_its_match_and_is_quoted(service, ada, pair, confidence):
    assume_guess(service, *pair[::-1], confidence)
    for hits in (ada.hits("Who lives in Oslo?", top_k=1), ada.word_hits("Oslo")):
        assert [(hit["id"], hit["newer"]["id"], hit["newer"]["text"]) for hit in hits] == [(*pair, PORTO)]


def test_a_guess_marks_a_search_by_words_and_leaves_its_order(ada, pair):
    older, newer = ada.word_hits("Mira Oslo")
    assert (older["id"], older["newer"]["id"]) == pair and older["score"] > newer["score"]


def test_a_partner_that_max_tokens_drops_is_quoted(ada):
    old = ada.entry(OSLO)["id"]
    new = ada.entry(PORTO + " The flat there is near the river." * 100)["id"]
    asked = {"query": "Who lives in Oslo?", "max_tokens": 400}
    for (hit,) in (ada.hits(**asked), briefed(ada, **asked)):
        assert (hit["id"], hit["newer"]["id"]) == (old, new)
        assert hit["newer"]["text"].startswith(PORTO) and hit["newer"]["text"].endswith("…")


def test_a_briefing_on_a_query_has_both(ada, pair):
    old, new = pair
    hits = by_id(briefed(ada, query="Who lives in Oslo?"))
    assert hits[old]["newer"]["id"] == new and "text" not in hits[old]["newer"] and "newer" not in hits[new]


def test_a_back_dated_memory_is_the_older(ada):
    new = ada.entry(PORTO)["id"]
    old = ada.entry(OSLO, at="2026-01-01")["id"]
    hits = by_id(ada.hits("Where does Mira live?"))
    assert hits[old]["newer"]["id"] == new and "newer" not in hits[new]


def test_the_mark_follows_as_of_and_retiring(service, ada, pair):
    def is_marked(**when):
        return "newer" in ada.word_hits("Oslo", **when)[-1]

    old, new = pair
    ada.call("retire_memory", id=new)
    assert not is_marked()
    ada.call("restore_memory", id=new)
    unruled = now(service)
    relate(ada, new, "coexists", old)
    assert (is_marked(as_of="2026-01-15"), is_marked(as_of=unruled), is_marked()) == (False, True, False)


def test_imported_memories_are_paired_and_the_index_is_stale_until_then(service, ada, pgrecall, write):
    file = write("said.jsonl", [{"statement": PORTO, "at": "2026-02-01"}, {"statement": OSLO, "at": "2026-01-01"}])
    pgrecall("import", file, "--url", service.address, "--key", ada.key, "--scope", ada.scope)
    compared(ada)
    assert [(hit["text"], "newer" in hit) for hit in ada.word_hits("Oslo")] == [(OSLO, True)]
