"""A corrected memory is marked, and its corrections are listed before it."""

from tests.support.client import ids


def test_a_correction_is_found_through_the_entry_that_it_replaced(ada, bob):
    ada.entry("The lobby has a new carpet.")
    wrong = ada.entry("The standup is at nine in the lobby.", at="2026-03-01")
    right = bob.entry("Make that half past ten, upstairs.", replaces=wrong["id"], at="2026-03-02T08:00:00Z")
    reply = ada.search("when is the standup", top_k=1)
    assert ids(reply["hits"]) == [right["id"]]
    assert reply["relevance"]["relevant"] is True

    correction, corrected = ada.hits("when is the standup", top_k=2, include_history=True, ranked_by="score")
    assert (correction["id"], correction["score"]) == (right["id"], corrected["score"])
    assert corrected["replaced"] == {"by": right["id"], "at": "2026-03-02T08:00:00Z", "source": bob.name}
    assert corrected["historical"] is True


def test_a_chain_names_its_newest_correction_and_lists_it_once(ada):
    first = ada.entry("The standup is at nine.")
    second = ada.entry("The standup is at ten.", replaces=first["id"])
    third = ada.entry("The standup is at eleven.", replaces=second["id"])
    assert ids(ada.hits("standup")) == [third["id"]]
    newest, *older = ada.hits("standup at nine", include_history=True)
    assert newest["id"] == third["id"]
    assert [hit["replaced"]["by"] for hit in older] == [third["id"]] * 2


def test_a_corrected_document_stays_current_with_all_its_corrections_before_it(ada):
    note = ada.note("standup.md", "The standup is at nine in the lobby.")
    first = ada.entry("Make that half past ten.", replaces=note["id"])
    second = ada.entry("We moved upstairs.", replaces=note["id"])
    *corrections, hit = ada.hits("when is the standup", ranked_by="score")
    assert set(ids(corrections)) == {first["id"], second["id"]}
    assert (hit["id"], hit["replaced"]["by"], hit.get("historical")) == (note["id"], second["id"], None)


def test_a_correction_moves_up_only_as_far_as_it_must(ada):
    newest = ada.entry("The standup was short.", at="2026-05-01")
    note = ada.note("standup.md", "The standup is at nine.", session_date="2026-04-01")
    between = ada.entry("The standup was long.", at="2026-03-01")
    correction = ada.entry("Make that ten.", replaces=note["id"], at="2026-02-01")
    assert ids(ada.hits("standup")) == ids([newest, correction, note, between])


def test_a_corrected_turn_marks_its_hit_and_never_comes_as_mere_context(ada):
    ada.chat("trip", "Mira: The ferry leaves at nine.", "Sam: Bring the zeppelin.")
    turn = ada.hits("when does the ferry leave", top_k=1)[0]["id"]
    correction = ada.entry("Make that ten.", replaces=turn, at="2026-03-15")
    first, second = ada.hits("when does the ferry leave")
    assert first["id"] == second["replaced"]["by"] == correction["id"]
    assert "nine" not in ada.hits("zeppelin", top_k=1)[0]["text"]


def test_before_its_correction_an_entry_stood_unmarked(ada):
    wrong = ada.entry("The standup is at nine.", at="2026-03-01")
    ada.entry("The standup is at ten.", replaces=wrong["id"], at="2026-03-05")
    (hit,) = ada.hits("standup", as_of="2026-03-04")
    assert (hit["id"], hit.get("replaced"), hit.get("historical")) == (wrong["id"], None, None)


def test_a_correction_that_a_filter_excludes_is_neither_shown_nor_named_but_the_hit_is_marked(ada, bob):
    note = ada.note("standup.md", "The standup is at nine.", session_date="2026-03-01", metadata={"team": "web"})
    fix = bob.entry("Make that ten.", replaces=note["id"], at="2026-04-01", metadata={"team": "hr"})
    excluding = ({"where": {"team": "web"}}, {"writer": ada.name}, {"until": "2026-03-15"}, {"kind": "document"})
    for operation in ("search_memory", "search_text"):
        assert ada.call(operation, query="standup", since="2026-01-01")["hits"][-1]["replaced"]["by"] == fix["id"]
        for filters in excluding:
            reply = ada.send(operation, query="standup", **filters).text
            assert note["id"] in reply and fix["id"] not in reply, (operation, filters)
            assert ada.call(operation, query="standup", **filters)["hits"][0]["corrected"] is True
        assert "corrected" not in ada.call(operation, query="standup")["hits"][-1]
        assert "corrected" not in ada.call(operation, query="standup", as_of="2026-03-15")["hits"][0]


def test_a_fact_that_is_corrected_in_part_says_so_when_it_is_looked_up(ada):
    fact = ada.fact("shop", "open", "Monday to Saturday", at="2026-01-01")["id"]
    fix = ada.entry("The shop is shut on Wednesdays.")["id"]
    ada.call("relate_memories", id=fix, other=fact, relation="corrects")
    assert ada.call("retrieve_memory", subject="shop")["facts"][0]["correctedBy"] == [fix]
    assert "correctedBy" not in ada.call("retrieve_memory", subject="shop", as_of="2026-02-01")["facts"][0]


def test_a_turn_whose_correction_a_filter_excludes_is_marked_in_a_briefing_in_text_and_in_sql(service, ada):
    ada.chat("run/1", "user: I live in Leeds.")
    (turn,) = ada.hits("Leeds")
    ada.entry("Lives in York.", replaces=turn["id"])
    for asked in ({}, {"query": "where do I live"}):
        briefing = ada.call("get_context", path_prefix="run/", format="text", **asked)["text"]
        assert "corrected by a memory that the filters leave out" in briefing and "York" not in briefing
    found = service.deployment.sql(
        f"""SELECT text, replaced_by FROM memory.search('Leeds', '{ada.scope}', '{{"path_prefix": "run/"}}')"""
    )
    assert found == [("[corrected by a memory that the filters leave out]\nI live in Leeds.", None)]
