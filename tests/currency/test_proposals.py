"""A pin holds: what another agent may not do to a pinned memory, and what becomes of its proposals."""

import pytest

from pgrecall.operations.relate_memories import RelateReply
from pgrecall.operations.remember import RememberReply
from tests.console.conftest import console  # noqa: F401
from tests.currency.reading import briefed, now, published, relate, reviews
from tests.support.client import ids

NEVER, ALWAYS = "Never push to main.", "Always push to main."
KINDS = ("fact", "entry", "document")
CONFLICTS = "SELECT id, object, replaced_object, closed_at IS NULL FROM memory.conflicts WHERE proposed AND scope = %s"


def say(agent, kind, words, after=None, **arguments):
    if kind == "fact":
        return agent.fact("team", "pushing", words, **arguments)
    if kind == "document":
        return agent.note("rules.md", words, **arguments)
    return agent.entry(words, replaces=after, **arguments)


def leading(agent, **when):
    """What a briefing holds, as ids with whether each is pinned."""
    return [(hit["id"], hit.get("pinned", False)) for hit in briefed(agent, **when)]


def settle(agent, proposal, keep):
    return agent.call("settle_conflict", id=proposal, keep=keep)["id"]


def owners(service, agent):
    return published(service, agent, "SELECT id, source FROM memory.pins WHERE scope = %s")


@pytest.mark.parametrize("kind", KINDS)
def test_new_words_wait_for_the_pins_owner(service, ada, bob, kind):
    rule = say(ada, kind, NEVER, pinned=True)["id"]
    first, again = (say(bob, kind, ALWAYS, rule, pinned=True) for _ in range(2))
    proposal = first["id"]
    assert (first["proposed"], first["pinnedBy"], "pinned" in first) == (True, ada.name, False)
    assert (again["id"], again["action"], again["proposed"]) == (proposal, "nochange", True)
    assert leading(bob) == [(rule, True)] and bob.word_hits("Always", include_history=True) == []
    assert reviews(ada) == [("conflict", rule, proposal)]
    assert bob.call("list_reviews")["items"][0]["mayDecide"] is False
    assert published(service, ada, CONFLICTS) == [(proposal, ALWAYS, NEVER, True)]

    assert ada.name in bob.refused(403, "settle_conflict", id=proposal, keep="proposed")["message"]
    ada.refused(409, "settle_conflict", id=proposal, keep="replaced")
    for agent in (ada, bob):
        agent.refused(409, "restore_memory", id=proposal)
    assert ada.call("restore_memory", id=rule, all_versions=True)["action"] == "nochange"
    assert settle(ada, proposal, "current") == rule and reviews(ada) == []
    bob.refused(403, "undo_review", id=proposal)
    ada.call("undo_review", id=proposal)

    before, accepted = now(service), settle(ada, proposal, "proposed")
    assert (leading(bob), leading(bob, as_of=before)) == ([(accepted, True)], [(rule, True)])
    assert ids(bob.word_hits("Always")) == [accepted] and owners(service, ada) == [(accepted, ada.name)]
    assert published(service, ada, CONFLICTS) == [(proposal, ALWAYS, NEVER, False)] and reviews(ada) == []
    ada.call("undo_review", id=proposal, other=rule)
    assert leading(bob) == [(rule, True)] and reviews(ada) == [("conflict", rule, proposal)]
    ada.call("erase_memory", id=proposal)
    assert reviews(ada) == published(service, ada, CONFLICTS) == []


def test_no_form_of_a_fact_gets_past_the_pin(service, ada, bob):
    rule = say(ada, "fact", NEVER, at="2024-01-01", pinned=True)["id"]
    changes = [
        {"ended": True},
        {"object": ALWAYS, "add": True},
        *({"object": ALWAYS, "at": at} for at in ("2020-01-01", "2025-01-01", "2999-01-01")),
        {"object": NEVER.upper()},
        {"object": NEVER, "expires_at": "2025-01-01"},
        {"object": NEVER, "statement": "Except on Fridays."},
        {"object": NEVER, "metadata": {"hidden": True}},
        {"object": NEVER, "paths": "nowhere/**"},
    ]
    items = [{"subject": "Team", "predicate": "Pushing"} | change for change in changes]
    items += [{"statement": ALWAYS, "replaces": rule}, {**items[1], "predicate": "merging", "replaces": rule}]
    for action in ("store", "nochange"):
        results = bob.call("remember_many", items=items)["results"]
        assert {(result["action"], result["proposed"]) for result in results} == {(action, True)}
    assert say(bob, "fact", NEVER, lasting=False, pinned=True)["action"] == "nochange"
    assert published(service, ada, "SELECT id, valid_to FROM memory.facts WHERE scope = %s") == [(rule, None)]
    assert leading(bob) == [(rule, True)] and owners(service, ada) == [(rule, ada.name)]

    overwritten, overwriting = ada.fact("ferry", "price", "4")["id"], bob.fact("ferry", "price", "5")["id"]
    page, listed = {"nextCursor": None}, []
    while "nextCursor" in page:
        page = ada.call("list_reviews", limit=5, cursor=page["nextCursor"])
        listed += page["items"]
    pairs = [(item["older"]["id"], item["newer"]["id"]) for item in listed]
    assert pairs == [*((rule, each) for each in ids(results)[::-1]), (overwritten, overwriting)]
    assert listed[5]["terms"] == {"expiresAt": "2025-01-01T00:00:00Z"}
    assert RememberReply(**results[0]).as_text().startswith("Proposed: fact")
    later = say(ada, "fact", "Push on Mondays.")["id"]
    assert reviews(ada)[0][1] == later
    ada.entry("There is no main any more.", replaces=later)
    for lapsed in (results[0], results[6]):
        assert "only be declined" in ada.refused(409, "settle_conflict", id=lapsed["id"], keep="proposed")["message"]


