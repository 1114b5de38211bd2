"""What a writer called lasting stays so, however its next value or wording is saved."""

FACT = {"subject": "staging", "predicate": "port"}


def said_lasting(agent, words):
    (hit,) = agent.word_hits(words)
    return agent.call("inspect_memory", id=hit["id"]).get("markedLasting")


def imported(agent, **arguments):
    record = {"operation": "remember", "arguments": arguments, "origin": "settings.csv"}
    return agent.call("import_records", records=[record])["results"][0]["outcome"]


def test_by_an_import(ada):
    ada.fact("staging", "port", "8080", lasting=True)
    assert imported(ada, **FACT, object="9090") == "updated"
    assert said_lasting(ada, "staging") is True
    imported(ada, **FACT, object="7070", lasting=False)
    assert said_lasting(ada, "staging") is False

    imported(ada, statement="The disk was full on Tuesday.", lasting=True)
    assert imported(ada, statement="The disk was full on Wednesday.") == "updated"
    assert said_lasting(ada, "disk") is True


def test_by_going_back_to_a_replaced_value(ada, bob):
    ada.fact("staging", "port", "8080", lasting=True)
    newer = bob.fact("staging", "port", "9090", lasting=False)
    ada.call("settle_conflict", id=newer["id"], keep="replaced")
    assert said_lasting(ada, "staging") is True


def test_by_accepting_a_proposal(ada, bob):
    ada.fact("staging", "port", "8080", lasting=True, pinned=True)
    proposal = bob.fact("staging", "port", "9090")
    ada.call("settle_conflict", id=proposal["id"], keep="proposed")
    assert said_lasting(ada, "staging") is True
