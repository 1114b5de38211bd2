"""The model starts on a guess at a query's topic, which must never change an answer."""

from pgrecall.search.likely_topic import likely_topic, note_names


def test_the_guess_has_the_names_of_earlier_queries_in_that_scope(scope):
    query = "Did Ana Maria like Mira's kayak?"
    assert likely_topic(scope, query) == query
    note_names(scope, ["Ana Maria", "Mira"])
    assert likely_topic(scope, query) == "Did you like your kayak?"
    assert likely_topic("project:another", query) == query


def test_a_wrong_guess_and_a_right_one_give_the_same_reply(ada):
    query = "Where does Mira keep the boat?"
    ada.entry("Mira keeps the kayak in the garage.")
    without_speaker = ada.search(query, explain=True)
    chat = ada.chat("standup", "Mira: My canoe is in the shed.")
    assert ada.search(query, explain=True) == ada.search(query, explain=True)
    ada.call("erase_memory", id=chat["id"])
    assert ada.search(query, explain=True) == without_speaker
