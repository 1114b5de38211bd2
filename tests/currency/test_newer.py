"""Until someone rules, a hit names the later memory that may have outdated it."""

import pytest

from tests.currency.reading import OSLO, PORTO, briefed, by_id, compared, now, relate
from tests.support.client import ids


@pytest.fixture
def pair(ada, bob):
    return ada.entry(OSLO, at="2026-01-01")["id"], bob.entry(PORTO, at="2026-02-01")["id"]


def test_the_hit_keeps_its_score_and_place_and_its_partner_has_a_seat(ada, bob, pair):
    old, new = pair
    marked = ada.hits("Who lives in Oslo?", ranked_by="score")
    assert ids(marked) == [old, new] and "newer" not in marked[1]
    assert marked[0]["newer"] == {"id": new, "at": "2026-02-01T00:00:00Z", "source": bob.name}
    relate(ada, new, "coexists", old)
    plain = ada.hits("Who lives in Oslo?", ranked_by="score")[0]
    assert marked[0] == plain | {"newer": marked[0]["newer"]} and "newer" not in plain


def test_a_partner_with_no_seat_is_quoted(ada, pair):
    for hits in (ada.hits("Who lives in Oslo?", top_k=1), ada.word_hits("Oslo")):
        assert [(hit["id"], hit["newer"]["id"], hit["newer"]["text"]) for hit in hits] == [(*pair, PORTO)]


def test_a_partner_that_max_tokens_drops_is_quoted(ada):
    old = ada.entry(OSLO)["id"]
    new = ada.entry(f"{PORTO} " * 150)["id"]
    asked = {"query": "Who lives in Oslo?", "max_tokens": 400}
    for (hit,) in (ada.hits(**asked), briefed(ada, **asked)):
        assert (hit["id"], hit["newer"]["id"]) == (old, new)
        assert hit["newer"]["text"].startswith(PORTO) and hit["newer"]["text"].endswith("…")


@pytest.mark.parametrize("asked", [{}, {"query": "Who lives in Oslo?"}])
def test_a_briefing_has_both(ada, pair, asked):
    old, new = pair
    hits = by_id(briefed(ada, **asked))
    assert hits[old]["newer"]["id"] == new and "text" not in hits[old]["newer"] and "newer" not in hits[new]


def test_a_back_dated_memory_is_the_older(ada):
    new = ada.entry(PORTO)["id"]
    old = ada.entry(OSLO, at="2026-01-01")["id"]
    hits = by_id(ada.hits("Where does Mira live?"))
    assert hits[old]["newer"]["id"] == new and "newer" not in hits[new]


def test_the_mark_follows_as_of_and_retiring(service, ada, pair):
    def is_marked(**when):
        return "newer" in ada.word_hits("Oslo", **when)[0]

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
    assert ada.word_hits("Oslo")[0]["newer"]["text"] == PORTO
