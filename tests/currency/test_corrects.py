"""`corrects`, `others`, and rulings on documents and turns."""

import json
from itertools import product

import pytest

from tests.currency.reading import briefed, by_id, lives, now, published, relate
from tests.support.client import ids

KINDS = ("fact", "entry", "document", "turn")
OLD, NEW = "The standup is at nine in the lobby.", "Make that half past ten."
QUESTION = "When is the standup in the lobby?"
RULINGS = "SELECT id, relation, other_id FROM memory.rulings WHERE scope = %s AND undone_at IS NULL"


def saved(client, kind, words, name):
    match kind:
        case "fact":
            return client.fact(name, "says", words)["id"]
        case "entry":
            return client.entry(words)["id"]
        case "document":
            return client.note(f"{name}.md", words)["id"]
    client.chat(name, "Sam: Hello.", f"User: {words}")
    return client.call("read_memory", path=name)["turns"][-1]["id"]


@pytest.mark.parametrize(("old_kind", "new_kind"), list(product(KINDS, KINDS)))
def test_a_correction_arrives_with_what_it_corrects_until_it_is_undone(service, ada, old_kind, new_kind):
    old, new = saved(ada, old_kind, OLD, "first"), saved(ada, new_kind, NEW, "second")
    before = now(service)
    assert [relate(ada, new, "corrects", old) for _ in range(2)] == ["relate", "nochange"]
    for hits in (ada.hits(QUESTION, top_k=2), ada.word_hits("standup")):
        assert ids(hits) == [new, old] and hits[1]["replaced"]["by"] == new and "historical" not in hits[1]
    assert ids(ada.hits(QUESTION, top_k=1)) == ids(ada.word_hits("standup", top_k=1)) == [new]
    assert {old, new} <= set(ids(briefed(ada, query=QUESTION)))
    briefing = ada.call("get_context", format="text")["text"]
    assert old_kind not in ("fact", "entry") or (OLD in briefing and NEW in briefing)
    recalled = ada.call("recall_unasked", query=OLD)["text"]
    assert OLD in recalled and NEW in recalled
    assert published(service, ada, RULINGS) == [(new, "corrects", old)]
    for side in (old, new):
        assert [each["relation"] for each in ada.call("read_memory", id=side)["rulings"]] == ["corrects"]
    assert ids(ada.word_hits("standup", as_of=before)) == [old]

    during = now(service)
    ada.refused(409, "undo_review", id=old, other=new, relation="corrects")
    ada.call("undo_review", id=new, other=old, relation="corrects")
    assert (ids(ada.word_hits("standup")), ids(ada.word_hits("standup", as_of=during))) == ([old], [new, old])


def test_corrections_of_a_successor_of_a_correction_and_of_a_pin_come_too(ada):
    first = ada.entry(OLD)["id"]
    second = ada.entry("We meet at ten, upstairs.", replaces=first, pinned=True)["id"]
    third, fourth = ada.fact("room", "floor", "cellar")["id"], ada.note("keys.md", "Ask Sam for the key.")["id"]
    relate(ada, third, "corrects", second)
    relate(ada, fourth, "corrects", third)
    assert ids(ada.hits(QUESTION, top_k=3)) == [fourth, third, second]
    assert {second, third, fourth} == set(ids(briefed(ada)))
    assert f"corrected in part by {third}" in ada.send("search_text", query="upstairs", format="text").text


def test_a_short_prompt_leaves_chat_out_but_not_a_turn_that_corrects(ada):
    old, new = ada.entry("Standup is at nine.")["id"], saved(ada, "turn", NEW, "chat")
    relate(ada, new, "corrects", old)
    assert set(ada.call("recall_unasked", query="Standup is at nine?")["ids"]) == {old, new}


@pytest.mark.parametrize(("old_kind", "new_kind"), [*product(KINDS[:3], KINDS[2:]), ("document", "entry")])
def test_what_a_document_or_turn_replaces_leads_to_it_and_returns_if_that_is_retired(service, ada, old_kind, new_kind):
    old, new = saved(ada, old_kind, OLD, "first"), saved(ada, new_kind, NEW, "second")
    before = now(service)
    relate(ada, new, "replaces", old)
    assert (ids(ada.hits(QUESTION)), ada.word_hits("standup")) == ([new], [])
    past = by_id(ada.word_hits("standup", include_history=True))[old]
    assert (past["historical"], past["replaced"]["by"]) == (True, new)
    assert ids(ada.word_hits("standup", as_of=before)) == [old]
    whole = ada.call("read_memory", id=new).get("noteId", new)
    for operation, found in [("retire_memory", [old]), ("restore_memory", []), ("erase_memory", [])]:
        ada.call(operation, id=whole)
        assert ids(ada.word_hits("standup")) == found


def test_a_replaced_document_stays_so_until_its_text_changes_or_the_ruling_is_undone(ada):
    kept = f"# Meetings\n\n{OLD}\n\n# Food\n\n"
    ada.note("old.md", kept + "Lunch is soup.")
    old, new = ada.note("old.md", kept + "Lunch is bread.", pinned=True)["id"], ada.note("new.md", NEW)["id"]
    relate(ada, new, "replaces", old)
    assert ada.word_hits("standup lunch") == [] and ids(ada.hits(QUESTION)) == ids(briefed(ada)) == [new]
    assert ada.note("old.md", kept + "Lunch is bread.")["action"] == "nochange"
    edited = ada.note("new.md", f"{NEW} Bring tea.")["id"]
    assert ids(ada.hits(QUESTION)) == [edited]
    assert "Undo one" in ada.refused(409, "relate_memories", id=old, other=edited, relation="replaces")["message"]

    ada.call("undo_review", id=new, other=old)
    assert ids(ada.word_hits("standup lunch")) == [old]
    relate(ada, edited, "replaces", old)
    rewritten = ada.note("old.md", kept + "Lunch is rice.", if_current=old)["id"]
    assert ids(ada.hits(QUESTION, top_k=1)) == ids(ada.word_hits("standup lunch")) == [rewritten]


