"""A remote embedding model, when it works and when it fails."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.weights import changed_weights
from tests.support.client import Client, ids
from tests.support.deployment import eventually
from tests.support.fake_embeddings import FakeEmbeddings
from tests.support.signals import comes_first, is_relevant

PUPPY = "Our puppy chewed through the sofa."


@pytest.fixture(scope="module")
def shared(migrated_database):
    with FakeEmbeddings() as provider, migrated_database() as deployment:
        prefixes = {"embedding_query_prefix": "query: ", "embedding_passage_prefix": "passage: "}
        with deployment.serve(**provider.settings(), **prefixes, embedding_api_key="sk-secret") as service:
            yield provider, service
            assert not any(word in service.output() for word in ("Unexpected", "sk-secret", "puppy"))


@pytest.fixture
def hasty(shared, ada):
    """The same agent, through a service that soon gives up on the model."""
    with shared[1].deployment.serve(**shared[0].settings(), embedding_timeout=0.2) as service:
        yield Client(service.http, ada.name, ada.key, ada.scope)


@pytest.fixture
def remote(shared):
    yield shared[0]
    shared[0].resume.set()
    shared[0].reset()


@pytest.fixture
def ada(shared, scope):
    agent = shared[1].agent(scope, writes=[scope], erase=True)
    eventually(lambda: agent.call("memory_status")["semantic"])
    return agent


def catches_up(client):
    return eventually(lambda: (status := client.call("memory_status"))["semantic"] and not status["index"]["stale"])


def test_requests_carry_the_key_and_prefixes_and_replies_may_come_in_any_order(remote, ada):
    remote.garbles = lambda data: {"data": data[::-1]}
    assert ada.chat("chat", f"Sam: {PUPPY}", "Sam: Taxes are due.", "Sam: It rains.", at=None)["indexed"] is True
    (hit,) = ada.hits("dog destroyed furniture", top_k=1, explain=True)
    assert hit["id"] == hit["turns"][0]["id"]
    assert {f"passage: {PUPPY}", "query: dog destroyed furniture"} <= set(remote.inputs())
    path, headers, body = remote.requests[-1]
    assert (path, headers["Authorization"]) == ("/v1/embeddings", "Bearer sk-secret")
    assert set(body) == {"model", "input"}
    assert ada.call("memory_status")["dimensions"] == 512


@pytest.mark.parametrize(
    ("fault", "value", "reason"),
    [
        ("fails", lambda body: 503, "HTTP 503"),
        ("fails", lambda body: 401, "API key"),
        ("fails", lambda body: 400, "HTTP 400"),
        ("stalls", lambda text: True, "in time"),
        ("garbles", lambda data: {"error": "busy"}, "promised form"),
        ("garbles", lambda data: {"data": data[1:]}, "promised form"),
        ("garbles", lambda data: b"<html>", "promised form"),
        ("serves", "blue-768", "768 dimensions, not the 512"),
    ],
)
def test_an_outage_loses_nothing(request, remote, ada, fault, value, reason):
    caller = request.getfixturevalue("hasty") if fault == "stalls" else ada
    healthy = getattr(remote, fault)
    setattr(remote, fault, value)
    saved = caller.entry(PUPPY)
    assert saved["indexed"] is False
    assert caller.search("dog")["error"] == "semantic-unavailable"
    context = caller.call("get_context", query="puppy")
    assert (context["retrieval"], ids(context["memories"])) == ("keyword", [saved["id"]])
    status = caller.call("memory_status")
    assert (status["semantic"], status["index"]["pending"]) == (False, 1)
    assert reason in status["message"] and "sk-secret" not in status["message"]

    setattr(remote, fault, healthy)
    remote.resume.set()
    catches_up(ada)
    assert ada.search("dog destroyed furniture")["relevance"]["relevant"] is True


def test_another_model_behind_the_same_name_is_noticed(remote, ada):
    remote.serves = "green-512"
    assert "other vectors" in ada.call("memory_status")["message"]
    assert ada.entry(PUPPY)["indexed"] is False
    assert ada.search("dog")["error"] == "semantic-unavailable"


def test_a_passing_fault_is_retried(remote, ada):
    statuses = iter([429])
    remote.fails = lambda body: next(statuses, None)
    assert ada.entry(PUPPY)["indexed"] is True


def test_batches_shrink_to_what_the_server_takes(remote, ada):
    remote.fails = lambda body: len(body["input"]) > 10 and 413
    ada.chat("chat", *(f"Sam: Parcel {number} arrived." for number in range(150)))
    catches_up(ada)
    assert sum(len(body["input"]) > 10 for _, _, body in remote.requests) <= 8


def test_a_text_that_is_too_long_for_the_server_is_embedded_in_parts(remote, ada):
    remote.fails = lambda body: max(map(len, body["input"])) > 300 and 400
    assert ada.entry(f"{PUPPY} " * 14)["indexed"] is True


def test_one_bad_passage_never_blocks_the_queue(remote, ada):
    remote.fails = lambda body: any("poison" in text for text in body["input"]) and 400
    ada.chat("chat", "Sam: The poison pill.", *(f"Sam: Parcel {n} arrived." for n in range(70)), f"Sam: {PUPPY}")
    eventually(lambda: "refuses 1 passages" in str(ada.call("memory_status").get("warnings")))
    reply = ada.search("dog destroyed furniture", top_k=1)
    assert PUPPY in reply["hits"][0]["text"]
    assert reply["index"] == {"stale": True, "pending": 1}
    assert len(ada.word_hits("poison")) == 1
    ada.call("erase_scope")


def test_a_vector_that_returns_after_its_text_was_erased_is_dropped(remote, ada):
    ada.chat("chat", "Sam: Hello.")
    remote.stalls = lambda text: "puppy" in text
    with ThreadPoolExecutor(1) as threads:
        writing = threads.submit(ada.chat, "chat", f"Sam: {PUPPY}")
        try:
            eventually(remote.stalled.is_set)
            ada.call("erase_memory", id=ada.word_hits("puppy")[0]["id"])
            # This turn takes the erased one's place.
            ada.chat("chat", "Sam: Taxes are due.")
        finally:
            remote.resume.set()
        writing.result()
    catches_up(ada)
    assert ada.search("dog destroyed furniture")["relevance"]["relevant"] is False


def test_a_write_is_indexed_even_if_the_background_indexer_gets_there_first(deployment, provider):
    with deployment.serve(**provider.settings()) as service, ThreadPoolExecutor() as pool:
        provider.stalls = lambda text: "puppy" in text and not provider.stalled.is_set()
        writing = pool.submit(service.agent().entry, PUPPY)
        try:
            eventually(lambda: deployment.sql("SELECT 1 FROM memory_private.embeddings"))
        finally:
            provider.resume.set()
        assert writing.result()["indexed"] is True


def test_azure_gets_its_own_dialect(deployment, provider):
    azure = {**provider.settings(), "embedding_base_url": provider.origin, "embedding_api_version": "2024-10-21"}
    deployment.run("remember", PUPPY, **azure, embedding_api_key="azure-key", embedding_dimensions=512)
    path, headers, body = provider.requests[-1]
    assert path == "/openai/deployments/blue-512/embeddings?api-version=2024-10-21"
    assert (headers["api-key"], body["dimensions"], body["input"]) == ("azure-key", 512, [PUPPY])


def test_the_verdict_allows_for_a_language_whose_texts_all_lie_close(shared, remote, ada):
    for note in (
        "Die Schlüssel für das Boot liegen auf dem obersten Regal.",
        "Die Besprechung zum Haushalt wurde auf Donnerstag verschoben.",
        "Großmutter bäckt sonntags immer Kuchen mit Pflaumen.",
        "Der Datenbankserver wird jede Nacht neu gestartet.",
        "Unser Zug nach München fährt um sieben Uhr ab.",
    ):
        ada.entry(note)
    off_topic = "Warum können Vögel fliegen?"
    assert is_relevant(ada, "Wo liegen die Schlüssel?") and not is_relevant(ada, off_topic)
    with changed_weights(shared[1].deployment.url, {"most_language_shift": 0}):
        assert is_relevant(ada, off_topic)


def test_that_allowance_is_bounded_in_a_scope_of_one_subject(shared, remote, ada):
    for drink in ("espresso", "latte", "mocha", "cappuccino", "cortado"):
        ada.entry(f"The coffee shop serves {drink}.")
    assert is_relevant(ada, "café menu")
    with changed_weights(shared[1].deployment.url, {"most_language_shift": 10}):
        assert not is_relevant(ada, "café menu")


def test_outside_english_a_shared_word_counts_for_more(shared, remote, ada):
    ada.entry("Бюджет, ремонт, офис, 2026 год, план, гараж, 15 вёсел, фонарь, шкаф, ключи.")
    ada.entry("Где сейчас лежит карта?")
    query = "Ну куда же делись наши ключи?"
    assert comes_first("гараж", ada, query)
    with changed_weights(shared[1].deployment.url, {"other_language_coverage": 1}):
        assert not comes_first("гараж", ada, query)
