"""/console/review."""

import re

import pytest

from tests.currency.reading import OSLO, PORTO, assume_guess, compared, relate, reviews

PATH = "/console/review"


def decisions(page):
    return re.findall(r'name="decision" value="(\w+)"', page.text)


@pytest.mark.parametrize(
    ("decision", "relation"),
    [("newer", "replaces"), ("older", "replaces"), *((same, same) for same in ("repeats", "coexists", "corrects"))],
)
def test_a_pair_is_decided_and_undone(console, ada, decision, relation):
    old, new, me = ada.entry(OSLO)["id"], ada.entry(PORTO)["id"], console(ada)
    assert decision in decisions(me.get(PATH))
    for _ in range(2):
        page = me.post(f"{PATH}?scope={ada.scope}", older=old, newer=new, decision=decision, request_id="r")
    (ruling,) = ada.call("read_memory", id=old)["rulings"]
    assert (ruling["id"], ruling["relation"]) == (old if decision == "older" else new, relation)
    assert "Nothing awaits review" in page.words
    for _ in range(2):
        undone = me.undo(page)
    assert OSLO in undone.words and undone.url.params["scope"] == ada.scope
    assert reviews(ada) == [("similar", old, new)]


def test_a_turn_is_shown_with_its_guess_and_only_the_decisions_that_fit(console, service, ada):
    old = ada.entry(OSLO)["id"]
    ada.chat("chat", "user: I have moved, you know.")
    compared(ada)
    assume_guess(service, ada.word_hits("moved")[0]["id"], old, 0.876)
    page = console(ada).get(PATH)
    assert decisions(page) == ["newer", "coexists", "corrects"]
    assert "the newer replaces the older, with a confidence of 0.88" in page.words


def test_a_conflict_is_offered_only_to_those_who_may_settle_it(console, service, ada, bob, scope):
    sides = {"older": ada.fact("ferry", "price", "<b>4")["id"], "newer": bob.fact("ferry", "price", "5")["id"]}
    elsewhere = service.agent(scope, reads=[scope], writes=[f"{scope}-b"])
    for agent, why in [(bob, "someone else must settle it"), (elsewhere, "needs the right to write")]:
        page = (other := console(agent)).get(PATH)
        assert why in page.words and not decisions(page) and "<b>" not in page.text
        other.post(PATH, status=403, decision="current", **sides)
    me = console(ada)
    assert decisions(me.get(PATH)) == ["current", "replaced"]
    page = me.post(PATH, decision="replaced", **sides)
    assert ada.call("retrieve_memory", subject="ferry")["facts"][0]["object"] == "<b>4"
    me.undo(page)
    assert reviews(ada) == [("conflict", *sides.values())]


def test_what_cannot_be_done_says_why(console, ada, bob):
    old, new, me = ada.entry(OSLO)["id"], ada.entry(PORTO)["id"], console(ada)
    assert "is not one scope" in me.get(PATH, status=400, scope="web").words
    assert "cursor" in me.get(PATH, status=400, cursor="nonsense").words
    assert "That was the last one" in me.get(PATH, cursor=f"{new}:{old}").words
    assert "No decision" in me.post(PATH, status=400, older=old, newer=new).words
    relate(bob, new, "coexists", old)
    assert "ruled otherwise" in me.post(f"{PATH}/undo", status=409, id=new, other=old, relation="replaces").words


def test_a_proposal_comes_first_and_its_settlement_is_undone_from_the_timeline(console, ada, bob):
    ada.entry(OSLO), ada.entry(PORTO)
    rule = ada.entry("Never deploy on Friday.", pinned=True)["id"]
    proposal, me = bob.entry("Deploy whenever you like.", replaces=rule)["id"], console(ada)
    assert decisions(me.get(PATH)) == ["current", "proposed"]
    me.post(PATH, decision="proposed", newer=proposal, older=rule, proposed="yes")
    page = me.get(f"/console/memories/{ada.word_hits('deploy')[0]['id']}")
    path, form = re.search(r'action="([^"]*/undo)"(.*?)</form>', page.text, re.DOTALL).groups()
    me.post(path, **dict(re.findall(r'name="(\w+)" value="(.*?)"', form)))
    assert reviews(ada)[0] == ("conflict", rule, proposal)
    assert ada.call("inspect_memory", id=rule)["proposals"] == [proposal]


def test_a_proposal_shows_all_that_it_would_change(console, ada, bob):
    start = "Keep functions small. " * 30
    ada.note("rules.md", f"{start}Never push to main.", pinned=True)
    bob.note("rules.md", f"{start}Always push to main.", expires_at="2099-02-01")
    page = console(ada).get(PATH)
    assert "<del>Never</del><ins>Always</ins>" in page.text and "It would expire on 1 Feb 2099" in page.words


def test_a_request_to_forget_leads_to_the_page_that_forgets(console, service, ada):
    old = ada.entry(OSLO)["id"]
    turn = ada.call("read_memory", id=ada.chat("chat", "user: Forget Oslo & all")["id"])["turns"][0]["id"]
    service.deployment.sql(
        """INSERT INTO memory_private.links SELECT t.scope_id, t.id, m.id, 'forgets', t.writer_id, now(), now()
        FROM memory_private.memories AS t, memory_private.memories AS m WHERE (t.public_id, m.public_id) = (%s, %s)""",
        [turn, old],
    )
    assert f'href="/console/forget?scope={ada.scope}&amp;topic=Forget+Oslo+%26+all"' in console(ada).get(PATH).text
