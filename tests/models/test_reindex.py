"""Switching models, and the relevance threshold under each."""

import json

import pytest

from tests.support.client import ids
from tests.support.deployment import eventually

PUPPY = "Our puppy chewed through the sofa."


def switch_to(provider, model):
    return ["reindex", "--model", model, "--base-url", f"{provider.origin}/v1"]


def finds_puppy(client):
    return PUPPY in client.hits("dog destroyed furniture", top_k=1)[0]["text"]


def test_a_switch_under_writes_resumes_after_a_kill_and_search_answers_throughout(deployment, provider):
    with deployment.serve(embedding_api_key="for-another-server") as service:
        ada = service.agent()
        ada.entry(PUPPY)
        ada.chat("chat", *(f"Sam: Parcel {number} arrived." for number in range(400)))
        provider.stalls = lambda text: "Parcel 300" in text
        with deployment.in_background(*switch_to(provider, "blue-1024")) as (killed, _):
            eventually(provider.stalled.is_set)
            eventually(lambda: ada.call("memory_status")["rebuild"]["done"])
            killed.kill()

        during = ada.entry("The zeppelin leaves at noon.")
        status = ada.call("memory_status")
        assert (during["indexed"], status["semantic"], status["dimensions"]) == (True, True, 384)
        assert 0 < status["rebuild"]["done"] < status["rebuild"]["total"] == 402
        assert finds_puppy(ada)

        provider.resume.set()
        deployment.sql("UPDATE memory_private.pending_embeddings SET due_at = now()")  # The dead claims lapse.
        with deployment.in_background("reindex") as (resumed, output):
            while resumed.poll() is None:
                ada.chat("live", "Sam: Another parcel arrived.", at=None)
                assert finds_puppy(ada)
            assert resumed.poll() == 0, output()

        eventually(lambda: not ada.call("memory_status")["index"]["stale"])
        status = ada.call("memory_status")
        assert (status["model"], status["dimensions"], status.get("rebuild")) == ("blue-1024", 1024, None)
        assert "configured for Xenova/all-MiniLM-L6-v2" in status["warnings"][0]
        assert ids(ada.hits("airship departure time", top_k=1)) == [during["id"]]
        assert provider.inputs().count(PUPPY) <= 2
        assert not any("for-another-server" in headers["Authorization"] for _, headers, _ in provider.requests)

        deployment.sql("UPDATE memory_private.models SET state_since = state_since - interval '1 hour'")
        eventually(lambda: deployment.sql("SELECT count(*) FROM memory_private.models") == [(1,)])
        assert deployment.sql("SELECT count(*) FROM memory_private.embeddings") == [(status["counts"]["passages"],)]


def test_a_process_configured_for_another_model_of_the_same_size_mixes_nothing(deployment, provider):
    deployment.run("remember", "Taxes are due.", **provider.settings("blue-512"))
    with deployment.serve(**provider.settings("green-512")) as service:
        ada = service.agent()
        ada.entry(PUPPY)
        assert finds_puppy(ada)
        assert {body["model"] for _, _, body in provider.requests} == {"blue-512"}
        assert "configured for green-512, but the database's live model is blue-512" in service.output()


def test_rebuilding_is_said_only_when_the_old_index_cannot_serve(deployment, provider):
    with deployment.serve(**provider.settings("blue-512")) as service:
        ada = service.agent()
        ada.entry(PUPPY)
        provider.serves, provider.stalls = "blue-768", lambda text: text == PUPPY
        assert ada.search("dog")["error"] == "semantic-unavailable"
        with deployment.in_background("reindex") as (rebuild, _):
            eventually(provider.stalled.is_set)
            assert ada.search("dog")["error"] == "semantic-rebuilding"
            provider.resume.set()
            assert rebuild.wait() == 0
        assert finds_puppy(ada)


@pytest.mark.parametrize("model", ["wide-3072", "narrow-4096"])
def test_the_verdict_holds_for_models_of_any_size_and_scale(deployment, provider, model):
    with deployment.serve(**provider.settings(model)) as service:
        ada = service.agent()
        ada.entry(PUPPY)
        ada.entry("The outage was caused by an expired certificate.")
        assert ada.search("dog destroyed furniture")["relevance"]["relevant"] is True
        assert ada.search("best pizza topping")["relevance"]["relevant"] is False


def test_a_model_that_does_not_work_is_refused_before_anything_changes(deployment, provider):
    deployment.run("remember", PUPPY)
    before = deployment.sql("SELECT * FROM memory_private.models")
    provider.fails = lambda body: "dimensions" in body and 400
    assert "HTTP 400" in deployment.run(*switch_to(provider, "blue-512"), "--dimensions", 256, succeeds=False).stderr
    assert "pgvector holds" in deployment.run(*switch_to(provider, "huge-16001"), succeeds=False).stderr
    assert deployment.sql("SELECT * FROM memory_private.models") == before


def test_an_operator_can_override_the_bar(deployment):
    with deployment.serve() as service:
        ada = service.agent()
        ada.entry(PUPPY)
        reply = ada.search("dog destroyed furniture", explain=True)
        closeness = reply["hits"][0]["scoreParts"]["closeness"]
        calibration = json.loads(deployment.run("relevance", "--bar", closeness + 0.01, "--json").stdout)
        assert calibration["unrelated"] < calibration["related"]
        assert ada.search("dog destroyed furniture")["relevance"]["relevant"] is False
        deployment.run("relevance", "--auto")
        assert ada.search("dog destroyed furniture")["relevance"]["relevant"] is True
