"""When search by meaning is available, and how a reply reports text that is not yet embedded."""

from contextlib import closing

from tests.support.client import ids
from tests.support.console import Console
from tests.support.deployment import eventually


def test_a_small_write_is_found_by_meaning_as_soon_as_it_returns(ada):
    ada.entry("The invoices go out on Mondays.")
    saved = ada.entry("Our puppy chewed through the sofa.")
    reply = ada.search("dog destroyed furniture", top_k=1)
    assert saved["indexed"] is True
    assert ids(reply["hits"]) == [saved["id"]]
    assert reply["index"] == {"stale": False}
    assert ada.call("memory_status")["semantic"] is True


def test_a_large_write_is_finished_in_the_background(ada):
    saved = ada.chat("long", *(f"Sam: Parcel {n} was delivered." for n in range(100)), "Sam: My puppy is sick.")
    assert saved["indexed"] is False
    eventually(lambda: not ada.call("memory_status")["index"]["stale"])
    assert "puppy" in ada.hits("unwell dog", top_k=1)[0]["text"]


def test_with_no_model_search_refuses_and_points_to_words(deployment):
    with deployment.serve(embedding="none") as service:
        ada = service.agent()
        assert ada.entry("The kayak is in the shed.")["indexed"] is False
        reply = ada.search("kayak")
        assert (reply["ok"], reply["error"], reply["hits"]) == (False, "semantic-unavailable", [])
        assert "search_text" in reply["message"] and "get_context" in reply["message"]
        console = Console(service, ada.key)
        with closing(console.http):
            page = console.get("/console/memories", q="kayak")
        assert "this search went by words" in page.words and "in the shed" in page.words
        assert ada.call("memory_status")["semantic"] is False
        assert len(ada.word_hits("kayak")) == 1


def test_a_model_that_cannot_load_is_named_and_loses_no_write(deployment, tmp_path):
    with deployment.serve(embedding_model=tmp_path) as service:
        ada = service.agent()
        ada.entry("The kayak is in the shed.")
        assert ada.search("kayak")["error"] == "semantic-unavailable"
        assert "tokenizer.json" in ada.call("memory_status")["message"]
        assert len(ada.word_hits("kayak")) == 1


def test_search_says_rebuilding_until_the_first_index_is_complete(deployment):
    with deployment.serve(embedding="none") as service:
        service.agent().entry("Our puppy chewed through the sofa.")
    deployment.sql("ALTER TABLE memory_private.pending_embeddings ALTER due_at SET DEFAULT 'infinity'")
    with deployment.serve() as service:
        ada = service.agent()
        assert ada.search("dog")["error"] == "semantic-rebuilding"
        assert ada.call("memory_status")["rebuild"] == {"model": "Xenova/all-MiniLM-L6-v2", "done": 0, "total": 1}
        deployment.sql("UPDATE memory_private.pending_embeddings SET due_at = now()")
        eventually(lambda: ada.call("memory_status")["semantic"])
        assert len(ada.hits("dog")) == 1


def test_what_awaits_embedding_is_counted_and_found_by_its_words(deployment):
    with deployment.serve() as service, deployment.serve(embedding="none") as modelless:
        deployment.sql("ALTER TABLE memory_private.pending_embeddings ALTER due_at SET DEFAULT 'infinity'")
        saved = modelless.agent("project:a").entry("The zeppelin leaves at noon.")
        reader = service.agent("project:a", reads=["*"])
        reply = reader.search("zeppelin")
        assert reply["index"] == {"stale": True, "pending": 1}
        assert ids(reply["hits"]) == [saved["id"]]
        assert "\nIndex stale" in reader.search("zeppelin", format="text")["text"]
        assert reader.search("zeppelin", scope="project:b")["index"] == {"stale": False}
