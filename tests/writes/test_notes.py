import pytest


def turn(text, **fields):
    return {"speaker": "Sam", "text": text, **fields}


def test_each_outcome_of_saving_a_document(ada):
    first = ada.note("boats.md", "The kayak is red.")
    assert (first["action"], first["indexed"]) == ("store", True)
    assert ada.note("boats.md", "The kayak is red.") == {**first, "action": "nochange"}
    assert ada.note("boats.md", "The kayak is blue.")["action"] == "supersede"
    assert ada.note("boats.md", "The kayak is red.")["id"] != first["id"]


def test_a_path_holds_one_kind(ada):
    ada.note("boats", "The kayak is red.")
    ada.chat("trip", "Sam: Hello.")
    assert "document" in ada.refused(409, "save_conversation", path="boats", turns=[turn("Hello.")])["message"]
    assert "conversation" in ada.refused(409, "save_note", path="trip", markdown="Hello.")["message"]
    assert "entries" in ada.refused(400, "save_note", path="daily/2026-03-14", markdown="Hello.")["message"]


@pytest.mark.parametrize(
    ("turns", "added_first", "added_again"),
    [
        ([turn("Yes.", ref="1"), turn("Yes.", ref="2"), turn("Yes.", ref="2")], 2, 0),
        ([turn("Yes.", at="2026-03-14T10:00Z"), turn("Yes.", at="2026-03-14T11:00+01:00")], 1, 0),
        ([turn("Yes."), turn("Yes."), turn("  "), turn(None)], 2, 2),
    ],
)
def test_a_turn_repeats_only_by_ref_or_by_speaker_text_and_time(ada, turns, added_first, added_again):
    first, again = (ada.call("save_conversation", path="chat", turns=turns) for _ in range(2))
    assert (first["added"], again["added"], again["id"]) == (added_first, added_again, first["id"])


def test_a_known_ref_with_other_text_refuses_the_whole_call(ada):
    ada.call("save_conversation", path="chat", turns=[turn("Yes.", ref="1")])
    refusal = ada.refused(409, "save_conversation", path="chat", turns=[turn("Zeppelin."), turn("No.", ref="1")])
    assert '"1"' in refusal["message"]
    assert ada.word_hits("zeppelin") == []


def test_status_counts_what_is_current(ada, scope):
    ada.fact("Mira", "employer", "Acme")
    ada.fact("Mira", "employer", "Cinder")
    ada.entry("Mira likes tea.")
    ada.note("boats.md", "The kayak is red.")
    ada.chat("trip", "Sam: Hello.", "Mira: Hello.")
    status = ada.post("memory_status", {}).json()
    assert status["counts"] == {"facts": 1, "entries": 1, "documents": 1, "conversations": 1, "turns": 2, "passages": 6}
    assert (status["scopes"], status["model"]) == ([scope], "Xenova/all-MiniLM-L6-v2")
