"""change_memories: what its words match, and what goes with a match."""

from tests.support.client import ids
from tests.trust.test_forgetting import distil, turns_of


def test_words_match_every_state_and_place_and_nothing_else(ada):
    def matching(words):
        return set(ids(ada.call("change_memories", action="erase", words=words)["items"]))

    versions = {ada.note("a.md", f"# A\n\nThe red kayak.\n\n# B\n\nIt leaks, take {n}.")["id"] for n in range(2)}
    values = {ada.fact("kayak", "berth", "pier 4")["id"]}
    values.add(ada.call("remember", subject="kayak", predicate="berth", ended=True)["id"])
    chat = ada.chat("trip", "Mira: To be or not to be.", title="Kayak trip")["id"]
    turn = ada.call("read_memory", id=chat)["turns"][0]["id"]
    ada.entry("An important canoe leaks.")
    assert matching("kayaks") == {*versions, *values, chat, turn}
    assert matching("leaking kayak") == matching('"red kayak"') == versions
    assert matching('"kayak red"') == matching("portant") == set()
    assert matching("not to be") == {chat, turn}
    ada.refused(400, "change_memories", action="erase", words="?!")
    denied = ada.entry("We do not use tabs.")["id"]
    ada.entry("We use tabs in makefiles.")
    assert matching("Not use tabs") == {denied}
    before, _ = (ada.entry(f"Don\u2019t deploy isReady {when} lunch.")["id"] for when in ("before", "after"))
    ada.entry("Deploy isReady before lunch.")
    assert matching("don't deploy before lunch") == matching("Don't isReady before") == {before}


def test_an_erasure_lists_the_note_that_it_had_corrected(ada):
    note = ada.note("door.md", "The door code is 1234.")["id"]
    correction = ada.entry("The door code is 9999.", replaces=note)["id"]
    assert ids(ada.call("change_memories", action="erase", ids=[correction])["stays"]) == [note]


def test_an_erasure_lists_what_was_distilled_and_the_sources_that_stay(service, ada):
    source, other = turns_of(ada, ada.chat("trip", "Mira: I paddle a kayak.", "Sam: So do I."))
    made = distil(service, ada.entry("Mira and Sam like boats."), source, other)
    listed = ada.call("change_memories", action="erase", words="kayak")
    assert {item["id"]: item["why"] for item in listed["items"]} == {source: "match", made: "distilled"}
    assert ids(listed["stays"]) == [other]
    assert ada.call("change_memories", action="erase", words="kayak", token=listed["token"])["changed"] == [
        source,
        made,
    ]
    ada.refused(404, "read_memory", id=made)
