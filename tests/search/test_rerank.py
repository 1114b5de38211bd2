"""The optional reranker. Its model here goes by single words, which are in support/word_reranker.py."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psycopg
import pytest

from tests.support.client import ids
from tests.support.deployment import eventually

QUERY = "Where is the kayak stored?"
READS = pytest.mark.parametrize("operation", ["search_memory", "get_context"])


@pytest.fixture(scope="module")
def service(migrated_database):
    """Not the shared one, so that its searches can be held between their halves."""
    with migrated_database() as deployment, deployment.serve() as running:
        deployment.sql(
            """ALTER FUNCTION memory_private.with_logits RENAME TO with_logits_at_once;
               CREATE FUNCTION memory_private.with_logits(jsonb, jsonb, jsonb) RETURNS jsonb LANGUAGE sql AS
               'SELECT pg_advisory_xact_lock_shared(1); SELECT memory_private.with_logits_at_once($1, $2, $3)'"""
        )
        yield running


@contextmanager
def held_once_read(service, call):
    """The block runs after the model has read the matches, and before they are presented."""
    waiting = "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'advisory' AND datname = current_database()"
    with ThreadPoolExecutor() as pool, psycopg.connect(service.deployment.url) as gate:
        gate.execute("SELECT pg_advisory_lock(1)")
        answer = pool.submit(call)
        eventually(lambda: answer.done() or service.deployment.sql(waiting))
        yield answer


def two_notes(agent, word="certainly"):
    """The one that ranks first by itself, and the one with the word."""
    plain = agent.note("plain.md", "The kayak is stored in the shed.")
    marked = agent.note("marked.md", f"We {word} put the kayak up in the loft.")
    return [plain["id"], marked["id"]]


def read(agent, operation, **arguments):
    order = {"ranked_by": "score"} if operation == "search_memory" else {}
    return agent.call(operation, query=QUERY, **order, **arguments)


def found(reply):
    return ids(reply["hits"] if "hits" in reply else reply["memories"])


def assert_answered_without(agent, operation, reason):
    reply = read(agent, operation)
    assert reply["rerank"] == {"state": "failed", "reason": reason}
    assert found(reply) and reply | {"rerank": {"state": "off"}} == read(agent, operation, rerank=False)
    assert f"\nNot reranked: {reason}." in read(agent, operation, format="text")["text"]


@READS
def test_it_reorders_the_matches_unless_a_search_skips_it(rita, ada, operation):
    plain, marked = two_notes(rita)
    reranked, skipped = read(rita, operation), read(rita, operation, rerank=False)
    assert (found(reranked), reranked["rerank"]) == ([marked, plain], {"state": "ok"})
    assert (found(skipped), skipped.pop("rerank")) == ([plain, marked], {"state": "off"})
    assert skipped == read(ada, operation), "with no reranker configured, a reply does not mention one"
    assert "rerank" not in read(rita, operation, format="text")["text"]


def test_its_part_is_added_to_the_score_and_shown_only_by_explain(rita):
    _, marked = two_notes(rita)
    before, after = (
        next(hit for hit in rita.hits(QUERY, explain=True, rerank=rerank) if hit["id"] == marked)
        for rerank in (False, True)
    )
    assert after["scoreParts"]["rerank"] > 0
    assert after["score"] == pytest.approx(before["score"] + after["scoreParts"]["rerank"], abs=0.02)
    assert not any("scoreParts" in hit for hit in rita.hits(QUERY))


@pytest.mark.parametrize(
    ("before", "is_read"), [("Sam: Hello. Is it certainly dry?", True), ("Sam: Certainly. Is it dry?", False)]
)
def test_a_turn_is_read_after_the_question_that_it_answers_and_with_no_name(rita, before, is_read):
    rita.chat("chat", before, "Certainly: The kayak is stored in the loft.")
    with_it, without = (
        rita.hits(QUERY, explain=True, rerank=rerank)[0]["turns"][1]["score"] for rerank in (True, False)
    )
    assert (with_it > without) is is_read


def test_a_section_is_read_with_its_headings(rita):
    rita.note("boats.md", "# Certainly\n\n## Boats\n\nThe kayak is in the shed.")
    assert rita.hits(QUERY, explain=True)[0]["scoreParts"]["rerank"] > 0


def test_it_weighs_in_the_verdict_only_on_chat(rita):
    rita.entry("We certainly paddled around the lake.")
    assert not rita.search("Is the bridge closed?")["relevance"]["relevant"]
    rita.chat("chat", "Sam: We certainly paddled around the lake.")
    assert rita.search("Is the bridge closed?")["relevance"]["relevant"]


def test_a_correction_still_leads_what_the_model_prefers(rita):
    wrong = rita.entry("The kayak is certainly stored in the loft.")["id"]
    right = rita.entry("It went to the boathouse.", replaces=wrong)["id"]
    assert found(read(rita, "search_memory")) == [right]


def test_a_search_that_finds_nothing_and_a_briefing_with_no_query_need_no_model(rita):
    reply = rita.search(QUERY)
    assert (reply["hits"], reply["relevance"]["relevant"], reply["rerank"]) == ([], False, {"state": "ok"})
    assert "rerank" not in rita.call("get_context")


def test_the_model_is_not_given_what_the_search_may_not_see(rita, reranking, scope):
    two_notes(rita)
    rita.call("retire_memory", id=rita.entry("The kayak had a crash.")["id"])
    rita.note("plain.md", "The kayak is stored where it cannot crash.")
    rita.note("plain.md", "The kayak is stored in the shed again.")
    rita.within(f"{scope}-private").entry("The kayak is stored after its crash.")
    assert reranking.agent(scope).search(QUERY, scope="*")["rerank"] == {"state": "ok"}
    assert rita.search(QUERY, scope="*")["rerank"]["state"] == "failed"


@pytest.mark.parametrize("removal", ["erase_memory", "retire_memory"])
def test_what_is_removed_while_the_model_reads_is_not_returned(rita, service, removal):
    plain, marked = two_notes(rita)
    with held_once_read(service, lambda: rita.search(QUERY)) as answer:
        rita.call(removal, id=marked)
    assert found(answer.result()) == [plain]
    assert "loft" not in json.dumps(answer.result())


def test_a_right_that_is_lost_while_the_model_reads_is_not_used(rita, reranking, service, scope):
    two_notes(rita)
    reader = reranking.agent(scope, reads=[scope])
    with held_once_read(service, lambda: reader.send("search_memory", query=QUERY)) as answer:
        service.deployment.run("agent", "revoke", reader.name)
    assert answer.result().status_code in (401, 403)
    assert "loft" not in answer.result().text


@READS
@pytest.mark.parametrize("word", ["crash", "garble"])
def test_when_the_model_fails_the_search_answers_without_it(rita, reranking, word_reranker, operation, word):
    _, marked = two_notes(rita, word)
    assert_answered_without(rita, operation, "the model failed")
    assert rita.call("memory_status")["reranker"]["message"] == "The last search was not reranked: the model failed."
    assert "loft" not in reranking.output()

    rita.call("erase_memory", id=marked)
    assert read(rita, operation)["rerank"] == {"state": "ok"}
    assert rita.call("memory_status")["reranker"] == {"model": str(word_reranker), "loaded": True}


def test_an_english_model_is_not_asked_about_another_script(rita):
    rita.chat("chat", "Sam: Certainly, каяк стоит в сарае.")
    assert rita.search("Где стоит каяк?")["rerank"] == {"state": "failed", "reason": "it reads only English"}
    assert rita.search("Who wrote the word каяк?")["rerank"] == {"state": "ok"}


def test_a_slow_model_is_not_waited_for_and_gathers_no_backlog(service, word_reranker, scope):
    with service.deployment.serve(rerank_model=word_reranker, rerank_timeout=0.01) as stalling:
        try:
            agent = stalling.agent(scope)
            two_notes(agent, "stall")
            assert_answered_without(agent, "search_memory", "it took over 0.01 s")
            assert any(agent.search(QUERY)["rerank"]["reason"] == "it is busy" for _ in range(1000))
            assert_answered_without(agent, "get_context", "it is busy")
        finally:
            stalling.process.kill()  # It would wait for the stalled thread.


def test_a_model_that_cannot_load_is_named_and_stops_no_search(service, scope, tmp_path):
    with service.deployment.serve(rerank_model=tmp_path) as broken:
        agent = broken.agent(scope)
        two_notes(agent)
        assert_answered_without(agent, "search_memory", "it could not be loaded")
        status = agent.call("memory_status")["reranker"]
    assert status["loaded"] is False
    assert "no tokenizer.json" in status["message"] and "PGRECALL_RERANK_MODEL" in status["message"]


def test_a_briefing_by_words_alone_is_reranked_too(deployment, word_reranker):
    with deployment.serve(embedding="none", rerank_model=word_reranker) as modelless:
        agent = modelless.agent()
        plain, marked = two_notes(agent)
        reply = read(agent, "get_context")
    assert (reply["retrieval"], found(reply)) == ("keyword", [marked, plain])


def test_the_search_command_uses_it_and_says_when_it_could_not(rita, service, word_reranker, scope):
    def search(*flags):
        return service.deployment.run("search", QUERY, "--scope", scope, *flags, rerank_model=word_reranker).stdout

    two_notes(rita, "crash")
    assert "Not reranked: the model failed." in search()
    assert "Not reranked" not in search("--no-rerank")
