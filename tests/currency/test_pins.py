"""Pins: what they lead, what inherits them, and how they are kept."""

import pytest

from pgrecall.text.tokens import count_tokens
from tests.currency.reading import KINDS, briefed, lives, now, published, relate
from tests.support.client import ids
from tests.support.roles import as_role, new_role
from tests.trust.test_erasure import tables_with_rows

RULE = "Never deploy on a Friday."
HANDBOOK = "# Handbook\n\nReview every change.\n\n" + "".join(
    f"## Part {n}\n\n{'The zeppelin is moored at the north mast. ' if n == 30 else ''}{'Keep the logs tidy. ' * 12}\n\n"
    for n in range(40)
)


def pinned(client, **arguments):
    """What leads the briefing, with a query and without."""
    plain, asked = (
        [hit["id"] for hit in briefed(client, **arguments, **query) if hit.get("pinned")]
        for query in ({}, {"query": "Where does Mira live?"})
    )
    assert sorted(plain) == sorted(asked)
    return plain


def within(client, max_tokens, **arguments):
    response = client.send("get_context", max_tokens=max_tokens, **arguments)
    assert response.status_code == 200 and count_tokens(response.text) <= max_tokens
    return response.json()


@pytest.mark.parametrize("query", [None, "Where is the kayak?", "deploying on Friday"])
def test_pinned_memory_of_every_kind_leads_once(ada, query):
    fact = ada.fact("team", "language", "Go", at="2020-01-01", pinned=True)["id"]
    entry = ada.entry(RULE, at="2020-01-01", pinned=True)["id"]
    document = ada.note("rules.md", "# Rules\n\nReview every change.\n\n## Tests\n\nRun them.", pinned=True)["id"]
    for n in range(4):
        ada.fact(f"kayak {n}", "place", f"shed {n}")
        ada.entry(f"The kayak needs {n + 2} paddles.")
    for max_tokens in (520, 2000):
        reply = within(ada, max_tokens, query=query)
        assert (ids(reply["facts"])[0], ids(reply["memories"])[:2]) == (fact, [entry, document])
        hits = reply["facts"] + reply["memories"]
        assert len(set(ids(hits))) == len(hits) and "Run them." in reply["memories"][1]["text"]
    lines = [line for line in within(ada, 300, query=query, format="text")["text"].splitlines() if " > " in line]
    assert [line[:20] for line in lines[:3]] == [fact, entry, document] and all("[pinned" in line for line in lines[:3])


def test_a_long_document_is_cut_and_keeps_its_opening_and_its_match(ada):
    handbook, kayak = ada.note("handbook.md", HANDBOOK, pinned=True)["id"], ada.entry("The kayak is in the shed.")["id"]
    reply = within(ada, 800, query="Where is the kayak?")
    assert ids(reply["memories"]) == [handbook, kayak] and reply["truncated"] and reply["memories"][0]["truncated"]
    reply = within(ada, 800, query="Where is the zeppelin moored?")
    assert reply["relevance"]["relevant"]
    assert "Review every change." in reply["memories"][0]["text"] and "north mast" in reply["memories"][0]["text"]
    assert "Review every change." in within(ada, 150)["memories"][0]["text"]
    whole = within(ada, 8000)["memories"][0]
    assert "Part 39" in whole["text"] and "truncated" not in whole


def test_too_many_pins_leave_out_the_oldest_but_not_one_that_matches(ada):
    zeppelin = ada.entry("The zeppelin is moored at the north mast.", pinned=True)["id"]
    rules = [ada.entry(f"Rule {n}.", pinned=True)["id"] for n in range(20)]
    ada.entry("Tea.")
    reply = within(ada, 300)
    assert reply["morePinned"] and ids(reply["memories"]) == rules[::-1][: max(len(reply["memories"]), 2)]
    assert ids(within(ada, 300, query="Where is the zeppelin moored?")["memories"])[0] == zeppelin


def test_new_versions_inherit_the_pin_unless_told_otherwise(ada):
    old = [ada.fact("team", "language", "Go"), ada.entry(RULE), ada.note("rules.md", "Review it.")]
    assert [ada.call("pin_memory", id=each)["action"] for each in ids(old) * 2] == ["pin"] * 3 + ["nochange"] * 3
    new = [
        ada.fact("team", "language", "Rust"),
        ada.entry("Never deploy after noon.", replaces=old[1]["id"]),
        ada.note("rules.md", "Review it twice."),
    ]
    assert pinned(ada, include_history=True) == ids(new) and all(reply["pinned"] for reply in new)
    assert [ada.call("read_memory", id=each).get("pinned") for each in ids(old + new)] == [None] * 3 + [True] * 3
    assert ada.word_hits("Rust")[0]["pinned"] and ada.hits("deploy after noon", top_k=1)[0]["pinned"]
    assert "pinned" not in ada.note("rules.md", "Review it twice.", pinned=False)
    assert ada.call("pin_memory", id=old[0]["id"], pinned=False)["action"] == "unpin"
    assert pinned(ada) == [new[1]["id"]]


@pytest.mark.parametrize("kind", KINDS)
def test_a_replacement_by_ruling_inherits_the_pin(ada, kind):
    oslo, porto = lives(ada, kind, "Oslo", pinned=True), lives(ada, "entry", "Porto")
    relate(ada, porto, "replaces", oslo)
    assert pinned(ada) == [porto]
    riga = lives(ada, "fact", "Riga", replaces=porto)
    assert pinned(ada) == [riga]
    ada.call("pin_memory", id=oslo, pinned=False)
    assert pinned(ada) == []


