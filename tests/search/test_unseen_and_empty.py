"""What a verdict says of the scopes read: the words that they lack, and whether they are empty."""

import pytest

SEARCHES = ["search_memory", "search_text"]


def unseen(agent, query, **arguments):
    return agent.search(query, **arguments)["relevance"].get("unseen", [])


def test_unseen_words_are_content_words_as_written(ada):
    ada.entry("The kayaks are stored at the café, says github. See ERR_42. 東京に行きます")
    ada.chat("chat", "Mira: Hello.", "Ann Lee: Hello.")
    for query, words in {
        "Where is the kayak stored?": [],
        "What kind of Canoes would Zoë's cafe store, and which Canoes?": ["Canoes", "Zoë"],
        "Could you tell me what Mira stored on GitHub last March?": [],
        "the mira kayak": [],
        "Ann Lee Mira": [],
        "ERR_42 or ERR_43, in C++ (v1.2.3)?": ["ERR_43", "C++", "v1.2.3"],
        "Doesn't the IT desk store it?": ["IT", "desk"],
        "東京へ 大阪": ["大阪"],
    }.items():
        assert unseen(ada, query) == words, query
    assert len(unseen(ada, " ".join(f"word{number}" for number in range(200)))) == 10
    assert "No memory has the words: Canoes\n" in ada.search("stored Canoes", format="text")["text"]


def test_only_what_the_read_could_see_counts_as_seen(ada, bob):
    ada.within(f"{ada.scope}-private").entry("The zeppelin has landed.")
    ada.fact("Mira", "storage", "shed", at="2026-01-01")
    ada.fact("Mira", "storage", "garage", at="2026-03-01")
    ada.call("erase_memory", id=ada.entry("The password is swordfish.")["id"])
    ada.call("retire_memory", id=ada.entry("The canoe is green.")["id"])
    query = "zeppelin shed garage swordfish canoe"
    assert unseen(bob, query, scope="*") == ["zeppelin", "swordfish", "canoe"]
    assert unseen(bob, query, as_of="2026-02-01") == ["zeppelin", "garage", "swordfish", "canoe"]


@pytest.mark.parametrize("operation", SEARCHES)
def test_an_empty_scope_says_so_and_names_the_nearest_that_may_be_read(service, ada, scope, operation):
    def message(agent, named):
        reply = agent.call(operation, query="kayak", scope=named)
        return reply.get("relevance", {}).get("message", "").partition(" Nothing")[0]

    for slug in ("billing", "website", "websites-old", "mobile", "webstie-secret"):
        ada.within(f"{scope}-{slug}").entry("The kayak is red.")
    ada.call("erase_memory", id=ada.within(f"{scope}-webstie2").entry("Gone.")["id"])
    typo, meant = f"{scope}-webstie", f"{scope}-website"
    reader = service.agent(reads=[typo, f"{typo}2", f"{meant}*", f"{scope}-mobile", f"{scope}-billing"])

    said = message(reader, typo)
    assert said.startswith(f"The scope {typo} is empty. There is memory in {meant}, {meant}s-old, ")
    assert said.count(scope) == 4 and "secret" not in said and f"{typo}2" not in said
    assert message(reader, f"{meant},{typo}").startswith(f"The scope {typo} is empty.")
    assert message(reader, meant) == message(reader, "*") == ""
    loner = service.agent(reads=[typo])
    assert message(loner, typo) == f"The scope {typo} is empty."
    assert message(loner, "*") == "Every scope that you may read is empty."
    assert "is empty" in loner.call(operation, query="kayak", scope=typo, format="text")["text"]


def test_a_scope_that_holds_only_history_is_not_called_empty(ada):
    ada.entry("The kayak is on loan.", at="2026-01-01", expires_at="2026-02-01")
    for operation in ("search_memory", "search_text", "get_context"):
        assert "is empty" not in ada.send(operation, query="kayak").text
