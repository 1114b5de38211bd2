import html
import re

import pytest

from tests.support.client import ids
from tests.support.deployment import eventually


@pytest.fixture
def me(console, ada):
    return console(ada)


def at(memory, rest=""):
    return f"/console/memories/{memory['id']}{rest}"


def landed_on(page):
    return {"id": page.url.path.rpartition("/")[2]}


def in_box(page):
    """The text of a form's box, as a browser would send it."""
    text = html.unescape(re.search(r"<textarea[^>]*>\n(.*?)</textarea>", page.text, re.DOTALL)[1])
    return re.sub(r"\r?\n", "\r\n", text)


def test_a_note_is_rendered_with_its_source_its_changes_and_its_readers(service, console, ada, bob):
    first = ada.note("deploy.md", "# Deploy\n\nRestart on *Monday*.\u200b\n" + "More. " * 100)
    second = bob.note(
        "deploy.md", "# Deploy\n\nRestart on *Friday*.\u200b\n" + "More. " * 100, metadata={"team": ["é"]}
    )
    ada.word_hits("restart")
    admin = console(service.agent(admin=True))
    page = admin.get(at(second))
    assert "<em>Friday</em>.⟦U+200B⟧" in page.text and "<del>Monday</del><ins>Friday</ins>" in page.text
    assert 'team["é"]' in page.words and f"{ada.name} last by search_text" in page.words
    assert "on *Friday*.⟦U+200B⟧" in admin.get(at(second), view="source").words
    assert f'href="{at(second)}">Open the current one' in admin.get(at(first)).text


def test_a_facts_history_has_its_values_and_rulings(me, ada):
    entry = ada.entry("Mira's kayak is in the shed.")
    ada.fact("Mira", "kayak", "the garage", at="2026-01-01")
    ada.fact("Mira", "kayak", "the attic", at="2026-02-01")
    last = ada.fact("Mira", "kayak", "the club", replaces=entry["id"])
    page = me.get(at(last))
    assert re.findall("<(?:del|ins)>(.*?)<", page.text) == ["attic", "club", "garage", "attic"]
    assert re.search("ruled that this replaces “Mira's kayak is in the shed", page.words)
    assert re.search("no longer current.*ruled that this is replaced by", me.get(at(entry)).words)
    assert "not yet current" in me.get(at(ada.fact("Mira", "age", "1000", at="2999-01-01"))).words


def test_a_proposal_is_not_shown_as_a_change_that_was_made(me, ada, bob):
    rule = ada.entry("Never deploy on Friday.", pinned=True)
    proposal = bob.entry("Deploy whenever you like.", replaces=rule["id"])
    assert f"{bob.name} proposed a change" in me.get(at(rule)).words
    words = me.get(at(proposal)).words
    assert "This was proposed as a change" in words and "retired" not in words and "Restore" not in words


def test_a_turn_is_found_in_its_conversation_and_corrected(me, ada):
    chat = ada.chat("chat", *(f"Mira: Line {n}." for n in range(102)))
    turn = ada.call("read_memory", id=chat["id"])["turns"][101]
    first = me.get(at(chat))
    assert "Line 99." in first.words and "Line 100." not in first.words
    second = me.get(re.search('rel="next" href="(.*?)"', first.text)[1].replace("&amp;", "&"))
    assert "Line 101." in second.words and f'rel="prev" href="{at(chat)}"' in second.text

    me.post(at(turn, "/correct"), statement="It was line 102.")
    page = me.get(at(turn))
    assert f'id="turn-{turn["id"]}" aria-current' in page.text
    assert re.search("Line 100.*Line 101. Corrected by .* It was line 102.", page.words)
    me.get(at(chat, "/correct"), status=400)


def test_a_retired_memory_is_restored_from_its_page_and_an_erased_one_is_gone(service, console, me, ada, scope):
    entry = ada.entry("Tea is at four.")
    ada.call("retire_memory", id=entry["id"])
    assert re.findall('name="action" value="(.*?)"', me.get(at(entry)).text) == ["restore", "erase"]
    assert "is retired" not in me.post("/console/actions", action="restore", id=entry["id"], back=at(entry)).words

    reader = console(service.agent(scope, reads=[scope]))
    assert not re.search('name="action"|/correct|Who was shown', reader.get(at(entry)).text)
    assert "Mine." in reader.post(at(entry, "/correct"), status=403, statement="Mine.").words
    ada.call("erase_memory", id=entry["id"])
    assert "may have been erased" in me.get(at(entry), status=404).words
    assert "Too late." in me.post(at(entry, "/correct"), status=404, statement="Too late.").words


def test_adding_keeps_a_failed_form_saves_once_and_shows_what_is_similar(me, ada, scope):
    ada.entry("The standup is at 9:30 every weekday.")
    typed = {"statement": "The standup is at 10:00 every weekday.", "pinned": "true", "request_id": "once"}
    failed = me.post("/console/new", status=400, scope="team", **typed)
    assert in_box(failed) == typed["statement"] and "project:<slug>" in failed.words
    assert re.findall(r'name="(\w+)"[^>]* aria-invalid', failed.text) == ["scope"]

    for _ in range(2):
        page = me.post("/console/new", scope=scope, **typed)
        assert "It may outdate or repeat this Decide in Review The standup is at 9:30" in page.words
    assert [each.get("pinned") for each in ada.call("list_memories")["items"]] == [True, None]
    me.undo(page)
    assert len(ada.call("list_memories")["items"]) == 1