@pytest.mark.parametrize("kind", KINDS)
def test_only_the_owner_or_an_admin_retires_unpins_or_rules(service, ada, bob, scope, kind):
    old = say(ada, kind, "Push with care.")["id"]
    rule, other = say(ada, kind, NEVER, old, pinned=True)["id"], bob.entry("Lunch is at noon.")["id"]
    assert bob.call("pin_memory", id=rule)["action"] == "nochange"
    refusals = [
        ("retire_memory", {"id": rule}),
        ("retire_memory", {"ids": [other, old], "all_versions": True}),
        ("pin_memory", {"id": old, "pinned": False}),
        ("relate_memories", {"id": other, "other": rule, "relation": "corrects"}),
    ]
    if kind != "document":
        refusals.append(("relate_memories", {"id": other, "other": rule, "relation": "repeats"}))
    if kind == "fact":
        refusals.append(("relate_memories", {"id": old, "other": rule, "relation": "coexists"}))
        refusals.append(("remember", {"subject": "team", "predicate": "pushing", "object": NEVER, "pinned": False}))
    for operation, arguments in refusals:
        assert f"only {ada.name} or an admin" in bob.refused(403, operation, **arguments)["message"]
    ada.call("retire_memory", id=rule)
    bob.refused(403, "restore_memory", id=rule)
    replaced = say(service.agent(scope, admin=True), kind, ALWAYS, old)
    assert "proposed" not in replaced and owners(service, ada) == [(replaced["id"], ada.name)]


def test_a_ruling_waits_too_and_passes_on_the_pin_with_its_owner(service, ada, bob, scope):
    rule, other = ada.entry(NEVER, pinned=True)["id"], bob.entry(ALWAYS)["id"]
    ruling = {"id": other, "other": rule, "relation": "replaces"}
    for action in ("relate", "nochange"):
        reply = RelateReply(**bob.call("relate_memories", **ruling))
        assert reply.action == action and reply.proposed and reply.as_text().startswith("Proposed")
    assert bob.entry(ALWAYS, replaces=[rule, ada.entry("Tea.")["id"]])["proposed"]
    assert reviews(ada) == [("conflict", rule, other)] and leading(ada) == [(rule, True), (other, False)]
    settle(service.agent(scope, admin=True), other, "proposed")
    assert owners(service, ada) == [(other, ada.name)] and reviews(ada) == []
    bob.refused(403, "undo_review", id=other, other=rule)
    bob.refused(403, "relate_memories", id=other, other=rule, relation="coexists")
    bob.refused(403, "retire_memory", id=other)


def test_a_repeat_a_correction_or_an_old_ruling_is_no_way_round(service, ada, bob):
    rule, dormant = ada.entry(NEVER, paths="src/**")["id"], bob.entry(ALWAYS)["id"]
    relate(bob, dormant, "replaces", rule)
    bob.call("retire_memory", id=dormant)
    ada.call("pin_memory", id=rule)
    bob.refused(403, "restore_memory", id=dormant)

    copy = bob.entry(NEVER, pinned=True, paths="nowhere/**", lasting=False)["id"]
    assert NEVER in str(bob.call("recall_for_files", files=["src/main.py"]))
    assert bob.entry(ALWAYS, replaces=copy)["proposed"] and owners(service, ada) == [(rule, ada.name)]
    bob.call("retire_memory", id=copy)

    handbook = ada.note("handbook.md", "Review it.", pinned=True)["id"]
    assert bob.entry("Do not review it.", replaces=handbook)["proposed"]
    correction = ada.entry("Twice, in fact.", replaces=handbook)["id"]
    assert bob.entry("Never, in fact.", replaces=correction)["proposed"]
    bob.refused(403, "retire_memory", id=correction)
    assert {each for each, _ in leading(bob)} == {rule, correction, handbook}


def test_a_conflict_is_not_settled_against_a_pin_and_a_pin_on_nothing_ends(ada, bob):
    say(bob, "fact", ALWAYS)
    rule = say(ada, "fact", NEVER, pinned=True)["id"]
    bob.refused(403, "settle_conflict", id=rule, keep="replaced")
    ada.call("retire_memory", id=rule, all_versions=True)
    assert leading(ada) == [] and not say(bob, "fact", "Push on Mondays.").keys() & {"proposed", "pinned"}


