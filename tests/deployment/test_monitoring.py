import pytest

from tests.support.deployment import eventually
from tests.support.observing import logged, metric

REQUESTS = "pgrecall_requests_total"


def call_tool(service, agent, name, **arguments):
    headers = {"Authorization": f"Bearer {agent.key}", "Accept": "application/json, text/event-stream"}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
    return service.http.post("/mcp", json=call, headers=headers)


def test_a_request_is_logged_as_json_under_the_id_in_its_reply(service, ada):
    line = logged(service, ada.send("remember", statement="The kayak is red."))
    expected = {"level": "info", "operation": "remember", "transport": "rest", "agent": ada.name, "status": 200}
    assert expected.items() <= line.items() and line["duration_ms"] > 0


def test_a_tool_call_is_logged_under_its_tool_and_outcome(service, ada):
    line = logged(service, call_tool(service, ada, "search_text", query="kayak", scope="project:closed"))
    assert {"operation": "search_text", "transport": "mcp", "outcome": "forbidden"}.items() <= line.items()


@pytest.mark.parametrize(("sent", "kept"), [("edge-7f3a.1", True), ('two "words"', False), ("x" * 65, False)])
def test_a_proxys_request_id_is_kept_if_it_is_plain(service, sent, kept):
    response = service.http.post("/v1/remember", headers={"X-Request-ID": sent})
    assert (response.headers["X-Request-ID"] == sent) == kept
    assert logged(service, response)["outcome"] == "unauthenticated"


def test_metrics_count_requests_by_outcome(service, ada):
    def counts():
        outcomes = [metric(service, REQUESTS, operation="search_text", outcome=name) for name in ("ok", "forbidden")]
        return [*outcomes, metric(service, "pgrecall_request_duration_seconds_count", operation="search_text")]

    before = counts()
    ada.word_hits("kayak")
    ada.word_hits("paddle")
    ada.refused(403, "search_text", query="kayak", scope="project:closed")
    assert [now - then for now, then in zip(counts(), before, strict=True)] == [2, 1, 3]
    assert eventually(lambda: metric(service, "pgrecall_database_up")) == 1


def test_nothing_that_a_caller_sent_reaches_the_metrics_or_the_log(service, ada):
    ada.entry("The password is marlin.")
    ada.search("marlin")
    ada.refused(400, "remember", marlin=1)
    ada.refused(403, "search_text", query="kayak", scope="project:marlin")
    call_tool(service, ada, "marlin")
    logged(service, service.http.post("/v1/marlin?marlin"))
    scraped = service.http.get("/metrics").text
    assert not [text for text in ("marlin", ada.key, ada.scope) if text in scraped + service.output()]
    assert ada.name not in scraped
