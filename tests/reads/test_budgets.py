"""Replies stay inside max_tokens, and what does not fit costs only itself."""

import json
import random

import pytest

from pgrecall.text.tokens import count_tokens
from tests.support.client import ids, texts

SCRIPTS = ("paddle and hull ", "皮划艇在河上", "🛶🦦", 'q"\\\x01', "a\u200b", "yesterday ")
READS = {
    "context": ("get_context", {"query": "kayak"}),
    "overview": ("get_context", {}),
    "meaning": ("search_memory", {"query": "kayak", "include_history": True}),
    "words": ("search_text", {"query": "kayak"}),
    "subject": ("retrieve_memory", {"subject": "kayak"}),
}
# What one hit may cost beyond its own JSON: a comma, a verdict's message, and the margin between parts of one size.
SLACK = 30


def listed(reply):
    return reply.get("hits", []) + reply.get("facts", []) + reply.get("memories", [])


def save_at_random(rng, ada, bob):
    def words(length=None):
        return "kayak " + (rng.choice(SCRIPTS) * 2000)[: length or rng.choice((5, 5, 40, 300, 2500))]

    for number in range(3):
        ada.fact("kayak", f"part {number}", words())
        bob.fact("kayak", f"part {number + 1}", words(), statement=rng.choice((None, words())))
        entry = ada.entry(f"{number} {words()}")
    note = ada.note("gear.md", f"# {words(2500)}\n\n{words(40)}")
    ada.chat("chat", f"Mira: {words(300)}", "Sam: Good.", f"Mira: {words(40)}")
    for wrong in (entry, note):
        bob.entry(f"Rather: {words()}", replaces=wrong["id"])


@pytest.mark.parametrize("seed", range(3))
def test_any_budget_holds_and_is_used(ada, bob, seed):
    rng = random.Random(seed)
    save_at_random(rng, ada, bob)
    for operation, sent in READS.values():
        whole = ada.call(operation, **sent, max_tokens=10**6)
        # These are shown whole or not at all.
        statements = {hit["id"]: hit for hit in listed(whole) if hit.get("kind", "fact") in ("fact", "entry")}
        costs = {key: tokens_of(quoting_its_newer(hit, statements)) for key, hit in statements.items()}
        corrected = {hit["id"] for hit in listed(whole) if "replaced" in hit}
        for budget in (round(90 * 1.6 ** (step + rng.random())) for step in range(10)):
            response = ada.send(operation, **sent, max_tokens=budget)
            reply, used = response.json(), count_tokens(response.text)
            assert reply["ok"] and used <= budget
            assert reply.get("truncated") or reply == whole
            left_out = [cost for hit, cost in costs.items() if hit not in ids(listed(reply))]
            assert all(used + cost + SLACK > budget for cost in left_out), (operation, budget)
            assert all("replaced" in hit for hit in listed(reply) if hit["id"] in corrected)


def quoting_its_newer(hit, others):
    """The most that it can be when the newer memory is left out."""
    newer = others.get(hit.get("newer", {}).get("id"))
    return hit | {"newer": hit["newer"] | {"text": newer["text"]}} if newer else hit


def tokens_of(hit):
    return count_tokens(json.dumps(hit, ensure_ascii=False, separators=(",", ":")))


def test_the_verdict_says_when_the_closest_did_not_fit(ada):
    ada.entry("Where is the kayak stored? " * 250)
    short = ada.entry("The canoe is stored on Tuesdays.")
    reply = ada.call("get_context", query="Where is the kayak stored?", max_tokens=300)
    assert ids(reply["memories"]) == [short["id"]]
    assert not reply["relevance"]["relevant"] and "max_tokens" in reply["relevance"]["message"]


def test_an_overview_looks_past_a_run_of_long_entries(ada):
    short = ada.entry("Tea at five.", at="2026-01-01")
    for number in range(7):
        ada.entry(f"{number} " + "long words " * 200)
    assert ids(ada.call("get_context", max_tokens=200)["memories"]) == [short["id"]]


def test_each_correction_of_a_conversation_is_named_when_none_fits(ada):
    chat = ada.chat("chat", "Mira: The kayak is red.", "Sam: The kayak is in the shed.")
    turns = ada.call("read_memory", id=chat["id"])["turns"]
    fixes = [ada.entry(f"{n} " + "Not so. " * 400, replaces=turn["id"])["id"] for n, turn in enumerate(turns)]
    (hit,) = ada.hits("kayak", max_tokens=500)
    assert [*hit["replaced"]["others"], hit["replaced"]["by"]] == fixes


def test_nothing_in_a_hit_grows_without_bound(service, ada, scope):
    for number in range(7):
        service.agent(scope).fact("kayak", "place", f"{number} " + "shed " * 300)
    ada.fact("kayak", "place", "garage")
    ada.note("gear.md", "---\ntitle: " + "Gear " * 2000 + "\n---\nThe kayak is red.")
    ada.entry("Kayak: " + ", ".join(f"{number} days ago" for number in range(2, 42)))
    hits = {hit["kind"]: hit for hit in listed(ada.call("get_context", query="kayak"))}
    conflict = hits["fact"]["writerConflict"]
    assert conflict.startswith('CONFLICT: replaced "6 shed') and conflict.endswith("; and 2 more")
    assert len(conflict) < 1000 and len(hits["document"]["title"]) < 520
    assert hits["entry"]["text"].endswith("; and 20 more")


def test_a_long_turn_is_paged_within_itself(ada):
    lines = ["Mira: " + "First 🛶 " * 150 + "end", "Sam: Short.", "Mira: " + "Last. " * 200 + "end"]
    ada.chat("chat", *lines)
    read, cursor = {}, ""
    while cursor is not None:
        response = ada.send("read_memory", path="chat", max_tokens=400, cursor=cursor)
        assert count_tokens(response.text) <= 400
        for turn in response.json()["turns"]:
            assert turn.get("offset", 0) == len(read.get(turn["id"], ""))
            read[turn["id"]] = read.get(turn["id"], "") + turn["text"]
        cursor = response.json().get("nextCursor")
    assert list(read.values()) == [line.partition(": ")[2] for line in lines]


def test_retiring_a_half_read_turn_skips_nothing_of_the_next(ada):
    ada.chat("chat", "Mira: " + "First. " * 400, "Sam: Short.")
    page = ada.call("read_memory", path="chat", max_tokens=400)
    assert page["turns"][0]["continues"]
    ada.call("retire_memory", id=page["turns"][0]["id"])
    assert texts(ada.call("read_memory", path="chat", cursor=page["nextCursor"])["turns"]) == ["Short."]


def test_corrections_and_history_give_way_to_the_text(ada):
    for number in range(6):
        note = ada.note("gear.md", f"Version {number}. " * 30)
    fixes = [ada.entry(f"Fix {number}. " * 60, replaces=note["id"]) for number in range(8)]
    response = ada.send("read_memory", id=note["id"], max_tokens=1200)
    reply = response.json()
    assert count_tokens(response.text) <= 1200 and reply["text"] == "Version 5. " * 30
    assert reply["corrections"][0]["id"] == fixes[-1]["id"]
    assert (len(reply["corrections"]) + reply["moreCorrections"], reply["versions"], reply["truncated"]) == (8, 6, True)
