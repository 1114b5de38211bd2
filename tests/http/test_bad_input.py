import json

import pytest

TURN = {"speaker": "Sam", "text": "Hello."}
VALID = {
    "search_memory": {"query": "kayak", "writer": "sam", "as_of": "2026-01-01", "timezone": "UTC"},
    "remember": {"subject": "a", "predicate": "b", "object": "c", "statement": "d", "via": "e", "request_id": "f"},
    "save_note": {"path": "a.md", "markdown": "Words.", "if_current": "none"},
    "save_conversation": {"path": "chat", "title": "Chat", "turns": [TURN]},
}


@pytest.mark.parametrize(
    ("operation", "changes", "named"),
    [
        ("search_memory", {"query": " "}, "query is required"),
        ("search_memory", {"query": 5}, "query"),
        ("search_memory", {"scope": "team:a"}, "project:<slug>"),
        ("search_memory", {"scope": "project:a b"}, "project:<slug>"),
        ("search_memory", {"scope": "project:\u212a"}, "project:<slug>"),
        ("search_memory", {"scope": "scope:Global"}, "project:global"),
        ("search_memory", {"top_k": 0}, "top_k"),
        ("search_memory", {"top_k": 201}, "200"),
        ("search_memory", {"top_k": True}, "top_k"),
        ("search_memory", {"limit": 5}, "limit is not an argument"),
        ("search_memory", {"ranked_by": "date"}, "session_date"),
        ("search_memory", {"kind": "note"}, "document"),
        ("search_memory", {"as_of": "2026-02-30"}, "ISO 8601"),
        ("search_memory", {"as_of": 1700000000}, "ISO 8601"),
        ("search_memory", {"as_of": "0001-01-01T00:00+14:00"}, "years"),
        ("search_memory", {"since": "2026-02-01", "until": "2026-01-01"}, "since"),
        ("search_memory", {"timezone": "../etc/passwd"}, "IANA"),
        ("search_memory", {"writer": '["a\\u0000"]'}, "NUL"),
        ("search_memory", {"max_tokens": 5}, "max_tokens"),
        ("remember", {"scope": "*"}, "not one scope"),
        ("remember", {"scope": "global,project:a"}, "not one scope"),
        ("remember", {"object": None}, "object"),
        ("remember", {"ended": True}, "no object"),
        ("remember", {"source": "someone"}, "source is not an argument"),
        ("save_conversation", {"turns": [TURN, {"text": "Who?"}]}, "turns[1].speaker"),
        ("save_conversation", {"turns": [TURN, {**TURN, "at": "noon"}]}, "turns[1].at"),
        ("save_conversation", {"turns": [TURN, {**TURN, "text": "a\0"}]}, "turns[1].text: holds a NUL"),
        ("save_conversation", {"turns": ["Hello."]}, "turns[0] must be a JSON object"),
    ],
)
def test_a_bad_argument_is_named_and_nothing_is_saved(ada, operation, changes, named):
    refusal = ada.refused(400, operation, **{**VALID[operation], **changes})
    assert refusal["error"] == "invalid-argument"
    assert named in refusal["message"]
    assert not any(ada.call("memory_status")["counts"].values())


@pytest.mark.parametrize(
    ("status", "operation", "sent", "fields"),
    [
        (400, "search_memory", {"query": "kayak", "top_k": 0}, {"field": "top_k"}),
        (400, "search_memory", {"query": "kayak", "max_tokens": 5}, {"field": "max_tokens"}),
        (400, "search_memory", {"query": "kayak", "where": {"size": {"$in": 3}}}, {"field": "where"}),
        (413, "remember", {"statement": "a" * 8001}, {"field": "statement"}),
        (400, "save_conversation", {"path": "a", "turns": [TURN, {"text": "Who?"}]}, {"field": "speaker", "item": 1}),
        (400, "save_conversation", {"path": "a", "turns": ["Hello."]}, {"field": "turns", "item": 0}),
        (404, "remember", {"statement": "a", "replaces": "0"}, {"field": "replaces"}),
        (404, "remember_many", {"items": [{"statement": "a", "replaces": "0"}]}, {"field": "replaces", "item": 0}),
        (404, "retire_memory", {"ids": ["0"]}, {"field": "ids", "item": 0}),
        (403, "remember", {"statement": "a", "scope": "user:nobody"}, {"hint": "pgrecall agent grant"}),
        (404, "read_memory", {"id": "0"}, {}),
    ],
)
def test_a_program_need_not_read_the_message(ada, status, operation, sent, fields):
    refusal = ada.refused(status, operation, **sent)
    assert {key: refusal[key] for key in refusal.keys() - {"ok", "error", "message"}} == fields


@pytest.mark.parametrize(("character", "named"), [("\0", "NUL"), ("\ud83d", "surrogate")])
@pytest.mark.parametrize("operation", VALID)
def test_text_that_cannot_be_stored_is_refused_in_any_field(ada, operation, character, named):
    for field in {*VALID[operation], "scope"} - {"turns"}:
        message = ada.refused(400, operation, **{**VALID[operation], field: f"a{character}b"})["message"]
        assert field in message and named in message
    ada.refused(400, operation, **VALID[operation], **{character: 1})


@pytest.mark.parametrize(
    ("operation", "changes", "limit"),
    [
        ("search_memory", {"query": "a" * 2001}, "2000"),
        ("remember", {"statement": "a" * 8001}, "8000"),
        ("remember", {"subject": "a" * 513}, "512"),
        ("save_note", {"path": "a" * 513}, "512"),
        ("save_note", {"markdown": "é" * (1024 * 1024 + 1)}, "2 MiB"),
        ("save_note", {"markdown": "a" * (8 * 1024 * 1024)}, "8 MiB"),
        ("save_conversation", {"turns": [TURN] * 2001}, "2000"),
        ("save_conversation", {"turns": [{**TURN, "text": "a" * (256 * 1024 + 1)}]}, "256 KiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_limit_is_named(ada, operation, changes, limit):
    refusal = ada.refused(413, operation, **{**VALID[operation], **changes})
    assert refusal["error"] == "too-large"
    assert limit in refusal["message"]


@pytest.mark.parametrize("body", [b"{", b"[]", b"null", b'{"query": "\xff"}', b"[" * 5000], ids=range(5))
def test_a_body_that_is_no_json_object_is_refused(ada, body):
    response = ada.post("search_memory", body)
    assert response.status_code == 400
    assert "JSON" in response.json()["message"]


def test_arguments_as_models_send_them_are_understood(ada):
    ada.call("save_conversation", path="chat", turns=json.dumps([TURN]), title="", timezone=None)
    reply = ada.search("hello", top_k="5", include_history="true", as_of="", kind=None, rankedBy=" ", writer=[])
    assert len(reply["hits"]) == 1


@pytest.mark.parametrize("at", ["0002-01-01T00:00+23:59", "9998-12-31T23:59-23:59"])
def test_the_farthest_dates_work(ada, at):
    ada.entry("The kayak arrives next year, not last year.", at=at)
    assert len(ada.hits("kayak last year or next year", asked_at=at, as_of=at)) == 1
