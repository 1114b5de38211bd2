"""Which matches fit within top_k and max_tokens, and which are dropped first."""

import math
import random

import pytest

from pgrecall.text.tokens import count_tokens
from tests.support.client import ids

TOPICS = ["paddle", "hull", "rudder", "spray deck", "roof rack", "life vest", "river", "harbour"]


def test_the_best_notes_correction_is_seated_first_and_then_the_note(ada):
    note = ada.note("kayak.md", "The kayak is stored in the shed.")
    correction = ada.entry("It moved to the garage.", replaces=note["id"])
    fact = ada.fact("kayak", "stored_in", "garage")
    seated = [ids(ada.hits("where is the kayak stored", top_k=top_k)) for top_k in (1, 2, 3)]
    assert seated == [ids([correction]), ids([correction, note]), ids([fact, correction, note])]


@pytest.mark.parametrize("seed", range(4))
def test_seats_are_shared_out_as_promised(ada, seed):
    chance = random.Random(seed)
    facts, notes = chance.randint(0, 12), chance.randint(1, 12)
    for number in range(facts):
        ada.fact(f"kayak {number}", "part", chance.choice(TOPICS))
    for number in range(notes):
        ada.entry(f"Kayak remark {number} is about the {chance.choice(TOPICS)}.")
    everything = ada.hits("kayak paddle", top_k=200, ranked_by="score", include_weak=True)
    by_score = {kind: ids(hit for hit in everything if hit["kind"] == kind) for kind in ("fact", "entry")}

    for top_k in range(1, facts + notes + 2):
        quota = math.ceil(top_k / 5)
        queue = by_score["entry"][:1] + by_score["fact"][:quota] + by_score["entry"][1:] + by_score["fact"][quota:]
        assert set(ids(ada.hits("kayak paddle", top_k=top_k, include_weak=True))) == set(queue[:top_k])


def test_a_note_that_does_not_itself_match_takes_no_seat_from_a_fact_that_does(ada):
    facts = ids(ada.fact(f"kayak {number}", "part", topic) for number, topic in enumerate(TOPICS[:3]))
    note = ada.entry("The tax return is due.")["id"]
    for top_k in (1, 2, 3):
        seated = ids(ada.hits("kayak", top_k=top_k, include_weak=True))
        assert len(seated) == top_k and set(seated) <= set(facts)
    assert set(ids(ada.hits("kayak", top_k=4, include_weak=True))) == {*facts, note}


def test_seats_are_counted_before_turns_merge(ada):
    ada.chat("trip", *(f"Sam: The kayak's {topic} is fine." for topic in TOPICS))
    (hit,) = ada.hits("kayak", top_k=3, explain=True)
    assert sum(turn["matched"] for turn in hit["turns"]) == 3


def test_a_long_entry_takes_one_seat_and_comes_whole(ada):
    statement = " ".join(f"The kayak needs repair number {number}." for number in range(150))
    ada.entry(statement)
    ada.entry("A kayak is a boat.")
    assert {hit["text"] for hit in ada.hits("kayak repair", top_k=2)} == {statement, "A kayak is a boat."}


def test_max_tokens_drops_expansion_first_and_then_seats_from_the_last(ada):
    for number, topic in enumerate(TOPICS):
        ada.chat(f"chat{number}", f"Mira: The kayak's {topic} is broken.", "Sam: " + "Oh dear, what a shame. " * 8)
    search = {"query": "broken kayak", "top_k": 8, "ranked_by": "score"}
    whole = ada.send("search_memory", **search)
    assert "truncated" not in whole.json() and "Oh dear" in whole.text
    assert ada.send("search_memory", **search, max_tokens=count_tokens(whole.text)).text == whole.text

    for max_tokens in range(110, count_tokens(whole.text), 70):
        response = ada.send("search_memory", **search, max_tokens=max_tokens)
        hits = response.json()["hits"]
        assert count_tokens(response.text) <= max_tokens
        assert response.json()["truncated"] is True
        assert ids(hits) == ids(whole.json()["hits"])[: len(hits)]
        assert len(hits) == 8 or "Oh dear" not in response.text
        assert response.json()["relevance"]["relevant"] is bool(hits)


def test_a_hit_that_just_misses_max_tokens_does_not_give_way_to_a_worse_one_of_about_its_size(ada):
    best = ada.entry("The kayak's rudder is broken at the top hinge.")["id"]
    worse = ada.entry("The kayak's rudder is red.")["id"]
    replies = {tuple(ids(ada.word_hits("kayak rudder hinge", max_tokens=most))) for most in range(90, 260)}
    assert replies == {(), (best,), (best, worse)}