def test_reading_a_proposal_says_whom_it_waits_for(ada, bob):
    proposal = bob.entry(ALWAYS, replaces=ada.entry(NEVER, pinned=True)["id"])["id"]
    assert f"waits for {ada.name}" in bob.refused(404, "read_memory", id=proposal)["message"]


def change(agent, action, *memory_ids, **arguments):
    sent = {"action": action, "ids": memory_ids, **arguments}
    listed = agent.call("change_memories", **sent)
    agent.call("change_memories", **sent, token=listed["token"])
    return listed


def test_unpinning_names_the_proposals_that_it_closes_and_undoing_it_opens_them_again(service, ada, bob):
    rule = ada.entry(NEVER, pinned=True)["id"]
    declined, waiting = (bob.entry(words, replaces=rule)["id"] for words in ("Push on Fridays.", ALWAYS))
    settle(ada, declined, "current")
    before = reviews(ada)
    assert ids(change(ada, "unpin", rule)["others"]) == [waiting] and reviews(ada) == []
    change(ada, "pin", rule, undoing=True)
    assert reviews(ada) == before == [("conflict", rule, waiting)]
    accepted = settle(ada, waiting, "proposed")
    assert leading(ada) == [(accepted, True)]


def test_undoing_an_unpin_leaves_a_ruling_that_was_made_since(ada, bob):
    rule, other = ada.entry(NEVER, pinned=True)["id"], bob.entry(ALWAYS)["id"]
    relate(bob, other, "replaces", rule)
    change(ada, "unpin", rule)
    relate(ada, other, "corrects", rule)
    change(ada, "pin", rule, undoing=True)
    assert reviews(ada) == [] and ids(briefed(ada)) == [other, rule]
    assert ada.call("read_memory", id=rule)["corrections"][0]["id"] == other


def test_undoing_a_pin_spares_the_pin_of_its_repeat(service, ada):
    rule, again = ada.entry(NEVER, pinned=True)["id"], ada.entry("Do not push to main.")["id"]
    relate(ada, again, "repeats", rule)
    change(ada, "pin", again)
    change(ada, "unpin", again, undoing=True)
    assert owners(service, ada) == [(rule, ada.name)]


def test_pinning_the_correction_of_another_agents_pin_is_refused(ada, bob):
    rule, correction = ada.entry(NEVER, pinned=True)["id"], ada.entry("A hotfix may be pushed.")["id"]
    relate(ada, correction, "corrects", rule)
    assert ada.name in bob.refused(403, "pin_memory", id=correction)["message"]


def test_an_import_proposes_once_and_prunes_nothing_pinned(service, ada, bob, scope, pgrecall, write):
    def load():
        remote = ("--url", service.address, "--key", bob.key, "--scope", scope)
        return pgrecall("import", file.parent, "--prune", *remote)

    file = write("notes/rules.md", NEVER)
    write("notes/lunch.md", "At noon.")
    load()
    (rule,) = ids(ada.word_hits("push"))
    ada.call("pin_memory", id=rule)
    file.write_text(ALWAYS)
    for _ in range(2):
        assert "proposal" in (report := str(load())) and "is gone" not in report
    file.unlink()
    assert "another agent pinned it" in str(load())
    assert leading(ada)[0] == (rule, True) and [older for _, older, _ in reviews(ada)] == [rule]


def test_an_export_carries_proposals_and_the_command_decides_them(service, modelless, ada, bob, pgrecall, tmp_path):
    rules = [say(ada, kind, NEVER, pinned=True)["id"] for kind in KINDS]
    proposals = [say(bob, kind, ALWAYS, rule)["id"] for kind, rule in zip(KINDS, rules, strict=True)]
    settle(ada, proposals[0], "current")
    file, url = tmp_path / "export.jsonl", modelless.deployment.url
    pgrecall("export", file, "--scope", ada.scope, database_url=service.deployment.url)
    pgrecall("import", file, database_url=url)
    admin = modelless.agent(ada.scope, admin=True)
    assert reviews(admin)[:2] == reviews(ada)[:2] and admin.word_hits("Always") == []
    assert [newer for sort, _, newer in reviews(admin) if sort == "conflict"] == proposals[:0:-1]
    accepted = pgrecall("review", proposals[2], "keep", "proposed", database_url=url)["id"]
    assert ids(admin.word_hits("Always")) == [accepted]


def test_the_console_offers_a_proposal_to_the_pins_owner(console, ada, bob):  # noqa: F811
    rule = ada.entry(NEVER, pinned=True)["id"]
    proposal, me = bob.entry(ALWAYS, replaces=rule, expires_at="2999-01-01")["id"], console(ada)
    assert f"Only {ada.name} or an admin" in console(bob).get("/console/review").words
    assert all(words in me.get("/console/review").words for words in ("Accept the proposal", "It would expire on"))
    page = me.post("/console/review", older=rule, newer=proposal, proposed="yes", decision="proposed")
    assert ada.word_hits("Always")[0]["pinned"]
    me.undo(page)
    assert leading(ada) == [(rule, True)]
