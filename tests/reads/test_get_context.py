import json
import re

import pytest

from pgrecall.text.tokens import count_tokens
from tests.currency.reading import compared
from tests.support.client import ids, texts

THINGS = "anchor boiler compass drill easel fuse grill hose iron jack kiln ladder mast net oven pump radio saw till urn"


def test_a_query_gets_matching_facts_and_notes(ada):
    ada.fact("Mira", "kayak_storage", "garage")
    ada.fact("invoice", "due", "Monday")
    ada.entry("The kayak needs a new paddle.")
    reply = ada.call("get_context", query="where is the kayak stored?")
    assert [fact["object"] for fact in reply["facts"]] == ["garage"]
    assert texts(reply["memories"]) == ["The kayak needs a new paddle."]
    assert (reply["retrieval"], reply["relevance"]["relevant"], reply["truncated"]) == ("hybrid", True, False)


def test_no_query_gets_current_facts_and_the_newest_entries_within_the_budget(ada):
    ada.fact("Mira", "city", "Graz")
    ada.fact("Mira", "city", "Porto")
    for day in range(1, 21):
        ada.entry(f"Entry {day}.", at=f"2026-03-{day:02}")
    response = ada.send("get_context", max_tokens=400)
    reply = response.json()
    assert count_tokens(response.text) <= 400
    assert (texts(reply["facts"]), texts(reply["memories"])[:2]) == (["Mira — city: Porto"], ["Entry 20.", "Entry 19."])
    assert (reply["retrieval"], reply["truncated"]) == ("facts", True)
    assert len(ada.call("get_context", include_history=True)["facts"]) == 2


def test_with_no_model_it_answers_by_words(deployment):
    with deployment.serve(embedding="none") as service:
        ada = service.agent()
        ada.entry("The kayak needs a new paddle.")
        reply = ada.call("get_context", query="kayak paddle")
        assert (reply["retrieval"], len(reply["memories"]), reply["relevance"]["relevant"]) == ("keyword", 1, True)
        assert ada.call("get_context", query="pizza")["relevance"]["relevant"] is False


def rules(ada, things, **arguments):
    for thing in things.split():
        ada.entry(f"Never touch the {thing} without asking.", **arguments)


def within(client, max_tokens, **arguments):
    response = client.send("get_context", max_tokens=max_tokens, **arguments)
    assert response.status_code == 200 and count_tokens(response.text) <= max_tokens
    return response.json()


@pytest.mark.parametrize("query", [None, "Where is the kayak?", "When may we deploy?"])
def test_what_is_lasting_follows_the_pins_and_is_said_once(ada, query):
    rule = ada.entry("Never deploy on a Friday.", at="2020-01-01", lasting=True)["id"]
    pin = ada.entry("Tea is at five.", at="2020-01-01", pinned=True, lasting=True)["id"]
    ada.entry("The kayak is in the shed, and we may deploy it.", lasting=False)
    memories = ada.call("get_context", query=query)["memories"]
    assert ids(memories)[:2] == [pin, rule] and memories[1]["lasting"] and len(memories) == 3
    text = ada.call("get_context", query=query, format="text")["text"]
    places = [
        text.index(words) for words in ("standing rules", "Tea", "Friday", "query:" if query else "lately:", "shed")
    ]
    assert places == sorted(places) and text.count("Friday") == 1


@pytest.mark.parametrize("pinned", [False, True])
@pytest.mark.parametrize("format", ["json", "text"])
def test_many_rules_leave_room_for_the_answer(ada, pinned, format):
    ada.entry("The kayak is in the shed.", lasting=False)
    rules(ada, THINGS, pinned=pinned, lasting=not pinned)
    reply = json.dumps(within(ada, 1000, query="Where is the kayak?", format=format))
    assert "in the shed" in reply and reply.count("Never touch") >= (9 if pinned else 12)


def test_of_too_many_rules_those_near_the_query_stay(ada):
    allergy = ada.entry("Mira is allergic to peanuts.", at="2020-01-01", lasting=True)["id"]
    rules(ada, THINGS, lasting=True)
    ada.entry("The nut roast with cashews and almonds is on the menu.", lasting=False)
    first = within(ada, 400, query="the nut roast with cashews and almonds")["memories"][0]
    assert (first["id"], first["reason"]) == (allergy, "lasting")