def test_a_repeat_stands_for_the_pinned_entry_and_a_correction_leads_its_document(ada, bob):
    first, again = ada.entry(RULE, pinned=True)["id"], bob.entry(RULE.lower())["id"]
    assert [(hit["id"], hit["repeats"], hit["pinned"]) for hit in briefed(ada)] == [(again, [first], True)]
    ada.call("pin_memory", id=again, pinned=False)
    document = ada.note("rules.md", "Review it.", pinned=True)["id"]
    assert pinned(ada, max_tokens=2000) == [document]
    correction = ada.entry("Twice, in fact.", replaces=document)["id"]
    assert pinned(ada) == [correction, document]


def test_a_repeat_that_expires_does_not_make_a_pin_look_temporary(ada, bob):
    ada.entry(RULE, pinned=True, at="2026-01-01")
    bob.entry(RULE, expires_at="2100-01-01")
    ada.entry("The gate is open.", pinned=True, expires_at="2200-01-01T00:00:00Z")
    bob.entry("The gate is open.", expires_at="2100-01-01")
    expiries = {hit["text"]: hit.get("expiresAt") for hit in briefed(ada)}
    assert expiries == {RULE: None, "The gate is open.": "2200-01-01T00:00:00Z"}


def test_what_is_retired_or_expired_does_not_lead(ada):
    rule = ada.entry(RULE, pinned=True)["id"]
    expired = ada.entry("The gate is open.", at="2020-01-01", expires_at="2020-02-01", pinned=True)["id"]
    ada.call("retire_memory", id=rule)
    assert pinned(ada, include_history=True) == []
    ada.refused(404, "pin_memory", id=rule)
    ada.refused(409, "pin_memory", id=expired)
    ada.refused(400, "pin_memory", id=ada.chat("chat", "Sam: Hello.")["id"])
    ada.call("restore_memory", id=rule)
    assert (pinned(ada), pinned(ada, as_of="2020-01-15")) == ([rule], [expired])


def test_a_pin_counts_from_when_it_was_made_and_is_in_the_feed(service, ada, bob):
    rule, times = ada.entry(RULE, at="2020-01-01")["id"], [now(service)]
    for state in (True, False):
        bob.call("pin_memory", id=rule, pinned=state, request_id=str(state))
        times.append(now(service))
    bob.call("pin_memory", id=rule, pinned=True, request_id="True")
    assert [pinned(ada, as_of=time) for time in (*times, None)] == [[], [rule], [], []]
    changes = [(change["id"], change["action"], change["source"]) for change in ada.call("whats_new")["changes"]]
    assert changes[1:] == [(rule, "pin", bob.name), (rule, "unpin", bob.name)]


def test_pinning_needs_the_right_to_write_and_seeing_a_pin_the_right_to_read(service, ada, scope):
    rule = ada.entry(RULE, pinned=True)["id"]
    reader, stranger = service.agent(scope, reads=[scope]), service.agent(f"{scope}-other")
    reader.refused(403, "pin_memory", id=rule, pinned=False)
    stranger.refused(404, "pin_memory", id=rule, pinned=False)
    for agent, expected in [(reader, [rule]), (stranger, [])]:
        assert pinned(agent, scope="*") == expected
        with new_role(service.deployment) as role:
            service.deployment.sql("SELECT memory_private.add_analyst(%s, %s)", [role, agent.name])
            assert [each for (each,) in as_role(service.deployment, role).sql("SELECT id FROM memory.pins")] == expected


def test_a_pin_is_erased_with_the_last_version(service, ada, scope):
    old, new = ada.note("rules.md", "Review it.", pinned=True)["id"], ada.note("rules.md", "Twice.")["id"]
    ada.call("erase_memory", id=new)
    assert pinned(ada) == published(service, ada, "SELECT id FROM memory.pins WHERE scope = %s") == []
    assert "pins" in tables_with_rows(service.deployment, scope)
    ada.call("erase_memory", id=old)
    assert "pins" not in tables_with_rows(service.deployment, scope)


def test_the_command_pins_and_an_export_carries_it(service, modelless, ada, bob, scope, pgrecall, tmp_path):
    rule, fact = ada.entry(RULE)["id"], ada.fact("team", "language", "Go")["id"]
    bob.call("pin_memory", id=fact)
    ada.call("pin_memory", id=rule)
    before, rust = now(service), bob.fact("team", "language", "Rust")["id"]
    ada.call("erase_memory", id=fact)
    ada.call("pin_memory", id=rule, pinned=False)
    file, again = tmp_path / "export.jsonl", tmp_path / "again.jsonl"
    pgrecall("export", file, "--scope", scope, database_url=service.deployment.url)
    admin, url = modelless.agent(scope, admin=True), modelless.deployment.url
    for _ in range(2):
        pgrecall("import", file, "--url", modelless.address, "--key", admin.key)
    assert (pinned(admin), pinned(admin, as_of=before)) == ([rust], [rule])
    pgrecall("export", again, "--scope", scope, database_url=url)
    assert again.read_bytes().splitlines()[1:] == file.read_bytes().splitlines()[1:]
    assert pgrecall("pin", rule, database_url=url)["action"] == "pin"
    assert pgrecall("pin", rust, "--remove", database_url=url)["action"] == "unpin"
    assert pinned(admin) == [rule]


def test_a_briefing_says_what_the_scope_lacks(ada):
    assert "is empty" in ada.call("get_context")["relevance"]["message"]
    assert "is empty" in ada.call("get_context", query="kayak", format="text")["text"]
    ada.entry(RULE, pinned=True)
    assert "relevance" not in ada.call("get_context")
    relevance = ada.call("get_context", query="zeppelin")["relevance"]
    assert (relevance["relevant"], relevance["unseen"]) == (False, ["zeppelin"])
