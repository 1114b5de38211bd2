import pytest

from tests.support.client import ids, texts


def test_retiring_a_value_makes_the_one_before_current_until_it_is_restored(ada, bob):
    ada.fact("Mira", "city", "Graz")
    wrong = bob.fact("Mira", "city", "Porto")
    assert ada.call("retire_memory", id=wrong["id"])["action"] == "retire"
    assert ada.call("retire_memory", id=wrong["id"])["action"] == "nochange"
    (hit,) = ada.hits("Mira's city", include_history=True)
    assert (hit["text"], hit.get("writerConflict")) == ("Mira — city: Graz", None)
    ada.refused(404, "read_memory", id=wrong["id"])
    assert ids(ada.call("list_memories", retired=True)["items"]) == [wrong["id"]]

    ada.call("restore_memory", id=wrong["id"])
    (hit,) = ada.hits("Mira's city")
    assert hit["id"] == wrong["id"] and "Graz" in hit["writerConflict"]


def test_retiring_a_correction_unmarks_what_it_corrected(ada):
    entry, note = ada.entry("The standup is at nine."), ada.note("standup.md", "The standup is in the lobby.")
    for wrong in (entry, note):
        ada.call("retire_memory", id=ada.entry("Not so.", replaces=wrong["id"])["id"])
    assert {(hit["id"], hit.get("replaced")) for hit in ada.hits("standup")} == {
        (entry["id"], None),
        (note["id"], None),
    }


def test_all_versions_hides_a_whole_document(ada):
    ada.note("boats.md", "The kayak is red.")
    latest = ada.note("boats.md", "The kayak is blue.")
    assert ada.call("retire_memory", id=latest["id"], all_versions=True)["count"] == 2
    assert ada.hits("kayak", include_history=True) == []
    ada.refused(404, "read_memory", path="boats.md")


def test_a_conversation_is_restored_without_the_turns_that_were_retired_alone(ada):
    chat = ada.chat("trip", "Mira: I bought a kayak.", "Sam: My password is swordfish.")
    ada.call("retire_memory", id=ada.word_hits("swordfish")[0]["id"])
    ada.call("retire_memory", id=chat["id"])
    assert ada.hits("kayak") == []
    ada.refused(409, "save_conversation", path="trip", turns=[{"speaker": "Sam", "text": "Hello?"}])
    ada.call("restore_memory", id=chat["id"])
    assert texts(ada.hits("kayak")) == ["[Saturday 2026-03-14]\nMira: I bought a kayak."]
    assert texts(ada.call("read_memory", id=chat["id"])["turns"]) == ["I bought a kayak."]


@pytest.mark.parametrize("operation", ["retire_memory", "erase_memory"])
def test_a_conflict_that_lapsed_does_not_excuse_the_next_one(ada, bob, operation):
    first = ada.fact("kayak", "colour", "red")
    bob.fact("kayak", "colour", "blue")
    ada.call(operation, id=first["id"])
    ada.fact("kayak", "colour", "green")
    (fact,) = ada.call("retrieve_memory", subject="kayak")["facts"]
    assert f'"blue", saved by {bob.name}' in fact["writerConflict"]


def test_a_restored_rewording_is_marked_as_replaced_by_one_saved_meanwhile(ada):
    first = ada.entry("The kayak is red.")
    second = ada.entry("The kayak is blue.", replaces=first["id"])
    ada.call("retire_memory", id=second["id"])
    third = ada.entry("The kayak is green.", replaces=first["id"])
    ada.call("restore_memory", id=second["id"])
    (hit,) = ada.word_hits("blue", include_history=True)
    assert hit["replaced"]["by"] == third["id"]