def test_a_session_is_outlined_by_what_was_asked_and_how_it_ended(ada):
    ada.chat(
        "chat",
        "user: hi",
        "assistant: Hello.",
        "user: Why does the export time out on large accounts?",
        "assistant: It loads each invoice with a query of its own.",
        "user: try batching them",
        "assistant: Looking at the loop.",
        "assistant: Batched.\n```python\nload(invoices)\n```\nThe CSV test is still red. " + "More detail. " * 100,
        "user: great, thanks!",
        "assistant: You are welcome. Let me know if there is anything else that I can do for you.",
    )
    (hit,) = ada.call("get_context")["memories"]
    assert re.fullmatch(
        r"\[.*\]\nuser: Why does the export time out on large accounts\?\n…\nuser: try batching them\n…\n"
        r"assistant: Batched\. … The CSV test is still red\. .{200,260}…",
        hit["text"],
    )


def test_the_last_three_sessions_obey_the_filters_and_the_rights(service, ada, scope):
    for day in range(1, 6):
        turns = [{"speaker": "user", "text": f"What happened to order {day}?", "at": f"2026-03-0{day}T10:00:00Z"}]
        ada.call("save_conversation", path=f"{day % 2}/{day}", turns=turns, metadata={"day": day})

    def days(client=ada, **filters):
        return [int(hit["notePath"][-1]) for hit in client.call("get_context", **filters)["memories"]]

    assert days() == [5, 4, 3]
    assert days(as_of="2026-03-02") == days(path_prefix="", as_of="2026-03-03T09:00:00Z") == [2, 1]
    assert (days(path_prefix="0/"), days(path_prefix="1/", as_of="2026-03-04"), days(where={"day": 1})) == (
        [4, 2],
        [3, 1],
        [1],
    )
    assert days(service.agent(f"{scope}-other"), scope="*") == []


def test_a_scope_of_documents_names_the_latest(ada):
    ada.note("gear.md", "# Gear\n\nThe old list.")
    ada.note("trips.md", "# Trips\n\n" + "We crossed the lake. " * 100)
    ada.note("gear.md", "# Gear\n\nThe kayak is red.")
    memories = ada.call("get_context")["memories"]
    assert [(hit["notePath"], hit["title"]) for hit in memories] == [("gear.md", "Gear"), ("trips.md", "Trips")]
    assert all(len(text) < 100 for text in texts(memories))
    entry = ada.entry("Tea is at five.")["id"]
    assert ids(ada.call("get_context")["memories"]) == [entry]


ALLERGY = "I am severely allergic to peanuts."


@pytest.mark.parametrize("query", [None, "Where is my parcel?", "Who audits our taxes?"])
@pytest.mark.parametrize("format", ["json", "text"])
def test_a_lasting_sentence_is_said_once_beside_its_own_turn(ada, query, format):
    ada.chat("chat", f"user: My parcel did not come today. {ALLERGY}", "assistant: It will come at noon.")
    compared(ada)
    reply = json.dumps(ada.call("get_context", query=query, format=format))
    assert reply.count(ALLERGY) == 1 and (query or reply.index(ALLERGY) < reply.index("My parcel"))


def test_a_turn_and_a_rules_file_are_shown_by_their_sentences(ada):
    ada.chat("chat", f"user: The parcel came at noon today. {ALLERGY}", "assistant: Noted.")
    never, always = "Never commit secrets to the repository.", "Always run the linter before you push."
    ada.note("CLAUDE.md", f"# Rules\n\n- {never}\n- {always}\n")
    ada.entry("The kayak is in the shed.", lasting=False)
    compared(ada)
    hits = {hit["kind"]: hit for hit in ada.call("get_context", query="The kayak is in the shed.")["memories"]}
    assert hits["conversation"]["text"] == f"user: {ALLERGY}" and hits["conversation"]["session_date"]
    assert (
        sorted(hits["document"]["text"].splitlines()) == [always, never] and hits["document"]["notePath"] == "CLAUDE.md"
    )
    assert [hit.get("lasting") for hit in hits.values()] == [True, True, None]