def test_a_new_note_does_not_take_anothers_path(me, ada, scope):
    note = ada.note("a.md", "Theirs.")
    failed = me.post("/console/new?kind=document", status=409, scope=scope, path="a.md", markdown="Mine.")
    assert in_box(failed) == "Mine." and at(note) in failed.text


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_editing_a_note_changes_only_what_was_edited(me, ada, line_end):
    text = f"\n<!-- old -->\u200b </textarea> &amp;\n{'A long line of words. ' * 30}\n".replace("\n", line_end)
    kept = {"metadata": {"team": "web"}, "pinned": True, "session_date": "2026-03-14"}
    note = ada.note("a.md", text, expires_at="2999-01-02T03:04:05Z", **kept)
    form = me.get(at(note, "/correct"))
    sent = {name: value for value, name in re.findall(r'type="date.*?" value="(.*?)".*? name="(.*?)"', form.text)}
    page = me.post(at(note, "/correct"), markdown=in_box(form).replace("old", "new"), **sent)
    saved = ada.call("read_memory", **landed_on(page))
    assert saved.items() >= (kept | {"text": text.replace("old", "new"), "expiresAt": "2999-01-02T03:04:05Z"}).items()


@pytest.mark.parametrize("field", ["markdown", "object", "statement"])
def test_a_correction_does_not_overwrite_one_made_meanwhile(me, ada, bob, field):
    def save(agent, words, replaces=None):
        if field == "statement":
            return agent.entry(words, replaces=replaces, metadata={"n": 1})
        return (
            agent.note("a.md", words, metadata={"n": 1})
            if field == "markdown"
            else agent.fact("Tea", "time", words, metadata={"n": 1})
        )

    first = save(ada, "four")
    theirs = save(bob, "five", first["id"])
    failed = me.post(at(first, "/correct"), status=409, **{field: "six"})
    assert in_box(failed) == "six" and "<del>four</del><ins>five</ins>" in failed.text
    assert f'action="{at(theirs, "/correct")}"' in failed.text

    page = me.post(at(theirs, "/correct"), **{field: "six"})
    (current,) = ada.call("list_memories")["items"]
    assert ids([current]) == ids([landed_on(page)])
    assert (current.get("object") or current["text"], current["metadata"]) == ("six", {"n": 1})


def test_a_fact_is_added_ended_and_given_a_value_again(me, ada, scope):
    fact = landed_on(me.post("/console/new?kind=fact", scope=scope, subject="Tea", predicate="time", object="four"))
    ended = me.post(at(fact, "/correct"), object="four", ended="true")
    assert "It no longer has a value." in ended.words and not ada.call("list_memories")["items"]
    me.post(at(landed_on(ended), "/correct"), object="five")
    assert ada.call("list_memories")["items"][0]["object"] == "five"


def test_the_guess_at_what_is_lasting_is_corrected_and_nothing_else_changes(service, console, me, bob, scope):
    entry = bob.entry("The build took four minutes.", at="2026-01-01")
    before = bob.call("read_memory", id=entry["id"])
    assert re.search("Not lasting .* This is a guess", me.get(at(entry)).words)
    assert re.search("Lasting .* Someone said so", me.post(at(entry, "/lasting"), lasting="true").words)
    assert bob.word_hits("build")[0]["lasting"] and bob.call("read_memory", id=entry["id"]) == before

    rule = "From now on, always answer in French."
    turn = bob.call("read_memory", id=bob.chat("chat", f"user: {rule}")["id"])["turns"][0]
    eventually(lambda: "It is not lasting" in me.get(at(turn)).words)
    me.post(at(turn, "/lasting"), lasting="false")
    assert not bob.word_hits("French")[0].get("lasting") and '"lasting":false' in bob.send("export").text.replace(
        " ", ""
    )
    assert not [hit for hit in bob.call("get_context")["memories"] if hit.get("lasting") and rule in hit["text"]]

    mixed = console(service.agent(scope, reads=[scope], writes=[f"{scope}-b"], erase=True))
    assert not re.search('name="action"|/correct', mixed.get(at(entry)).text)
    mixed.get(at(entry, "/correct"), status=403)
    mixed.post(at(entry, "/lasting"), status=403, lasting="false")


def test_one_of_several_values_is_corrected_and_a_typo_keeps_its_date(me, ada):
    ada.fact("Mira", "allergy", "peanuts")
    typo = ada.fact("Mira", "allergy", "penicilin", add=True, at="2026-01-01")
    me.post(at(typo, "/correct"), object="penicillin", was_wrong="true")
    days = {fact["object"]: fact["session_date"] for fact in ada.call("list_memories")["items"]}
    assert days.keys() == {"peanuts", "penicillin"} and days["penicillin"] == "2026-01-01"


def test_an_early_reader_is_still_named_after_many_reads(service, console, ada, bob):
    tea = ada.entry("Green tea.")
    bob.word_hits("tea")
    for _ in range(101):
        ada.call("read_memory", id=tea["id"])
    assert f"{bob.name} last by search_text" in console(service.agent(admin=True)).get(at(tea)).words