def test_a_turn_is_only_ever_corrected_and_a_conversation_is_refused(service, ada):
    turn, entry = saved(ada, "turn", OLD, "chat"), ada.entry(NEW)["id"]
    relate(ada, entry, "replaces", turn)
    assert published(service, ada, RULINGS) == [(entry, "corrects", turn)]
    relate(ada, turn, "coexists", entry)
    assert ids(ada.word_hits("standup")) == [turn]
    chat = ada.call("read_memory", id=turn)["noteId"]
    assert "a turn" in ada.refused(400, "relate_memories", id=chat, other=entry, relation="replaces")["message"]
    assert "coexist" in ada.refused(400, "relate_memories", id=turn, other=entry, relation="repeats")["message"]


def test_a_ruling_takes_the_place_of_the_correction_that_an_entry_was_saved_as(ada):
    note = ada.note("standup.md", OLD)["id"]
    entry = ada.entry(NEW, replaces=note)["id"]
    assert relate(ada, entry, "corrects", note) == "nochange"
    relate(ada, entry, "coexists", note)
    assert ids(ada.word_hits("standup")) == [note] and "corrects" not in ada.call("read_memory", id=entry)


def test_others_are_ruled_on_together_or_not_at_all(service, ada, scope, pgrecall):
    oslo, porto, riga, rome = (lives(ada, "entry", city) for city in ("Oslo", "Porto", "Riga", "Rome"))
    hidden = service.agent(f"other-{scope}".replace("other-project:", "project:other-")).entry("Tea.")["id"]
    refusal = ada.refused(404, "relate_memories", id=rome, others=[oslo, hidden], relation="replaces")
    assert (refusal["field"], refusal["item"]) == ("others", 1)
    for sides in ({}, {"others": []}, {"other": oslo, "others": [porto]}):
        assert "either" in ada.refused(400, "relate_memories", id=rome, relation="replaces", **sides)["message"]
    service.agent(scope, reads=[scope]).refused(403, "relate_memories", id=rome, others=[oslo], relation="corrects")
    assert published(service, ada, RULINGS) == []

    sent = {"id": rome, "others": [oslo, porto, oslo], "relation": "replaces"}
    assert [ada.call("relate_memories", **sent) for _ in range(2)] == [
        {"ok": True, "action": action, **sent} for action in ("relate", "nochange")
    ]
    ada.call("undo_review", id=rome, other=porto)
    assert set(ids(ada.word_hits("Mira"))) == {porto, riga, rome}
    pgrecall("review", rome, "replaces", porto, riga, "--agent", ada.name, database_url=service.deployment.url)
    assert ids(ada.word_hits("Mira")) == [rome]


def test_an_export_carries_these_rulings_and_erasure_takes_a_correction_away(
    service, modelless, ada, scope, pgrecall, tmp_path
):
    fact, entry, note, turn = (saved(ada, kind, f"Standup, by {kind}.", kind) for kind in KINDS)
    other = ada.note("other.md", "Standup, elsewhere.")["id"]
    fix = ada.entry("Standup, amended.", replaces=other)["id"]
    for ruling in [(turn, "corrects", fact), (entry, "replaces", note), (fix, "replaces", other)]:
        relate(ada, *ruling)
    file, admin = tmp_path / "export.jsonl", modelless.agent(scope, admin=True)
    pgrecall("export", file, "--scope", scope, database_url=service.deployment.url)
    pgrecall("import", file, "--url", modelless.address, "--key", admin.key)
    assert sorted(published(modelless, admin, RULINGS)) == sorted(published(service, ada, RULINGS))
    assert set(ids(admin.word_hits("standup"))) == {fact, entry, turn, fix}

    assert fact in ada.call("erase_memory", id=turn)["remaining"]
    assert "replaced" not in by_id(ada.word_hits("standup"))[fact]


def test_importing_a_folder_again_leaves_a_replaced_document_history(service, ada, pgrecall, write):
    folder = write("notes/old.md", OLD).parent
    write("notes/new.md", NEW)
    command = ("import", folder, "--url", service.address, "--key", ada.key, "--scope", ada.scope)
    pgrecall(*command)
    relate(ada, ada.word_hits("ten")[0]["id"], "replaces", ada.word_hits("standup")[0]["id"])
    pgrecall(*command)
    assert ada.word_hits("standup") == []


def test_replaces_against_a_document_in_an_old_export_only_corrects_it(service, deployment, ada, pgrecall, tmp_path):
    note, fact = saved(ada, "document", OLD, "first"), saved(ada, "fact", NEW, "second")
    relate(ada, fact, "replaces", note)
    file = tmp_path / "export.jsonl"
    pgrecall("export", file, "--scope", ada.scope, database_url=service.deployment.url)
    header, *lines = file.read_text().splitlines()
    file.write_text("\n".join([json.dumps(json.loads(header) | {"version": 2}), *lines]))
    pgrecall("import", file, database_url=deployment.url)
    assert deployment.sql(RULINGS, [ada.scope]) == [(fact, "corrects", note)]
