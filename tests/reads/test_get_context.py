from pgrecall.text.tokens import count_tokens
from tests.support.client import texts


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
