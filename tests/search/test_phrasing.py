"""What is on file is found however the query is put: by its topic, its path, a name or a date."""

import unicodedata

import pytest


def best(agent, query, **arguments):
    reply = agent.search(query, ranked_by="score", explain=True, **arguments)
    return max(reply["hits"], key=lambda hit: hit["score"]) | {"relevant": reply["relevance"]["relevant"]}


def favoured(agent, query):
    """For each chat, whether its score is spared the discount for other speakers."""
    hits = agent.hits(query, explain=True, include_weak=True)
    return {hit["notePath"]: hit["scoreParts"]["timesSpeaker"] == 1 for hit in hits}


@pytest.mark.parametrize(
    ("answer", "decoy", "query"),
    [
        ("Checkout conversion fell.", "The interest rate is 5 percent.", "What is the conversion rate?"),
        ("The chat runs on two servers.", "The mail runs on one server.", "Which servers does our chat app run on?"),
        ("Reminders go out at nine.", "Invoices go out at ten.", "When do reminders go out?"),
        ("Recall fell to 80 percent.", "Precision fell to 70 percent.", "How far did recall fall?"),
        ("The summary goes to Mira.", "The invoice goes to Sam.", "Who gets the summary of it?"),
        ("Sorting is by name.", "Filtering is by date.", "What is the sorting done by?"),
        ("The previous address was Elm Road.", "The address is Oak Lane.", "What is the previous address?"),
    ],
)
def test_a_word_that_can_frame_a_question_is_also_a_topic(ada, answer, decoy, query):
    ada.entry(answer)
    ada.entry(decoy)
    hit = best(ada, query)
    assert hit["text"] == answer and "keyword" in hit["reason"]


def test_words_that_do_frame_a_question_count_for_nothing(ada):
    ada.entry("The kayak is red.")
    query = "Could you remind me what kind of kayak I mentioned in our previous conversation?"
    assert best(ada, query)["scoreParts"]["coverage"] == best(ada, "kayak")["scoreParts"]["coverage"]


@pytest.mark.parametrize(
    ("speaker", "answer", "query"),
    [
        ("model", "The model is MiniLM.", "Which model do we use?"),
        ("support", "Support ends in June.", "When do we lose support for it?"),
        ("Mark", "The pass mark is 60.", "what is the mark to pass"),
        ("Will", "We launch on Monday.", "Will we launch soon?"),
        ("May", "We launched on the ninth.", "What did we launch in May?"),
    ],
)
def test_a_role_or_a_common_word_is_not_a_speakers_name(ada, speaker, answer, query):
    ada.chat("chat", f"{speaker}: Hello, we use this a lot.", "Sam: Hello.")
    ada.entry(answer)
    hit = best(ada, query)
    assert (hit["text"][: len(answer)], hit["scoreParts"]["timesSpeaker"]) == (answer, 1)


@pytest.mark.parametrize("speaker", ["alice", "Alice", "Will", unicodedata.normalize("NFD", "Zoë")])
def test_a_speaker_is_still_known_by_name(ada, speaker):
    ada.chat("one", f"{speaker}: I bought a canoe.")
    ada.chat("two", "Sam: I bought a kayak.")
    for name in (speaker, speaker.lower(), unicodedata.normalize("NFC", speaker)):
        assert favoured(ada, f"what did {name} buy") == {"one": True, "two": False}


def test_a_query_can_name_two_speakers(ada):
    for speaker in ("Mira", "Sam", "Priya"):
        ada.chat(speaker, f"{speaker}: I bought a kayak.")
    assert favoured(ada, "What did Mira and Sam buy?") == {"Mira": True, "Sam": True, "Priya": False}


def test_a_first_name_stands_for_a_full_one_unless_another_surname_follows(ada):
    ada.chat("one", "Mira Okafor: I bought a canoe.")
    ada.chat("two", "Sam: I bought a kayak.")
    for query in ("What did Mira buy?", "Mira's canoe", "What did Mira Okafor buy?"):
        assert favoured(ada, query) == {"one": True, "two": False}, query
    assert favoured(ada, "What did Mira Lindqvist buy?") == {"one": True, "two": True}


def test_the_first_word_of_a_speakers_name_is_not_a_name_for_opening_a_query(ada):
    ada.chat("one", "Release Bot: The build has passed.")
    ada.chat("two", "Sam: The release date is in June.")
    for query in ("Release date?", "what is the release date"):
        assert favoured(ada, query) == {"one": True, "two": True}, query
    assert favoured(ada, "What did Release Bot say about the build?") == {"one": True, "two": False}


def test_a_name_that_is_a_stop_word_is_found(ada):
    will = ada.fact("Will", "role", "designer")
    ada.fact("Dana", "role", "tester")
    ada.entry("We will see who is right.")
    for query in ("who is Will", "who is will", "What does Will do?"):
        assert (best(ada, query)["id"], best(ada, query)["relevant"]) == (will["id"], True)


def test_what_only_the_path_says_is_searched(ada):
    acme = ada.note("clients/Acme/overview.md", "# Overview\n\nThe contract renews in March.")
    ada.note("clients/Globex/overview.md", "# Overview\n\nThe contract renews in October.")
    chat = ada.chat("calls/initech-kickoff", "Sam: We start on Monday.", "Mira: Good.")
    assert best(ada, "When does the Acme contract renew?")["id"] == acme["id"]
    for query in ("Acme", '"clients/Acme"'):
        assert [hit["id"] for hit in ada.word_hits(query)] == [acme["id"]]
    assert ada.word_hits("Acme/overview.md")[0]["id"] == acme["id"]
    assert [hit["noteId"] for hit in ada.word_hits("initech")] == [chat["id"]]


@pytest.mark.parametrize("query", ["what happened on 2026-07-25?", "25 July 2026", "What did we do on July 25, 2026?"])
def test_a_day_is_found_by_its_date_alone(ada, query):
    day = ada.entry("The boiler was serviced.", at="2026-07-25")
    ada.entry("Something happened that we had to do.", at="2026-07-26")
    assert (best(ada, query)["id"], best(ada, query)["relevant"]) == (day["id"], True)


def test_a_fact_is_found_by_its_date_and_an_empty_day_is_not_relevant(ada):
    fact = ada.fact("boiler", "state", "serviced", at="2026-07-25")
    ada.entry("The gutters were cleared.", at="2026-07-27")
    assert best(ada, "what happened on 2026-07-25?")["id"] == fact["id"]
    assert not best(ada, "what happened on 2026-07-23?")["relevant"]


def test_why_a_value_ended_is_the_current_word_on_it(ada):
    ada.fact("Mira", "gym", "PureMotion", at="2026-01-01")
    why = "She cancelled because of a knee injury."
    ending = ada.call("remember", subject="Mira", predicate="gym", ended=True, statement=why, at="2026-03-01")
    for hits in (ada.hits("Mira's gym"), ada.word_hits("knee"), ada.call("get_context")["facts"]):
        assert [(hit["id"], hit["statement"], hit["ended"]) for hit in hits] == [(ending["id"], why, True)]
    assert ada.call("retrieve_memory", subject="Mira")["facts"] == []
    assert "PureMotion" in ada.hits("Mira's gym", as_of="2026-02-01")[0]["text"]
    ada.fact("Mira", "gym", "Aqua Club", at="2026-05-01")
    assert ada.word_hits("knee") == []
